"""Inputs that are already in memory: lines, pairs, and the parts of an earlier run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from mrlab.arguments import read_size
from mrlab.errors import JobError, brief
from mrlab.inputs.base import Input, Pair, Records, Split
from mrlab.settings import Conf
from mrlab.writables.copies import all_atoms, snapshot
from mrlab.writables.data import utf8
from mrlab.writables.sizing import total_size

MAX_SIZE = "mapreduce.input.fileinputformat.split.maxsize"
BLOCK_SIZE = "dfs.blocksize"
RECORD_DELIMITER = "textinputformat.record.delimiter"


class Columns(Records):
    """Records held as a column of keys and a column of values."""

    def __init__(
        self,
        keys: Sequence[Any],
        values: Sequence[Any],
        first: int = 0,
        noun: str = "record",
        path: Path | None = None,
    ) -> None:
        self.keys, self.values, self.path = keys, values, path
        self._first, self._noun = first, f"{path.name} {noun}" if path else noun
        self.are_lines = noun == "line"

    def __iter__(self) -> Iterator[Pair]:
        if self.are_lines:  # offsets and text, which cannot change
            return zip(self.keys, self.values)
        columns = (self.keys, self.values)
        keys, values = (c if all_atoms(c) else map(snapshot, c) for c in columns)
        return zip(keys, values)

    def pick(self, indexes: Sequence[int]) -> list[Pair]:
        return [(snapshot(self.keys[i]), snapshot(self.values[i])) for i in indexes]

    def locate(self, index: int) -> str:
        return f"{self._noun} {self._first + index + 1}"


@dataclass(frozen=True, kw_only=True)
class MemorySplit(Split):
    """A run of records from a list."""

    records: Columns = field(repr=False)

    def read(self) -> Records:
        return self.records

    def contents(self) -> object:
        return None if self.records.are_lines else self.records

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"upstream": None}  # a worker needs the records, not their history


@dataclass(frozen=True)
class Memory(Input):
    """Pairs in two columns. Unless the job asks for more, it is cut at `bounds`, or not at all."""

    keys: Sequence[Any] = field(repr=False)
    values: Sequence[Any] = field(repr=False)
    noun: str = "record"
    bounds: Sequence[int] | None = None
    upstream: Any = field(default=None, repr=False)

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        if conf and self.noun == "line" and (delimiter := record_delimiter(conf)):
            rest = Conf({name: conf[name] for name in conf if name != RECORD_DELIMITER})
            return self._cut_at(delimiter).splits(mappers, rest)
        bounds = [0, len(self.keys)] if self.bounds is None else self.bounds
        if conf and (most := size_ceiling(conf)):
            needed = -(-self._length(self.keys, self.values) // most)
            if mappers:
                mappers = max(needed, mappers)
            elif needed > len(bounds) - 1:
                mappers = needed
        if mappers:
            bounds = even_bounds(len(self.keys), mappers)
        splits: list[Split] = []
        for first, stop in pairwise(bounds):
            keys, values = self.keys[first:stop], self.values[first:stop]
            records, length = Columns(keys, values, first, self.noun), self._length(keys, values)
            splits.append(
                MemorySplit(length=length, records=records, first=first, upstream=self.upstream)
            )
        return splits

    def _cut_at(self, delimiter: str) -> "Lines":
        """Read these lines as the file that they would make, with another end to each record."""
        texts = "".join(f"{line}\n" for line in self.values).split(delimiter)
        if not texts[-1]:
            texts.pop()
        return Lines.of(texts, delimiter)

    def _length(self, keys: Sequence[Any], values: Sequence[Any]) -> int:
        return total_size(keys) + total_size(values)


class Lines(Memory):
    """Lines, keyed by the offsets that they would have in a UTF-8 file with LF endings."""

    @classmethod
    def of(cls, lines: Sequence[str], ending: str = "\n") -> "Lines":
        lengths = map(len, lines if all(map(str.isascii, lines)) else map(utf8, lines))
        offsets = accumulate(map(len(utf8(ending)).__add__, lengths), initial=0)
        return cls(list(offsets)[:-1], list(lines), "line")

    def _length(self, keys: Sequence[Any], values: Sequence[Any]) -> int:
        if not keys:
            return 0
        end = keys[-1] + len(utf8(values[-1])) + len("\n")
        return int(end - keys[0])


def size_ceiling(conf: Conf) -> int | None:
    """Return the most bytes that the job's settings allow in a split, if they say."""
    ceilings = [conf.get_positive(MAX_SIZE, 0), block_size(conf)]
    return min(filter(None, ceilings), default=None)


def block_size(conf: Conf) -> int | None:
    """Return the job's block size, if it has one. Its unit may be Hadoop's, "128m", or "128 MB"."""
    text = str(conf.get(BLOCK_SIZE, "")).strip().upper()
    if text.endswith(("K", "M", "G", "T", "P")):
        text += "B"
    if text.endswith("B"):
        return read_size(f"The setting {BLOCK_SIZE!r}", text)
    return conf.get_positive(BLOCK_SIZE, 0) or None


def record_delimiter(conf: Conf) -> str | None:
    """Return the text that ends each record, if the job has chosen one."""
    delimiter = conf.get(RECORD_DELIMITER)
    if delimiter is None or (delimiter and isinstance(delimiter, str)):
        return delimiter
    raise JobError(f"{RECORD_DELIMITER!r} must be one or more characters, not {brief(delimiter)}.")


def even_bounds(count: int, runs: int) -> list[int]:
    """Cut `count` records into even runs, the longer ones first. No run is empty unless all is.

    >>> even_bounds(7, 3)
    [0, 3, 5, 7]
    """
    runs = max(1, min(runs, count))
    size, extra = divmod(count, runs)
    return [run * size + min(run, extra) for run in range(runs + 1)]
