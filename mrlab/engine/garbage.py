"""Keeps Python's cycle collector out of a run's way.

A trace is many objects and no cycles. Searching it over and over would double the cost of a run.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 1_000_000  # new objects between searches
_MANY = 20_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Search for cycles only rarely inside the block, and do not catch up after it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_RARELY, *thresholds[1:])
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
            gc.freeze()  # these two move every object to the oldest generation, unsearched
            gc.unfreeze()
        gc.set_threshold(*thresholds)
