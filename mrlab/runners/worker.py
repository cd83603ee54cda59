"""A task in another process, be it a local worker or a Spark executor, and its report.

It is the kernel's own task, with bytes coming in and bytes going out.
"""

import io
import shutil
import sys
import tempfile
import uuid
import weakref
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mrlab.atomic import writing
from mrlab.engine.collector import OlderPasses, building
from mrlab.engine.runner import Runner, Work
from mrlab.errors import JobError, MRLabError, plural
from mrlab.formats.output import Output
from mrlab.inputs.base import Pair, Split
from mrlab.runners.serialization import SerializedJob
from mrlab.student_code import is_student_module
from mrlab.trace.columns import SegmentColumns
from mrlab.trace.counters import Counters
from mrlab.trace.pairs import OutputPairs
from mrlab.trace.segments import EMPTY
from mrlab.trace.trace import MapTask, ReduceTask, Trace

_MOST_PRINTED = 100_000  # characters from one task


def run_task(
    payload: bytes, work: Work, number: int, given: bytes | Sequence[bytes]
) -> tuple[bytes, list[bytes]]:
    """Run a map task on a pickled split, or a reduce task on a segment from each map task.

    Return its pickled TaskReport, and its segment for each reducer.
    """
    with redirect_stdout(_Printed()) as out, redirect_stderr(_Printed()) as err:
        job = SerializedJob.unpack(payload)
        with in_folder(job.folder):
            runner = job.prepare(Runner)  # in here, since the code may hold sys.stderr itself
            runner.keeps_trace = False
            runner.limits.older_passes = OlderPasses()  # a task that is sent here is a long one
            report, segments = _run(job, runner, work, _task(job, number, given))
            report.printed = out.getvalue(), err.getvalue()
            return job.dumps(report), segments


def _task(job: SerializedJob, number: int, given: bytes | Sequence[bytes]) -> MapTask | ReduceTask:
    if isinstance(given, bytes):
        return MapTask(number, job.loads(given))
    with building(sum(map(len, given))):
        return ReduceTask(number, [job.loads(data).segment() if data else EMPTY for data in given])


def _run(
    job: SerializedJob, runner: Runner, work: Work, task: Any
) -> tuple["TaskReport", list[bytes]]:
    """An error that teaches goes back inside the report."""
    try:
        runner.run(work, [task])
        segments = task.segments if task.kind == "map" else []
        sent = [job.dumps(SegmentColumns.of(segment)) if segment else b"" for segment in segments]
        return TaskReport.of(task, job), sent
    except MRLabError as error:
        task.output, task.named = OutputPairs(), {}
        report = TaskReport.of(task, job, counted=False)
        report.error = error
        with suppress(JobError):
            report.cause = job.dumps(error.__cause__)
        return report, []


@contextmanager
def in_folder(folder: Path) -> Iterator[None]:
    """Work in the driver's folder, and forget afterwards any of the student's files imported."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        with chdir(folder if folder.is_dir() else Path()):
            yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            if is_student_module(sys.modules[name]):
                del sys.modules[name]


class _Printed(io.StringIO):
    """Keeps the start of what a task prints, for the driver to show."""

    def write(self, text: str) -> int:
        room = _MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text[:room])
            if len(text) > room:
                super().write("\n(The rest of what this task printed is left out.)\n")
        return len(text)


@contextmanager
def serialized(output: Output | None, home: Path | None = None) -> Iterator[SerializedJob]:
    """Yield the driver's job. With `output`, its store lasts for as long as the run does.

    A text file forgets types, so the store holds the pairs that `run.parts` reads on demand.
    """
    if output is None:
        yield SerializedJob()
        return
    store = Path(tempfile.mkdtemp(prefix="_mrlab-pairs-", dir=home))
    job = SerializedJob(output, store)
    remove = weakref.finalize(job, shutil.rmtree, store, ignore_errors=True)
    try:
        yield job
    except BaseException:
        remove()
        raise


class StoredPairs:
    """A part or a named output. It stays pickled, or on disk, until someone asks for its pairs."""

    def __init__(self, pairs: OutputPairs, job: SerializedJob) -> None:
        self.job, self._count = job, len(pairs)
        data = job.dumps((pairs.keys, pairs.values))
        self._stored: bytes | Path = data
        if job.store and pairs:
            self._stored = job.store / uuid.uuid4().hex
            with writing(self._stored):
                self._stored.write_bytes(data)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _columns(self) -> Any:
        try:
            stored = self._stored
            return self.job.loads(stored if isinstance(stored, bytes) else stored.read_bytes())
        except FileNotFoundError:
            raise JobError(
                f"The run's copy of its pairs has gone from {self.job.store}. "
                "Read its output folder instead, as in mrlab.inputs.key_value(folder)."
            ) from None

    keys = property(lambda self: self._columns[0])
    values = property(lambda self: self._columns[1])

    def pairs(self, stop: int | None = None) -> list[Pair]:
        """Return the pairs, or only the first `stop` of them."""
        return list(zip(self.keys[:stop], self.values))


@dataclass(eq=False, repr=False)
class TaskReport:
    """Stands in the trace for a task that ran elsewhere: its sizes and counters, not its pairs."""

    kind: str
    number: int
    counters: Counters
    counts: dict[tuple[str, str], int]
    changed: list[str]
    drew: bool
    output: StoredPairs
    named: dict[str, StoredPairs]
    sent: list[int] = field(default_factory=list)
    key_examples: list[Any] = field(default_factory=list)
    split: Split | None = None
    segments: Sequence[Any] = ()  # where each reducer finds its segment
    printed: tuple[str, str] = ("", "")  # to stdout and to stderr
    error: MRLabError | None = None
    cause: bytes = b""  # the student's own exception, pickled

    @classmethod
    def of(
        cls, task: MapTask | ReduceTask, job: SerializedJob, counted: bool = True
    ) -> "TaskReport":
        """Sum up a task, in the process that ran it. After a failure, bytes are not counted."""
        all_counters = task.counters  # counting bytes calls a key's own `write`, which may fail
        names = [name for name in all_counters if counted or "BYTES" not in name]
        exact = not counted or all_counters.bytes_are_exact
        counters = Counters({name: all_counters[name] for name in names}, exact)
        output = StoredPairs(task.output, job)
        named = {name: StoredPairs(pairs, job) for name, pairs in task.named.items()}
        report = cls(
            task.kind, task.number, counters, task.counts, task.changed, task.drew, output, named
        )
        if isinstance(task, MapTask):
            report.sent, report.key_examples = task.sent, task.key_examples
        return report

    def deliver(self, trace: Trace, task: Any, segments: Sequence[Any]) -> "TaskReport":
        """Take a task's place in the trace, print what it printed, and raise what it raised."""
        self.split, self.segments = getattr(task, "split", None), segments
        tasks: list[Any] = trace.map_tasks if self.kind == "map" else trace.reduce_tasks
        tasks.append(self)
        for text, stream in zip(self.printed, (sys.stdout, sys.stderr)):
            if text:
                stream.write(text)
        if self.error:
            cause = None
            with suppress(Exception):  # not every exception can be made again from its pickle
                cause = self.output.job.loads(self.cause)
            raise self.error from cause
        return self

    def __repr__(self) -> str:
        noun = "record" if self.kind == "map" else "pair"
        taken = plural(self.counters[f"{self.kind.upper()}_INPUT_RECORDS"], noun)
        given = plural(self.counters[f"{self.kind.upper()}_OUTPUT_RECORDS"], "pair")
        return f"<{self.kind} task {self.number}: {taken} in, {given} out>"
