"""A quicker buffer for a mapper that counts, in a task that keeps no trace.

Such a mapper yields text keys that all have one value, as in a word count. Python counts a batch of
keys in C, which is quicker than adding each value to a list and takes less memory. At the first
pair of any other kind, MapOutputBuffer's own loop takes over, with all its checks.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import Any

from mrlab.trace.packed import Repeats
from mrlab.trace.pairs import (
    NOTHING,
    SMALL,
    Check,
    Collector,
    MapOutputBuffer,
    NotAPair,
    group_each,
)

_BATCH = 1000  # keys that are counted at a time
_SURROGATE = re.compile("[\ud800-\udfff]")  # only a text with one can tie with another text


@dataclass(eq=False, repr=False)
class CountingBuffer(MapOutputBuffer):
    """Counts keys for as long as it can. Its `key_groups` are whole once the collector closes."""

    keeps_order: bool = False
    _value: Any = NOTHING  # the one that every pair so far has
    _waiting: list[str] = field(default_factory=list)  # keys that are not counted yet
    _counts: Counter[str] = field(default_factory=Counter)

    def collect(self, check: Check) -> Collector:
        waiting, ends, the_value, text = self._waiting, self.ends, NOTHING, str
        pairs_left = calls_left = 1  # until the limits are checked
        due = 1  # how many pairs there will be when none are left
        try:
            while True:
                pairs = iter((yield))
                for pair in pairs:
                    try:
                        key, value = pair
                    except (TypeError, ValueError):
                        raise NotAPair(pair) from None
                    if value is not the_value or key.__class__ is not text:
                        if not self._start_with(pair):
                            yield from self._hand_over(check, chain([pair], pairs))
                        the_value = value
                    waiting.append(key)
                    pairs_left -= 1
                    if pairs_left == 0:
                        if len(waiting) >= _BATCH and not self._count_waiting():
                            yield from self._hand_over(check, pairs)
                        pairs_left = check(due - self.start_of_call)
                        due += pairs_left
                ends.append(due - pairs_left)
                calls_left -= 1
                if calls_left == 0:
                    calls_left = check(0)
        finally:
            self._finish()

    def _start_with(self, pair: Any) -> bool:
        """Say whether this is the first pair, and of a kind that can be counted."""
        if self._value is not NOTHING or type(pair) is not tuple:
            return False
        key, value = pair
        if type(key) is not str or type(value) not in SMALL:
            return False
        self.key_types.identify(key)
        self.value_types.add(type(value))
        self._value = value
        return True

    def _count_waiting(self) -> bool:
        """Count the waiting keys, unless some may tie and so need their order. Say if it did."""
        counts, known = self._counts, len(self._counts)
        counts.update(self._waiting)
        new_keys = islice(reversed(counts), len(counts) - known)
        if _SURROGATE.search("".join(new_keys)):
            counts -= Counter(self._waiting)
            return False
        self._waiting.clear()
        return True

    def _finish(self) -> None:
        """Make a group for each key, once the mapper has ended or failed."""
        if self._count_waiting():
            counts = self._counts
            groups: Iterable[Any] = map(Repeats, counts, repeat(self._value), counts.values())
            self.key_groups += groups
            counts.clear()
        else:
            self._stop_counting()

    def _hand_over(self, check: Check, rest: Iterable[Any]) -> Collector:
        """Return the full loop, which takes the rest of the running call and every later call."""
        self._stop_counting()
        return self._gather(check, rest)

    def _stop_counting(self) -> None:
        """Put every pair so far into a real KeyGroup, as if nothing had been counted."""
        counts, value = self._counts, self._value
        self.key_groups += group_each(counts, repeat(value, len(counts)))
        for key_group, count in zip(self.key_groups, counts.values()):
            key_group *= count
        counts.clear()

        # The waiting keys go through the full loop, as one more call that is then forgotten.
        next(self._gather(_no_limits, zip(self._waiting, repeat(value))))
        self.ends.pop()
        self._waiting.clear()


def _no_limits(from_this_call: int) -> int:
    """Serve as the Check for pairs that have been through the real one."""
    return _BATCH
