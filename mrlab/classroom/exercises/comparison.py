"""When an answer's result counts as the expected one."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple

from mrlab.inputs.base import is_pair
from mrlab.job import Run
from mrlab.job.outputs import TOLERANCE, same, take_apart, unmatched
from mrlab.systems import Summary
from mrlab.writables import to_text


class _Measured(NamedTuple):
    """An item of a result: the part that must match exactly, and the numbers that need not."""

    exact: Hashable
    numbers: tuple[float, ...]
    place: int


@dataclass(frozen=True)
class Comparison:
    """Compares two results, each a list of pairs or rows.

    >>> Comparison(tolerance=0.01).are_equal([("ann", 41.3333)], [("ann", 41.33)])
    True
    """

    ordered: bool = False
    tolerance: float = 0  # how far apart two numbers may be, besides their rounding errors

    def are_equal(self, expected: Sequence[Any], got: Sequence[Any]) -> bool:
        """Say whether two results are equal."""
        if not self.ordered:
            return not any(self.unmatched(expected, got))
        return len(expected) == len(got) and all(map(self.are_same_item, expected, got))

    def are_same_item(self, one: Any, other: Any) -> bool:
        """Say whether two items of a result are equal."""
        if same(one, other):
            return True
        return self.tolerance > 0 and self._are_close(_measured(one), _measured(other))

    def unmatched(self, expected: Sequence[Any], got: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """Pair off equal items, in any order. Return those that are missing, and the extra ones."""
        missing, extra = unmatched(expected, got)
        if not (self.tolerance and missing and extra):
            return missing, extra

        # Start again: a number that matched exactly may be needed by its neighbour. Taking both
        # sides in rising order gives each number the lowest partner that is close enough.
        waiting: dict[Hashable, list[_Measured]] = defaultdict(list)
        for item in _in_rising_order(got):
            waiting[item.exact].append(item)
        missing = []
        for item in _in_rising_order(expected):
            candidates = waiting[item.exact]
            partner = next((other for other in candidates if self._are_close(item, other)), None)
            if partner is None:
                missing.append(expected[item.place])
            else:
                candidates.remove(partner)
        return missing, [got[item.place] for left_over in waiting.values() for item in left_over]

    def _are_close(self, one: _Measured, other: _Measured) -> bool:
        if one.exact != other.exact:
            return False
        furthest = self.tolerance + TOLERANCE  # as floats, 1.01 - 1 is a little more than 0.01
        both = zip(one.numbers, other.numbers)
        return all(same(first, second) or abs(first - second) <= furthest for first, second in both)


def _measured(item: Any, place: int = 0) -> _Measured:
    """A whole number in a key, such as a year, names something. So it gets no tolerance."""
    skeleton, numbers = take_apart(item)
    in_key = take_apart(item[0])[1] if is_pair(item) else ()
    return _Measured((skeleton, *(n for n in in_key if isinstance(n, int))), numbers, place)


def _in_rising_order(items: Sequence[Any]) -> list[_Measured]:
    measured = (_measured(item, place) for place, item in enumerate(items))
    return sorted(measured, key=lambda item: item.numbers)


def as_items(result: Any) -> list[Any]:
    """Make any result a list: a run's or a dict's pairs, the rows of a list, or the one value."""
    if isinstance(result, Run | Summary):
        return list(result.output)
    if hasattr(result, "itertuples"):  # a DataFrame
        return list(result.itertuples(index=False, name=None))
    if hasattr(result, "items"):  # a dict or a Series
        return list(result.items())
    if isinstance(result, Set):
        return sorted(result, key=repr)
    if isinstance(result, list | Iterator):
        return list(result)
    return [result]


def is_text(items: list[Any]) -> bool:
    """Say whether a result is made of pairs of strings, as all that a script prints is."""
    return all(isinstance(item, tuple) and set(map(type, item)) == {str} for item in items)


def as_text(items: list[Any]) -> list[Any]:
    """Write each pair's key and value as they would stand in a part file."""
    return [tuple(map(to_text, item)) if isinstance(item, tuple) else item for item in items]


def objects_as_text(items: list[Any], example: Any) -> list[Any]:
    """Write each Java Writable as its part file has it, unless its fields are what is expected.

    `example` is an item of the expected result.
    """

    def written(part: Any, wanted: Any) -> Any:
        if not is_dataclass(part):
            return part
        text = to_text(part)
        wants_fields = isinstance(wanted, tuple | list) or is_dataclass(wanted)
        return part if wants_fields and "\t" not in text else text

    def has_its_shape(item: Any) -> bool:
        return isinstance(item, tuple) and isinstance(example, tuple) and len(item) == len(example)

    return [tuple(map(written, item, example)) if has_its_shape(item) else item for item in items]


def cut_like(items: list[Any], expected: list[Any]) -> list[Any]:
    """Cut each line of a part file after the key that is expected, since the file shows no other.

    >>> cut_like([("cat\\t2", None), ("dog", 1)], [("cat", 2), ("dog", 1)])
    [('cat', '2'), ('dog', 1)]
    """
    keys = {_fields(item[0]) for item in expected if is_pair(item)}

    def cut(item: Any) -> Any:
        if not is_pair(item) or _fields(item[0]) in keys:
            return item
        line = _fields(item)
        for width in range(len(line) + 1):
            if line[:width] in keys:
                return "\t".join(line[:width]), "\t".join(line[width:])
        return item

    return list(map(cut, items))


def _fields(part: Any) -> tuple[str, ...]:
    """Return the texts that would stand between the tabs of a line."""
    if isinstance(part, tuple):
        return tuple(field for each in part for field in _fields(each))
    text = "" if part is None else str(part)
    return tuple(text.split("\t")) if text else ()


def as_number(text: str) -> int | float | str:
    """Return the number that some text spells, or else the text.

    >>> as_number("12"), as_number("-0.5"), as_number("007")
    (12, -0.5, '007')
    """
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,99})", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+(e[-+]?[0-9]+)?|e[-+][0-9]+)", text, re.IGNORECASE):
        return float(text)
    return text


def from_text(value: Any) -> Any:
    """Read the numbers and tab-separated fields in a result, to compare a script's with a job's.

    >>> from_text([("cat", "2"), ("7", "1.5\\tx"), ("a", None)])
    [('cat', 2), (7, (1.5, 'x')), ('a', '')]
    """
    if type(value) in (list, tuple):
        return type(value)(map(from_text, value))
    if value is None:
        return ""
    if not isinstance(value, str):
        return value
    if "\t" in value:
        return from_text(tuple(value.split("\t")))
    return as_number(value)
