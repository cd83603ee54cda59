"""Where a result came from, within one job and back through a chain of them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Protocol

from mrlab.arguments import stage_named
from mrlab.errors import brief, plural
from mrlab.inputs.base import Pair
from mrlab.trace.lineage import TraceSlice, backward
from mrlab.trace.table import table
from mrlab.trace.trace import MapTask, Trace

if TYPE_CHECKING:
    import pandas as pd

_RECORDS_SHOWN = 8


class Run(Protocol):
    """What a lineage needs of a run. `job.run.Run` is one, and imports this module."""

    trace: Trace

    @property
    def earlier(self) -> Sequence["Run"]: ...

    @property
    def history(self) -> Sequence["Run"]: ...


class Lineage:
    """Every record and pair behind a key.

    >>> import mrlab
    >>> run = mrlab.Job(mrlab.library.token_count, mrlab.library.total).run(["a b", "c", "b b"])
    >>> run.lineage("b")
    'b': 2 records -> 3 pairs mapped -> 3 shuffled -> 1 result
      line 1: 'a b'
      line 3: 'b b'
      -> ('b', 3)
    """

    def __init__(self, run: Run, trail: TraceSlice, title: str) -> None:
        self.run, self.trail, self._title = run, trail, title

    @property
    def inputs(self) -> list[Pair]:
        """The `(key, value)` records that this job's mappers read, in task order."""
        return self._records(self.run.trace.map_tasks)

    @property
    def outputs(self) -> list[Pair]:
        """The results that the trail starts from."""
        writers, found = self.run.trace.writers, self.trail.outputs
        outputs = [(writers[number].output, found[number]) for number in sorted(found)]
        return [(output.keys[i], output.values[i]) for output, places in outputs for i in places]

    @property
    def notes(self) -> list[str]:
        """Where the trail is wider than it need be, and why."""
        return [
            f"A pair came from setup, cleanup or a script, so it traces to the whole of {task}."
            for task in self.trail.whole_tasks
        ]

    def pairs(self, stage: str) -> "pd.DataFrame":
        """Return the rows of `run.pairs(stage)` that lie on this trail."""
        return table(self.run.trace, stage_named(stage), self.trail)

    @property
    def history(self) -> list["Lineage"]:
        """The trail through each job of a chain, from the first job to this one."""
        wanted: dict[Run, set[int]] = defaultdict(set)
        lineages = []
        for run in reversed(self.run.history):
            if run is not self.run and run not in wanted:
                continue
            lineages.append(self if run is self.run else self._earlier(run, wanted[run]))
            for number, records in lineages[-1].trail.records.items():
                split = run.trace.map_tasks[number].split
                if split.upstream:
                    wanted[split.upstream].update(split.first + record for record in records)
        return lineages[::-1]

    @property
    def sources(self) -> list[Pair]:
        """The records at the very start of a chain. For a single job, these are its `inputs`."""
        sources = []
        for lineage in self.history:
            tasks = lineage.run.trace.map_tasks
            tasks = [task for task in tasks if not task.split.upstream]
            sources += lineage._records(tasks)
        return sources

    def _earlier(self, run: Run, places: set[int]) -> "Lineage":
        starts = list(accumulate((len(task.output) for task in run.trace.writers), initial=0))
        outputs = defaultdict(list)
        for place in sorted(places):
            number = bisect_right(starts, place) - 1
            outputs[number].append(place - starts[number])
        return Lineage(run, backward(run.trace, outputs), f"Behind {self._title}")

    def _records(self, tasks: list[MapTask]) -> list[Pair]:
        found = self.trail.records
        return [r for t in tasks if t.number in found for r in t.records.pick(found[t.number])]

    def __repr__(self) -> str:
        trace, trail = self.run.trace, self.trail
        records = sum(map(len, trail.records.values()))
        steps = [plural(records, "record")]
        if trace.plan.reducers:
            groups = [
                trace.reduce_tasks[number].groups.group(index)
                for number, indexes in trail.groups.items()
                for index in indexes
            ]
            steps.append(f"{plural(sum(map(len, trail.emitted.values())), 'pair')} mapped")
            steps.append(f"{sum(len(bundle) for group in groups for bundle in group):,} shuffled")
        outputs = self.outputs
        steps.append(plural(len(outputs), "result"))

        shown: list[str] = []
        for number, found in sorted(trail.records.items()):
            source, first = trace.map_tasks[number].records, found[: _RECORDS_SHOWN - len(shown)]
            shown += (source.describe(index) for index in first)
        if records > len(shown):
            shown.append(f"and {records - len(shown):,} more")
        shown += (f"-> {brief(pair)}" for pair in outputs[:_RECORDS_SHOWN])
        if len(outputs) > _RECORDS_SHOWN:
            shown.append(f"-> and {len(outputs) - _RECORDS_SHOWN:,} more")
        if self.run.earlier:
            shown.append("These records came from an earlier job: see .history and .sources.")
        return "\n  ".join([f"{self._title}: {' -> '.join(steps)}", *shown, *self.notes])
