"""Makes an ordinary Run of each job that a driver ran."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mrlab import atomic
from mrlab.engine.collector import building
from mrlab.engine.plan import Plan
from mrlab.formats.output import destination
from mrlab.inputs.base import Records, Split
from mrlab.inputs.memory import Columns
from mrlab.java.failures import failed_role, reads_lines
from mrlab.java.program import Program
from mrlab.java.recording import Calls, JobRecord, TaskRecord
from mrlab.java.signatures import remarks
from mrlab.java.stages import JavaStage
from mrlab.java.values import key_meant, short_name
from mrlab.java.workspace import StagedInput
from mrlab.job import Run
from mrlab.job.lineage import Lineage
from mrlab.trace.counters import Counters, Name
from mrlab.trace.matching import (
    Catalogue,
    RecordedCalls,
    RecordedMap,
    RecordedReduce,
    Tasks,
    match_tasks,
)
from mrlab.trace.pairs import OutputPairs
from mrlab.trace.recorded import Recording
from mrlab.trace.trace import Trace

_TASK_COUNTERS = "org.apache.hadoop.mapreduce.TaskCounter"
_MAP_COUNTERS: tuple[str, ...] = ("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS")
_SHUFFLING_COUNTERS = (
    "MAP_OUTPUT_BYTES",
    "MAP_OUTPUT_MATERIALIZED_BYTES",
    "COMBINE_INPUT_RECORDS",
    "COMBINE_OUTPUT_RECORDS",
)
_REDUCE_COUNTERS: tuple[str, ...] = (
    "REDUCE_SHUFFLE_BYTES",
    "REDUCE_INPUT_GROUPS",
    "REDUCE_INPUT_RECORDS",
    "REDUCE_OUTPUT_RECORDS",
)
# These differ from run to run, or with the name of a folder.
_VARYING = re.compile(r".*_MILLI.*|.*_(HEAP|MEMORY)_.*|SPLIT_RAW_BYTES|FAILED_SHUFFLE")
_HADOOPS_GROUPS = re.compile(r"org\.apache\.hadoop\.mapreduce\.[\w.]+Counter|Shuffle Errors")
_NAMED_OUTPUT = re.compile(r"(.+)-([mr])-(\d+)")
_SEQUENCE_FILE = b"SEQ\x06"
_PART_NUMBER = re.compile(r"part-(?:[mr]-)?(\d+)")


class KeptFiles:
    """A driver's output, moved to a `folder` that lasts as long as this object."""

    def __init__(self, output: Path) -> None:
        kept = Path(tempfile.mkdtemp(prefix="mrlab-java-output-"))
        weakref.finalize(self, shutil.rmtree, kept, ignore_errors=True)
        self.folder = Path(shutil.move(output, kept / "output"))


class JavaRun(Run):
    """A run on real Hadoop. It keeps the files that Hadoop wrote, for `save`."""

    files: KeptFiles | None = None

    def keep(self, files: KeptFiles) -> None:
        """Take the driver's output. What MultipleOutputs wrote there is read back as text."""
        self.files = files
        tasks = {(task.kind[0], task.number): task for task in self.trace.tasks}
        for path in sorted(files.folder.rglob("*-[mr]-*")):
            found = _NAMED_OUTPUT.fullmatch(path.relative_to(files.folder).as_posix())
            task = found and tasks.get((found[2], int(found[3])))
            if found and task and found[1] != "part" and path.is_file():
                task.named[found[1]] = _pairs_in(path)

    def lineage(self, *key: Any, **named: Any) -> Lineage:
        """As for any run. A key of the student's class may be given as its text, or its fields."""
        results = (each for each, _ in self.output)
        groups = (each.key for task in self.trace.reduce_tasks for each in task.groups.key_groups)
        meant = {
            name: key_meant(given, groups if name == "group" else results)
            for name, given in named.items()
        }
        return super().lineage(*(key_meant(given, results) for given in key), **meant)

    def save(
        self, folder: str | os.PathLike[str], format: str = "text", codec: str | None = None
    ) -> Path:
        """Write Hadoop's own files to a new folder, or the pairs in some other format or codec."""
        if self.files is None or format != "text" or codec is not None:
            return super().save(folder, format, codec)
        self.trace.need_result("saved")
        target = destination(folder)
        with atomic.staged(target, parents=True) as copy, atomic.writing(target):
            shutil.copytree(self.files.folder, copy, ignore=shutil.ignore_patterns(".*.crc"))
        return Path(folder)


def _pairs_in(path: Path) -> OutputPairs:
    """Return the lines of a text file as pairs. A SequenceFile gives none."""
    data = path.read_bytes()
    lines = [] if data.startswith(_SEQUENCE_FILE) else data.splitlines()
    sides = [line.decode(errors="replace").partition("\t") for line in lines]
    pairs = OutputPairs()
    pairs.keys, pairs.values = [side[0] for side in sides], [side[2] for side in sides]
    return pairs


class _JavaCounters(Counters):
    """An enum's counters are in a group such as "org.a.Job$Lines". Here "Lines" finds it too."""

    def __getitem__(self, name: Name) -> int:
        if isinstance(name, tuple) and name not in self:
            groups = (known[0] for known in self if isinstance(known, tuple))
            name = next((group for group in groups if short_name(group) == name[0]), ""), name[1]
        return super().__getitem__(name)


class _JavaTrace(Trace):
    @cached_property
    def counters(self) -> Counters:
        return _JavaCounters.total([task.counters for task in self.tasks])


class _Records(Columns):
    """What a mapper read. If these are the records of a Python split, that knows where each is."""

    def __init__(self, pairs: Sequence[Any], split: Split, is_same: bool) -> None:
        super().__init__(pairs[0::2], pairs[1::2], path=split.path)
        self._split, self._is_same = split, is_same
        self.are_lines = is_same and all(isinstance(key, int) for key in self.keys[:1])

    @cached_property
    def _own(self) -> Records:
        return self._split.read()

    def locate(self, index: int) -> str:
        return self._own.locate(index) if self._is_same else super().locate(index)


@dataclass(frozen=True, kw_only=True)
class HadoopSplit(Split):
    """A split that Hadoop made. Of an earlier job's part, it knows which pairs it holds."""

    records: Sequence[Any] = field(default=(), repr=False)

    def read(self) -> Records:
        return Columns(self.records[0::2], self.records[1::2], path=self.path)


@dataclass(frozen=True)
class RunMaker:
    """Turns a driver's jobs into runs, one after another."""

    job: Any
    program: Program
    staged: StagedInput
    earlier: dict[Path | None, JavaRun] = field(default_factory=dict)  # by output folder

    def add(self, record: JobRecord, plan: Plan) -> JavaRun:
        """Return the run of the next job."""
        trace = _JavaTrace(plan, complete=not record.failure)
        trace.remarks = remarks(self.program, record)
        if record.has_pairs:
            recording = self._recording(record, plan)
            trace.map_tasks, trace.reduce_tasks = recording.map_tasks(), recording.reduce_tasks()
        run = JavaRun(self.job, trace)
        run.follows = next(reversed(self.earlier.values()), None)
        self.earlier.pop(record.output, None)
        self.earlier[record.output] = run
        return run

    def _recording(self, record: JobRecord, plan: Plan) -> Recording:
        mappers = {task.split.mapper for task in record.tasks if task.split}
        stages = {
            name: JavaStage("mapper", name, self.program, record.outline.old_api)
            for name in filter(None, mappers)
        }
        maps = [self._map_task(record, task, stages) for task in record.map_tasks]
        reduces = [
            RecordedReduce(_calls(task.calls), _counters(record, task))
            for task in record.reduce_tasks
        ]

        def match() -> Tasks:
            keys, values = record.keys, record.values
            passes = plan.combiner_passes if plan.combiner else 0
            with building(sum(memoryview(task.calls.sent).nbytes for task in record.tasks)):
                catalogue = Catalogue(keys.things, keys.sizes, values.things, values.sizes)
                return match_tasks(catalogue, maps, reduces, plan.reducers, passes)

        return Recording(maps, reduces, plan.reducers, match)

    def _map_task(
        self, job: JobRecord, task: TaskRecord, stages: Mapping[str, JavaStage]
    ) -> RecordedMap:
        assert task.split
        is_asked = self.staged.split_for(task.split) is not None
        split = self._split(job, task)
        if task.split.mapper:
            split = replace(split, mapper=stages[task.split.mapper])
        failed = bool(job.failure) and task is job.tasks[-1]
        # Hadoop sorts and combines even a failed mapper's pairs, as it tidies up.
        has_spills = not failed or failed_role(job) == "combiner"
        return RecordedMap(
            split=split,
            records=_Records(task.calls.records, split, is_asked and reads_lines(job)),
            calls=_calls(task.calls),
            partitions=task.partitions,
            spills=_within(task.spills, len(task.partitions)) if has_spills else [],
            combines=list(map(_calls, task.combines)) if has_spills else [],
            counters=_counters(job, task),
            finished=not failed,
        )

    def _split(self, job: JobRecord, task: TaskRecord) -> Split:
        given = task.split
        assert given
        if (asked := self.staged.split_for(given)) is not None:
            return asked
        split = HadoopSplit(
            path=given.path, start=given.start, length=given.length, records=task.calls.records
        )
        part = _PART_NUMBER.match(given.path.name) if given.path else None
        if not (given.path and part and given.path.parent in self.earlier):
            return split
        upstream = self.earlier[given.path.parent]
        sizes = [len(writer.output) for writer in upstream.trace.writers]
        number = int(part[1])
        if sizes[number : number + 1] != [task.calls.inputs]:  # not one record for each pair
            return split
        return replace(split, upstream=upstream, first=sum(sizes[:number]))


def _within(spills: Sequence[int], pairs: int) -> list[int]:
    """Return the sizes of the spills, so that they add up to the pairs that were recorded."""
    if not spills:
        return [pairs] if pairs else []
    return [*spills[:-1], pairs - sum(spills[:-1])]


def _calls(calls: Calls) -> RecordedCalls:
    received = calls.received
    if not calls.received_all:  # Hadoop has read one pair ahead, which belongs to no call
        last_start = calls.starts[-1] + 1 if calls.starts else 0
        received = received[: 2 * max(len(received) // 2 - 1, last_start)]
    return RecordedCalls(
        ends=calls.ends,
        complete=calls.complete,
        received=received if calls.starts else (),
        starts=calls.starts,
        sent=calls.sent,
        results=calls.written,
    )


def _counters(job: JobRecord, task: TaskRecord) -> dict[Name, int]:
    """Return a task's counters. Hadoop has none for a step that a failed task did not reach."""
    always = _REDUCE_COUNTERS
    if task.split:
        always = _MAP_COUNTERS + (_SHUFFLING_COUNTERS if job.outline.reducers else ())
    counters: dict[Name, int] = dict.fromkeys(always, 0)
    for group, name, count in task.counters:
        if group == _TASK_COUNTERS and not _VARYING.fullmatch(name):
            counters[name] = count
        elif not _HADOOPS_GROUPS.fullmatch(group):
            counters[group, name] = count
    return counters
