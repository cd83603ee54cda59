"""A task that counts its keys must end as one that keeps every pair, whatever interrupts it."""

import enum
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab
from mrlab.engine.runner import Runner
from mrlab.job.job import run_splits
from mrlab.trace import counting
from mrlab.trace.packed import Repeats
from tests.jobs import PETS, WORD_COUNT, gather, total


class Pet(enum.StrEnum):
    CAT = "cat"
    A = "a"


CRASH = "crash"
ONES = [(key, 1) for key in ["a", "b", "é", "c\td", ""]]
HARMLESS = [("a", 2), ("z", 1.0), ("b", True), ["z", 1], (np.str_("n"), 1), ("\udcc3\udca9", 1)]
MISTAKES = [(1, 1), (["a"], 1), (Pet.CAT, 1), (Pet.A, 1), (b"a", 1), "ab", ("a", 1, 1), 7, CRASH]


def as_told(number, pairs):
    for pair in pairs:
        if pair == CRASH:
            raise TypeError("the mapper's own")
        yield pair


def as_a_list(number, pairs):
    return list(as_told(number, pairs))


def outcome(job, calls, keeps_trace):
    runner = Runner(job.plan())
    runner.keeps_trace = keeps_trace
    try:
        run = run_splits(job, job.splits(list(enumerate(calls)), 1), runner)
    except mrlab.MRLabError as error:
        return str(error), dict(error.run.counters)
    return repr(run.parts), dict(run.counters)


@st.composite
def calls_with_surprises(draw):
    calls = draw(st.lists(st.lists(st.sampled_from(ONES), max_size=9), min_size=1, max_size=9))
    for surprise in draw(st.lists(st.sampled_from(HARMLESS * 2 + MISTAKES), max_size=2)):
        call = draw(st.sampled_from(calls))
        call.insert(draw(st.integers(0, len(call))), surprise)
    return calls


jobs = st.builds(
    mrlab.Job,
    st.sampled_from([as_told, as_a_list]),
    st.sampled_from([None, gather]),
    combiner=st.sampled_from([None, total]),
    reducers=st.integers(1, 2),
    conf=st.sampled_from([None, None, {"mrlab.limit.pairs": 6}]),
)


@settings(max_examples=500)
@given(jobs, calls_with_surprises(), st.sampled_from([1, 4, 1000]))
def test_results_counters_and_errors_are_those_of_a_recorded_task(job, calls, batch):
    with mock.patch.object(counting, "_BATCH", batch):
        assert outcome(job, calls, keeps_trace=False) == outcome(job, calls, keeps_trace=True)


@pytest.mark.parametrize("surprise", HARMLESS + MISTAKES, ids=ascii)
def test_a_surprise_after_many_batches(surprise):
    calls = [list(ONES) for _ in range(1500)]
    calls[777].insert(2, surprise)
    job = mrlab.Job(as_told, reducers=2)
    assert outcome(job, calls, keeps_trace=False) == outcome(job, calls, keeps_trace=True)


def test_a_wrong_key_is_reported_before_a_crash_that_came_after_it():
    message, _ = outcome(mrlab.Job(as_told), [[("a", 1)], [(7, 1)], [CRASH]], keeps_trace=False)
    assert "The key 7 is of type int" in message
    assert "pair 2" in message


def test_a_word_count_holds_one_number_for_each_word():
    runner = Runner(WORD_COUNT.plan())
    runner.keeps_trace = False
    [task] = run_splits(WORD_COUNT, WORD_COUNT.splits(PETS, 1), runner).map_tasks
    assert set(map(type, task.emitted.key_groups)) == {Repeats}
