"""Cut files into splits. Mirrors FileInputFormat.getSplits, and JobSubmitter's numbering."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from mrlab.arguments import check_whole, read_size
from mrlab.errors import InputError, JobError
from mrlab.formats.listing import PathName, check_paths, list_files
from mrlab.formats.reading import FileBytes, inflation_limit, opened
from mrlab.inputs.base import Input, Records, Split
from mrlab.inputs.memory import MAX_SIZE, block_size, size_ceiling
from mrlab.settings import Conf

MIN_SIZE = "mapreduce.input.fileinputformat.split.minsize"
_MAPS = "mapreduce.job.maps"
_NEW_API = "mapred.mapper.new-api"

_LOCAL_BLOCK = 32 * 2**20
_SLACK = 1.1  # a file's last split may be this much longer than the others
_MAX_SPLITS = 100_000


class Reader(ABC):
    """Turns a range of a file's bytes into records. Mirrors RecordReader."""

    smallest_split = 1

    def configured(self, conf: Conf) -> "Reader":
        """Return this reader as a job's settings change it."""
        return self

    def can_split(self, path: Path) -> bool:
        """Say whether reading can start in the middle of this file."""
        return True

    @abstractmethod
    def read(self, split: "FileSplit", data: FileBytes) -> Records:
        """Return the records that belong to a split, given the bytes of its whole file."""


@dataclass(frozen=True, kw_only=True)
class FileSplit(Split):
    """A range of bytes in one file."""

    path: Path
    reader: Reader = field(repr=False)
    limit: int = field(repr=False)  # on the bytes that it may decompress to
    fixed: bool = field(default=False, repr=False)  # no cluster would cut it differently

    @property
    def end(self) -> int:
        """The position just after the split's last byte."""
        return self.start + self.length

    def read(self) -> Records:
        with opened(self.path) as data:
            if len(data) < self.end:
                raise InputError(f"{self.path} shrank after the job began. Run the job again.")
            return self.reader.read(self, data)


@dataclass(frozen=True)
class Files(Input):
    """Files, folders and globs, all read by one reader."""

    paths: Sequence[PathName]
    reader: Reader
    split_size: int | None = None

    def __post_init__(self) -> None:
        check_paths(self.paths)

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        sizes = self.sizes(conf)
        total = sum(size for _, size in sizes)
        step = max(split_size(total, mappers, self.split_size, conf), self.reader.smallest_split)
        reader, limit = self.reader.configured(conf), inflation_limit(conf)
        check_split_count(sum(size for path, size in sizes if reader.can_split(path)), step)
        splits = []
        for path, size in sizes:
            split_of = partial(FileSplit, path=path, reader=reader, limit=limit)
            if reader.can_split(path):
                splits += [split_of(start=start, length=part) for start, part in cut(size, step)]
            else:
                splits.append(split_of(length=size, fixed=True))
        return largest_first(splits)

    def sizes(self, conf: Conf) -> list[tuple[Path, int]]:
        """Return each file with its length."""
        return [(path, path.stat().st_size) for path in list_files(self.paths, conf)]


def stated_size(size: int | str | None) -> int | None:
    """Read the `split_size` that a user gave: bytes, or text such as "64 MB"."""
    if size is None:
        return None
    if isinstance(size, str):
        return read_size("split_size", size)
    check_whole("split_size", size)
    return size


def split_size(total: int, mappers: int | None, stated: int | None, conf: Conf) -> int:
    """Return max(minsize, min(maxsize, block size)). `mappers` is a hint, so it only shrinks it.

    >>> split_size(1000, 4, None, Conf()), split_size(1000, 4, 100, Conf())
    (250, 100)
    """
    ceilings = filter(None, [size_ceiling(conf), stated])
    mappers = mappers or conf.get_positive(_MAPS, 0)
    block = stated or block_size(conf) or _LOCAL_BLOCK
    if not conf.get_bool(_NEW_API, True):
        if MAX_SIZE in conf:
            raise JobError(
                f"Hadoop's old API, which streaming uses, ignores {MAX_SIZE!r}.\n"
                f"For more map tasks, set {_MAPS!r}."
            )
        goal = min(total // (mappers or 2), block)
    else:
        goal = -(-total // mappers) if mappers else block
    return max(1, conf.get_int(MIN_SIZE, 1), min([goal, *ceilings]))


def cut(size: int, step: int) -> Iterator[tuple[int, int]]:
    """Yield the start and length of each split of a file. An empty file gets one too.

    >>> list(cut(110, 100)), list(cut(111, 100))
    ([(0, 110)], [(0, 100), (100, 11)])
    """
    start = 0
    while (size - start) / step > _SLACK:
        yield start, step
        start += step
    yield start, size - start


def largest_first(splits: Iterable[Split]) -> list[Split]:
    """Number the tasks as Hadoop does, so that the longest start first."""
    return sorted(splits, key=lambda split: -split.length)


def check_split_count(total: int, step: int) -> None:
    """Refuse to make more tasks than one machine can keep a trace of."""
    if total // step > _MAX_SPLITS:
        raise InputError(
            f"Splits of {step:,} would make {total // step:,} map tasks; "
            f"the limit is {_MAX_SPLITS:,}. Ask for larger splits."
        )
