"""Quick deep copies, so that a pair stays what it was when emitted.

Hadoop gets the same effect by turning each pair into bytes at once.
"""

import copy
import datetime
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from operator import is_
from typing import Any

from mrlab.errors import WritableError
from mrlab.writables.composites import is_record, layout_of
from mrlab.writables.scalars import SCALARS, python_twin

# Types whose values can never change, and hold no other objects.
ATOMS = frozenset(
    {*SCALARS, complex, Decimal, datetime.date, datetime.datetime, datetime.timedelta}
)


def all_atoms(values: Iterable[Any]) -> bool:
    """Say whether every value is of one of the ATOMS."""
    return ATOMS.issuperset(map(type, values))


def snapshot(value: Any) -> Any:
    """Return a deep copy, or the value itself if no part of it can change.

    >>> marks = [1, [2]]
    >>> kept = snapshot(marks)
    >>> marks[1].append(3)
    >>> kept
    [1, [2]]
    """
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind is tuple:
        for field in value:  # tuples are short, and then a loop beats all_atoms
            if field.__class__ not in ATOMS:
                return _copy_tuple(value)
        return value
    if kind is list:
        return value.copy() if ATOMS.issuperset(map(type, value)) else list(map(snapshot, value))
    if kind is dict or kind is Counter:
        return value.copy() if all_atoms(value.values()) else _copy_dict(value)
    if kind is set:
        return value.copy()
    if kind is frozenset:
        return value
    if is_record(kind) and layout_of(kind).frozen:
        return _copy_record(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return _copy_tuple(value)
    twin = python_twin(value)
    return _copy_anything(value) if twin is value else twin


def _copy_tuple(value: Any) -> Any:
    fields = tuple(map(snapshot, value))
    if all(map(is_, fields, value)):
        return value
    return fields if type(value) is tuple else value._make(fields)


def _copy_dict(value: Any) -> Any:
    return type(value)(dict(zip(value, map(snapshot, value.values()))))


def _copy_record(value: Any) -> Any:
    layout = layout_of(type(value))
    raw = layout.raw(value)
    fields = snapshot(raw)
    if fields is raw:
        return value
    twin = copy.copy(value)
    for name, field in zip(layout.names, fields):
        object.__setattr__(twin, name, field)
    return twin


def _copy_anything(value: Any) -> Any:
    if isinstance(value, Iterator):
        raise WritableError(
            "An iterator can be read only once, so it cannot travel in a pair. "
            "Make a list of it first, as in list(values)."
        )
    try:
        return copy.deepcopy(value)
    except (TypeError, copy.Error):
        raise WritableError(
            f"A {type(value).__name__} cannot be copied, so it cannot travel in a pair. "
            "Use plain data, such as a list or a string."
        ) from None
