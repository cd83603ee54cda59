"""Makes every key and value in a trace an object of the student's classes, not the tasks'."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from mrlab.isolation import TaskClasses, hand_back
from mrlab.trace.pairs import Emitted, KeyGroup, MapOutputBuffer, OutputPairs, key_of
from mrlab.trace.trace import MapTask, Task
from mrlab.writables.copies import ATOMS, all_atoms


def convert_pairs(tasks: Iterable[Task], classes: TaskClasses) -> None:
    """Convert every list that holds more than numbers and text, wherever it is stored."""
    columns: list[list[Any]] = []
    key_groups: list[KeyGroup] = []
    outputs: list[Emitted] = []
    for task in tasks:
        its_outputs = list(_outputs(task))
        outputs += its_outputs
        if isinstance(task, MapTask):
            its_groups = list(_key_groups(task))
            key_groups += its_groups
            columns += (spill.keys for spill in task.spills)
            if any(output.value_types - ATOMS for output in its_outputs):
                columns += its_groups
    buffers = [output for output in outputs if isinstance(output, MapOutputBuffer)]
    for output in outputs:
        if isinstance(output, OutputPairs):
            columns += (output.keys, output.values)
        else:
            vars(output).pop("values", None)  # it is worked out again when it is next asked for
    keys = list(map(key_of, key_groups))
    examples = [list(buffer.key_types.examples.values()) for buffer in buffers]
    columns = [column for column in [*columns, keys, *examples] if not all_atoms(column)]

    if converted := hand_back(list(chain.from_iterable(columns)), classes):
        unread = iter(converted)
        for column in columns:
            column[:] = islice(unread, len(column))
        for key_group, key in zip(key_groups, keys):
            key_group.key = key
    for buffer, its_examples in zip(buffers, examples):
        buffer.key_types.restart(its_examples)
    for output in outputs:
        output.value_types = set(map(classes.for_student, output.value_types))


def _outputs(task: Task) -> Iterator[Emitted]:
    yield from (task.output, *task.named.values())
    if isinstance(task, MapTask):
        if task.emitted is not task.output:
            yield task.emitted
        yield from (step.output for step in task.combines)


def _key_groups(task: MapTask) -> Iterator[KeyGroup]:
    """Yield all that a map task made. A reduce task makes none: it holds the same ones."""
    if not isinstance(task.emitted, MapOutputBuffer):
        return
    yield from task.emitted.key_groups
    for spill in task.spills:
        if spill.group_of_pair is not task.emitted.order:  # its pairs were grouped afresh
            yield from dict.fromkeys(chain(spill.key_groups, spill.group_of_pair))
    for step in task.combines:
        yield from step.segment.key_groups
