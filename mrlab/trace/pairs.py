"""Where emitted pairs are kept: in columns, with no object for each pair."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from mrlab.inputs.base import Pair
from mrlab.writables.copies import ATOMS, snapshot
from mrlab.writables.keys import KeyTypes

Collector = Generator[None, Iterable[Any], None]  # is sent the pairs of one call after another
# Enforces the limits. Given the pairs from the running call, it says how many more may come.
Check = Callable[[int], int]

key_of = attrgetter("key")

NOTHING = object()
# Hadoop writes a text's length, and before that the size of the whole field. For ASCII text of up
# to this many characters each takes one byte, which makes its bytes quick to count.
SHORT_TEXT = 126
_LONG_TEXT = 10_000
_SHORT_TUPLE = 100  # fields
SMALL = frozenset({bool, float, int, type(None)})
_SOON = 16  # after a value that may be large, the most pairs until the limits are checked


class NotAPair(Exception):
    """A stage yielded something other than a key and a value. The argument is that thing."""


def as_pair(thing: Any) -> Pair:
    """Accept a tuple, list or named tuple of two as a pair, and refuse anything else."""
    if isinstance(thing, tuple | list) and len(thing) == 2:
        return thing[0], thing[1]
    raise NotAPair(thing)


class KeyGroup(list[Any]):
    """Values that share a key and travel together, in the order in which they were emitted.

    It is the same object at each step of its way, and equals only itself. That is how lineage
    follows it.
    """

    __slots__ = ("key", "partition")
    __eq__, __ne__ = object.__eq__, object.__ne__
    __hash__ = object.__hash__  # type: ignore[assignment]
    key: Any
    partition: Any  # scratch space for the loop that deals pairs out


def group_each(keys: Iterable[Any], values: Iterable[Any]) -> list[KeyGroup]:
    """Give each pair a KeyGroup of its own."""
    key_groups = list(map(KeyGroup, zip(values)))
    for key_group, key in zip(key_groups, keys):
        key_group.key = key
    return key_groups


def flatten(key_groups: Iterable[KeyGroup]) -> Iterable[Pair]:
    """Yield the pairs in these groups."""
    return chain.from_iterable(zip(repeat(each.key), each) for each in key_groups)


@dataclass(eq=False, repr=False)
class Emitted(ABC):
    """The pairs that one stage emitted in one task, and which call emitted each.

    Call 0 is `setup`, call n + 1 got record or group n, and the last is `cleanup`.
    """

    # For each finished call, how many pairs there were by then:
    ends: "array[int]" = field(default_factory=partial(array, "I"))
    per_record: bool = True  # a script's pairs cannot be told apart by record
    complete: bool = False
    value_types: set[type] = field(default_factory=set)
    mutable: bool = False  # whether some value must be copied before a function sees it
    has_long_text: bool = True  # whether some value may be longer than SHORT_TEXT

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def collect(self, check: Check) -> Collector:
        """Keep the pairs of each call, as Hadoop's OutputCollector does.

        It is a generator, so that what it has learnt about the pairs lasts from call to call.
        """

    @abstractmethod
    def pairs(self, stop: int | None = None) -> list[Pair]:
        """Return the pairs in emit order, or only the first `stop` of them."""

    def _keep(self, value: Any) -> tuple[Any, type | None]:
        """Return a value as it is now, and its type if that is small and never changes.

        Later values of such a type need not come here. For any other, the type is given as None.
        """
        kept = value if type(value) in ATOMS else snapshot(value)
        kind = type(kept)
        self.value_types.add(kind)
        if kind in ATOMS:
            return kept, None if kind in (str, bytes) else kind
        if kept is not value:
            self.mutable = True
        return kept, None

    @property
    def calls(self) -> int:
        """How many calls have finished, `setup` among them."""
        return len(self.ends)

    def cause(self, position: int) -> int | None:
        """Return the record or group that a pair came from; None means the whole task."""
        call = bisect_right(self.ends, position)
        from_cleanup = self.complete and call == len(self.ends) - 1
        return call - 1 if self.per_record and call and not from_cleanup else None

    def span(self, record: int) -> range:
        """Return the positions of the pairs that came from one record or group."""
        if not self.per_record or record >= len(self.ends):
            return range(0)
        finished = record + 1 < len(self.ends)
        return range(self.ends[record], self.ends[record + 1] if finished else len(self))


@dataclass(eq=False, repr=False)
class OutputPairs(Emitted):
    """Pairs just as they came, in a column of keys and a column of values."""

    keys: list[Any] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.keys)

    def pairs(self, stop: int | None = None) -> list[Pair]:
        return list(zip(self.keys if stop is None else self.keys[:stop], self.values))

    def collect(self, check: Check) -> Collector:
        keys, values, ends = self.keys, self.values, self.ends
        plain_key = plain_value = None  # types that have proved to need no copy
        room, start = 1, 0  # pairs until the next check; where the running call's pairs start
        while True:
            pairs = yield
            for pair in pairs:
                key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
                if type(key) is not plain_key:  # a key that is not shuffled may be anything
                    if type(key) in ATOMS:
                        plain_key = type(key)
                    else:
                        key = snapshot(key)
                if type(value) is not plain_value:
                    value, plain_value = self._keep(value)
                    room = _SOON if room > _SOON else room
                keys.append(key)
                values.append(value)
                room -= 1
                if room == 0:
                    room = check(len(keys) - start)
            ends.append(start := len(keys))
            room -= 1  # a call that yields nothing may still use up memory
            if room == 0:
                room = check(0)


@dataclass(eq=False, repr=False)
class MapOutputBuffer(Emitted):
    """A mapper's pairs, with the values of each key in one KeyGroup.

    `order` holds each pair's KeyGroup, in emit order. The nth time that a KeyGroup stands there,
    it means its nth value. Unless `keeps_order`, it stays empty for as long as no keys can tie.
    """

    keeps_order: bool = True
    order: list[KeyGroup] = field(default_factory=list)
    key_groups: list[KeyGroup] = field(default_factory=list)  # as their keys first came
    key_types: KeyTypes = field(default_factory=KeyTypes)

    def __len__(self) -> int:
        if self.keeps_order:
            return len(self.order)
        return self.ends[-1] if self.complete else sum(map(len, self.key_groups))

    def collect(self, check: Check, rest: Iterable[Any] | None = None) -> Collector:
        """Add each value to its key's group. To start in the middle of a call, give the `rest`."""
        # This runs once for every pair, and is most of a job's time. So each test is skipped once
        # it is sure to pass: for a value that is the last one again, or a text key seen before.
        by_key: dict[Hashable, KeyGroup] = {each.key: each for each in self.key_groups}
        order, ends, key_types = self.order, self.ends, self.key_types
        find, keeps_order = by_key.get, self.keeps_order
        small, last_value, text_keys = SMALL, NOTHING, key_types.plain is str
        # Each of these is None until a key or value of its kind has passed the full checks.
        plain_value = text = tuples = plain_key = None
        longest, self.has_long_text = SHORT_TEXT, False
        # The limits are checked after so many more pairs, calls, or values that may be large.
        pairs_left = calls_left = large_left = 1
        due = len(self) + 1  # how many pairs there will be when none are left
        start = ends[-1] if ends else 0  # where the running call's pairs start
        pairs = (yield) if rest is None else rest
        while True:
            for pair in pairs:
                try:
                    key, value = pair
                except (TypeError, ValueError):
                    raise NotAPair(pair) from None

                # Copy the value if it can change, and watch the memory if it may be large.
                if value is not last_value:
                    if pair.__class__ is not tuple:  # a set or a string of two unpacks too
                        as_pair(pair)
                    may_be_large = False
                    if type(value) is plain_value:
                        last_value = value
                    elif type(value) is tuples and len(value) <= _SHORT_TUPLE:
                        for part in value:
                            if type(part) not in small and (
                                type(part) is not str or len(part) > _LONG_TEXT
                            ):
                                value, may_be_large = self._keep(value)[0], True
                                break
                    elif type(value) is text and len(value) <= longest:
                        if len(value) != 1:  # every "b" is one object, even the one in a bare "ab"
                            last_value = value
                    else:
                        value, plain_value = self._keep(value)
                        if plain_value:
                            last_value = value
                        elif type(value) is str:
                            text = str
                            if len(value) > SHORT_TEXT:
                                self.has_long_text, longest = True, _LONG_TEXT
                        tuples = tuple if type(value) is tuple else tuples
                        may_be_large = True
                    if may_be_large:
                        large_left -= 1
                        if large_left == 0:
                            large_left = min(check(0), _SOON)

                # Find the key's group. A new key is checked, and gets a group.
                if not text_keys and type(key) is not plain_key:
                    key = key_types.identify(key)
                try:
                    key_group = find(key)
                except TypeError:  # such as a list among text keys, which is refused below
                    key_group = None
                if key_group is None:
                    key_group = KeyGroup()
                    if text_keys and type(key) is str:
                        key_group.key = key
                    else:
                        if text_keys:
                            key = key_types.identify(key)
                        given = pair if type(pair) is tuple else as_pair(pair)
                        key_group.key = key_types.admit(given[0])
                        plain_key = key_types.plain
                        text_keys = plain_key is str
                    if not (keeps_order or (text_keys and key.isprintable())):
                        keeps_order = self._start_keeping_order()
                    by_key[key] = key_group
                    self.key_groups.append(key_group)

                # Keep the pair, and count down to the next check of the limits.
                key_group.append(value)
                if keeps_order:
                    order.append(key_group)
                pairs_left -= 1
                if pairs_left == 0:
                    pairs_left = check(due - start)
                    due += pairs_left
            ends.append(start := due - pairs_left)
            calls_left -= 1
            if calls_left == 0:
                calls_left = check(0)
            pairs = yield

    def _start_keeping_order(self) -> bool:
        """A key has come that may tie with another, and the values of such keys go in emit order.

        Printable texts never tie with each other, so any order will do for the pairs so far.
        """
        for key_group in self.key_groups:
            self.order += repeat(key_group, len(key_group))
        self.keeps_order = True
        return True

    def each_pair(self) -> Iterator[Pair]:
        """Yield every pair, in emit order."""
        cursors = self._cursors()
        for key_group in self.order:
            yield key_group.key, next(cursors[key_group])

    @cached_property
    def values(self) -> list[Any]:
        """Every value, in emit order."""
        return list(map(next, map(self._cursors().__getitem__, self.order)))

    def _cursors(self) -> dict[KeyGroup, Iterator[Any]]:
        """Return, for each KeyGroup, an iterator that gives its values in turn."""
        return dict(zip(self.key_groups, map(iter, self.key_groups)))

    def pairs(self, stop: int | None = None) -> list[Pair]:
        order = self.order[:stop]
        cursors = {key_group: iter(key_group) for key_group in order}
        return [(key_group.key, next(cursors[key_group])) for key_group in order]

    def regrouped(
        self, start: int, partitions: list[int]
    ) -> tuple[list[KeyGroup], list[KeyGroup], list[int]]:
        """Group a run of pairs afresh, by key and by partition.

        Return each pair's new KeyGroup, the distinct KeyGroups, and the partition of each.
        """
        stop = start + len(partitions)
        found: dict[tuple[KeyGroup, int], KeyGroup] = {}
        group_of_pair = []
        for old, value, partition in zip(
            self.order[start:stop], self.values[start:stop], partitions
        ):
            key_group = found.get(label := (old, partition))
            if key_group is None:
                key_group = found[label] = KeyGroup()
                key_group.key = old.key
            key_group.append(value)
            group_of_pair.append(key_group)
        return group_of_pair, list(found.values()), [partition for _, partition in found]
