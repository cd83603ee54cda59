"""The values that a reducer gets. As on Hadoop, they can be read only once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, repeat
from operator import length_hint
from typing import Any, NoReturn

from mrlab.errors import OnePassError
from mrlab.inputs.base import Pair
from mrlab.trace.pairs import KeyGroup
from mrlab.writables.copies import snapshot

KEEP_VALUES = (
    "On Hadoop they stream past once, since they may not fit in memory. "
    "To keep them, start with: values = list(values)"
)


class Values:
    """A group's values: loop over them once, or take one at a time with `next`."""

    __slots__ = ("_key_groups", "_looped", "_stream", "_unread")
    _key_groups: list[Any]  # the group's KeyGroups, and then an empty one
    _unread: Iterator[Any]  # over those; runs out only when a loop has gone past the last value
    _stream: Iterator[Any]
    _looped: bool

    def __iter__(self) -> Iterator[Any]:
        if self._looped:
            self._start_another_loop()
        self._looped = True
        return self._stream

    def _start_another_loop(self) -> None:
        """Let a loop continue after a `break`, but detect one that is nested in another.

        The two look alike until the outer loop asks for its next value, so that is made to fail.
        """
        if not length_hint(self._unread):
            raise OnePassError(f"The values have been used up by an earlier loop. {KEEP_VALUES}")
        self._key_groups[-1] = iter(_refuse_nested_loop, None)
        self._stream = _until_the_end(self._stream)

    def __contains__(self, value: object) -> bool:
        return value in list(self)  # a whole pass, or a later loop would get just some of them

    def __next__(self) -> Any:
        return next(self._stream)

    def with_keys(self) -> Iterator[Pair]:
        """Yield each value with its own full key, which may differ within a `group_key` group."""
        if len(self._key_groups) == 2:
            return zip(repeat(self._key_groups[0].key), self)
        return ((self._key_groups[-1 - length_hint(self._unread)].key, value) for value in self)

    def __len__(self) -> NoReturn:
        raise OnePassError(f"The values have no len(). {KEEP_VALUES}")

    def __getitem__(self, index: object) -> NoReturn:
        raise OnePassError(f"The values cannot be indexed. {KEEP_VALUES}")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise OnePassError(f"The values are not an array. {KEEP_VALUES}")

    def __bool__(self) -> bool:
        return True  # no group is empty

    def __repr__(self) -> str:
        return "<values, to be read once; list(values) shows them>"


def _refuse_nested_loop() -> NoReturn:
    raise OnePassError(
        f"The values have been used up by a loop inside their own loop. {KEEP_VALUES}"
    )


def _until_the_end(stream: Iterator[Any]) -> Iterator[Any]:
    with suppress(OnePassError):
        yield from stream


def one_pass(key_groups: list[KeyGroup], starts: Sequence[int], mutable: bool) -> Iterator[Pair]:
    """Yield each group's first key and its Values. Values that can change are copies."""
    groups: Iterator[list[Any]] = ([key_group, ()] for key_group in key_groups)
    if len(starts) <= len(key_groups):  # some group has several KeyGroups
        groups = ([*key_groups[start:stop], ()] for start, stop in pairwise(starts))
    flatten = chain.from_iterable
    for group in groups:
        values = Values()  # filled in here, since an __init__ would slow every call
        values._key_groups, values._looped = group, False
        values._unread = unread = iter(group)
        values._stream = flatten(map(map, repeat(snapshot), unread) if mutable else unread)
        yield group[0].key, values
