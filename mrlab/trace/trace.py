"""What the tasks leave behind. Views, counters and checks read it; the engine never draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from mrlab.errors import JobError, plural
from mrlab.inputs.base import Records, Split
from mrlab.trace.combining import CombinePass
from mrlab.trace.counters import Counters, Name
from mrlab.trace.pairs import Emitted, MapOutputBuffer, OutputPairs
from mrlab.trace.plans import JobPlan
from mrlab.trace.segments import EMPTY, Segment
from mrlab.trace.spills import Spill, merged_early, spill_bounds
from mrlab.writables.scalars import SCALARS

Lazy = dict[Name, int | Callable[[], int]]


@dataclass(eq=False, repr=False)
class Task(ABC):
    """What every task has, wherever it ran."""

    kind: ClassVar[str]  # "map" or "reduce"
    number: int
    output: OutputPairs = field(default_factory=OutputPairs, init=False)  # its part, if any
    named: dict[str, OutputPairs] = field(default_factory=dict, init=False)
    counts: dict[tuple[str, str], int] = field(default_factory=dict, init=False)
    changed: list[str] = field(default_factory=list, init=False)  # shared names that it changed
    # Whether it changed any state at all, which may have no name: a cache, or a random generator.
    changed_state: bool = field(default=False, init=False)
    drew: bool = field(default=False, init=False)  # a random number
    read_reducers: bool = field(default=False, init=False)

    @property
    @abstractmethod
    def counters(self) -> Counters:
        """This task's share of the job's counters."""

    def _counters(self, built_in: Lazy, exact: bool | Callable[[], bool] = True) -> Counters:
        return Counters({**built_in, **self.counts}, exact)  # type: ignore[dict-item]


@dataclass(eq=False, repr=False)
class MapTask(Task):
    """A map task: its records, what the mapper emitted, and a segment for each reducer."""

    kind = "map"
    split: Split
    records: Records = field(default=EMPTY, init=False)
    emitted: Emitted = field(default_factory=OutputPairs, init=False)
    spills: list[Spill] = field(default_factory=list, init=False)
    combines: list[CombinePass] = field(default_factory=list, init=False)
    segments: list[Segment] = field(default_factory=list, init=False)
    failed_pair: int | None = field(default=None, init=False)  # the one a partitioner failed on

    def cut_into_spills(self, limit: int | None) -> Iterator[Spill]:
        """Yield each bufferful of the mapper's pairs, for a buffer that spills at so many bytes."""
        buffer = self.emitted
        assert isinstance(buffer, MapOutputBuffer)
        bounds = spill_bounds(buffer, limit) if limit and buffer else [(0, len(buffer))]
        for start, stop in bounds:
            self.spills.append(Spill(buffer, start, stop))
            yield self.spills[-1]

    @property
    def key_examples(self) -> list[Any]:
        """One key of each type that the mapper emitted."""
        if not isinstance(self.emitted, MapOutputBuffer):
            return []
        return list(self.emitted.key_types.examples.values())

    @cached_property
    def record_count(self) -> int:
        """How many records the task read."""
        if not self.emitted.per_record:
            return sum(1 for _ in self.records)
        return len(self.emitted.ends) - (2 if self.emitted.complete else 0)

    @property
    def sent(self) -> list[int]:
        """How many pairs go to each reducer."""
        return [segment.pair_count for segment in self.segments]

    @property
    def counters(self) -> Counters:
        emitted = self.emitted
        counters: Lazy = {
            "MAP_INPUT_RECORDS": lambda: self.record_count,
            "MAP_OUTPUT_RECORDS": len(emitted),
        }
        if not isinstance(emitted, MapOutputBuffer):
            return self._counters(counters | {"SPILLED_RECORDS": 0})
        combines = self.combines
        counters |= {
            "MAP_OUTPUT_BYTES": self._output_bytes,
            "MAP_OUTPUT_MATERIALIZED_BYTES": lambda: sum(s.size for s in self.segments),
            "COMBINE_INPUT_RECORDS": lambda: sum(step.groups.pair_count for step in combines),
            "COMBINE_OUTPUT_RECORDS": sum(len(step.output) for step in combines),
            "SPILLED_RECORDS": self._spilled,
        }
        return self._counters(counters, lambda: self._bytes_are_exact)

    def _output_bytes(self) -> int:
        """Count what the mapper emitted. Sorted segments have most likely been measured already."""
        buffer = self.emitted
        assert isinstance(buffer, MapOutputBuffer)
        if not self.segments:  # the task failed before it had sorted them all
            return Segment.of(buffer.key_groups, buffer).measured.plain
        return sum(segment.measured.plain for spill in self.spills for segment in spill.sorted)

    def _spilled(self) -> int:
        spilled = sum(segment.pair_count for spill in self.spills for segment in spill.segments)
        spilled += sum(map(merged_early, zip(*(spill.segments for spill in self.spills))))
        return spilled + (sum(self.sent) if len(self.spills) > 1 else 0)

    @cached_property
    def _bytes_are_exact(self) -> bool:
        segments = [segment for spill in self.spills for segment in spill.sorted]
        return all(
            segment.value_types <= SCALARS.keys() or segment.measured.is_exact
            for segment in {*segments, *self.segments}
        )

    def __repr__(self) -> str:
        records, pairs = plural(self.record_count, "record"), plural(len(self.emitted), "pair")
        return f"<map task {self.number}: {records} in, {pairs} out>"


@dataclass(eq=False, repr=False)
class ReduceTask(Task):
    """A reduce task: the segment it fetched from each map task, its groups and its output."""

    kind = "reduce"
    fetched: list[Segment]
    groups: Segment = field(default=EMPTY, init=False)

    @property
    def counters(self) -> Counters:
        return self._counters(
            {
                "REDUCE_SHUFFLE_BYTES": lambda: sum(segment.size for segment in self.fetched),
                "REDUCE_INPUT_GROUPS": len(self.groups),
                "REDUCE_INPUT_RECORDS": lambda: self.groups.pair_count,
                "REDUCE_OUTPUT_RECORDS": len(self.output),
                "SPILLED_RECORDS": lambda: self.groups.pair_count,
                "SHUFFLED_MAPS": len(self.fetched),
                "MERGED_MAP_OUTPUTS": len(self.fetched),
            }
        )

    def __repr__(self) -> str:
        pairs, results = plural(self.groups.pair_count, "pair"), plural(len(self.output), "pair")
        return f"<reduce task {self.number}: {pairs} in, {results} out>"


@dataclass(eq=False, repr=False)
class Trace:
    """The tasks of one run. After a failure, the last of them is unfinished.

    A runner other than the kernel fills it with tasks that keep `counters`, `sent` and their
    part, but no other pairs.
    """

    plan: JobPlan
    runner: str = "kernel"
    map_tasks: list[MapTask] = field(default_factory=list)
    reduce_tasks: list[ReduceTask] = field(default_factory=list)
    complete: bool = False
    remarks: list[str] = field(default_factory=list)  # from a system that ran the job itself

    @property
    def has_pairs(self) -> bool:
        """Whether the tasks kept every pair."""
        return self.runner == "kernel"

    def need_pairs(self) -> None:
        """Refuse to go on if they did not."""
        if not self.has_pairs:
            raise JobError(
                f"The {self.runner!r} runner keeps task sizes and counters, not pairs. "
                "To follow pairs, run the job in the kernel, on a sample if the input is large."
            )

    def need_result(self, action: str) -> None:
        """Refuse to go on from a run that failed."""
        if not self.complete:
            raise JobError(f"This run failed, so it has no whole result to be {action}.")

    @property
    def tasks(self) -> list[MapTask | ReduceTask]:
        """The map tasks, and then the reduce tasks."""
        return [*self.map_tasks, *self.reduce_tasks]

    @property
    def writers(self) -> Sequence[MapTask | ReduceTask]:
        """The tasks that write the result: the reducers, or else the mappers."""
        return self.reduce_tasks if self.plan.reducers else self.map_tasks

    @cached_property
    def counters(self) -> Counters:
        """The job's counters: the sum of its tasks'."""
        return Counters.total([task.counters for task in self.tasks])

    @property
    def note_on_copies(self) -> str:
        """The note that tasks changed their own copies of some variables, if they did."""
        changed = dict.fromkeys(name for task in self.tasks for name in task.changed)
        if not changed:
            return ""
        return (
            f"Tasks changed {', '.join(f'`{name}`' for name in changed)}, but each had its own "
            "copy, so the change stayed there. To add up across tasks, use counters: "
            "context.count(group, name)."
        )

    @property
    def notes(self) -> list[str]:
        """Sentences about what a student may not have meant, to show with the run."""
        notes = list(self.remarks)
        if self.note_on_copies:
            notes.append(self.note_on_copies)
        if self.plan.combiner and not self.plan.reducers:
            notes.append("With no reducers there is no shuffle, so the combiner does not run.")
        if self.complete and not any(task.counts or task.named for task in self.tasks):
            for role, into, out in [
                ("mapper", "MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS"),
                ("reducer", "REDUCE_INPUT_GROUPS", "REDUCE_OUTPUT_RECORDS"),
            ]:
                if self.counters.get(out) == 0 and self.counters[into]:
                    notes.append(f"The {role} emitted nothing{getattr(self.plan, role).no_output}")
        if self.runner != "kernel" and len(self.map_tasks) == 1 and self.map_tasks[0].split.length:
            notes.append(
                "The one map task ran on one core. To use more, set mappers= in run(...) and "
                "reducers= in Job(...)."
            )
        return notes
