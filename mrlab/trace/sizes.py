"""How many bytes some pairs take, with shortcuts for the usual kinds of value."""

from collections.abc import Iterable, Set
from itertools import chain, islice
from operator import add, mul
from typing import Any, NamedTuple

from mrlab.trace.packed import joined_texts
from mrlab.trace.pairs import SHORT_TEXT, KeyGroup, key_of
from mrlab.writables.data import vint_size
from mrlab.writables.scalars import SCALARS
from mrlab.writables.sizing import sizes


class Size(NamedTuple):
    """The bytes of the keys and values, and of the lengths that go before them in a segment."""

    plain: int
    lengths: int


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
    texts: list[str] | None,
) -> Size:
    """Measure `count` values. `has_long_text` is False if each text is known to be short.

    Give their `joined_texts`, if those are at hand.
    """
    fixed = {SCALARS[kind].size if kind in SCALARS else None for kind in value_types}
    if len(fixed) == 1 and (each := fixed.pop()) is not None:
        return Size(each * count, count)
    if value_types == {str}:
        texts = texts or joined_texts(key_groups)
        if all(map(str.isascii, texts)) and not (has_long_text and _any_is_long(key_groups)):
            # Each value has a byte for its length, and each but a key's last has a separator.
            return Size(sum(map(len, texts)) + len(texts), count)
    value_sizes = sizes(list(chain.from_iterable(key_groups)))
    return Size(sum(value_sizes), sum(_lengths(value_sizes)))


def _any_is_long(key_groups: list[KeyGroup]) -> bool:
    return max(map(len, chain.from_iterable(key_groups)), default=0) > SHORT_TEXT


def _lengths(plain: list[int]) -> Iterable[int]:
    """Return the bytes that it takes to write down each of these sizes."""
    return [1 if size < 128 else vint_size(size) for size in plain]
