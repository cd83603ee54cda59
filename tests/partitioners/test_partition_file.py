from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab import Job, MRLabError, descending
from mrlab.errors import InputError, JobError, OutputError
from mrlab.partitioners import cut_points, ranges, total_order, write_partition_file


@dataclass(frozen=True)
class Day:
    month: int
    day: int


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@given(
    st.sets(st.integers(-99, 99), min_size=6),
    st.integers(1, 6),
    st.sampled_from([None, descending]),
)
def test_cut_points_give_sorted_and_even_parts(keys, reducers, sort_key):
    cuts = cut_points(keys, reducers, sort_key)
    job = Job(partitioner=ranges(cuts), reducers=reducers, sort_key=sort_key)
    run = job.run([(key, None) for key in keys])
    assert [key for key, _ in run.output] == sorted(keys, key=sort_key)
    assert max(map(len, run.parts)) - min(map(len, run.parts)) <= 1


@pytest.mark.parametrize(("sample", "words"), [("ab", "too small"), ([1, "a", 2], "in order")])
def test_a_useless_sample_is_refused(sample, words):
    with pytest.raises(JobError, match=words):
        cut_points(sample, 3)


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ("azé", None),
        ([-1.5, -0.0, 0.0], None),
        ([("a", 1), ("a", 2), ("b", 0)], None),
        ([Day(1, 31), Day(2, 1), Day(2, 2)], Day),
    ],
)
def test_cuts_come_back_from_the_file(keys, kind):
    write_partition_file(keys[1:])
    assert total_order(key=kind).place(list(keys), 3) == [0, 1, 2]


def test_the_number_of_reducers_must_match():
    write_partition_file("hp")
    with pytest.raises(MRLabError, match="has 2 cuts, so it needs 3 reducers, not 4"):
        Job(partitioner=total_order(), reducers=4).run([("a", 1)])


def test_cuts_must_rise():
    write_partition_file("hh")
    with pytest.raises(MRLabError, match="must rise"):
        Job(partitioner=total_order(), reducers=3).run([("a", 1)])


def test_writing_again_is_harmless_but_never_replaces_other_cuts(tmp_path):
    write_partition_file("hp")
    write_partition_file("hp")
    with pytest.raises(OutputError, match="already exists"):
        write_partition_file("hq")
    assert total_order().place(["p"], 3) == [2]
    assert [path.name for path in tmp_path.iterdir()] == ["_partition.lst"]


def test_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="write_partition_file first"):
        total_order()
    (tmp_path / "words").write_bytes(b"h\np\n")
    with pytest.raises(InputError, match="not a SequenceFile"):
        total_order("words")
    Job().run([("h", 1)]).save("pairs", "sequence_file")
    with pytest.raises(InputError, match="not a partition file"):
        total_order("pairs/part-r-00000")
    with pytest.raises(JobError, match=r"ranges\(cuts\)"):
        total_order(["h", "p"])
