"""A run's pairs are made of the student's own classes, however deep those lie."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import pytest

import mrlab


@dataclass(frozen=True)
class Box:
    content: object


@dataclass(slots=True)
class Slotted:
    content: object


class Named(NamedTuple):
    content: object


class Colour(Enum):
    RED = 1


VALUES = {
    "flat": lambda: Box("a"),
    "with slots": lambda: Slotted(1.5),
    "named tuple": lambda: Named(None),
    "nested": lambda: Box(Box(1)),
    "in a tuple": lambda: (Box(1), 2),
    "in a frozenset": lambda: frozenset([Box(1)]),
    "in a list in a field": lambda: Slotted([Named(1)]),
    "a class as a field": lambda: Box(Box),
    "a member as a field": lambda: Box(Colour.RED),
    "a member": lambda: Colour.RED,
}


@pytest.mark.parametrize("name", VALUES)
def test_keys_and_values_equal_the_students_own(name):
    make = VALUES[name]

    def mapper(offset, line):
        yield Box(line), make()

    run = mrlab.Job(mapper).run(["x", "y"], mappers=2)
    assert run.output == [(Box("x"), make()), (Box("y"), make())]
    assert [type(value) for _, value in run.output] == [type(make())] * 2
    assert run.lineage(Box("y")).inputs == [(2, "y")]


def test_a_reducers_frozenset_holds_the_students_own_objects():
    def reducer(key, names):
        yield key, frozenset(map(Box, names))

    run = mrlab.Job(reducer=reducer).run([(1, "x"), (1, "y")])
    assert run.output == [(1, frozenset([Box("x"), Box("y")]))]


@pytest.mark.parametrize(
    "options",
    [
        {"conf": {"mrlab.spill.bytes": 60}},
        {"sort_key": lambda key: 0},
        {"partitioner": lambda key, value, reducers: value.content.content % 2, "reducers": 2},
    ],
    ids=["spills", "keys that tie", "a key that is parted"],
)
def test_pairs_that_were_grouped_afresh_are_the_students_too(options):
    pairs = [(Box(Box(word)), Box(Box(at))) for at, word in enumerate("abab" * 3)]
    shuffled = mrlab.Job(**options).run(pairs).pairs("shuffle")
    assert set(zip(shuffled.key, shuffled.value)) == set(pairs)
