"""A spill is one bufferful of a mapper's pairs, after Hadoop's MapTask.MapOutputBuffer.

Hadoop spills at 80 MiB. Unless `conf` gives a size, mrlab spills once, at the end of the task.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, islice
from operator import add, index, length_hint
from typing import Any

from mrlab.errors import JobError
from mrlab.inputs.base import Pair
from mrlab.settings import Conf
from mrlab.trace.pairs import KeyGroup, MapOutputBuffer, group_each, key_of
from mrlab.trace.segments import EMPTY, Segment
from mrlab.writables import Float
from mrlab.writables.sizing import sizes

PAIR_OVERHEAD = 16  # the buffer notes each pair's partition and place in four ints
_MERGE_WIDTH = 10  # the default of mapreduce.task.io.sort.factor

_MEGABYTES = "mapreduce.task.io.sort.mb"
_PERCENT = "mapreduce.map.sort.spill.percent"
_BYTES = "mrlab.spill.bytes"


class IllegalPartition(Exception):
    """A partitioner's answer is no reducer's number. The arguments are the key and the answer."""


@dataclass(eq=False, repr=False)
class Spill:
    """The pairs of a buffer from position `start` up to `stop`."""

    buffer: MapOutputBuffer
    start: int
    stop: int
    group_of_pair: list[KeyGroup] = field(default_factory=list)  # each pair's, within `sorted`
    sorted: list[Segment] = field(default_factory=list)  # by partition, before the combiner
    segments: list[Segment] = field(default_factory=list)  # by partition, after it
    reached: int | None = None  # the buffer's position of the pair that a partitioner failed on
    key_groups: list[KeyGroup] = field(init=False)  # one for each distinct key
    keys: list[Any] = field(init=False)

    def __post_init__(self) -> None:
        self._is_whole = self.stop - self.start == len(self.buffer)
        group_of_pair, self.key_groups = self.buffer.order, self.buffer.key_groups
        if not self._is_whole:
            regrouped = self.buffer.regrouped(self.start, [0] * (self.stop - self.start))
            group_of_pair, self.key_groups, _ = regrouped
        self.group_of_pair = self.group_of_pair or group_of_pair
        self.keys = list(map(key_of, self.key_groups))

    @property
    def partitions(self) -> list[int]:
        """The partition of each pair, in emit order."""
        partition_of = {
            key_group: partition
            for partition, segment in enumerate(self.sorted)
            for key_group in segment.key_groups
        }
        return [partition_of[each] for each in self.group_of_pair] if self.sorted else []

    def deal_keys(self, partitions: Sequence[int], count: int) -> list[Segment]:
        """Deal the pairs out to `count` partitions, given the partition of each of `key_groups`."""
        shares: list[list[KeyGroup]] = [[] for _ in range(count)]
        for key_group, partition in zip(self.key_groups, partitions):
            if partition >= count:
                if self.buffer.keeps_order:
                    self.reached = self.start + self.group_of_pair.index(key_group)
                raise IllegalPartition(key_group.key, partition)
            shares[partition].append(key_group)
        return [Segment.of(share, self.buffer) if share else EMPTY for share in shares]

    def each_pair(self) -> Iterator[Pair]:
        """Yield each pair, in emit order."""
        if self._is_whole:
            return self.buffer.each_pair()
        return zip(map(key_of, self.group_of_pair), self.buffer.values[self.start : self.stop])

    def deal_pairs(self, answers: Iterable[Any], count: int) -> list[Segment]:
        """Deal the pairs out by a partitioner's answer for each, in emit order."""
        order = self.group_of_pair
        for key_group in self.key_groups:
            key_group.partition = None
        unread = iter(order)
        pairs = zip(unread, answers)
        try:
            for key_group, answer in pairs:  # the usual case: all of a key's pairs go one way
                if answer is not key_group.partition or answer is None:
                    partition = _legal(key_group.key, answer, count)
                    if key_group.partition is None:
                        key_group.partition = partition
                    elif key_group.partition != partition:
                        break
            else:
                return self.deal_keys([each.partition for each in self.key_groups], count)
            done = islice(order, len(order) - length_hint(unread) - 1)
            partitions = [each.partition for each in done] + [partition]
            partitions += (_legal(each.key, answer, count) for each, answer in pairs)
        except BaseException:
            self.reached = self.stop - length_hint(unread) - 1
            raise
        regrouped = self.buffer.regrouped(self.start, partitions)
        self.group_of_pair, self.key_groups, partitions = regrouped
        return self.deal_keys(partitions, count)

    def keep_sorted(self, segments: list[Segment]) -> None:
        """Record the sorted segments. Where different keys tie, their pairs go in emit order."""
        self.sorted = segments
        if any(segment.has_ties for segment in segments):
            self.part_pairs()
        self.segments = self.sorted

    def part_pairs(self) -> None:
        """Give each pair a KeyGroup of its own, with those of each group in emit order."""
        groups = [[[] for _ in range(len(segment))] for segment in self.sorted]  # type: ignore[var-annotated]
        group_of = {
            key_group: group
            for segment, its_groups in zip(self.sorted, groups)
            for number, group in enumerate(its_groups)
            for key_group in segment.group(number)
        }
        before, values = self.group_of_pair, self.buffer.values[self.start : self.stop]
        self.group_of_pair = group_each(map(key_of, before), values)
        for old, new in zip(before, self.group_of_pair):
            group_of[old].append(new)
        self.sorted = [
            replace(
                segment,
                key_groups=list(chain.from_iterable(its_groups)),
                starts=list(accumulate(map(len, its_groups), initial=0)),
            )
            for segment, its_groups in zip(self.sorted, groups)
        ]


def _legal(key: Any, answer: Any, count: int) -> int:
    if hasattr(answer, "__index__") and 0 <= index(answer) < count:
        return int(answer)
    raise IllegalPartition(key, answer)


def spill_limit(conf: Conf) -> int | None:
    """Return the number of bytes at which the buffer spills, if `conf` sets one."""
    if _BYTES in conf:
        if _MEGABYTES in conf or _PERCENT in conf:
            raise JobError(f"Set either {_BYTES!r} or Hadoop's own spill settings, not both.")
        return conf.get_positive(_BYTES)
    if _MEGABYTES not in conf and _PERCENT not in conf:
        return None
    megabytes, share = conf.get_int(_MEGABYTES, 100), conf.get_float(_PERCENT, 0.8)
    if not 1 <= megabytes <= 2047:
        raise JobError(f"{_MEGABYTES!r} must be from 1 to 2047. For less, set {_BYTES!r}.")
    if not 0 < share <= 1:
        raise JobError(f"{_PERCENT!r} must be above 0 and at most 1, such as 0.8.")
    return int(Float(megabytes * 2**20 * Float(share)))


def spill_bounds(buffer: MapOutputBuffer, limit: int) -> list[tuple[int, int]]:
    """Return the positions of the first pair of each spill, and of the pair after its last."""
    pair_sizes = map(add, sizes(list(map(key_of, buffer.order))), sizes(buffer.values))
    held = list(accumulate((size + PAIR_OVERHEAD for size in pair_sizes), initial=0))
    bounds, start = [], 0
    while start < len(buffer):
        # Hadoop spills when the next pair's overhead alone would reach the limit.
        stop = bisect_left(held, held[start] + limit - PAIR_OVERHEAD, start + 1, len(buffer))
        bounds.append((start, stop))
        start = stop
    return bounds


def spills_to_combine_again(conf: Conf) -> int:
    """Return how many spills make one more combiner pass, as they merge, worth its cost."""
    return max(2, conf.get_int("mapreduce.map.combine.minspills", 3))


def merged_early(segments: Sequence[Segment]) -> int:
    """Count the pairs of one partition that Hadoop would write again before its last merge.

    Its Merger reads ten spills at a time, smallest first. The first round takes just enough to
    leave the later ones full. mrlab merges all at once, so only SPILLED_RECORDS shows this.
    """
    if len(segments) <= _MERGE_WIDTH:
        return 0
    waiting = sorted(
        (segment.size, segment.pair_count) for segment in segments if segment.key_groups
    )
    width, written = (len(segments) - 2) % (_MERGE_WIDTH - 1) + 2, 0
    while len(waiting) > width:
        size, pairs = map(sum, zip(*(heapq.heappop(waiting) for _ in range(width))))
        heapq.heappush(waiting, (size, pairs))
        width, written = _MERGE_WIDTH, written + pairs
    return written
