"""Trials in other Python processes: text hashes differently there, and libraries start afresh."""

import os
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from mrlab.engine.plan import Plan
from mrlab.engine.runner import Runner, Work
from mrlab.engine.tasks import run_job
from mrlab.errors import MRLabError
from mrlab.inputs.base import Split
from mrlab.isolation import Seeds
from mrlab.job import Job, Run
from mrlab.job.job import GivenSplits, run_splits, running
from mrlab.runners.pool import Pool, one_worker
from mrlab.runners.processes import ProcessRunner
from mrlab.runners.serialization import SerializedJob
from mrlab.runners.worker import in_folder
from mrlab.trace.trace import MapTask
from mrlab.trials.silence import silenced


def run_with_hash_seed(job: Job, splits: Sequence[Split], runner: Runner, seed: int) -> Run:
    """Do a runner's work in a process with another hash seed, and bring the whole trace back."""
    sender = _Sender(runner.plan)
    sender.seeds = runner.seeds
    sender.begin([MapTask(number, split) for number, split in enumerate(splits)])
    packed = SerializedJob()
    arguments = packed.pack(sender), type(runner), [packed.pack_split(split) for split in splits]
    try:
        with Pool(_worker(os.getpid(), seed)) as pool:
            result = pool.result(pool.start(_run_whole_job, *arguments), "a trial")
    except BaseException:
        _worker.cache_clear()  # the pool has killed it
        raise
    trace = runner.trace
    trace.map_tasks, trace.reduce_tasks, error = packed.loads(result)
    for task, split in zip(trace.map_tasks, splits):
        task.split, task.records = split, split.read()
    with running(job, runner) as run:
        if error:
            raise error
    return run


class _Sender(Runner):
    name = "processes"  # so that it freezes the code in a form that can travel


@cache
def _worker(driver: int, hash_seed: int) -> Any:
    """Return a warm worker. A process that has been forked needs workers of its own."""
    return one_worker(hash_seed)


def _run_whole_job(payload: bytes, kind: type[Runner], splits: list[bytes]) -> bytes:
    job, error = SerializedJob.unpack(payload), None
    with silenced(), in_folder(job.folder):
        runner = job.prepare(kind)
        try:
            run_job(GivenSplits(list(map(job.loads, splits))), None, runner)
        except MRLabError as failure:
            error = failure
        for task in runner.trace.map_tasks:  # the driver has these already
            del task.split, task.records
        return job.dumps((runner.trace.map_tasks, runner.trace.reduce_tasks, error))


def run_in_new_processes(job: Job, splits: Sequence[Split], plan: Plan, seeds: Seeds) -> Run:
    """Deal the map tasks to two new processes, and run the reduce tasks in a third."""
    for_maps = [one_worker(hash_seed=1) for _ in splits[:2]]
    for_reduces = [one_worker(hash_seed=1)]
    workers = for_maps + for_reduces
    try:
        for worker in workers:  # so that all start at once
            worker.submit(os.getpid)
        with tempfile.TemporaryDirectory(prefix="mrlab-shuffle-") as folder:
            runner = _PhasesApart(plan, Path(folder), [for_maps, for_reduces])
            runner.seeds = seeds
            return run_splits(job, splits, runner)
    finally:
        for worker in workers:
            worker.shutdown(wait=False, kill_workers=True)


class _PhasesApart(ProcessRunner):
    """Has other workers for each phase."""

    def __init__(self, plan: Plan, folder: Path, phases: list[list[Any]]) -> None:
        self._pools = iter([Pool(_InTurn(workers)) for workers in phases])
        super().__init__(plan, SerializedJob(), folder, Pool(_InTurn(phases[0])))

    def run(self, work: Work, tasks: Sequence[Any]) -> Sequence[Any]:
        self.pool = next(self._pools)
        return super().run(work, tasks)


class _InTurn:
    """Takes an executor's place, and gives each call to the next of some workers."""

    def __init__(self, workers: list[Any]) -> None:
        self._workers = cycle(workers)

    def submit(self, *call: Any) -> Any:
        return next(self._workers).submit(*call)
