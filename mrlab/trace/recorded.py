"""The tasks of a trace, from a recording of tasks that ran elsewhere, such as on real Hadoop.

Their counters and results are known at once. The way of each pair through the shuffle is worked
out by `matching.py`, when something first asks for it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mrlab.trace.combining import CombinePass
from mrlab.trace.counters import Counters, Name
from mrlab.trace.matching import RecordedMap, RecordedReduce, Tasks, results_of
from mrlab.trace.pairs import Emitted
from mrlab.trace.segments import Segment
from mrlab.trace.spills import Spill
from mrlab.trace.trace import MapTask, ReduceTask, Task


@dataclass
class Recording:
    """A job's tasks as they were recorded."""

    maps: Sequence[RecordedMap]
    reduces: Sequence[RecordedReduce]
    reducers: int
    match: Callable[[], Tasks]  # calls match_tasks

    def map_tasks(self) -> list[MapTask]:
        """Return the map tasks of a trace."""
        return [_MapTask(number, self) for number in range(len(self.maps))]

    def reduce_tasks(self) -> list[ReduceTask]:
        """Return the reduce tasks of a trace."""
        return [_ReduceTask(number, self) for number in range(len(self.reduces))]

    @cached_property
    def matched(self) -> Tasks:
        """Tasks that hold the pairs of the shuffle, and nothing else."""
        return self.match()


class _MapTask(MapTask):
    def __init__(self, number: int, recording: Recording) -> None:
        Task.__init__(self, number)
        self._recording, recorded = recording, recording.maps[number]
        self.split, self.records = recorded.split, recorded.records
        self._measured, self.counts = recorded.counters, _own(recorded.counters)
        if not recording.reducers:
            self.output = results_of(recorded.calls)

    @property
    def counters(self) -> Counters:
        return Counters(self._measured)

    @property
    def _matched(self) -> MapTask:
        return self._recording.matched[0][self.number]

    @cached_property
    def emitted(self) -> Emitted:  # type: ignore[override]
        return self._matched.emitted if self._recording.reducers else self.output

    @cached_property
    def spills(self) -> list[Spill]:  # type: ignore[override]
        return self._matched.spills

    @cached_property
    def combines(self) -> list[CombinePass]:  # type: ignore[override]
        return self._matched.combines

    @cached_property
    def segments(self) -> list[Segment]:  # type: ignore[override]
        return self._matched.segments


class _ReduceTask(ReduceTask):
    def __init__(self, number: int, recording: Recording) -> None:
        Task.__init__(self, number)
        self._recording, recorded = recording, recording.reduces[number]
        self._measured, self.counts = recorded.counters, _own(recorded.counters)
        self.output = results_of(recorded.calls)

    @property
    def counters(self) -> Counters:
        return Counters(self._measured)

    @property
    def _matched(self) -> ReduceTask:
        return self._recording.matched[1][self.number]

    @cached_property
    def fetched(self) -> list[Segment]:  # type: ignore[override]
        return self._matched.fetched

    @cached_property
    def groups(self) -> Segment:  # type: ignore[override]
        return self._matched.groups


def _own(counters: Mapping[Name, int]) -> dict[tuple[str, str], int]:
    return {name: count for name, count in counters.items() if isinstance(name, tuple)}
