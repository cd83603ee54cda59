"""Turns what the tasks made into objects of the student's own classes."""

import gc
from collections import Counter
from enum import Enum
from typing import Any

from mrlab.isolation.classes import TaskClasses
from mrlab.isolation.parcels import pack

_SIMPLE = frozenset({bool, bytes, float, int, str, type(None)})


def hand_back(things: list[Any], classes: TaskClasses) -> list[Any] | None:
    """Return a copy of each thing for the student, or None if the things themselves will now do."""
    own_class = {
        copy: classes.for_student(copy)
        for copy in classes.copies.values()
        if isinstance(copy, type) and not issubclass(copy, Enum)
    }
    if not _are_flat(things, set(own_class)):
        parcel = pack(things)
        return parcel.for_student(classes) if parcel.mentions_any_of(classes) else None
    for thing in things:  # this is several times as quick as a copy
        if type(thing) in own_class:
            object.__setattr__(thing, "__class__", own_class[type(thing)])
    return None


def _are_flat(things: list[Any], copies: set[type]) -> bool:
    """Say whether they are all simple, or tuples, lists or objects whose parts are all simple."""
    kinds = Counter(map(type, things))
    if kinds.keys() - _SIMPLE - copies - {list, tuple}:
        return False
    # Besides its fields, each object refers to its class.
    objects = sum(kinds[kind] for kind in copies)
    parts = Counter(map(type, gc.get_referents(*things)))
    return sum(count for kind, count in parts.items() if kind not in _SIMPLE) == objects
