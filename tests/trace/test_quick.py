"""A task with a QuickBuffer must end as one that keeps a trace, whatever its mapper yields."""

import enum
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab
from mrlab.engine.runner import Runner
from mrlab.job.job import run_splits
from mrlab.trace import quick
from mrlab.trace.packed import JoinedTexts, Repeats, Stretch
from mrlab.trace.pairs import KeyGroup
from tests.jobs import gather


class Pet(enum.StrEnum):
    CAT = "cat"
    A = "a"


CRASH = "crash"
SHARED_B = chr(98)  # the very object that unpacking "ab" gives, which a literal may not be
KEYS = ["a", "b", "é", "c\td", ""]
VALUES = {
    "the same": [1],
    "ints": [0, 7, 2**40],
    "negative ints": [-1, 2**62],
    "ints too wide for an array": [-1, 2**63],
    "floats": [0.0, -0.0, 1.5, float("inf")],
    "bools": [True, False],
    "texts": ["", "a", "doc 12", "é€𝄞"],
    "long texts": ["a", "x" * 200],
    "letters": ["b", "c"],
    "odd texts": ["a", "\0", "\udcff"],
}
ODD_VALUES = [2, 1.0, None, "x", "a long text, such as a title", (1, 2), [1], np.int64(1)]
HARMLESS = [("a", value) for value in ODD_VALUES] + [["z", 1]]
HARMLESS += [(key, 1) for key in [np.str_("n"), "\udcc3\udca9"]]
MISTAKES = [(key, 1) for key in [1, ["a"], Pet.CAT, Pet.A, b"a"]] + ["ab", ("a", 1, 1), 7, CRASH]
MISTAKES += [{"a": 0, 3: 0}, range(4, 6)]


def as_told(number, pairs):
    for pair in pairs:
        if pair == CRASH:
            raise TypeError("the mapper's own")
        yield pair


def as_a_list(number, pairs):
    return list(as_told(number, pairs))


def first_and_last(key, values):
    values = list(values)
    yield from [(key, values[0]), (key, values[-1])]


def run(job, calls, keeps_trace):
    runner = Runner(job.plan())
    runner.keeps_trace = keeps_trace
    return run_splits(job, job.splits(list(enumerate(calls)), 1), runner)


def outcome(job, calls, keeps_trace):
    try:
        done = run(job, calls, keeps_trace)
    except mrlab.MRLabError as error:
        return str(error), dict(error.run.counters)
    return repr(done.parts), dict(done.counters)


def many_calls(values, count=600):
    return [[(key, values[at % len(values)]) for key in KEYS] for at in range(count)]


@st.composite
def calls_with_surprises(draw):
    values = st.sampled_from(draw(st.sampled_from(list(VALUES.values()))))
    calls = []
    for value in draw(st.lists(values, min_size=1, max_size=9)):
        calls.append([(key, value) for key in draw(st.lists(st.sampled_from(KEYS), max_size=9))])
    for surprise in draw(st.lists(st.sampled_from(HARMLESS + MISTAKES), max_size=2)):
        call = draw(st.sampled_from(calls))
        call.insert(draw(st.integers(0, len(call))), surprise)
    return calls


jobs = st.builds(
    mrlab.Job,
    st.sampled_from([as_told, as_a_list]),
    st.sampled_from([None, gather]),
    combiner=st.sampled_from([None, first_and_last]),
    reducers=st.integers(1, 2),
    conf=st.sampled_from([None, None, {"mrlab.limit.pairs": 6}]),
)


@settings(max_examples=500)
@given(jobs, calls_with_surprises(), st.sampled_from([1, 4]))
def test_results_counters_and_errors_are_those_of_a_recorded_task(job, calls, batch):
    with mock.patch.object(quick, "_BATCH", batch):
        assert outcome(job, calls, keeps_trace=False) == outcome(job, calls, keeps_trace=True)


@pytest.mark.parametrize("surprise", HARMLESS + MISTAKES, ids=ascii)
def test_a_surprise_after_several_batches(surprise):
    calls = many_calls([1])
    calls[555].insert(2, surprise)
    job = mrlab.Job(as_told, reducers=2)
    assert outcome(job, calls, keeps_trace=False) == outcome(job, calls, keeps_trace=True)


@pytest.mark.parametrize("keeps_trace", [True, False])
@pytest.mark.parametrize(
    ("value", "thing"),
    [(SHARED_B, "ab"), ("bb", "ab"), (1, {"a": 0, 2: 0}), (1, b"ab"), ((1,), {"a": 0, (2,): 0})],
)
def test_what_only_unpacks_as_a_pair_would_is_refused(value, thing, keeps_trace):
    message, _ = outcome(mrlab.Job(as_told), [*many_calls([value]), [thing]], keeps_trace)
    assert f"yielded {thing!r}, not a (key, value) pair" in message


@pytest.mark.parametrize("name", VALUES)
def test_each_kind_of_value_comes_through_other_processes(name):
    job, source = mrlab.Job(as_told, gather, reducers=2), list(enumerate(many_calls(VALUES[name])))
    ours, kernels = (job.run(source, mappers=2, runner=where) for where in ("processes", "kernel"))
    assert (repr(ours.parts), dict(ours.counters)) == (repr(kernels.parts), dict(kernels.counters))


def test_a_reducer_merges_the_forms_that_different_map_tasks_sent():
    kinds = [[1], VALUES["ints"], VALUES["texts"], [(1, 2), (3, 4)], [[1], [2]], [1]]
    source = list(enumerate(call for values in kinds for call in many_calls(values)))
    job = mrlab.Job(as_told, reducers=2)
    ours, kernels = (job.run(source, mappers=6, runner=where) for where in ("processes", "kernel"))
    assert (repr(ours.parts), dict(ours.counters)) == (repr(kernels.parts), dict(kernels.counters))


def test_map_tasks_must_agree_on_the_type_of_key():
    source = list(enumerate([[("a", 1)] * 3000, [(7, 1)]]))
    with pytest.raises(mrlab.MRLabError, match="Map task 1 disagrees with an earlier one"):
        mrlab.Job(as_told).run(source, mappers=2, runner="processes")


def test_more_keys_than_sixteen_bits_can_number():
    def mapper(_, value):
        return [(str(number), value) for number in range(70_000)]

    done = run(mrlab.Job(mapper, gather), [5, 6], keeps_trace=False)
    assert isinstance(done.map_tasks[0].emitted.key_groups[0], Stretch)
    assert dict(done.output) == {str(number): [5, 6] for number in range(70_000)}


@pytest.mark.parametrize(
    ("calls", "form"),
    [
        (many_calls([1]), Repeats),
        (many_calls(VALUES["floats"]), Stretch),
        (many_calls(VALUES["texts"]), JoinedTexts),
        (many_calls(["b"]), Repeats),
        (many_calls([1], count=3), KeyGroup),
        ([[("a", at)] for at in range(3000)], KeyGroup),
    ],
)
def test_values_are_packed_where_that_pays(calls, form):
    [task] = run(mrlab.Job(as_told), calls, keeps_trace=False).map_tasks
    assert set(map(type, task.emitted.key_groups)) == {form}
