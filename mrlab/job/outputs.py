"""When two answers are the same: the same pairs in any order, with floats equal to 1e-9.

Each value is taken apart into a skeleton, which must match exactly, and the numbers on it.
"""

import dataclasses
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

TOLERANCE = 1e-9
# A float inside text. A unit or a full stop may follow it, but not more of a date or a version.
DECIMAL = re.compile(r"(?<![\w.])(-?\d+\.\d+(?:[eE][-+]?\d+)?)(?!\d|\.\w)")

_MOST_STRAYS = 200

Parts = tuple[Hashable, tuple[float, ...]]


def same(one: Any, other: Any) -> bool:
    """Say whether two values are equal but for rounding. Dicts and sets have no order.

    >>> same({"a": [0.1 + 0.2]}, {"a": [0.3]}), same([1, 2], [2, 1])
    (True, False)
    """
    return _close(take_apart(one), take_apart(other))


def unmatched(left: Sequence[Any], right: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """Pair off the items that are the `same`, and return what is left over on each side.

    >>> unmatched([("a", 1), ("b", 2), ("b", 2)], [("b", 2), ("a", 1.0), ("c", 3)])
    ([('b', 2)], [('c', 3)])
    """
    with suppress(ValueError):  # arrays do not say whether they are equal
        if left == right:
            return [], []
    with suppress(TypeError):  # not every item can be put in a set
        if len(set(left)) == len(left) and len(set(right)) == len(right):
            shared = set(left) & set(right)
            left, right = ([item for item in side if item not in shared] for side in (left, right))

    ones, others = (dict(enumerate(map(take_apart, side))) for side in (left, right))
    _pair_off(ones, others, lambda parts: parts)
    _pair_off(ones, others, lambda parts: (parts[0], *map(_rounded, parts[1])))
    if len(ones) + len(others) <= _MOST_STRAYS:  # close numbers seldom round apart
        _pair_off(ones, others, lambda parts: parts[0])
    return [left[index] for index in ones], [right[index] for index in others]


def _pair_off(
    ones: dict[int, Parts], others: dict[int, Parts], bucket: Callable[[Parts], Hashable]
) -> None:
    waiting = defaultdict(list)
    for index, parts in others.items():
        waiting[bucket(parts)].append(index)
    for index, parts in list(ones.items()):
        candidates = waiting[bucket(parts)]
        for place in range(len(candidates) - 1, -1, -1)[:_MOST_STRAYS]:
            if _close(parts, others[candidates[place]]):
                del ones[index], others[candidates.pop(place)]
                break


def _rounded(number: float) -> Hashable:
    return number if abs(number) > 1e300 else float(f"{round(number, 6):.6g}")


def _close(one: Parts, other: Parts) -> bool:
    return one[0] == other[0] and all(map(_close_numbers, one[1], other[1]))


def _close_numbers(one: float, other: float) -> bool:
    if one == other or (isinstance(one, int) and isinstance(other, int)):
        return one == other
    with suppress(OverflowError):
        return math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return False


def take_apart(value: Any) -> Parts:
    """Return a value's skeleton and its numbers, both of which can be hashed."""
    numbers: list[float] = []
    return _skeleton(value, numbers), tuple(numbers)


def _skeleton(value: Any, numbers: list[float]) -> Hashable:
    if isinstance(value, str):
        if "." not in value:
            return value
        pieces = DECIMAL.split(value)
        numbers += map(float, pieces[1::2])
        return str, *pieces[::2]
    if isinstance(value, list | tuple):
        return list, *(_skeleton(item, numbers) for item in value)
    if isinstance(value, Real | Decimal):
        if value != value:
            return float, "nan"
        numbers.append(int(value) if isinstance(value, Integral) else float(value))
        return float
    if isinstance(value, Mapping | Set):
        members = map(take_apart, value.items() if isinstance(value, Mapping) else value)
        ordered = sorted(members, key=lambda parts: (repr(parts[0]), parts[1]))
        numbers += (number for _, found in ordered for number in found)
        return dict if isinstance(value, Mapping) else set, *(skeleton for skeleton, _ in ordered)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _skeleton([getattr(value, f.name) for f in dataclasses.fields(value)], numbers)
    if hasattr(value, "tolist"):
        return _skeleton(value.tolist(), numbers)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return _skeleton(list(value), numbers)
    equals: object = type(value).__eq__
    if equals is object.__eq__ and hasattr(value, "__dict__") and not callable(value):
        return _object_skeleton(value, numbers)
    return value if isinstance(value, Hashable) else _object_skeleton(value, numbers)


def _object_skeleton(value: Any, numbers: list[float]) -> Hashable:
    """Each run makes its own objects, so go by what they hold."""
    kind: type = type(value)
    if hasattr(value, "_value_") or hasattr(value, "to_dict") or not hasattr(value, "__dict__"):
        return kind, repr(value)
    return kind, _skeleton(vars(value), numbers)
