"""Try one mapper, reducer or partitioner alone, in one line, as MRUnit does for Hadoop.

Each goes through the real engine, so classes, `context` and the teaching errors all work.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from mrlab.errors import JobError
from mrlab.inputs.base import Pair
from mrlab.job import Job


def run_mapper(
    mapper: Any, value: Any, *, key: Any = 0, conf: Mapping[str, Any] | None = None
) -> list[Pair]:
    """Return the pairs that a mapper yields for one record.

    >>> from mrlab.library import token_count
    >>> run_mapper(token_count, "b a")
    [('b', 1), ('a', 1)]
    """
    return Job(mapper, reducers=0, conf=conf).run([(key, value)]).output


def run_reducer(
    reducer: Any, key: Any, values: Iterable[Any], *, conf: Mapping[str, Any] | None = None
) -> list[Pair]:
    """Return the pairs that a reducer or combiner yields for one key.

    >>> from mrlab.library import total
    >>> run_reducer(total, "a", [1, 2])
    [('a', 3)]
    """
    pairs = [(key, value) for value in values]
    if not pairs:
        raise JobError("A reducer is never called without values, so give at least one.")
    return Job(None, reducer, conf=conf).run(pairs).output


def run_partitioner(
    partitioner: Any,
    key: Any,
    value: Any = None,
    *,
    reducers: int,
    conf: Mapping[str, Any] | None = None,
) -> int:
    """Return the reducer that a pair goes to.

    >>> from mrlab.partitioners import hadoop_hash
    >>> run_partitioner(hadoop_hash, "Cat", reducers=2)
    1
    """
    if reducers == 0:
        raise JobError("With no reducers, nothing is partitioned. Give at least one.")
    job = Job(partitioner=partitioner, reducers=reducers, conf=conf)
    return list(map(len, job.run([(key, value)]).parts)).index(1)
