"""Runs a job under each setting of the explorer's controls, and says what a setting changed."""

import glob
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.engine.context import side_files
from mrlab.engine.job_code import JobCode
from mrlab.errors import TaskError, plural
from mrlab.inputs import as_input
from mrlab.inputs.base import Pair
from mrlab.isolation import freeze
from mrlab.job import Job, Run
from mrlab.job.outputs import unmatched
from mrlab.job.reruns import Rerunner
from mrlab.partitioners import even_ranges, first_field, hadoop_hash, java_string_hash
from mrlab.systems import SystemJob
from mrlab.trace.reading import map_keys, results
from mrlab.views.labels import label
from mrlab.views.text import clip

_SAMPLE = 500  # keys that the cuts of "ranges" are chosen from
_RANGES = "ranges"


class Settings(NamedTuple):
    """The controls that change how a job is run."""

    mappers: int
    combiner: bool
    partitioner: str
    reducers: int


class Outcome(NamedTuple):
    """A run, which after a failure holds the trace so far, and what there is to say about it."""

    settings: Settings
    run: Run
    failure: TaskError | None
    changed: str  # how the answer differs from that of the job as it was written, if it does
    tasks: str  # why the map tasks are not as many as were asked for, if they are not


class Reruns:
    """Each run is what `job.run` would give now. Map output is kept only while that holds."""

    def __init__(
        self, job: Job | SystemJob, source: Any, mappers: int | None, passes: int, others: list[Any]
    ) -> None:
        self.job, self._input, self._passes = job, as_input(source), passes
        self._is_stale: Callable[[], bool] = lambda: True
        self._mapped: dict[tuple[int, bool], Rerunner] = {}  # by mappers, and whether it combined
        self._answer: list[Pair] | None = None  # under the first settings; None if that fails
        self._by_key: dict[Any, Any] = {}  # the same
        self._ranges: Any = None
        self._stages: Any = job  # whatever knows the job's own combiner, reducer and reducers
        if isinstance(job, SystemJob):  # its driver sets those, so only a run can tell
            run = self._first_run(mappers)
            self._stages, tasks = run.trace.plan, mappers or len(run.map_tasks)
            self.partitioners = dict(job.partitioners())
        else:
            self.partitioners = _stops(job, others)
            tasks = mappers or len(job.splits(self._input, mappers))
        tasks = max(tasks, 1)
        self._asked = {tasks: mappers}  # the slider starts at `run`'s own choice
        has_combiner = self._stages.combiner is not None
        self.first = Settings(
            tasks, has_combiner, next(iter(self.partitioners)), self._stages.reducers
        )

    def _first_run(self, mappers: int | None) -> Run:
        try:
            return self.job.run(self._input, mappers=mappers, combiner_passes=self._passes)
        except TaskError as error:
            if not isinstance(error.run, Run):
                raise
            return error.run

    def outcome(self, settings: Settings) -> Outcome:
        """Run the job."""
        first = None
        if self._is_stale():  # the student has changed a variable or a file
            self._mapped, self._ranges, self._by_key = {}, None, {}
            run, failure = first = self._attempt(self.first)
            self._answer = None if failure else run.output
            self._is_stale = _watch(self.job, run)
        run, failure = first if first and settings == self.first else self._attempt(settings)
        if failure:
            return Outcome(settings, run, failure, "", "")
        changed = ""
        if self._answer is not None and settings != self.first:
            changed = self._difference(self._answer, run, settings)
        return Outcome(settings, run, None, changed, _tasks(run, settings.mappers))

    def _attempt(self, settings: Settings) -> tuple[Run, TaskError | None]:
        combiner = self._stages.combiner or self._stages.reducer
        try:
            partitioner = self.partitioners[settings.partitioner]
            if partitioner is None and isinstance(self.job, Job):
                partitioner = self._even_ranges()
            job = self.job.replace(
                reducers=settings.reducers,
                combiner=combiner if settings.combiner else None,
                partitioner=partitioner,
            )
            return self._run(job, settings.mappers), None
        except TaskError as error:
            return error.run, error

    def _run(self, job: Job | SystemJob, mappers: int) -> Run:
        asked = self._asked.get(mappers, mappers)
        if not isinstance(job, Job) or not job.reducers:
            return job.run(self._input, mappers=asked, combiner_passes=self._passes)
        combines = job.combiner is not None
        alike = self._mapped.get((mappers, combines))
        if alike and alike.earlier.trace.plan.places_whole_keys:  # the most that can be reused
            return alike.run(job, self._passes)
        if mapped := alike or self._mapped.get((mappers, not combines)):
            run = mapped.run(job, self._passes)
        else:
            run = job.run(self._input, mappers=asked, combiner_passes=self._passes)
            self._mapped = {}
        self._mapped[mappers, combines] = Rerunner(run)
        return run

    def _even_ranges(self) -> Any:
        """Return a partitioner that cuts an even sample of the map output keys into ranges."""
        if self._ranges is None:
            plain = self.job.replace(reducers=1, reducer=None, combiner=None)
            mapped = next(iter(self._mapped.values()), None)
            run = mapped.earlier if mapped else self._run(plain, self.first.mappers)
            stride = run.counters.get("MAP_OUTPUT_RECORDS", 0) // _SAMPLE + 1
            self._ranges = even_ranges(
                key for task in run.map_tasks for key in map_keys(task, stride)
            )
        return self._ranges

    def _difference(self, before: list[Pair], run: Run, settings: Settings) -> str:
        with suppress(TypeError, ValueError):  # the quick way, for one plain value to a key
            self._by_key = self._by_key or dict(before)
            count = sum(len(task.output) for task in run.trace.writers)
            has_as_many = len(before) == count == len(self._by_key)
            if has_as_many and self._by_key == dict(results(run.trace)):
                return ""
        now = run.output
        lost, new = unmatched(before, now)
        if not (lost or new):
            return ""
        if len(before) != len(now):
            facts = f"it has {plural(len(now), 'pair')}, not {len(before):,}"
        else:
            old = next((pair for pair in lost if label(pair[0]) == label(new[0][0])), lost[0])
            facts = f"it has {clip(label(new[0]), 50)}, not {clip(label(old), 50)}"
        said = f"These settings change the answer: {facts}."
        if settings.combiner and not self.first.combiner:
            said += " This reducer may not suit a combiner."
        return said


def _watch(job: Job | SystemJob, run: Run) -> Callable[[], bool]:
    """Return a function that says whether what a run read has changed since."""
    splits = [task.split for task in run.map_tasks]
    pieces = chain.from_iterable(getattr(split, "pieces", [split]) for split in splits)
    files = {piece.path for piece in pieces if piece.path}
    files.update(side_files(run.trace.plan.conf).values())
    stamps = list(_stamps(files))
    if isinstance(job, SystemJob):
        version = job.version
    else:
        version = partial(_frozen_state, JobCode(job.plan(), splits))
    before = version()
    return lambda: list(_stamps(files)) != stamps or version() != before


def _frozen_state(code: JobCode) -> Hashable:
    """Return all that a task would get a copy of."""
    frozen = freeze(code)
    return frozen.data, tuple(map(id, frozen.kept))


def _stamps(files: set[Path]) -> Iterator[object]:
    """Yield each file's time and size, and the files like it that its folder holds."""
    for file in files:
        with suppress(OSError):
            status = file.stat()
            yield status.st_mtime_ns, status.st_size
    for folder, suffix in {(file.parent, file.suffix) for file in files}:
        yield set(folder.glob(f"*{glob.escape(suffix)}"))


def _tasks(run: Run, asked: int) -> str:
    """Say why a run has more or fewer map tasks than were asked for."""
    tasks, records = len(run.map_tasks), run.counters.get("MAP_INPUT_RECORDS", 0)
    files = len({task.split.path for task in run.map_tasks} - {None})
    if tasks == asked:
        return ""
    if run.earlier:
        why = "each part of the earlier job's output is one split"
    elif tasks < asked and records < asked:
        why = f"the input has only {plural(records, 'record')}"
    elif tasks < asked and tasks == files:
        why = "this input can be cut only between files"
    elif tasks > asked and files > 1:
        why = "no split takes in more than one file"
    else:
        why = "as on Hadoop, that number only sets the size of a split"
    return f"Mappers is {asked}, but the job has {plural(tasks, 'map task')}: {why}."


def _stops(job: Job, others: list[Any]) -> dict[str, Any]:
    """Name the stops of the partitioner slider, the job's own first. None stands for "ranges"."""
    stops: dict[str, Any] = {}
    for one in [
        job.partitioner or hadoop_hash,
        *others,
        hadoop_hash,
        java_string_hash,
        first_field,
        None,
    ]:
        if not any(one is stop for stop in stops.values()):
            name = (
                job.replace(partitioner=one, reducers=1).plan().partitioner.name if one else _RANGES
            )
            stops[f"{name} ({len(stops) + 1})" if name in stops else name] = one
    return stops
