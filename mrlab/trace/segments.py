"""A segment: sorted pairs on their way to one reducer, after Hadoop's IFile."""

import heapq
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import isroutine
from itertools import accumulate, chain, compress, count, islice, pairwise
from operator import is_, lt, ne
from typing import Any

from mrlab.errors import brief, plural
from mrlab.inputs.base import Pair, Records
from mrlab.trace.fields import Fields
from mrlab.trace.pairs import KeyGroup, OutputPairs, group_each, key_of
from mrlab.trace.sizes import Size, size_of_keys, size_of_values
from mrlab.trace.values import one_pass

FOOTER_BYTES = 6  # two end marks and a checksum close every segment, even an empty one


class NoOrder(Exception):
    """Two ranks are neither equal nor in order. The arguments are the keys, then the ranks."""


@dataclass(eq=False, repr=False)
class Segment(Records):
    """KeyGroups in key order. As records, its groups are what a combiner or reducer is given."""

    key_groups: list[KeyGroup]
    starts: Sequence[int]  # group n is key_groups[starts[n] : starts[n + 1]]
    value_types: frozenset[type] = frozenset()
    mutable: bool = False
    has_long_text: bool = True
    in_order: bool = True  # a combiner that changes keys can break the order
    # The bounds of the segments that were joined to make this, if one of them is out of order.
    runs: Sequence[int] = ()
    # What each KeyGroup was sorted by. It is kept from the sort until the grouping.
    ranks: Sequence[Any] = ()

    @staticmethod
    def of(key_groups: list[KeyGroup], *origins: Any) -> "Segment":
        """Make each KeyGroup a group. Its values came from `origins`: segments or emitted pairs."""
        value_types = frozenset().union(*(origin.value_types for origin in origins))
        mutable = any(origin.mutable for origin in origins)
        has_long_text = any(origin.has_long_text for origin in origins)
        return Segment(key_groups, range(len(key_groups) + 1), value_types, mutable, has_long_text)

    @staticmethod
    def joined(segments: Sequence["Segment"]) -> "Segment":
        """Put segments end to end, ready to be merged by `sorted_by`."""
        parts = [segment.key_groups for segment in segments]
        joined = Segment.of(list(chain.from_iterable(parts)), *segments)
        if not all(segment.in_order for segment in segments):
            joined.in_order, joined.runs = False, list(accumulate(map(len, parts), initial=0))
        return joined

    @staticmethod
    def unsorted(keys: list[Any], output: OutputPairs) -> "Segment":
        """Make a segment of a combiner's pairs, just as they came."""
        return replace(Segment.of(group_each(keys, output.values), output), in_order=False)

    def combined(self, output: OutputPairs) -> "Segment | None":
        """Return a combiner's output as a segment, if it emitted one pair under each given key."""
        given = self.keys if self.has_ties else self.every_key
        if len(output.keys) != len(given) or not all(map(is_, output.keys, given)):
            return None
        segment = Segment.of(group_each(output.keys, output.values), output)
        segment.in_order = self.in_order
        return segment

    def sorted_by(self, ranks: Sequence[Any]) -> "Segment":
        """Sort by a rank for each of `every_key`. Equal ranks keep their order."""
        if not self.key_groups:
            return EMPTY
        if not self.in_order:
            # Hadoop trusts each segment to be sorted, and keeps taking the least of their heads.
            queues = [range(start, stop) for start, stop in pairwise(self.runs)]
            order = list(heapq.merge(*queues, key=ranks.__getitem__))
        else:
            order = sorted(range(len(ranks)), key=ranks.__getitem__)
        unsorted = self.key_groups
        key_groups, ranks = [unsorted[at] for at in order], [ranks[at] for at in order]
        return replace(self, key_groups=key_groups, runs=(), ranks=ranks)

    def grouped_by_ties(self) -> "Segment":
        """Make one group of the neighbours that tied in `sorted_by`."""
        ranks, key_groups = self.ranks, self.key_groups
        if not ranks:  # it has been grouped already
            return replace(self)
        changes = list(map(lt if self.in_order else ne, ranks, islice(ranks, 1, None)))
        is_ordered = type(ranks[0]) is str or all(changes)  # text has no NaN
        if not is_ordered and changes != list(map(ne, ranks, islice(ranks, 1, None))):
            at = next(at for at, (a, b) in enumerate(pairwise(ranks)) if not a < b and a != b)
            raise NoOrder(key_groups[at].key, key_groups[at + 1].key, *ranks[at : at + 2])
        return replace(self, starts=_starts(changes), ranks=())

    def grouped_by(self, ranks: Sequence[Any]) -> "Segment":
        """Start a group wherever the rank of `every_key` changes."""
        if not self.key_groups:
            return self
        if isroutine(ranks[0]) or isinstance(ranks[0], Iterator):  # such as k.lower, with no ()
            raise TypeError(f"it gave {brief(ranks[0])}, which says nothing about the key")
        grouped = replace(self, starts=_starts(list(map(ne, ranks, islice(ranks, 1, None)))))
        keys = self.every_key
        for at in set(grouped.starts).difference(self.starts):
            if repr(keys[at - 1]) == repr(keys[at]):  # one key, from two map tasks
                raise NoOrder(keys[at], keys[at], ranks[at - 1], ranks[at])
        return grouped

    def reorder(self, order: Callable[[list[Any]], list[Any]], bounds: Sequence[int]) -> None:
        """Put the KeyGroups between each two of these positions into another order."""
        runs = (order(self.key_groups[start:stop]) for start, stop in pairwise(bounds))
        self.key_groups = list(chain.from_iterable(runs))

    def __len__(self) -> int:
        """Return the number of groups."""
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Pair]:
        return one_pass(self.key_groups, self.starts, self.mutable)

    def group(self, index: int) -> list[KeyGroup]:
        """Return the KeyGroups of one group."""
        return self.key_groups[self.starts[index] : self.starts[index + 1]]

    def pick(self, indexes: Sequence[int]) -> list[Pair]:
        groups = map(self.group, indexes)
        return [(group[0].key, list(chain.from_iterable(group))) for group in groups]

    def describe(self, index: int) -> str:
        [(key, values)] = self.pick([index])
        return f"key {brief(key)} with {plural(len(values), 'value')}: {brief(values)}"

    @property
    def keys(self) -> list[Any]:
        """The first key of each group."""
        keys = self.every_key
        return [keys[start] for start in self.starts[:-1]] if self.has_ties else keys

    @property
    def every_key(self) -> list[Any]:
        """The key of each KeyGroup, of which a group has several if different keys tie."""
        return list(map(key_of, self.key_groups))

    @property
    def has_ties(self) -> bool:
        """Whether some group holds more than one KeyGroup."""
        return len(self) < len(self.key_groups)

    @cached_property
    def pair_count(self) -> int:
        """How many pairs the segment holds."""
        return sum(map(len, self.key_groups))

    @cached_property
    def size(self) -> int:
        """The bytes that cross the network: each key and value comes after its length."""
        return self.measured.plain + self.measured.lengths + FOOTER_BYTES

    @cached_property
    def measured(self) -> Size:
        """The bytes of the pairs themselves, and of their lengths."""
        return self.measure(self.every_key, list(map(len, self.key_groups)))

    def measure(
        self, keys: list[Any], counts: list[int], at_hand: list[str] | Fields | None = None
    ) -> Size:
        """Work out `measured`, given each KeyGroup's key and length, and any form of the values."""
        self.pair_count = total = sum(counts)
        of_keys = size_of_keys(keys, counts, total)
        plain, lengths, is_exact = size_of_values(
            self.key_groups, total, self.value_types, self.has_long_text, at_hand
        )
        return Size(of_keys.plain + plain, of_keys.lengths + lengths, is_exact)


def _starts(changes: list[Any]) -> Sequence[int]:
    """Return where each group starts, and the last stops, given which neighbours differ.

    >>> list(_starts([False, True, True, False, False]))
    [0, 2, 3, 6]
    """
    if all(changes):
        return range(len(changes) + 2)
    return array("I", [0, *compress(count(1), changes), len(changes) + 1])


EMPTY = Segment([], range(1))
