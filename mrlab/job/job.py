"""A job: the student's functions and the settings that they run with."""

import copy
import dataclasses
import importlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass
from typing import Any

from mrlab.arguments import check_keywords, check_whole, stage_named
from mrlab.engine.context import SIDE_FILES, side_files
from mrlab.engine.plan import Plan
from mrlab.engine.runner import Runner
from mrlab.engine.signatures import check_code
from mrlab.engine.stages import UserPartitioner, shown_name, stage_of
from mrlab.engine.tasks import run_job
from mrlab.errors import JobError, MRLabError, TaskError, WritableError, brief
from mrlab.formats.output import Output
from mrlab.inputs import as_input
from mrlab.inputs.base import Input, Split
from mrlab.job.run import Run, refuse_a_pictures_name
from mrlab.job.sampling import sampled_splits
from mrlab.partitioners import KeyPartitioner, RandomSampler, hadoop_hash, ranges
from mrlab.partitioners.configured import from_conf
from mrlab.partitioners.samplers import Sampler
from mrlab.runners.console import watched
from mrlab.settings import Conf
from mrlab.trace.counters import check_counter_limits
from mrlab.writables.copies import snapshot

RUNNERS = ("kernel", "processes", "spark")
MAX_REDUCERS = 10_000
MAX_MAPPERS = 100_000
MAX_COMBINER_PASSES = 100

_ROLES = ("mapper", "reducer", "combiner", "partitioner", "sort_key", "group_key")
WHERE_OPTIONS_BELONG = {
    name: f" It belongs to the job: write Job(..., {name}=...) or job.replace({name}=...)."
    for name in (*_ROLES, "reducers", "conf")
} | {
    name: f" It belongs to one run: write job.run(source, {name}=...)."
    for name in ("mappers", "combiner_passes", "output", "runner")
}
_REDUCERS = "mapreduce.job.reduces"


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Job:
    """A MapReduce job. A missing mapper or reducer passes pairs through; 0 reducers is map-only.

    >>> def mapper(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def reducer(word, counts):
    ...     yield word, sum(counts)
    >>> Job(mapper, reducer, reducers=2).run(["Cat Dog", "Cat Pig Bird"]).parts
    [[('Bird', 1)], [('Cat', 2), ('Dog', 1), ('Pig', 1)]]
    """

    mapper: Any = None
    reducer: Any = None
    _: KW_ONLY
    combiner: Any = None
    partitioner: Any = None
    reducers: int = 1
    sort_key: Callable[[Any], Any] | None = None
    group_key: Callable[[Any], Any] | None = None
    conf: Mapping[str, Any] | None = None

    def __init__(
        self,
        mapper: Any = None,
        reducer: Any = None,
        *,
        combiner: Any = None,
        partitioner: Any = None,
        reducers: int = 1,
        sort_key: Callable[[Any], Any] | None = None,
        group_key: Callable[[Any], Any] | None = None,
        conf: Mapping[str, Any] | None = None,
        **misplaced: Any,
    ) -> None:
        if misplaced:
            check_keywords("A job", Job, misplaced, WHERE_OPTIONS_BELONG)
        code = dict(zip(_ROLES, (mapper, reducer, combiner, partitioner, sort_key, group_key)))
        named, settings = from_conf(_own_copy(Conf(conf)))
        for role in named:
            if code[role] is not None:
                raise JobError(f"The job has a {role}, and conf names one too. Keep one of them.")
        code |= named
        if callable(reducers):
            raise JobError("reducers is how many there are. For the function, write reducer=...")
        if _REDUCERS in settings:
            reducers = settings.get_int(_REDUCERS)
        check_whole("reducers", reducers, 0, MAX_REDUCERS)
        settings = Conf({name: value for name, value in settings.items() if name != _REDUCERS})
        for role, function in code.items():  # so that a mistake shows on the line that made it
            if not isinstance(function, KeyPartitioner):
                check_code(function, role)
        vars(self).update(code, reducers=int(reducers), conf=settings)
        vars(self).update(_plan=self._new_plan(settings), _has_side_files=SIDE_FILES in settings)

    def replace(self, **changes: Any) -> "Job":
        """Return a copy of this job with some things changed.

        >>> Job().replace(reducers=4).reducers
        4
        """
        return dataclasses.replace(self, **changes)

    def run(
        self,
        source: Any,
        *,
        mappers: int | None = None,
        combiner_passes: int = 1,
        output: str | os.PathLike[str] | None = None,
        runner: str = "kernel",
        **misplaced: Any,
    ) -> Run:
        """Run the job on a file, folder, glob, list, DataFrame, earlier run or `mrlab.inputs`.

        >>> Job().run([("b", 1), ("a", 2)]).output
        [('a', 2), ('b', 1)]
        """
        try:
            if misplaced:
                check_keywords("run", self.run, misplaced, WHERE_OPTIONS_BELONG)
            if mappers is not None:
                check_whole("mappers", mappers, 1, MAX_MAPPERS)
            plan = self.plan(combiner_passes)
            folder = None if output is None else output_folder(output, plan.conf)
            starting: AbstractContextManager[Runner] = nullcontext(Runner(plan, folder))
            if runner != "kernel":
                starting = _start_elsewhere(runner, plan, folder)
            with folder or nullcontext(), starting as started, running(self, started) as run:
                run_job(as_input(source), mappers, started)
        except MRLabError as error:  # its message says all: leave out the frames that led to it
            raise error.with_traceback(None) from error.__cause__
        return run

    def sample(self, source: Any, sampler: Sampler | None = None, *, of: str = "map") -> list[Any]:
        """Return, in order, the keys that the mapper emits for a sample of the input records.

        Hadoop's samplers never call the mapper: for their result, ask for keys `of="input"`.

        >>> job = Job(lambda offset, line: [(len(line), line)])
        >>> job.sample(["Bird", "Cat"]), job.sample(["Bird", "Cat"], of="input")
        ([3, 4], [0, 5])
        """
        if stage_named(of) not in ("map", "input"):
            raise JobError(f"A sample is of 'map' keys or of 'input' keys, not {brief(of)}.")
        splits = sampled_splits(self.splits(source), sampler or RandomSampler())
        job = self.replace(reducer=None, combiner=None, partitioner=ranges([]), group_key=None)
        if of == "input":
            job = Job()
            splits = [dataclasses.replace(split, mapper=None) for split in splits]
        return [key for key, _ in run_splits(job, splits, Runner(job.plan())).output]

    # The steps of `run`, for the parts of mrlab that run a job in some other way.

    def splits(self, source: Any, mappers: int | None = None) -> list[Split]:
        """Return the splits that `run` would give to the map tasks."""
        if mappers is not None:
            check_whole("mappers", mappers, 1, MAX_MAPPERS)
        return as_input(source).splits(mappers, Conf(self.conf))

    def plan(self, combiner_passes: int = 1) -> Plan:
        """Return the job in the form that tasks use, and check the files that its conf names."""
        check_whole("combiner_passes", combiner_passes, 0, MAX_COMBINER_PASSES)
        plan: Plan = copy.copy(vars(self)["_plan"])
        plan.combiner_passes = combiner_passes
        if vars(self)["_has_side_files"]:
            side_files(plan.conf)
        if isinstance(self.partitioner, KeyPartitioner) and self.reducers > 1:
            plan.partitioner = self.partitioner.configured(plan.conf, self.sort_key)
        return plan

    def _partitioner(self) -> KeyPartitioner | UserPartitioner:
        if self.partitioner is None:
            return hadoop_hash
        if isinstance(self.partitioner, KeyPartitioner):
            return self.partitioner
        if hasattr(self.partitioner, "as_partitioner"):  # a script
            return self.partitioner.as_partitioner()  # type: ignore[no-any-return]
        return UserPartitioner(self.partitioner, "partitioner")

    def _new_plan(self, conf: Conf) -> Plan:
        return Plan(
            mapper=stage_of(self.mapper, "mapper"),
            reducer=stage_of(self.reducer, "reducer"),
            combiner=None if self.combiner is None else stage_of(self.combiner, "combiner"),
            partitioner=self._partitioner(),
            reducers=self.reducers,
            sort_key=self.sort_key,
            group_key=self.group_key,
            conf=conf,
        )

    def __repr__(self) -> str:
        shown = []
        for role in _ROLES:
            if (code := getattr(self, role)) is not None:
                shown.append(f"{role}={shown_name(code)}")
        shown.append(f"reducers={self.reducers}")
        if self.conf:
            shown.append(f"conf={brief(dict(self.conf))}")
        return f"Job({', '.join(shown)})"


def run_splits(job: Job, splits: Sequence[Split], runner: Runner) -> Run:
    """Run a job on splits that have been cut already, with a runner of the caller's own."""
    with running(job, runner) as run:
        run_job(GivenSplits(splits), None, runner)
    return run


@contextmanager
def running(job: Job, runner: Runner) -> Iterator[Run]:
    """Yield the Run that a runner is filling. A task's error gets it too, as the trace so far."""
    run = Run(job, runner.trace)
    try:
        with watched(runner) if runner.shows_progress else nullcontext():
            yield run
    except TaskError as error:
        runner.finish(error)
        error.run = run
        raise
    runner.finish()
    tasks = run.trace.map_tasks + run.trace.reduce_tasks
    if counted := {name for task in tasks for name in task.counts}:
        check_counter_limits(counted)
    run.trace.complete = True


def _start_elsewhere(
    runner: str, plan: Plan, output: Output | None
) -> AbstractContextManager[Runner]:
    if runner not in RUNNERS:
        known = ", ".join(map(repr, RUNNERS))
        raise JobError(f"There is no runner {brief(runner)}. Choose from {known}.")
    if sys.platform == "emscripten":
        raise JobError(f"runner={runner!r} needs a real machine: a browser has one process.")
    module = importlib.import_module(f"mrlab.runners.{runner}")
    started: AbstractContextManager[Runner] = module.start(plan, output)
    return started


def output_folder(name: str | os.PathLike[str], conf: Conf) -> Output:
    """Return the folder that a run's `output` names."""
    refuse_a_pictures_name(name)
    return Output(name, conf=conf)


@dataclass
class GivenSplits(Input):
    """An input that has been cut already."""

    given: Sequence[Split]

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        return list(self.given)


def _own_copy(conf: Conf) -> Conf:
    try:
        return Conf(snapshot(dict(conf)))
    except WritableError:
        raise JobError("Each task gets a copy of conf, so it can hold only plain data.") from None
