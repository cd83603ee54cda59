from collections import Counter

import pytest

from mrlab import Job, inputs, library
from mrlab.errors import JobError, TaskError
from mrlab.partitioners import IntervalSampler, RandomSampler, SplitSampler, even_ranges

LINES = [f"w{number * 37 % 1000:03} w{number * 91 % 1000:03}" for number in range(1000)]
WORDS = Job(library.token_count, library.total, combiner=library.total, reducers=4)


def unread():
    raise AssertionError("This split should not have been read.")
    yield


def test_a_later_split_makes_up_for_a_short_one():
    assert SplitSampler(6).choose(["a", "bcdefg", "hijk"]) == list("abcdhi")


@pytest.mark.parametrize(
    "sampler", [SplitSampler(2, max_splits=1), IntervalSampler(1, max_splits=1)]
)
def test_max_splits_leaves_the_rest_unread(sampler):
    assert sampler.choose(["ab", unread()]) == ["a", "b"]


def test_the_random_sampler_reads_more_splits_only_to_fill_up():
    assert len(set(RandomSampler(3, max_splits=1).choose(["a" * 9, "b" * 9, "c" * 9]))) == 1
    assert sorted(RandomSampler(3, max_splits=1).choose(["a", "b", "c"])) == ["a", "b", "c"]


def test_the_random_sampler_is_fair_and_repeatable():
    splits = ["abcdefgh", "ij"]
    picks = Counter(key for seed in range(1000) for key in RandomSampler(3, seed).choose(splits))
    assert all(250 < picks[key] < 350 for key in "abcdefghij")
    assert RandomSampler(3, 7).choose(splits) == RandomSampler(3, 7).choose(splits)


def test_a_sample_of_map_keys_evens_out_the_parts():
    sample = WORDS.sample(LINES, RandomSampler(200))
    assert len(sample) == 400
    run = WORDS.replace(partitioner=even_ranges(sample)).run(LINES)
    assert run.output == sorted(run.output)
    assert all(200 < len(part) < 300 for part in run.parts)


def test_splits_are_sampled_in_file_order(tmp_path):
    (tmp_path / "a").write_bytes(b"short\n")
    (tmp_path / "b").write_bytes(b"a longer file\n")
    assert WORDS.sample(tmp_path, SplitSampler(1, max_splits=1)) == ["short"]


def test_each_input_keeps_its_mapper_and_its_file(tmp_path):
    (tmp_path / "a").write_bytes(b"x\ny\n")
    both = inputs.multiple(
        (tmp_path / "a", lambda offset, line, context: [(context.input_file.name, 1)]),
        (["b c"], None),
    )
    assert WORDS.sample(both) == ["a", "a", "b", "c"]
    assert WORDS.sample(both, of="input") == [0, 0, 2]


def test_the_mapper_sees_the_jobs_reducers():
    job = Job(lambda offset, line, context: [(context.reducers, line)], reducers=3)
    assert job.sample(["a"]) == [3]


def test_a_crash_names_the_line_in_the_whole_input():
    with pytest.raises(TaskError, match="line 4: 'x'"):
        Job(lambda _, line: [(int(line), 1)]).sample(["1", "2", "3", "x"], IntervalSampler(0.3))


def test_an_empty_input_has_an_empty_sample():
    assert WORDS.sample([]) == []


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: RandomSampler(0.1, 10000),
        lambda: SplitSampler(0),
        lambda: SplitSampler(1, max_splits=0),
        lambda: IntervalSampler(10),
        lambda: WORDS.sample(LINES, 100),
        lambda: WORDS.sample(LINES, of="reduce"),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(JobError):
        mistake()
