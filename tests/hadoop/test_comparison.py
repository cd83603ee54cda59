"""The comparison can fail: give mrlab a slightly wrong job, or Hadoop's answer to another one."""

from dataclasses import replace

import pytest

from mrlab import partitioners
from mrlab.partitioners import SplitSampler
from tests.hadoop import recording, twins
from tests.hadoop.case import write_files
from tests.hadoop.cases import make_case
from tests.hadoop.cases.data import MAX_SIZE
from tests.hadoop.comparison import differences, prepare, replay


def recorded(name):
    return make_case(name, recording.SEED), recording.load()[1][name]


def complaints(case, verdict, folder):
    """Replay without the check that the case is the one which was recorded."""
    prepare(case, folder)
    write_files(folder / "hadoop", verdict.written)
    return "\n".join(differences(case, verdict, folder, live=False))


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("combiners-03", {"partitioner": partitioners.java_string_hash}, "part-r-00000"),
        ("combiners-03", {"combiner": None}, "COMBINE_INPUT_RECORDS"),
        ("combiners-03", {"reducers": 4}, "part-r-00003: Hadoop has None"),
        ("combiners-03", {"partitioner": twins.off_the_end}, "illegal partition"),
        ("boundaries-04", {"conf": {MAX_SIZE: 10**6}}, "map tasks"),
        ("key_types-02", {"types": (int, int)}, "MAP_OUTPUT_BYTES"),
        ("secondary_sort-01", {"sort_key": None}, "part-r-"),
        ("named_outputs-01", {"mapper": twins.words}, "short-m-00000"),
        ("task_state-01", {"mapper": twins.words}, "twins:bytes"),
        ("many_spills-01", {"conf": {"padding": 3000}}, "SPILLED_RECORDS"),
        ("failures-00", {"partitioner": None}, "mrlab should have failed"),
    ],
)
def test_a_wrong_job_is_caught(name, changes, complaint, tmp_path):
    case, verdict = recorded(name)
    wrong = replace(case, job=replace(case.job, **changes))
    assert complaint in complaints(wrong, verdict, tmp_path)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("text_codecs-04", {"reducer": twins.gather}),
        ("cut_rounding-02", {"sampler": SplitSampler(30)}),
    ],
)
def test_a_wrong_writer_is_caught(name, changes, tmp_path):
    case, verdict = recorded(name)
    wrong = replace(case, first=replace(case.first, **changes))
    assert "On files from mrlab: part-r-" in complaints(wrong, verdict, tmp_path)


def test_one_changed_byte_in_hadoops_file_is_caught(tmp_path):
    case, verdict = recorded("sequence_types-01")
    name, data = max(verdict.written.items(), key=lambda item: len(item[1]))
    written = verdict.written | {name: data[:-1] + bytes([data[-1] ^ 1])}
    assert replay(case, replace(verdict, written=written), tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        lambda case: replace(case, files=case.files | {"in/0.txt": b"other\n"}),
        lambda case: replace(case, job=replace(case.job, reducers=9)),
    ],
)
def test_a_recording_of_another_case_is_refused(change, tmp_path):
    case, verdict = recorded("lines-00")
    with pytest.raises(AssertionError, match="--record"):
        replay(change(case), verdict, tmp_path)
