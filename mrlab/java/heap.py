"""The size of the JVM's heap. This is a module of its own so that it is quick to import."""

import os

from mrlab.errors import JobError

_VARIABLE = "MRLAB_JAVA_MEGABYTES"
_DEFAULT = 2048
_LEAST = 400  # Hadoop's own sort buffer takes 100 MB for each map task
_BESIDE_THE_HEAP = 400  # for classes, compiled code and threads, and for Python


def heap_megabytes() -> int:
    """Return the most that a JVM which starts now may keep in its heap."""
    given = os.environ.get(_VARIABLE, str(_DEFAULT))
    if not (given.isdecimal() and int(given) >= _LEAST):
        raise JobError(f"{_VARIABLE} must be a whole number of {_LEAST} or more, not {given!r}.")
    return int(given)


def fit_heap_within(megabytes: int) -> None:
    """Have a runaway job fail in Java before its JVM passes a limit, if any job can run there."""
    if megabytes - _BESIDE_THE_HEAP >= _LEAST:
        os.environ[_VARIABLE] = str(megabytes - _BESIDE_THE_HEAP)
