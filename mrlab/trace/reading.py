"""Reads a few pairs out of a trace, at a cost that suits a few, however they are stored."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import Any

from mrlab.inputs.base import Pair
from mrlab.trace.combining import CombinePass
from mrlab.trace.pairs import Emitted, MapOutputBuffer, OutputPairs, flatten, key_of
from mrlab.trace.segments import Segment
from mrlab.trace.trace import MapTask, ReduceTask, Trace


def pairs_at(emitted: Emitted, rising: Sequence[int]) -> list[Pair]:
    """Return the pairs that a stage emitted at these positions."""
    if isinstance(emitted, OutputPairs):
        return [(emitted.keys[at], emitted.values[at]) for at in rising]
    assert isinstance(emitted, MapOutputBuffer)
    # The nth time that a KeyGroup stands in `order`, it means its nth value.
    order = emitted.order
    cursors = {order[at]: iter(order[at]) for at in rising}
    met = compress(range(rising[-1] + 1 if rising else 0), map(cursors.__contains__, order))
    values = {at: next(cursors[order[at]]) for at in met}
    return [(order[at].key, values[at]) for at in rising]


def pairs_in(segment: Segment, group: int | None = None) -> Iterator[Pair]:
    """Yield the pairs of a segment, or of one of its groups, each with its own key."""
    return iter(flatten(segment.key_groups if group is None else segment.group(group)))


def results(trace: Trace) -> Iterator[Pair]:
    """Yield the pairs of a run's result, part by part, and keep none of them."""
    return chain.from_iterable(zip(task.output.keys, task.output.values) for task in trace.writers)


def group_key(segment: Segment, group: int) -> Any:
    """Return the key that a combiner or reducer is called with for one group."""
    return segment.key_groups[segment.starts[group]].key


def group_size(segment: Segment, group: int) -> int:
    """Return the number of values in one group."""
    return sum(map(len, segment.group(group)))


def map_keys(task: MapTask, stride: int | None = None) -> list[Any]:
    """Return the mapper's keys with few repeats, or else the key of every nth pair."""
    emitted = task.emitted
    if not isinstance(emitted, MapOutputBuffer):
        return task.output.keys[::stride]
    return list(map(key_of, emitted.order[::stride] if stride else emitted.key_groups))


def last_passes(task: MapTask) -> list[CombinePass]:
    """Return the runs of the combiner whose output is sent to the reducers."""
    merged = [step for step in task.combines if step.spill is None]
    last = {(step.spill, step.partition): step for step in merged or task.combines}
    return list(last.values())


def arrivals(trace: Trace, task: ReduceTask) -> Iterator[Pair]:
    """Yield a reducer's pairs in the order in which the map tasks made them."""
    for map_task, segment in zip(trace.map_tasks, task.fetched):
        if map_task.combines:  # which sorted them on the way
            yield from pairs_in(segment)
            continue
        cursors = {key_group: iter(key_group) for key_group in segment.key_groups}
        for each in chain.from_iterable(spill.group_of_pair for spill in map_task.spills):
            if each in cursors:
                yield each.key, next(cursors[each])


def changes_keys(task: MapTask) -> bool:
    """Say whether the combiner emitted a key that it was not given."""
    return any(
        not set(map(repr, step.groups.keys)).issuperset(map(repr, step.output.keys))
        for step in task.combines
        if not step.segment.in_order
    )


def splits_keys(task: MapTask) -> bool:
    """Say whether the partitioner sent one key to several reducers."""
    for spill in task.spills:
        shares = [set(map(id, map(key_of, segment.key_groups))) for segment in spill.sorted]
        if sum(map(len, shares)) > len(set().union(*shares)):
            return True
    return False
