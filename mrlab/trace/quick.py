"""A quicker buffer for the commonest mappers, in a task that keeps no trace.

Their keys are text, and one small value serves a run of pairs: the 1 of a word count, or a
document's number. Such pairs need no copy and few checks. At the first pair of any other kind,
MapOutputBuffer's own loop takes over, so results and errors are the same as with a trace.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from mrlab.trace.flat import FlatPairs
from mrlab.trace.pairs import NOTHING, Check, Collector, MapOutputBuffer, NotAPair

_BATCH = 1000  # keys that are numbered at a time


@dataclass(eq=False, repr=False)
class QuickBuffer(MapOutputBuffer):
    """Keeps pairs flat for as long as it can. It makes `key_groups` when its collector closes."""

    keeps_order: bool = False
    _flat: FlatPairs = field(default_factory=FlatPairs)

    def collect(self, check: Check) -> Collector:  # type: ignore[override]
        flat, ends = self._flat, self.ends
        waiting, last_value, text = flat.waiting, NOTHING, str
        pairs_left = calls_left = 1  # until the limits are checked
        due = 1  # how many pairs there will be when none are left
        start = 0  # where the running call's pairs start
        try:
            while True:
                pairs = iter((yield))
                for pair in pairs:
                    try:
                        key, value = pair
                    except (TypeError, ValueError):
                        raise NotAPair(pair) from None
                    if value is not last_value or key.__class__ is not text:
                        position = due - pairs_left
                        if type(pair) is not tuple or not flat.start_run(key, value, position):
                            yield from self._hand_over(check, pair, pairs)
                        last_value = flat.trusted_value
                    waiting.append(key)
                    pairs_left -= 1
                    if pairs_left == 0:
                        if len(waiting) >= _BATCH:
                            flat.number_waiting()
                        pairs_left = check(due - start)
                        due += pairs_left
                ends.append(start := due - pairs_left)
                calls_left -= 1
                if calls_left == 0:
                    calls_left = check(0)
        finally:
            self._finish()

    def _finish(self) -> None:
        """Make a group for each key, once the mapper has ended or failed."""
        flat = self._flat
        groups = flat.groups() if flat.key_numbers else None  # a few pairs are not worth packing
        if groups:
            self.key_groups += groups
            self.key_types.identify(groups[0].key)
            self.value_types.add(flat.value_type)
            self.has_long_text = False
            flat.clear()
        else:
            self._replay()

    def _hand_over(self, check: Check, pair: Any, later_pairs: Iterable[Any]) -> Collector:
        """Return the full loop, which takes the rest of the running call and every later call."""
        self._replay()
        return super().collect(check, chain([pair], later_pairs))

    def _replay(self) -> None:
        """Give the flat pairs to the full loop, as one more call that is then forgotten."""
        if self._flat:
            next(super().collect(_no_limits, self._flat))
            self.ends.pop()
            self._flat.clear()


def _no_limits(from_this_call: int) -> int:
    """Serve as the Check for pairs that have been through the real one."""
    return 256
