"""Works out the way of each pair through a shuffle that was recorded elsewhere.

A recording says what each mapper and combiner sent, and what each combiner and reducer received.
It does not say which pair is which. Pairs of the same bytes cannot be told apart anyway, so the nth
such pair that was received is taken to be the nth that was sent. Neighbours that came from one
place, in the order in which they were sent, then share a KeyGroup.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrlab.inputs.base import Records, Split
from mrlab.trace.combining import CombinePass
from mrlab.trace.counters import Name
from mrlab.trace.pairs import Emitted, KeyGroup, MapOutputBuffer, OutputPairs
from mrlab.trace.segments import EMPTY, Segment
from mrlab.trace.spills import Spill
from mrlab.trace.trace import MapTask, ReduceTask

Numbers = NDArray[np.int64]
Pairs = NDArray[np.int64]  # each pair as one number: see Catalogue.number
Tasks = tuple[list[MapTask], list[ReduceTask]]

_FOOTER_BYTES = 6
_LONGER_LENGTHS = [128, 2**8, 2**16, 2**24]  # from each of these, a length takes one more byte


@dataclass(frozen=True)
class RecordedCalls:
    """The calls of a mapper, a reducer or one pass of a combiner.

    Pairs in the shuffle are numbers in a catalogue: a key's, then its value's, and so on.
    """

    ends: Sequence[int]  # as Emitted.ends
    complete: bool
    received: Sequence[int] = ()
    starts: Sequence[int] = ()  # where each group starts, among the pairs received
    sent: Sequence[int] = ()
    results: Sequence[Any] = ()  # the keys and values themselves, again in turn


@dataclass(frozen=True)
class RecordedMap:
    """A map task."""

    split: Split
    records: Records
    calls: RecordedCalls
    partitions: Sequence[int]  # of each pair that it sent
    spills: Sequence[int]  # how many pairs each one held
    combines: Sequence[RecordedCalls]  # in the order in which they ran
    counters: Mapping[Name, int]
    finished: bool


@dataclass(frozen=True)
class RecordedReduce:
    """A reduce task."""

    calls: RecordedCalls
    counters: Mapping[Name, int]


class Catalogue:
    """The distinct keys and values of a shuffle, and the bytes that each takes."""

    def __init__(
        self,
        keys: Sequence[Any],
        key_sizes: Sequence[int],
        values: Sequence[Any],
        value_sizes: Sequence[int],
    ) -> None:
        self.keys, self.values = _objects(keys), _objects(values)
        self.value_types = frozenset(map(type, values))
        self._sizes = _numbers(key_sizes), _numbers(value_sizes)
        self._shift = len(values).bit_length()

    def number(self, keys_and_values: Sequence[int]) -> Pairs:
        """Give each pair one number, with its key in the high bits and its value in the low."""
        both = _numbers(keys_and_values)
        return (both[0::2] << self._shift) | both[1::2]

    def key_of(self, pairs: Pairs) -> Numbers:
        """Return the number of each pair's key."""
        return pairs >> self._shift

    def value_of(self, pairs: Pairs) -> Numbers:
        """Return the number of each pair's value."""
        return pairs & ((1 << self._shift) - 1)

    def segment_size(self, pairs: Pairs) -> int:
        """Return the bytes of these pairs as a segment, where each part comes after its length."""
        total = _FOOTER_BYTES + 2 * len(pairs)
        for sizes in self._sizes[0][self.key_of(pairs)], self._sizes[1][self.value_of(pairs)]:
            total += int(sizes.sum()) + sum(int((sizes >= n).sum()) for n in _LONGER_LENGTHS)
        return total

    def key_groups(self, pairs: Pairs, starts: Numbers) -> NDArray[np.object_]:
        """Cut pairs into KeyGroups, which start at these positions."""
        values = self.values[self.value_of(pairs)].tolist()
        bounds = pairwise([*starts.tolist(), len(pairs)])
        key_groups = [KeyGroup(values[start:stop]) for start, stop in bounds]
        for key_group, key in zip(key_groups, self.keys[self.key_of(pairs[starts])].tolist()):
            key_group.key = key
        return _objects(key_groups)


@dataclass(eq=False)
class _Batch:
    """The pairs that one spill, or one pass of a combiner, has for one partition."""

    pairs: Pairs  # in the order in which they were sent
    is_combined: bool  # then the trace wants a KeyGroup for each pair
    # These are known once the batch has been received:
    group_of_pair: NDArray[np.object_] | None = None
    segment: Segment = EMPTY


@dataclass(eq=False)
class _Unplaced:
    """A map task's batches. Their segments go into the task once all have been received."""

    task: MapTask
    shares: list[list[_Batch]] = field(default_factory=list)  # by spill, then by partition
    spilled: list[list[_Batch]] = field(default_factory=list)  # the same, after the combiner
    positions: list[list[Numbers]] = field(default_factory=list)  # of each share, in its spill
    outputs: dict[CombinePass, _Batch] = field(default_factory=dict)
    sent: list[list[_Batch]] = field(default_factory=list)  # by partition


def match_tasks(
    catalogue: Catalogue,
    maps: Sequence[RecordedMap],
    reduces: Sequence[RecordedReduce],
    reducers: int,
    combiner_passes: int,
) -> Tasks:
    """Return tasks that hold the shuffle. `combiner_passes` is 0 if the job has no combiner."""
    builder = _Builder(catalogue, reducers, combiner_passes)
    mapped = [builder.map_task(number, each) for number, each in enumerate(maps)]
    reduced = [builder.reduce_task(number, each, mapped) for number, each in enumerate(reduces)]
    for each in mapped:
        builder.place(each)
    for task in reduced:
        task.fetched = [each.task.segments[task.number] for each in mapped]
    return [each.task for each in mapped], reduced


class _Builder:
    def __init__(self, catalogue: Catalogue, reducers: int, combiner_passes: int) -> None:
        self._catalogue, self._reducers, self._passes = catalogue, reducers, combiner_passes

    def map_task(self, number: int, recorded: RecordedMap) -> _Unplaced:
        task = MapTask(number, recorded.split)
        unplaced = _Unplaced(task)
        if not self._reducers:
            return unplaced
        pairs = self._catalogue.number(recorded.calls.sent)
        task.emitted = buffer = self._buffer(pairs, recorded.calls)
        partitions, passes = _numbers(recorded.partitions), iter(recorded.combines)
        counts = recorded.spills or ([0] if recorded.finished else [])
        for start, stop in pairwise(np.cumsum([0, *counts]).tolist()):
            task.spills.append(spill := Spill(buffer, start, stop))
            positions = _by_partition(partitions[start:stop], self._reducers)
            shares = [_Batch(pairs[start:stop][each], is_combined=False) for each in positions]
            unplaced.positions.append(positions)
            unplaced.shares.append(shares)
            unplaced.spilled.append(
                [
                    self._combine(unplaced, spill, partition, [share], passes)[0]
                    if len(share.pairs)
                    else share
                    for partition, share in enumerate(shares)
                ]
            )
        for partition, batches in enumerate(zip(*unplaced.spilled)):  # passes may be left
            unplaced.sent.append(self._combine(unplaced, None, partition, list(batches), passes))
        if not recorded.finished:
            unplaced.sent = []
        return unplaced

    def _buffer(self, pairs: Pairs, calls: RecordedCalls) -> MapOutputBuffer:
        keys = self._catalogue.key_of(pairs)
        by_key = _stable_order(keys)
        starts = _where_changed(keys[by_key])
        key_groups = self._catalogue.key_groups(pairs[by_key], starts)
        group_of_key = np.empty(len(self._catalogue.keys), object)
        group_of_key[keys[by_key[starts]]] = key_groups
        buffer = MapOutputBuffer()
        buffer.order = group_of_key[keys].tolist()
        buffer.key_groups = key_groups[np.argsort(by_key[starts])].tolist()
        buffer.value_types = set(self._catalogue.value_types)
        _note_calls(buffer, calls)
        return buffer

    def _combine(
        self,
        unplaced: _Unplaced,
        spill: Spill | None,
        partition: int,
        batches: list[_Batch],
        passes: Iterator[RecordedCalls],
    ) -> list[_Batch]:
        """Take the next passes of the combiner, if there are any, and return what they leave."""
        for number, calls in zip(range(self._passes), passes):
            step = CombinePass(partition, number, spill, self._receive(batches, calls))
            output = _Batch(self._catalogue.number(calls.sent), is_combined=True)
            step.output.keys = self._catalogue.keys[self._catalogue.key_of(output.pairs)].tolist()
            values = self._catalogue.values[self._catalogue.value_of(output.pairs)]
            step.output.values = values.tolist()
            step.output.value_types = set(self._catalogue.value_types)
            _note_calls(step.output, calls)
            unplaced.task.combines.append(step)
            unplaced.outputs[step], batches = output, [output]
        return batches

    def reduce_task(
        self, number: int, recorded: RecordedReduce, mapped: Sequence[_Unplaced]
    ) -> ReduceTask:
        task = ReduceTask(number, [])
        batches = [batch for each in mapped for batch in each.sent[number]]
        task.groups = self._receive(batches, recorded.calls)
        return task

    def _receive(self, batches: Sequence[_Batch], calls: RecordedCalls) -> Segment:
        """Give the batches their KeyGroups, and return the groups that the receiver was given."""
        sent = np.concatenate([_numbers([]), *(batch.pairs for batch in batches)])
        received = self._catalogue.number(calls.received)
        origin = _match(sent, received)  # for each pair, its place in `sent`, or -1
        count = len(received)
        if count < len(sent) or (origin < 0).any():  # the receiver stopped early
            rest = np.setdiff1d(np.arange(len(sent)), origin)
            rest = rest[_stable_order(self._catalogue.key_of(sent[rest]))]
            received, origin = np.append(received, sent[rest]), np.append(origin, rest)

        bounds = np.cumsum([0, *(len(batch.pairs) for batch in batches)])
        batch_of = np.searchsorted(bounds, origin, side="right") - 1
        alone = np.array([*(batch.is_combined for batch in batches), True])[batch_of]
        group_starts = _numbers([*calls.starts, count])
        is_start = alone | _changed(batch_of) | _changed(self._catalogue.key_of(received))
        is_start[1:] |= origin[1:] < origin[:-1]
        is_start[group_starts[group_starts < len(received)]] = True
        starts = np.flatnonzero(is_start)
        key_groups = self._catalogue.key_groups(received, starts)

        group_of_pair = np.empty(len(sent) + 1, object)  # the last is for those with no origin
        group_of_pair[origin] = key_groups[np.cumsum(is_start) - 1]
        for number, batch in enumerate(batches):
            batch.group_of_pair = group_of_pair[bounds[number] : bounds[number + 1]]
            own = (
                batch.group_of_pair if batch.is_combined else key_groups[batch_of[starts] == number]
            )
            keys = (
                batch.pairs if batch.is_combined else received[starts[batch_of[starts] == number]]
            )
            batch.segment = self._segment(own, _where_changed(self._catalogue.key_of(keys)))
            batch.segment.size = self._catalogue.segment_size(batch.pairs)
        given = key_groups[: np.searchsorted(starts, count)]
        return self._segment(given, np.searchsorted(starts, group_starts[:-1]))

    def _segment(self, key_groups: NDArray[np.object_], starts: Numbers) -> Segment:
        if not len(starts):
            return Segment([], range(1))
        bounds = array("I", [*starts.tolist(), len(key_groups)])
        return Segment(key_groups.tolist(), bounds, self._catalogue.value_types)

    def place(self, unplaced: _Unplaced) -> None:
        """Fill a map task with its segments."""
        task = unplaced.task
        shares = (share for spill in unplaced.shares for share in spill)
        for batch in [*shares, *unplaced.outputs.values()]:
            if batch.group_of_pair is None:  # the run failed before anything received it
                self._receive([batch], RecordedCalls([], complete=False))
        for number, spill in enumerate(task.spills):
            group_of_pair = np.empty(spill.stop - spill.start, object)
            for positions, share in zip(unplaced.positions[number], unplaced.shares[number]):
                group_of_pair[positions] = share.group_of_pair
            spill.group_of_pair = group_of_pair.tolist()
            spill.sorted = [share.segment for share in unplaced.shares[number]]
            spill.segments = [batch.segment for batch in unplaced.spilled[number]]
        for step, output in unplaced.outputs.items():
            step.segment = output.segment
            step.segment.in_order = _keeps_keys(step)
        task.combines = [step for step in task.combines if step.groups or not step.output.complete]
        task.segments = list(map(self._joined, unplaced.sent))

    def _joined(self, batches: Sequence[_Batch]) -> Segment:
        if len(batches) == 1:
            return batches[0].segment
        joined = Segment.joined([batch.segment for batch in batches])
        joined.size = self._catalogue.segment_size(np.concatenate([b.pairs for b in batches]))
        return joined


def _keeps_keys(step: CombinePass) -> bool:
    return set(map(id, step.output.keys)) <= set(map(id, step.groups.every_key))


def _match(sent: Pairs, received: Pairs) -> Numbers:
    """Return, for each pair that was received, where it stands among those sent, or else -1.

    >>> _match(np.array([7, 5, 7]), np.array([5, 7, 7, 7])).tolist()
    [1, 0, 2, -1]
    """
    sent_order, received_order = _stable_order(sent), _stable_order(received)
    sent, received = sent[sent_order], received[received_order]
    origin = np.full(len(received), -1)
    if np.array_equal(sent, received):
        origin[received_order] = sent_order
        return origin
    nth = np.arange(len(received)) - np.searchsorted(received, received)
    places = np.searchsorted(sent, received) + nth
    found = places < np.searchsorted(sent, received, side="right")
    origin[received_order[found]] = sent_order[places[found]]
    return origin


def _stable_order(numbers: Numbers) -> Numbers:
    """Return the positions that sort the numbers, by 16 bits at a time: numpy's quickest way."""
    bits = int(numbers.max(initial=1)).bit_length()
    return np.lexsort([(numbers >> shift).astype(np.uint16) for shift in range(0, bits, 16)])


def _by_partition(partitions: Numbers, reducers: int) -> list[Numbers]:
    """Return the positions of each partition's pairs."""
    ends = np.cumsum(np.bincount(partitions, minlength=reducers))
    return np.split(_stable_order(partitions), ends[:-1])


def _changed(numbers: Numbers) -> NDArray[np.bool_]:
    """Say of each number whether it differs from the one before. The first does."""
    changed = np.ones(len(numbers), bool)
    changed[1:] = numbers[1:] != numbers[:-1]
    return changed


def _where_changed(numbers: Numbers) -> Numbers:
    return np.flatnonzero(_changed(numbers))


def results_of(calls: RecordedCalls) -> OutputPairs:
    """Return the pairs that some calls wrote to the job's output."""
    output = OutputPairs()
    output.keys, output.values = list(calls.results[0::2]), list(calls.results[1::2])
    output.value_types = set(map(type, output.values))
    _note_calls(output, calls)
    return output


def _note_calls(emitted: Emitted, calls: RecordedCalls) -> None:
    emitted.ends = array("I", np.asarray(calls.ends, np.uint32).tobytes())
    emitted.complete = calls.complete


def _numbers(numbers: Sequence[int]) -> Numbers:
    return np.asarray(numbers, np.int64)


def _objects(things: Sequence[Any]) -> NDArray[np.object_]:
    return np.fromiter(things, object, len(things))
