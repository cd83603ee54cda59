"""One run of a job under conditions that a cluster may choose, and what came of it."""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from mrlab.engine.attempt import Attempt
from mrlab.engine.job_code import JobCode
from mrlab.engine.plan import Plan
from mrlab.engine.runner import Runner
from mrlab.engine.stages import Stage
from mrlab.errors import InputError, JobError, MRLabError, TaskError
from mrlab.inputs.base import Input, Pair, Split
from mrlab.isolation import Seeds, freeze
from mrlab.job import Job, Run
from mrlab.job.chains import with_each_job
from mrlab.job.job import run_splits
from mrlab.settings import Conf
from mrlab.systems import Choices, Program, Summary, SystemJob
from mrlab.trace.trace import MapTask, Task
from mrlab.trials.salted_hash import salted_hash
from mrlab.trials.sample import Cut, Record, element_splits
from mrlab.trials.silence import silenced
from mrlab.trials.stages import Filter, PartingRunner, Reordered, Tap, ValueOrder

HAS_PROCESSES = sys.platform != "emscripten"
HASH_SEEDS = 4  # a worker is kept warm for each


@dataclass(frozen=True)
class Conditions:
    """What is the cluster's choice, not the programmer's. The defaults are the plainest run."""

    cuts: tuple[int, ...] = ()  # the positions of the records that start a new map task
    reducers: int = 1  # 0 means the job's own count, which also holds if that is 0 or 1
    passes: int = 0  # of the combiner
    order: int = 0  # of the values whose keys tie; 0 is as they were emitted
    process: int = 0  # each has its own random numbers and its own hashes of text; 0 is this one
    doubts_libraries: bool = False  # whether an installed one is taken to hash text, as it may
    # For experiments that no cluster makes:
    through: Filter | None = None  # sees each pair on its way out of the mapper
    shared: bool = False  # whether the tasks have one set of globals among them
    new_processes: bool = False  # whether the tasks run where no library has been used before

    def but(self, **changes: Any) -> "Conditions":
        """Return these conditions with some changed."""
        return dataclasses.replace(self, **changes)

    @property
    def value_order(self) -> ValueOrder | None:
        """What reorders the values, if anything does."""
        return ValueOrder(self.order) if self.order else None

    @property
    def choices(self) -> Choices:
        """The same for a system that runs the job itself."""
        return Choices(self.reducers, self.passes, self.value_order)


@dataclass(eq=False)
class Outcome:
    """A run, or a failure and the run up to it."""

    records: Sequence[Record]
    conditions: Conditions
    run: Run | None = None
    error: MRLabError | None = None
    summary: Summary | None = None  # what a Program gives in place of a run
    # What the job's code may do:
    calls_hash: bool = False
    makes_sets: bool = False
    libraries: set[str] = field(default_factory=set)

    @property
    def may_hash(self) -> bool:
        """Whether the job may give another answer where text hashes differently."""
        is_in_doubt = self.conditions.doubts_libraries and self.libraries - sys.stdlib_module_names
        return bool(self.calls_hash or self.makes_sets or is_in_doubt)

    @property
    def drew(self) -> bool:
        """Whether some task drew a random number."""
        return self.run is not None and any(task.drew for task in self.run.trace.tasks)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The answer. A pair in a named output has the key `(name, key)`."""
        if self.error or self.run is None:
            return []
        named = self.run.named_outputs.items()
        return self.run.output + [((name, k), v) for name, pairs in named for k, v in pairs]

    @property
    def splits(self) -> list[Split]:
        """The splits of its records, also those that a failure kept from being read."""
        return Cut(self.records, self.conditions.cuts).splits(None, Conf())

    @property
    def map_tasks(self) -> Sequence[MapTask]:
        """The map tasks that started."""
        return self.run.map_tasks if self.run else []

    @property
    def mapped(self) -> int:
        """How many pairs the mappers emitted."""
        return sum(len(task.emitted) for task in self.map_tasks)

    @property
    def value_types(self) -> set[type]:
        """The types of the values that the mappers emitted."""
        return {kind for task in self.map_tasks for kind in task.emitted.value_types}

    @property
    def is_small(self) -> bool:
        """Whether the run is cheap enough to be made dozens of times."""
        return len(self.records) + self.mapped <= 200

    @property
    def failed_in(self) -> str | None:
        """The stage that failed, if one did."""
        if self.error is None:
            return None
        # Before any task starts, only a partitioner that is set up for another count can fail.
        return self.error.stage if isinstance(self.error, TaskError) else "partitioner"

    @property
    def rejected(self) -> bool:
        """Whether the partitioner cannot work with this number of reducers."""
        return self.failed_in == "partitioner"


def attempt(
    job: Any, records: Sequence[Record], conditions: Conditions, source: Input | None = None
) -> Outcome:
    """Run a job, chain, loop or program on some records, or else on `source`."""
    outcome = Outcome(records, conditions)
    with silenced():
        try:
            if isinstance(job, Program):
                splits = element_splits(records, conditions.cuts)
                outcome.summary = job.run_splits(splits, conditions.choices)
            else:
                steps = with_each_job(job, partial(_Step, outcome=outcome))
                outcome.run = steps.run(source or Cut(records, conditions.cuts))
        except InputError:
            raise
        except MRLabError as error:
            outcome.run, outcome.error = getattr(error, "run", None), error
    return outcome


def is_script(stage: Any) -> bool:
    """Say whether a mapper, combiner or reducer runs as a process of its own."""
    return isinstance(stage, Stage) and not stage.per_record


def is_slow(job: Job | SystemJob) -> bool:
    """Say whether the job runs in other processes, so that no run is quick, however small."""
    if isinstance(job, SystemJob):
        return job.is_slow
    return any(map(is_script, (job.mapper, job.combiner, job.reducer)))


@dataclass
class _Step:
    """Takes a job's place, alone or in a chain, and runs it under an outcome's conditions."""

    job: Job | SystemJob
    outcome: Outcome

    def run(self, source: Any, *, mappers: int | None = None, **_: Any) -> Run:
        job, conditions = self.job, self.outcome.conditions
        splits = job.splits(source, mappers)
        if isinstance(job, SystemJob):
            return job.run_splits(splits, conditions.choices)
        if job.reducers > 1 and conditions.reducers not in (0, job.reducers):
            job = job.replace(reducers=conditions.reducers)
        plan = job.plan(conditions.passes)
        if order := conditions.value_order:
            plan.reducer = Reordered(plan.reducer, order, plan.sort_key)
            plan.combiner = plan.combiner and Reordered(plan.combiner, order, plan.sort_key)
        if conditions.through:
            taps = (Tap(plan.mapper_for(split), conditions.through) for split in splits)
            splits = [dataclasses.replace(split, mapper=tap) for split, tap in zip(splits, taps)]
        return self._run(job, plan, splits)

    def _run(self, job: Job, plan: Plan, splits: list[Split]) -> Run:
        """Run it here or, if that could show something, in another process."""
        outcome, conditions = self.outcome, self.outcome.conditions
        code = freeze(JobCode(plan, splits))
        outcome.calls_hash |= code.calls_hash
        outcome.makes_sets |= code.makes_sets
        outcome.libraries |= code.libraries
        numpy_seed = conditions.process if "numpy.random" in sys.modules else None
        seeds = Seeds(conditions.process, numpy_seed)
        if conditions.new_processes:
            from mrlab.trials.processes import run_in_new_processes

            return run_in_new_processes(job, splits, plan, seeds)

        kind = PartingRunner if conditions.order else Runner
        runner = _SharingRunner(plan) if conditions.shared else kind(plan)
        runner.seeds, runner.shows_progress = seeds, False
        if conditions.process and HAS_PROCESSES and outcome.may_hash:
            from mrlab.trials.processes import run_with_hash_seed

            with suppress(JobError):  # it holds something that cannot leave this process
                hash_seed = conditions.process % HASH_SEEDS + 1
                return run_with_hash_seed(job, splits, runner, hash_seed)
        if code.calls_hash:
            code.builtins["hash"] = partial(salted_hash, conditions.process)
        runner.code = code
        return run_splits(job, splits, runner)

    @property
    def conf(self) -> Any:
        return self.job.conf

    def replace(self, **changes: Any) -> "_Step":
        return _Step(self.job.replace(**changes), self.outcome)


class _SharingRunner(Runner):
    """Has one copy of the code for all its tasks, as if they were one Python program."""

    @contextmanager
    def attempting(self, task: Task) -> Iterator[Attempt]:
        assert self.code
        shared = self.spare = self.spare or self.code.thaw()
        with super().attempting(task) as attempt:
            yield attempt
        self.spare = shared
