"""Runs a job again with other reducers, partitioner or combiner, and keeps what need not change."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from mrlab.engine.attempt import Attempt
from mrlab.engine.plan import Plan
from mrlab.engine.runner import Runner, Work
from mrlab.engine.stages import Stage, UserPartitioner
from mrlab.engine.tasks import run_map_task, run_reduce_task, run_stage, spill_and_merge
from mrlab.job.job import Job, run_splits
from mrlab.job.run import Run
from mrlab.settings import Conf
from mrlab.trace.plans import JobPlan
from mrlab.trace.reuse import Deal, SortedRun, is_plain
from mrlab.trace.trace import MapTask, ReduceTask


class Rerunner:
    """Runs other jobs on one run's splits. Each gives just what `job.run` would give.

    That holds for as long as the student changes none of the variables or files that it read.
    """

    def __init__(self, earlier: Run) -> None:
        earlier.trace.need_result("run again")
        self.earlier = earlier

    def run(self, job: Job, combiner_passes: int = 1) -> Run:
        """Run a job, with the earlier map output wherever that is still right."""
        splits = [task.split for task in self.earlier.map_tasks]
        plan = job.plan(combiner_passes)
        runner = _ReusingRunner(plan, self) if self._maps_alike(job) else Runner(plan)
        return run_splits(job, splits, runner)

    def _maps_alike(self, job: Job) -> bool:
        before = self.earlier.job
        if not (self.earlier.trace.has_pairs and before.reducers and job.reducers):
            return False
        try:
            return before.mapper is job.mapper and Conf(before.conf) == Conf(job.conf)
        except ValueError:  # arrays do not say whether they are equal
            return False

    def can_keep_pairs(self, task: MapTask) -> bool:
        """Say whether a task's pairs and counts were the mapper's alone, whatever came after it.

        A mapper that changed some state must run again, since the combiner may read that state.
        """
        if task.read_reducers or task.named or task.changed_state:
            return False
        plan = self.earlier.trace.plan
        others_may_count = isinstance(plan.partitioner, UserPartitioner) or (
            isinstance(plan.combiner, Stage) and not plan.combiner.sees_only_arguments
        )
        return not (task.counts and others_may_count)

    @cached_property
    def sorted_run(self) -> SortedRun | None:
        """The earlier run in key order, if its keys can simply be dealt out afresh."""
        trace = self.earlier.trace
        return SortedRun(trace) if SortedRun.can_be_dealt(trace) else None


def rerun(job: Job, earlier: Run, combiner_passes: int = 1) -> Run:
    """Run one job on an earlier run's splits."""
    return Rerunner(earlier).run(job, combiner_passes)


class _ReusingRunner(Runner):
    """Starts each map task from the pairs of the earlier one."""

    def __init__(self, plan: Plan, rerunner: Rerunner) -> None:
        super().__init__(plan)
        self._rerunner, self._earlier = rerunner, rerunner.earlier.trace

    def run(self, work: Work, tasks: Sequence[Any]) -> Sequence[Any]:
        instead = self._run_map_task if work is run_map_task else self._run_reduce_task
        return super().run(instead, tasks)

    def _run_map_task(self, task: MapTask, attempt: Attempt) -> None:
        earlier = self._earlier.map_tasks[task.number]
        if not self._can_keep_pairs(earlier):
            run_map_task(task, attempt)
            return
        task.records, task.emitted = earlier.records, earlier.emitted
        task.counts = dict(earlier.counts)
        if self._deal:
            self._deal.fill_segments(task)
        else:
            task.segments = spill_and_merge(task, attempt)

    def _run_reduce_task(self, task: ReduceTask, attempt: Attempt) -> None:
        if not self._deal or self.plan.group_key:
            run_reduce_task(task, attempt)
            return
        self._deal.fill_groups(task)
        if not (self._reduces_alike() and self._deal.fill_output(task)):
            run_stage(attempt.plan.reducer, task.groups, task.output, attempt)

    def _can_keep_pairs(self, earlier: MapTask) -> bool:
        assert self.code
        # The earlier pairs are of the student's own classes, which this run's code does not know.
        may_be_foreign = self.code.classes.copies and not is_plain(earlier)
        return not may_be_foreign and self._rerunner.can_keep_pairs(earlier)

    @cached_property
    def _deal(self) -> Deal | None:
        """Where each key goes now, if it is sorted and combined just as it was."""
        if self.plan.sort_key or not (self.plan.places_whole_keys and self._combines_alike()):
            return None
        if not all(map(self._can_keep_pairs, self._earlier.map_tasks)):
            return None
        sorted_run = self._rerunner.sorted_run
        return sorted_run.deal(self.plan) if sorted_run else None

    def _combines_alike(self) -> bool:
        before, now = self._earlier.plan, self.plan
        if _passes(before) != _passes(now):
            return False
        if not (_passes(now) and before.combiner and now.combiner):
            return True
        return before.combiner.code is now.combiner.code and now.combiner.sees_only_arguments

    def _reduces_alike(self) -> bool:
        before, now = self._earlier.plan, self.plan
        same_code = before.reducer.code is now.reducer.code
        return same_code and now.reducer.sees_only_arguments and not before.group_key


def _passes(plan: JobPlan) -> int:
    return plan.combiner_passes if plan.combiner else 0
