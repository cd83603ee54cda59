"""How many bytes values take in the shuffle, worked out a column at a time.

A Writable's size is exact. A list, set or dict is estimated as a four-byte count and then its
members, as ArrayWritable and its kin are laid out; anything else, as its text.
"""

from collections.abc import Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from mrlab.errors import WritableError
from mrlab.writables.boxes import VInt
from mrlab.writables.composites import is_record, layout_of
from mrlab.writables.data import utf8, vint_size
from mrlab.writables.encoding import to_bytes
from mrlab.writables.scalars import SCALARS, python_twin
from mrlab.writables.text import python_text

_OBJECT_SIZE = 8  # the estimate for an object that prints only its address


def size_of(value: Any) -> int:
    """Return the number of bytes that one key or value takes.

    >>> size_of("Cat"), size_of(1), size_of(("Cat", 1))
    (4, 8, 12)
    """
    return sizes([value])[0]


def total_size(values: Sequence[Any]) -> int:
    """Return the number of bytes that these keys or values take together."""
    return sum(sizes(values))


def sizes(values: Sequence[Any]) -> list[int]:
    """Return `size_of` each value."""
    kinds = set(map(type, values))
    if len(kinds) != 1:
        by_kind = {kind: iter(sizes([v for v in values if type(v) is kind])) for kind in kinds}
        return [next(by_kind[type(value)]) for value in values]
    kind = kinds.pop()
    if kind in SCALARS:
        return _scalar_sizes(values, kind)
    if is_record(kind):
        return _record_sizes(values, kind)
    if issubclass(kind, tuple):
        return _member_sizes(values, 0)
    if issubclass(kind, list | set | frozenset):
        return _member_sizes(values, 4)
    if issubclass(kind, dict):
        return _member_sizes([(*value, *value.values()) for value in values], 4)
    if python_twin(values[0]) is not values[0]:
        return sizes(list(map(python_twin, values)))
    return list(map(_other_size, values))


def _scalar_sizes(values: Sequence[Any], kind: type) -> list[int]:
    if (size := SCALARS[kind].size) is not None:
        return [size] * len(values)
    if kind is VInt:
        return list(map(vint_size, values))
    if kind is bytes:
        return [4 + len(value) for value in values]
    lengths = map(len, values if all(map(str.isascii, values)) else map(utf8, values))
    return [length + (1 if length < 128 else vint_size(length)) for length in lengths]


def _record_sizes(values: Sequence[Any], kind: type) -> list[int]:
    layout = layout_of(kind)
    if layout.overrides("write"):
        return [len(to_bytes(value)) for value in values]
    try:
        return _member_sizes(list(map(layout.fields, values)), 0)
    except WritableError:  # as a value, a dataclass may hold what its annotations do not say
        return _member_sizes(list(map(layout.raw, values)), 0)


def _member_sizes(values: Sequence[Any], header: int) -> list[int]:
    lengths = list(map(len, values))
    width = lengths[0]
    if isinstance(values[0], tuple) and 0 < width < len(values) and set(lengths) == {width}:
        columns = [sizes(list(map(itemgetter(index), values))) for index in range(width)]
        return [sum(row, header) for row in zip(*columns)]
    member_sizes = sizes(list(chain.from_iterable(values)))
    if len(set(member_sizes)) == 1:  # as with a list of numbers
        return [header + member_sizes[0] * length for length in lengths]
    members = iter(member_sizes)
    return [sum(islice(members, length), header) for length in lengths]


def _other_size(value: Any) -> int:
    if isinstance(getattr(value, "nbytes", None), int):
        return int(4 + value.nbytes)
    text = python_text(value)
    return _OBJECT_SIZE if " at 0x" in text else size_of(text)


def all_writable(values: Sequence[Any]) -> bool:
    """Say whether the sizes of these values are exact, and not estimates."""
    for kind in set(map(type, values)) - SCALARS.keys():
        alike: list[Any] = [value for value in values if type(value) is kind]
        if is_record(kind):
            if layout_of(kind).overrides("write"):
                continue
            alike = list(map(layout_of(kind).raw, alike))
        elif not issubclass(kind, tuple):
            return False
        if not all_writable(list(chain.from_iterable(alike))):
            return False
    return True
