"""How many bytes some pairs take, with shortcuts for the usual kinds of value."""

from collections.abc import Iterable, Set
from itertools import chain, islice
from operator import add, mul
from typing import Any, NamedTuple

from mrlab.trace.fields import Fields
from mrlab.trace.packed import joined_texts
from mrlab.trace.pairs import SHORT_TEXT, KeyGroup, key_of
from mrlab.writables.data import vint_size
from mrlab.writables.scalars import SCALARS
from mrlab.writables.sizing import all_writable, sizes


class Size(NamedTuple):
    """The bytes of the keys and values, and of the lengths that go before them in a segment."""

    plain: int
    lengths: int
    is_exact: bool = True  # not so if some value has no Writable


def size_of_each(key_groups: list[KeyGroup]) -> list[int]:
    """Return the bytes that each KeyGroup takes in a segment, lengths included."""
    keys = _with_lengths(sizes(list(map(key_of, key_groups))))
    values = iter(_with_lengths(sizes(list(chain.from_iterable(key_groups)))))
    counts = map(len, key_groups)
    return [key * count + sum(islice(values, count)) for key, count in zip(keys, counts)]


def _with_lengths(plain: list[int]) -> list[int]:
    return list(map(add, plain, _lengths(plain)))


def size_of_keys(keys: list[Any], counts: list[int], total: int) -> Size:
    """Measure each key as many times as it has values, of which there are `total`."""
    if keys and type(keys[0]) is str and "".join(keys).isascii():  # all keys are of one type
        lengths = list(map(len, keys))
        if max(lengths) <= SHORT_TEXT:
            return Size(sum(map(mul, lengths, counts)) + total, total)
    key_sizes = sizes(keys)
    return Size(sum(map(mul, key_sizes, counts)), sum(map(mul, _lengths(key_sizes), counts)))


def size_of_values(
    key_groups: list[KeyGroup],
    count: int,
    value_types: Set[type],
    has_long_text: bool,
    at_hand: list[str] | Fields | None,
) -> Size:
    """Measure `count` values. `has_long_text` is False if each text is known to be short.

    Give their `joined_texts` or their Fields, if those are `at_hand`.
    """
    if isinstance(at_hand, Fields):
        return _size_of_tuples(at_hand)
    fixed = {SCALARS[kind].size if kind in SCALARS else None for kind in value_types}
    if len(fixed) == 1 and (each := fixed.pop()) is not None:
        return Size(each * count, count)
    if value_types == {str}:
        texts = at_hand or joined_texts(key_groups)
        if all(map(str.isascii, texts)) and not (has_long_text and _any_is_long(key_groups)):
            # Each value has a byte for its length, and each but a key's last has a separator.
            return Size(sum(map(len, texts)) + len(texts), count)
    values = list(chain.from_iterable(key_groups))
    if values and value_types == {tuple} and (fields := Fields.of(values)):
        return _size_of_tuples(fields)
    value_sizes = sizes(values)
    is_exact = value_types <= SCALARS.keys() or all_writable(values)
    return Size(sum(value_sizes), sum(_lengths(value_sizes)), is_exact)


def _size_of_tuples(fields: Fields) -> Size:
    fixed = [SCALARS[kind].size for kind in fields.types]
    each = sum(size for size in fixed if size is not None)
    if None not in fixed:
        return Size(each * len(fields), vint_size(each) * len(fields))
    tuple_sizes = [each] * len(fields)
    for column, size in zip(fields.columns, fixed):
        if size is None:
            tuple_sizes = list(map(add, tuple_sizes, sizes(column)))
    return Size(sum(tuple_sizes), sum(_lengths(tuple_sizes)))


def _any_is_long(key_groups: list[KeyGroup]) -> bool:
    return max(map(len, chain.from_iterable(key_groups)), default=0) > SHORT_TEXT


def _lengths(plain: list[int]) -> Iterable[int]:
    """Return the bytes that it takes to write down each of these sizes."""
    return [1 if size < 128 else vint_size(size) for size in plain]
