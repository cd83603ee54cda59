"""What a run found out about each key, in a form that serves any other partitioning.

If a combiner or reducer sees only its arguments, it makes the same of a key's values wherever they
go. So the run is sorted once, as if it had one reducer. Any other reducer's pairs are then a
selection from that, which needs no sorting and no calls.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat
from operator import eq, is_, itemgetter
from typing import Any, TypeVar

from mrlab.inputs.base import Pair
from mrlab.partitioners.hashed import HashPartitioner, reducers_for
from mrlab.trace.combining import CombinePass
from mrlab.trace.pairs import KeyGroup, MapOutputBuffer, OutputPairs
from mrlab.trace.plans import JobPlan
from mrlab.trace.segments import EMPTY, FOOTER_BYTES, Segment
from mrlab.trace.sizes import size_of_each
from mrlab.trace.spills import Spill
from mrlab.trace.trace import MapTask, ReduceTask, Trace
from mrlab.writables.copies import ATOMS
from mrlab.writables.order import comparables

Item = TypeVar("Item")
Share = list[int]  # the positions, in some list, of what goes to one reducer


def is_plain(task: MapTask) -> bool:
    """Say whether a task's keys and values are sure to be only numbers, text and the like."""
    outputs = [task.emitted, *(step.output for step in task.combines)]
    plain_keys = all(type(key) in ATOMS for key in task.key_examples)
    return plain_keys and all(output.value_types <= ATOMS for output in outputs)


class SortedRun:
    """A run as it would be with one reducer. Check `can_be_dealt` first."""

    def __init__(self, trace: Trace) -> None:
        maps = [_SortedMap(task) for task in trace.map_tasks]
        self.maps, self.merged = maps, _merged([each.sent for each in maps])
        self.keys = self.merged.keys
        self.widths = [stop - start for start, stop in pairwise(self.merged.starts)]
        # Which of `keys` each KeyGroup has, in the merged segment and in each task's:
        self.numbers = list(chain.from_iterable(map(repeat, range(len(self.keys)), self.widths)))
        number_of = dict(zip(self.merged.key_groups, self.numbers))
        for each in maps:
            each.numbers = list(map(number_of.__getitem__, each.sent.key_groups))
        self.results = _reducer_results(trace.reduce_tasks, number_of)
        self._hashes: dict[HashPartitioner, list[int]] = {}

    @staticmethod
    def can_be_dealt(trace: Trace) -> bool:
        """Say whether each task sent one KeyGroup for each key, which depends on no other key."""
        plan = trace.plan
        if plan.sort_key or not plan.places_whole_keys:
            return False
        if plan.combiner and plan.combiner_passes > 1:
            return False
        return all(
            len(task.spills) == 1 and all(map(_gave_one_pair_for_each_key, task.combines))
            for task in trace.map_tasks
        )

    @cached_property
    def has_ties(self) -> bool:
        """Whether different keys sort as equal. A partitioner might part them."""
        firsts = map(self.keys.__getitem__, self.numbers)
        if not all(map(eq, self.merged.every_key, firsts)):
            return True
        return any(each.sorted.has_ties for each in self.maps)

    def deal(self, plan: JobPlan) -> "Deal | None":
        """Ask the plan's partitioner about each key. If it fails, the engine must explain that."""
        if self.has_ties:
            return None
        try:
            return Deal(self, self._place(plan.partitioner, plan.reducers), plan.reducers)
        except Exception:  # a key's own hash_code may raise anything
            return None

    def _place(self, partitioner: Any, reducers: int) -> list[int]:
        if reducers == 1:
            return [0] * len(self.keys)
        if not isinstance(partitioner, HashPartitioner):
            return list(partitioner.place(self.keys, reducers))
        if partitioner not in self._hashes:
            self._hashes[partitioner] = list(partitioner.hashes(self.keys))
        return reducers_for(self._hashes[partitioner], reducers)


class Deal:
    """Gives each task of a new run what the engine would, given the partition of each key."""

    def __init__(self, run: SortedRun, partitions: list[int], reducers: int) -> None:
        self._run, self._partitions, self._reducers = run, partitions, reducers
        self._keys = self._shares(range(len(run.keys)))
        self._merged = self._shares(run.numbers)

    def _shares(self, numbers: Iterable[int]) -> list[Share]:
        """Deal out the positions in a list of the numbers of keys."""
        shares: list[Share] = [[] for _ in range(self._reducers)]
        partitions = self._partitions
        for at, number in enumerate(numbers):
            shares[partitions[number]].append(at)
        return shares

    def fill_segments(self, task: MapTask) -> None:
        """Give a map task its spill, its combiner's passes and its segments."""
        earlier = self._run.maps[task.number]
        spill = Spill(earlier.buffer, 0, len(earlier.buffer))
        for partition, share in enumerate(self._shares(earlier.numbers)):
            sent = given = earlier.select_sent(share)
            if earlier.results and share:
                given = _select(earlier.sorted, share)
                step = CombinePass(partition, 0, spill, given, earlier.results.select(share), sent)
                task.combines.append(step)
            spill.sorted.append(given)
            spill.segments.append(sent)
        task.spills, task.segments = [spill], list(spill.segments)

    def fill_groups(self, task: ReduceTask) -> None:
        """Give a reduce task its groups."""
        run = self._run
        task.groups = _select(run.merged, self._merged[task.number])
        if task.groups:
            widths = _pick(run.widths, self._keys[task.number])
            task.groups.starts = array("I", accumulate(widths, initial=0))
            task.groups.pair_count = sum(segment.pair_count for segment in task.fetched)

    def fill_output(self, task: ReduceTask) -> bool:
        """Give a reduce task its output, if that is known, and say whether it was."""
        if self._run.results:
            task.output = self._run.results.select(self._keys[task.number])
        return self._run.results is not None


@dataclass(eq=False, repr=False)
class _Results:
    """The one pair that a combiner or reducer made for each key, in key order."""

    keys: list[Any]
    values: list[Any]
    outputs: list[OutputPairs]  # where they came from

    def select(self, share: Share) -> OutputPairs:
        return OutputPairs(
            ends=_one_for_each_call(len(share)),
            complete=True,
            value_types={kind for output in self.outputs for kind in output.value_types},
            mutable=any(output.mutable for output in self.outputs),
            keys=_pick(self.keys, share),
            values=_pick(self.values, share),
        )


@dataclass(eq=False, repr=False)
class _SortedMap:
    """A map task's output in key order: `sorted` before its combiner, and `sent` after it."""

    task: MapTask
    numbers: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        task = self.task
        assert isinstance(task.emitted, MapOutputBuffer)
        self.buffer = task.emitted
        self.sorted = self.sent = _merged(task.spills[0].sorted)
        self.results = None
        if task.combines:
            self.sent = _merged(task.segments)
            values = list(map(itemgetter(0), self.sent.key_groups))
            outputs = [step.output for step in task.combines]
            self.results = _Results(self.sent.every_key, values, outputs)
        self._counts = list(map(len, self.sent.key_groups))
        self._sizes = size_of_each(self.sent.key_groups)

    def select_sent(self, share: Share) -> Segment:
        """Return one reducer's segment, with the figures that every picture asks for."""
        segment = _select(self.sent, share)
        if share:
            segment.pair_count = sum(_pick(self._counts, share))
            segment.size = sum(_pick(self._sizes, share)) + FOOTER_BYTES
        return segment


def _merged(segments: Sequence[Segment]) -> Segment:
    joined = Segment.joined([segment for segment in segments if segment])
    return joined.sorted_by(comparables(joined.every_key)).grouped_by_ties()


def _select(segment: Segment, share: Share) -> Segment:
    """Return some of a segment's KeyGroups, each as a group."""
    if not share:
        return EMPTY
    key_groups = _pick(segment.key_groups, share)
    return replace(segment, key_groups=key_groups, starts=range(len(share) + 1))


def _pick(items: list[Item], share: Share) -> list[Item]:
    return [items[at] for at in share]


def _reducer_results(tasks: list[ReduceTask], number_of: dict[KeyGroup, int]) -> _Results | None:
    """Return None unless each call did nothing but yield one pair, which cannot have changed."""
    pairs: dict[int, Pair] = {}
    for task in tasks:
        output, groups = task.output, task.groups
        cannot_change = not output.mutable and all(map(is_, output.keys, groups.keys))
        one_each = output.ends == _one_for_each_call(len(groups))
        if task.changed_state or not (cannot_change and one_each):
            return None
        firsts = _pick(groups.key_groups, list(groups.starts[:-1]))
        pairs.update(zip(map(number_of.__getitem__, firsts), zip(output.keys, output.values)))
    in_order = [pairs[number] for number in sorted(pairs)]
    keys, values = [key for key, _ in in_order], [value for _, value in in_order]
    return _Results(keys, values, [task.output for task in tasks])


def _gave_one_pair_for_each_key(step: CombinePass) -> bool:
    return step.segment.in_order and step.output.ends == _one_for_each_call(len(step.groups))


def _one_for_each_call(calls: int) -> "array[int]":
    """Return the `ends` of so many calls with a pair each, and none from `setup` or `cleanup`."""
    ends = array("I", range(calls + 1))
    ends.append(calls)
    return ends
