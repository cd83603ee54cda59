"""One attempt at one task: its own copy of the job, and the blocks that explain its errors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from mrlab.engine.context import Context
from mrlab.engine.failures import explain, explain_interrupt, illegal_partition
from mrlab.engine.limits import Limits
from mrlab.engine.plan import Plan
from mrlab.engine.stages import Calls, Partition, Stage, UserPartitioner, name_of
from mrlab.errors import InputError, brief
from mrlab.inputs.base import Pair, Records
from mrlab.partitioners import KeyPartitioner
from mrlab.trace.combining import CombinePass
from mrlab.trace.pairs import Emitted, MapOutputBuffer
from mrlab.trace.reading import pairs_at
from mrlab.trace.segments import Segment
from mrlab.trace.spills import IllegalPartition, Spill
from mrlab.trace.trace import MapTask, Task
from mrlab.writables.copies import snapshot
from mrlab.writables.order import comparables

_FAILURES = (Exception, SystemExit, KeyboardInterrupt)


@dataclass(eq=False, repr=False)
class Attempt:
    """What the steps in tasks.py need while they work on one task."""

    task: Task
    plan: Plan
    mapper: Stage  # the job's, unless the task's input has its own
    context: Context
    limits: Limits
    needs_order: bool = True  # whether anything will ask in which order the mapper's pairs came
    adopt: Callable[[list[Pair]], list[Pair]] | None = None  # see `read`
    emitted: Emitted | None = None  # where the running stage's pairs go
    _choose: Partition | None = None
    _to_close: ExitStack = field(default_factory=ExitStack)

    def read(self, task: MapTask) -> Records:
        """Read the split. An object of the student's class becomes one of the task's copy of it."""
        task.records = task.split.read()
        if self.adopt:
            return _Adopted(task.records, self.adopt(list(task.records)))
        return task.records

    @contextmanager
    def recording(
        self, stage: Stage, records: Records, output: Emitted
    ) -> Iterator[Callable[[Iterable[Any]], None]]:
        """Yield the function that keeps the pairs of one call. Explain a failure in the stage."""
        self.emitted, output.per_record = output, stage.per_record
        collector = output.collect(self.limits.check)
        next(collector)
        try:
            with closing(collector), self._to_close:
                yield collector.send
        except InputError:
            raise
        except _FAILURES as error:
            if stage.per_record:
                place = _describe(records, output.calls - 1)
            else:
                place = "with no input" if next(iter(records), None) is None else ""
            more: list[str] = []
            if isinstance(error, KeyError) and error.args:
                more = records.explain_missing(error.args[0])
            self._explain(error, stage.role, stage.name, place, more)
            raise
        output.complete = True

    def closing(self, calls: Calls) -> Calls:
        """Have a stage's own loop closed after it, since a script must not outlive its task."""
        if hasattr(calls, "close"):
            self._to_close.callback(calls.close)
        return calls

    @contextmanager
    def partitioning(self, spill: Spill) -> Iterator[None]:
        """Explain a failure in the partitioner, or an answer that is no reducer's number."""
        partitioner = self.plan.partitioner
        try:
            yield
        except _FAILURES as error:
            assert isinstance(self.task, MapTask)
            self.task.failed_pair = spill.reached
            if isinstance(error, IllegalPartition):
                code = None if isinstance(partitioner, KeyPartitioner) else partitioner.method
                key, answer = error.args
                error = illegal_partition(key, answer, self.plan.reducers, code)
            self._explain(error, "partitioner", partitioner.name, self._placing(self.task))
            raise

    def _placing(self, task: MapTask) -> str:
        partitioner = self.plan.partitioner
        if isinstance(partitioner, KeyPartitioner):
            return "while placing keys"
        if partitioner.reads_ahead:
            return "while placing pairs"
        if self._choose is None or task.failed_pair is None:
            return "in setup"
        record = task.emitted.cause(task.failed_pair)
        origin = "" if record is None else f", from {_describe(task.records, record)}"
        return f"pair {brief(pairs_at(task.emitted, [task.failed_pair])[0])}{origin}"

    def start_partitioner(self, partitioner: UserPartitioner, spill: Spill) -> Partition:
        """Return the function to call for each pair. A class is set up once for the task."""
        if partitioner.reads_ahead or self._choose is None:
            self._choose = partitioner.start(self.context, spill.each_pair(), self.plan.reducers)
        choose = self._choose
        if spill.buffer.mutable:  # the partitioner must not change what the reducer will get
            return lambda key, value, reducers: choose(key, snapshot(value), reducers)
        return choose

    @contextmanager
    def comparing(self, role: str) -> Iterator[Callable[[Any], Any] | None]:
        """Yield the job's `sort_key` or `group_key`, and explain a failure in it or its results."""
        function = getattr(self.plan, role)
        asked: list[Any] = []  # the key that the function is working on, if any

        def ask(key: Any) -> Any:
            asked.append(key)
            answer = function(key)
            asked.pop()
            return answer

        try:
            yield ask if function else None
        except _FAILURES as error:
            work = "sorting" if role == "sort_key" else "grouping"
            place = f"key {brief(asked[0])}" if asked else f"while {work} keys"
            self._explain(error, role, name_of(function) if function else "", place)
            raise

    def with_new_keys(self, step: CombinePass, task: MapTask) -> Segment:
        """Make a segment of a combiner's output that is not simply one pair for each of its keys.

        The keys must be of the mapper's type, but may be out of order.
        """
        assert self.plan.combiner and isinstance(task.emitted, MapOutputBuffer)
        key_types = task.emitted.key_types
        keys: list[Any] = []
        try:
            for key in step.output.keys:
                key_types.identify(key)
                keys.append(key_types.admit(key))
        except Exception as error:
            group = step.output.cause(len(keys))
            place = "in its output" if group is None else _describe(step.groups, group)
            self._explain(error, "combiner", self.plan.combiner.name, place)
            raise
        with self.comparing("sort_key") as sort_key:
            ranks = [sort_key(key) for key in keys] if sort_key else comparables(keys)
            return Segment.unsorted(keys, step.output).grouped_by(ranks)

    def _explain(
        self, error: BaseException, role: str, name: str, place: str, more: Sequence[str] = ()
    ) -> None:
        """Raise an error that says where a stage failed, unless this is no failure of a stage."""
        where = f"{self.task.kind.capitalize()} task {self.task.number}, {place}".removesuffix(", ")
        if isinstance(error, KeyboardInterrupt):
            explain_interrupt(error, role, name, where)
        elif not isinstance(error, InputError):
            failure = explain(error, role, name, where, more)
            failure.task = self.task.number
            raise failure from failure.__cause__


class _Adopted(Records):
    """A split's records, as objects of the task's own classes."""

    def __init__(self, records: Records, adopted: list[Pair]) -> None:
        self._records, self._adopted = records, adopted

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._adopted)

    def describe(self, index: int) -> str:
        return self._records.describe(index)

    def explain_missing(self, key: object) -> list[str]:
        return self._records.explain_missing(key)


def _describe(records: Records, index: int) -> str:
    """Say which record or group a stage was working on. Before the first comes `setup`."""
    if index < 0:
        return "in setup"
    ended = next(islice(records, index, None), None) is None
    return "in cleanup" if ended else records.describe(index)
