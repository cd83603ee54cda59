"""Counts the values that a reducer holds, from the notes of recorder/Variables.java.

A Java reducer must copy a value to keep it. So a value counts as held if a list, set, map or array
among the reducer's variables has gained something equal to it.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mrlab.java.recording import JobRecord, TaskRecord


def most_held(job: JobRecord) -> int:
    """Return the most values that one of a job's reducers held at once."""
    return max((_most_held(job, task) for task in job.reduce_tasks if task.variables), default=0)


def _most_held(job: JobRecord, task: TaskRecord) -> int:
    given = Counter(job.values.things[number] for number in task.calls.received[1::2])
    at_first, *later = (
        Counter(item for variable in note for item in _items(variable)) for note in task.variables
    )
    return max((((held - at_first) & given).total() for held in later), default=0)


def _items(thing: Any, is_item: bool = False) -> Iterator[Any]:
    """Yield all that is in a collection, at any depth."""
    if is_item:
        yield thing
    if isinstance(thing, list | tuple):
        for item in thing:
            yield from _items(item, True)
    elif dataclasses.is_dataclass(thing):
        for field in dataclasses.fields(thing):
            yield from _items(getattr(thing, field.name), is_item)
