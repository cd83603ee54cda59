"""What every input is made of: an Input cuts itself into Splits, and a Split reads as Records.

These mirror Hadoop's InputFormat, InputSplit and RecordReader.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TypeGuard

from mrlab.errors import brief
from mrlab.settings import Conf

Pair = tuple[Any, Any]


def is_pair(item: object) -> TypeGuard[Pair]:
    """Say whether something is a tuple of two: a key and a value."""
    return isinstance(item, tuple) and len(item) == 2


class Records(ABC):
    """The records of one split. They stay in the trace, so they are held compactly, and a later
    change to the file or list that they came from does not reach them."""

    are_lines = False  # whether each key is only an offset, which a script is not given
    path: Path | None = None  # the file, if they all came from one

    @abstractmethod
    def __iter__(self) -> Iterator[Pair]:
        """Yield each `(key, value)` afresh: a mapper may change what it is given."""

    def pick(self, indexes: Sequence[int]) -> list[Pair]:
        """Return the records at these rising positions."""
        picked: list[Pair] = []
        records = enumerate(self)
        for wanted in indexes:
            picked.append(next(record for index, record in records if index == wanted))
        return picked

    def locate(self, index: int) -> str:
        """Say where a person would find a record, such as "pets.txt line 3"."""
        return f"record {index + 1}"

    def describe(self, index: int) -> str:
        """Say where a record is and what it holds. An offset or row number is left out."""
        [(key, value)] = self.pick([index])
        numbered = type(key) is int and isinstance(value, str | dict)
        return f"{self.locate(index)}: {brief(value if numbered else (key, value))}"

    def file(self, index: int) -> Path | None:
        """Return the file that a record came from, if it came from one."""
        return self.path

    def explain_missing(self, key: object) -> list[str]:
        """Return lines of help for a mapper that raised KeyError for this key."""
        return []


def by_piece(indexes: Sequence[int], firsts: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each piece that holds some of these rising positions, and their positions within it.

    >>> list(by_piece([1, 7, 8], firsts=[0, 3, 6, 9]))
    [(0, [1]), (2, [1, 2])]
    """
    for number, wanted in groupby(indexes, lambda index: bisect_right(firsts, index) - 1):
        yield number, [index - firsts[number] for index in wanted]


@dataclass(frozen=True, kw_only=True)
class Split(ABC):
    """One map task's share of the input. It pickles, so that any runner can read it anywhere."""

    length: int  # in bytes
    path: Path | None = None
    start: int = 0
    mapper: Any = None  # replaces the job's mapper, when each input has its own
    upstream: Any = field(default=None, repr=False)  # the Run whose output it is part of, if any
    first: int = 0  # the position of its first record in that output, or in a list

    @abstractmethod
    def read(self) -> Records:
        """Read this split's records."""

    def contents(self) -> object:
        """Return whatever it holds that may be of the student's own classes, but for `mapper`."""
        state: Any = self.__getstate__()
        return {**state, "mapper": None}


class Input(ABC):
    """A source of records for a job."""

    @abstractmethod
    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        """Cut the input into about `mappers` splits, in the order of Hadoop's task numbers."""
