"""The limits that stop a runaway job before it takes the kernel down."""

import os
import sys
import time
from functools import cache
from typing import TYPE_CHECKING

from mrlab.engine.collector import OlderPasses
from mrlab.engine.failures import Runaway
from mrlab.settings import Conf

if TYPE_CHECKING:
    import psutil

PAIRS = "mrlab.limit.pairs"
MEMORY = "mrlab.limit.memory.mb"
DEFAULT_PAIRS = 10_000_000

_STRIDE = 256  # most pairs between checks; Python counts down from here without making new ints
_QUICK_SECONDS = 0.002  # checks that come closer together than this are spaced out
_POLL_SECONDS = 0.01  # between readings of the memory in use
# A trace of plain pairs stays within this. Memory that grows faster may be garbage in cycles.
_SPARE_BYTES, _BYTES_A_PAIR = 16 * 2**20, 200


class Limits:
    """Checks one run: the pairs from one call, and the memory in use."""

    holds_code = True  # it is part of a plan

    def __init__(self, conf: Conf) -> None:
        self._pairs = conf.get_positive(PAIRS, DEFAULT_PAIRS)
        self._megabytes = conf.get_positive(MEMORY, 0)  # if not set, half of the machine's
        self._checked = self._polled = 0.0
        self._stride = 1
        self._memory_at_first: int | None = None
        self._grown = self._pairs_seen = 0
        self.older_passes: OlderPasses | None = None  # once the run has proved to be a long one

    def check(self, from_this_call: int, verb: str = "yielded") -> int:
        """Refuse to go past a limit. Return how many pairs or calls until the next check."""
        allowed = self._pairs - from_this_call
        if allowed < 0:
            raise Runaway(
                f"{verb} more than {self._pairs:,} pairs in one call.",
                f"Does it have a loop that never ends? If not, raise conf[{PAIRS!r}].",
            )
        now = time.monotonic()
        self._polled = self._polled or now
        self._pairs_seen += self._stride
        if now - self._checked < _QUICK_SECONDS:
            self._stride = min(2 * self._stride, _STRIDE)
        else:  # pairs that come slowly may be large, so check after each
            self._stride = 1
        if now - self._polled > _POLL_SECONDS:
            self.check_memory()
            self._spare_the_collector()
            now = self._polled = time.monotonic()
        self._checked = now
        return min(allowed + 1, self._stride)

    def _spare_the_collector(self) -> None:
        """Hold off the cycle collector in a long run, until memory outgrows what the pairs need."""
        if self.older_passes is None and self._memory_at_first is not None:
            self.older_passes = OlderPasses()
            self.older_passes.pause()
        elif self.older_passes and self._grown > _SPARE_BYTES + _BYTES_A_PAIR * self._pairs_seen:
            self.older_passes.resume()

    def check_memory(self) -> None:
        """Refuse to go on if the run has taken too much memory since the first check."""
        if sys.platform == "emscripten":  # a browser has no psutil, and raises MemoryError itself
            return
        import psutil

        used = _process(os.getpid()).memory_info().rss
        if self._memory_at_first is None:
            self._memory_at_first = used
            self._megabytes = self._megabytes or psutil.virtual_memory().total // 2**21
        self._grown = used - self._memory_at_first
        if self._grown > self._megabytes * 2**20:
            raise Runaway(
                f"was stopped when the run had taken {self._megabytes:,} MB of memory.",
                "Does it have a loop that never ends? If the input is just large, use "
                f'runner="processes", which keeps no trace, or raise conf[{MEMORY!r}].',
            )


class WriteLimits:
    """Applies a run's limits to one task's named outputs, whose pairs are never yielded."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._call: object = None  # the call that wrote the last pair
        self._written = 0  # pairs from that call
        self._until_check = 1

    def count(self, call: object) -> None:
        """Count a pair. `call` is anything that differs from one call of a stage to the next."""
        if call != self._call:
            self._call, self._written = call, 0
        self._written += 1
        self._until_check -= 1
        if self._until_check == 0:
            self._until_check = self._limits.check(self._written, "wrote")


@cache
def _process(pid: int) -> "psutil.Process":
    import psutil

    return psutil.Process(pid)
