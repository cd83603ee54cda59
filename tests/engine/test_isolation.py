"""Tasks share nothing, however the student's code reaches for it."""

import functools
import itertools
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import mrlab
from tests.jobs import WORD_COUNT

calls = 0
seen = []
nested = {"inner": defaultdict(list)}
alias = seen
sums = np.zeros(1)


def rebinds(offset, line):
    global calls
    calls += 1
    yield line, calls


def appends(offset, line):
    seen.append(line)
    yield line, len(alias)


def note(line):
    nested["inner"]["lines"].append(line)
    return len(nested["inner"]["lines"])


def through_a_helper(offset, line):
    return [(line, note(line)) for _ in range(1)]


def through_a_default(offset, line, tally=Counter()):  # noqa: B006
    tally["n"] += 1
    yield line, tally["n"]


def through_an_array(offset, line):
    sums[0] += 1
    yield line, int(sums[0])


class ThroughTheClass:
    lines = []  # noqa: RUF012
    count = 0

    def map(self, offset, line):
        self.lines.append(line)
        type(self).count += 1
        yield line, max(len(self.lines), self.count)


class Callable:
    def __init__(self):
        self.calls_ = 0

    def __call__(self, offset, line):
        self.calls_ += 1
        yield line, self.calls_


def through_a_closure():
    count, ids = 0, itertools.count(1)

    def mapper(offset, line):
        nonlocal count
        count += 1
        yield line, max(count, next(ids))

    return mapper


def with_list(lines, offset, line):
    lines.append(line)
    yield line, len(lines)


def creates_an_attribute(offset, line):
    creates_an_attribute.n = getattr(creates_an_attribute, "n", 0) + 1
    yield line, creates_an_attribute.n


@pytest.mark.parametrize(
    "mapper",
    [
        rebinds,
        appends,
        through_a_helper,
        through_a_default,
        through_an_array,
        ThroughTheClass,
        Callable(),
        Callable().__call__,
        through_a_closure(),
        functools.partial(with_list, []),
        creates_an_attribute,
    ],
)
def test_each_task_counts_from_one(mapper):
    for _ in range(2):
        run = mrlab.Job(mapper).run(list("abcd"), mappers=2)
        assert run.output == [("a", 1), ("b", 2), ("c", 1), ("d", 2)]
        assert "the change stayed there" in repr(run)


def test_the_note_names_what_changed_and_points_to_counters():
    [note] = mrlab.Job(rebinds).run(["a"]).trace.notes
    assert "`calls`" in note and "context.count" in note
    assert calls == 0


def test_reading_shared_data_is_no_change():
    table = {"a": [1, float("nan")], "b": np.arange(3), "dice": random.Random(1)}
    table["self"] = table

    run = mrlab.Job(lambda offset, line: [(line, len(table[line]))]).run(["a", "b"])
    assert (run.output, run.trace.notes) == ([("a", 2), ("b", 3)], [])


@pytest.mark.parametrize("seeded", [random.Random, np.random.default_rng, np.random.RandomState])
def test_each_task_gets_its_own_copy_of_a_random_generator(seeded):
    dice = seeded(1)
    run = mrlab.Job(lambda offset, line: [(line, dice.random())]).run(["a", "b"], mappers=2)
    assert run.output == [("a", seeded(1).random()), ("b", seeded(1).random())]
    assert "`dice`" in repr(run)
    assert not mrlab.Job(lambda offset, line: [(line, bool(dice))]).run(["a"]).trace.notes


def test_an_interrupt_puts_everything_back(tmp_path):
    def mapper(offset, line):
        seen.append(line)
        raise KeyboardInterrupt

    original = seen
    with pytest.raises(KeyboardInterrupt):
        mrlab.Job(mapper).run(["a"], output=tmp_path / "out")
    assert seen is original and seen == []
    assert list(tmp_path.iterdir()) == []


def test_a_task_cannot_change_conf():
    def mapper(offset, line, context):
        context.conf["todo"].append(line)
        yield line, len(context.conf["todo"])

    todo = []
    job = mrlab.Job(mapper, conf={"todo": todo})
    todo.append("later")
    assert job.run(["a", "b"], mappers=2).output == [("a", 1), ("b", 1)]


def test_a_plain_job_has_no_notes():
    assert WORD_COUNT.run(["a"]).trace.notes == []
    assert "mapper emitted nothing" in repr(mrlab.Job(lambda offset, line: None).run(["a"]))


@pytest.mark.parametrize(("kind", "more"), [(set, {1}), (dict, {1: 1})])
def test_a_lookup_tables_members_are_copied_and_keep_their_aliases(kind, more):
    member = kind()
    table = {"a": member, "b": member}

    def mapper(offset, line):
        before = len(member)
        table["a"].update(more)
        yield before, (len(table["b"]), len(member))

    assert mrlab.Job(mapper).run(["x", "y"], mappers=2).output == [(0, (1, 1))] * 2
    assert not member
