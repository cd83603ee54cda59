"""Spares Python's cycle collector from searching a large trace, which has no cycles, over and over.

That saves from a tenth to a quarter of a run. The collector still looks at new objects as often as
it did, so short-lived cycles go at once. Only its passes over older objects wait.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 1_000_000_000
_MANY = 100_000


class OlderPasses:
    """Holds off those passes, from `pause` until `resume`."""

    _thresholds: tuple[int, int, int] | None = None  # to go back to

    def pause(self) -> None:
        """Only the main thread does this, so that two runs never undo each other's work."""
        young, middle, old = gc.get_threshold()
        if middle != _NEVER and threading.current_thread() is threading.main_thread():
            self._thresholds = young, middle, old
            gc.set_threshold(young, _NEVER, old)

    def resume(self) -> None:
        """Put the thresholds back, unless someone else has set them meanwhile."""
        thresholds, self._thresholds = self._thresholds, None
        if thresholds and gc.get_threshold()[1] == _NEVER:
            if not gc.get_freeze_count():
                # Together, these move the trace among the oldest objects without searching it.
                gc.freeze()
                gc.unfreeze()
            gc.set_threshold(*thresholds)


@contextmanager
def building(size: int) -> Iterator[None]:
    """Hold off the older passes while so many bytes or pairs become objects, if they are many."""
    passes = OlderPasses()
    if size > _MANY:
        passes.pause()
    try:
        yield
    finally:
        passes.resume()
