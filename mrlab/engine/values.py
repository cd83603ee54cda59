"""The values that a reducer gets. As on Hadoop, they can be read only once."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat
from operator import length_hint
from typing import Any, NoReturn

from mrlab.engine.pairs import Bundle
from mrlab.errors import OnePassError
from mrlab.inputs.base import Pair
from mrlab.writables import snapshot

_ADVICE = (
    "On Hadoop they stream past once, since they may not fit in memory. "
    "To keep them, start with: values = list(values)"
)


class Values:
    """A group's values: loop over them once, or take one at a time with `next`."""

    __slots__ = ("_bundles", "_looped", "_stream", "_unread")
    _bundles: Sequence[Any]  # the group's bundles, and then an empty one
    _unread: Iterator[Any]  # over those; runs out only when a loop has gone past the last value
    _stream: Iterator[Any]
    _looped: bool

    def __iter__(self) -> Iterator[Any]:
        if self._looped and not length_hint(self._unread):
            raise OnePassError(f"The values have been used up by an earlier loop. {_ADVICE}")
        self._looped = True
        return self._stream

    def __next__(self) -> Any:
        return next(self._stream)

    def with_keys(self) -> Iterator[Pair]:
        """Yield each value with its own full key, which may differ within a `group_key` group."""
        if len(self._bundles) == 2:
            return zip(repeat(self._bundles[0].key), self)
        return ((self._bundles[-1 - length_hint(self._unread)].key, value) for value in self)

    def __len__(self) -> NoReturn:
        raise OnePassError(f"The values have no len(). {_ADVICE}")

    def __getitem__(self, index: object) -> NoReturn:
        raise OnePassError(f"The values cannot be indexed. {_ADVICE}")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise OnePassError(f"The values are not an array. {_ADVICE}")

    def __bool__(self) -> bool:
        return True  # no group is empty

    def __repr__(self) -> str:
        return "<values, to be read once; list(values) shows them>"


def one_pass(bundles: list[Bundle], starts: Sequence[int], mutable: bool) -> Iterator[Pair]:
    """Yield each group's first key and its Values. Values that can change are copies."""
    groups: Iterator[Sequence[Any]] = zip(bundles, repeat(()))
    if len(starts) <= len(bundles):  # some group has several bundles
        groups = ([*bundles[start:stop], ()] for start, stop in pairwise(starts))
    flatten = chain.from_iterable
    for group in groups:
        values = Values()  # filled in here, since an __init__ would slow every call
        values._bundles, values._looped = group, False
        values._unread = unread = iter(group)
        values._stream = flatten(map(map, repeat(snapshot), unread) if mutable else unread)
        yield group[0].key, values
