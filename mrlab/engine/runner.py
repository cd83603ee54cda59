"""What every runner does around a task: give it its own copy of the code, and write its part."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from typing import Any

from mrlab.engine.attempt import Attempt
from mrlab.engine.context import Context
from mrlab.engine.job_code import JobCode
from mrlab.engine.plan import Plan
from mrlab.errors import TaskError, WritableError
from mrlab.formats.output import Output
from mrlab.inputs.base import Pair
from mrlab.isolation import Copy, Frozen, Seeds, freeze, pack, seeded
from mrlab.isolation.seeds import Draws
from mrlab.trace.converting import convert_pairs
from mrlab.trace.plans import JobPlan
from mrlab.trace.trace import MapTask, Task, Trace
from mrlab.writables.keys import KeyTypes

Work = Callable[[Any, Attempt], None]  # run_map_task or run_reduce_task


class Runner:
    """Runs one task after another in this process. The other runners override `run`."""

    name = "kernel"
    keeps_trace = True  # a worker's does not: it only reports on each task
    shows_progress = True  # a trial's does not, as nobody would see it

    def __init__(self, plan: Plan, output: Output | None = None) -> None:
        self.plan, self.output = plan, output
        self.trace = Trace(plan, self.name)
        self.code: Frozen | None = None  # a JobCode, made once the splits are known
        self.seeds: Seeds | None = None  # if the code may draw random numbers
        self.phase: Sequence[Any] = ()  # the tasks that are being run
        self.attempt: Attempt | None = None
        self.spare: Copy | None = None  # a copy of the code that no task has changed
        self.limits = copy.copy(plan.limits)

    def run(self, work: Work, tasks: Sequence[Any]) -> Sequence[Any]:
        """Run all the map tasks, or all the reduce tasks, and return them as the trace has them."""
        self.begin(tasks)
        if self.limits.older_passes:
            self.limits.older_passes.pause()
        try:
            for task in tasks:
                # The trace gets a task as it starts, so one that fails keeps its pairs so far.
                started = self.trace.map_tasks if task.kind == "map" else self.trace.reduce_tasks
                started.append(task)
                with self.attempting(task) as attempt:
                    copy_context().run(work, task, attempt)  # in case it sets a ContextVar
        finally:
            if self.limits.older_passes:
                self.limits.older_passes.resume()
        return tasks

    def begin(self, tasks: Sequence[Any]) -> None:
        """Before the map tasks, freeze the code. Before the reduce tasks, check the maps' keys."""
        self.phase = tasks
        if self.code is None:
            splits = [task.split for task in tasks]
            self.code = freeze(JobCode(self.plan, splits), is_local=self.name == "kernel")
            if self.seeds is None and self.code.may_draw:
                self.seeds = Seeds.now()
        else:
            examples = (key for task in self.trace.map_tasks for key in task.key_examples)
            if set(map(type, examples)) != {str}:  # text always agrees with text
                _check_key_types(self.trace.map_tasks)

    @contextmanager
    def attempting(self, task: Task) -> Iterator[Attempt]:
        """Give a task its own copy of the code and its own random numbers. Note what it changes."""
        assert self.code
        own, self.spare = self.spare or Copy(self.code), None
        code: JobCode = own.value
        own.watch.start(code.given)
        mapper, adopt = code.plan.mapper, None
        if isinstance(task, MapTask):
            mapper = code.own_mappers.get(task.number, mapper)
            adopt = self._adopt if task.number in code.input_classes else None
        context = Context(task, code.plan.conf, code.plan.reducers, self.limits)
        needs_order = self.keeps_trace or self.plan.reads_order
        self.attempt = Attempt(task, code.plan, mapper, context, self.limits, needs_order, adopt)
        seeding: AbstractContextManager[Draws] = nullcontext(Draws())
        if self.seeds and self.code.may_draw:
            seeding = seeded(self.seeds, f"{task.kind} task {task.number}")
        with seeding as draws:
            yield self.attempt
            if self.output:
                write_files(task, code.plan, self.output)

        changes = own.watch.changes()
        task.changed = [name for name in changes if name]
        task.drew = draws.any
        task.changed_state = bool(changes) or task.drew
        for cache in own.caches:
            task.changed_state |= cache.cache_info().currsize > 0
            cache.cache_clear()
        if not changes:
            self.spare = own

    def _adopt(self, records: list[Pair]) -> list[Pair]:
        assert self.code
        adopted: list[Pair] = pack(records).for_task(self.code.classes)
        return adopted

    def finish(self, error: BaseException | None = None) -> None:
        """Leave the trace, and the error if there is one, made of the student's own classes."""
        self.spare = self.attempt = None
        tasks = self.trace.map_tasks + self.trace.reduce_tasks
        if self.seeds and any(task.drew for task in tasks):
            self.seeds.move_on()
        if self.code and self.code.classes.copies and self.code.classes.originals:
            convert_pairs(tasks, self.code.classes)
            if cause := error and error.__cause__:
                own_class = self.code.classes.for_student(type(cause))
                if own_class is not type(cause):
                    object.__setattr__(cause, "__class__", own_class)


def _check_key_types(map_tasks: Sequence[Any]) -> None:
    """Refuse map tasks that agree within themselves on the type of key, but not with each other."""
    key_types = KeyTypes()
    for task in map_tasks:
        try:
            for key in task.key_examples:
                key_types.check(key)
        except WritableError as error:
            failure = TaskError(f"Map task {task.number} disagrees with an earlier one. {error}")
            failure.stage, failure.task = "mapper", task.number
            raise failure from None


def write_files(task: Task, plan: JobPlan, output: Output, offset: int | None = None) -> None:
    """Write a task's part, if it has one, and its share of each named output.

    For an earlier job of a chain, give an `offset` to add to the task's number. It writes no part.
    """
    files = {
        f"{name}-{task.kind[0]}": (pairs.keys, pairs.values) for name, pairs in task.named.items()
    }
    if offset is None and (task.kind == "reduce" or plan.reducers == 0):
        columns = task.output.keys, task.output.values
        if output.format.name == "text":
            columns = (plan.reducer if plan.reducers else plan.mapper).as_written(*columns)
        new_api = plan.conf.get_bool("mapred.mapper.new-api", True)  # the old writes part-00000
        files[f"part-{task.kind[0]}" if new_api else "part"] = columns
    for name, (keys, values) in files.items():
        if keys or not plan.conf.get_bool("mrlab.output.lazy", False):
            output.write(f"{name}-{task.number + (offset or 0):05}", keys, values)
