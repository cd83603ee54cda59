"""Tuples such as (sum, count) as a column for each field, which is quick to measure and to send."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any

from mrlab.trace.packed import as_array
from mrlab.writables.scalars import SCALARS


@dataclass
class Fields:
    """Stands for a list of tuples. Each column holds scalars of one type.

    >>> fields = Fields.of([("a", 1), ("b", 2), ("c", 3)])
    >>> fields.types, list(fields[1:])
    ([<class 'str'>, <class 'int'>], [('b', 2), ('c', 3)])
    """

    columns: list[Sequence[Any]]
    types: list[type]

    @classmethod
    def of(cls, tuples: list[tuple[Any, ...]]) -> "Fields | None":
        """Return None unless the tuples are all alike, and outnumber their fields."""
        width = len(tuples[0])
        if not 0 < width < len(tuples) or set(map(len, tuples)) != {width}:
            return None
        every_field: list[Any] = reduce(iadd, tuples, [])
        fields = cls([], [])
        for index in range(width):
            column = every_field[index::width]
            kind, *other_kinds = set(map(type, column))
            if other_kinds or kind not in SCALARS:
                return None
            fields.columns.append(as_array([column], kind) or column)
            fields.types.append(kind)
        return fields

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns)

    def __getitem__(self, span: slice) -> Iterator[tuple[Any, ...]]:
        return zip(*[column[span] for column in self.columns])
