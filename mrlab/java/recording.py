"""What the recorder says of a job, with types. recorder/JobRecord.java writes what this reads."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from mrlab.java.values import decode, short_name


@dataclass(frozen=True)
class Frame:
    """One line of a Java stack trace."""

    owner: str
    method: str
    file: str | None
    line: int


@dataclass(frozen=True)
class Thrown:
    """A Java exception. Its frames go from the innermost call outwards."""

    kind: str
    message: str
    frames: Sequence[Frame]

    @property
    def name(self) -> str:
        """The exception's class, without its package."""
        return short_name(self.kind)


@dataclass(frozen=True)
class Calls:
    """The calls of a mapper, a reducer or one pass of a combiner. See recorder/Calls.java.

    In each of the first four lists, a key is followed by its value.
    """

    records: list[Any]  # what a mapper read
    written: list[Any]  # the results
    received: "array[int]"  # out of the shuffle, as numbers in the job's catalogues
    sent: "array[int]"  # into it
    starts: "array[int]"
    ends: "array[int]"
    received_all: bool
    in_cleanup: bool
    complete: bool
    inputs: int
    failed_on: list[Any] | None
    refused: list[Any] | None


@dataclass(frozen=True)
class SplitRecord:
    """A map task's split. It has no path if the input format does not read one file at a time."""

    path: Path | None
    start: int
    length: int
    mapper: str | None
    asked: int | None  # its place among the pieces of the request


@dataclass(frozen=True)
class TaskRecord:
    """One task. A reduce task has no split."""

    split: SplitRecord | None
    calls: Calls
    partitions: "array[int]"
    spills: "array[int]"
    combines: Sequence[Calls]
    counters: Sequence[tuple[str, str, int]]  # by group and name
    statics: Sequence[Any] | None  # those that the request asked about, if the task finished
    variables: Sequence[Any]  # a reducer's, at several moments, if the request asked for them


@dataclass(frozen=True)
class Catalogue:
    """The distinct keys, or values, of a job's shuffle."""

    column: bytes
    sizes: "array[int]"  # in bytes
    misread: Mapping[str, Any] | None
    copies: Sequence[tuple[Any, Any]]  # some of them, each with what `readFields` made of it

    @cached_property
    def things(self) -> list[Any]:
        """The keys or values themselves."""
        return decode(self.column)


@dataclass(frozen=True)
class Outline:
    """How a job is set up. A role has no class if the driver leaves it to Hadoop's default."""

    classes: Mapping[str, str | None]  # by the roles of submission.py
    reducers: int
    old_api: bool


@dataclass(frozen=True)
class Setup:
    """What Python settled about a job before its tasks ran."""

    name: str
    outline: Outline
    own_outline: Outline
    combiner_passes: int
    splits: Sequence[SplitRecord]


@dataclass(frozen=True)
class JobRecord:
    """One job. If it failed in a task, that task is the last."""

    name: str
    outline: Outline
    own_outline: Outline  # before the changes that the request asked for
    tasks: Sequence[TaskRecord]
    has_pairs: bool
    combiner_passes: int
    keys: Catalogue
    values: Catalogue
    driver_statics: Sequence[Any]  # as the driver had them when it submitted the job
    fresh_statics: Sequence[Any]  # as each task starts with them
    output: Path | None
    summary: str
    failure: Sequence[Thrown]

    @property
    def map_tasks(self) -> list[TaskRecord]:
        """The map tasks that started."""
        return [task for task in self.tasks if task.split]

    @property
    def reduce_tasks(self) -> list[TaskRecord]:
        """The reduce tasks that started."""
        return [task for task in self.tasks if not task.split]


def read_thrown(chain: Sequence[Any] | None) -> list[Thrown]:
    """Read an exception, its cause, and so on."""
    return [
        Thrown(kind, message or "", [Frame(*frame) for frame in frames])
        for kind, message, frames in chain or ()
    ]


def read_job(job: Mapping[str, Any], setup: Setup, columns_file: Path) -> JobRecord:
    """Read a job. Its long lists are in a file, and the JSON says where."""
    with columns_file.open("rb") as file:
        columns = _Columns(file)
        splits = setup.splits[: len(job["tasks"])]
        return JobRecord(
            name=setup.name,
            outline=setup.outline,
            own_outline=setup.own_outline,
            tasks=[columns.task(task, split) for task, split in zip_longest(job["tasks"], splits)],
            has_pairs=job["hasPairs"],
            combiner_passes=setup.combiner_passes,
            keys=columns.catalogue(job["keys"]),
            values=columns.catalogue(job["values"]),
            driver_statics=columns.things(job["driverStatics"]),
            fresh_statics=columns.things(job["freshStatics"]),
            output=Path(job["output"]) if job["output"] else None,
            summary=job["summary"],
            failure=read_thrown(job["failure"]),
        )


class _Columns:
    """Reads what recorder/Column.java wrote. A span is a place in the file, and a length."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def _bytes(self, span: Sequence[int]) -> bytes:
        self._file.seek(span[0])
        return self._file.read(span[1])

    def _ints(self, span: Sequence[int]) -> "array[int]":
        return array("i", self._bytes(span))

    def things(self, span: Sequence[int]) -> list[Any]:
        return decode(self._bytes(span))

    def _things_if_any(self, span: Sequence[int] | None) -> list[Any] | None:
        return self.things(span) if span else None

    def task(self, task: Mapping[str, Any], split: SplitRecord | None) -> TaskRecord:
        return TaskRecord(
            split=split,
            calls=self._calls(task["calls"]),
            partitions=self._ints(task["partitions"]),
            spills=self._ints(task["spills"]),
            combines=list(map(self._calls, task["combines"])),
            counters=task["counters"],
            statics=self._things_if_any(task["statics"]),
            variables=self.things(task["variables"]["notes"]),
        )

    def _calls(self, calls: Mapping[str, Any]) -> Calls:
        return Calls(
            records=self.things(calls["records"]),
            written=self.things(calls["written"]),
            received=self._ints(calls["received"]),
            sent=self._ints(calls["sent"]),
            starts=self._ints(calls["starts"]),
            ends=self._ints(calls["ends"]),
            received_all=calls["receivedAll"],
            in_cleanup=calls["inCleanup"],
            complete=calls["complete"],
            inputs=calls["inputs"],
            failed_on=self._things_if_any(calls["failedOn"]),
            refused=self._things_if_any(calls["refused"]),
        )

    def catalogue(self, catalogue: Mapping[str, Any]) -> Catalogue:
        misread = catalogue["misread"]
        for side in {"wrote", "read"}.intersection(misread or ()):
            [misread[side]] = self.things(misread[side])
        both = self.things(catalogue["copies"])
        copies = list(zip(both[0::2], both[1::2]))
        column, sizes = self._bytes(catalogue["things"]), self._ints(catalogue["sizes"])
        return Catalogue(column, sizes, misread, copies)
