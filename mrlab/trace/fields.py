"""Tuples such as (sum, count) as a column for each field, which is quick to measure and to send."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any

from mrlab.trace.packed import as_array
from mrlab.writables.scalars import SCALARS

_BATCH = 2000  # tuples, which then stay in the processor's cache from one pass to the next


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
        types = list(map(type, tuples[0]))
        if not 0 < len(types) < len(tuples) or not SCALARS.keys() >= set(types):
            return None
        fields = cls([[] for _ in types], types)
        for start in range(0, len(tuples), _BATCH):
            if not fields._add(tuples[start : start + _BATCH]):
                return None
        return fields

    def _add(self, tuples: list[tuple[Any, ...]]) -> bool:
        """Add some tuples, if they have the right fields. Say whether they have."""
        width = len(self.types)
        if set(map(len, tuples)) != {width}:
            return False
        every_field: list[Any] = reduce(iadd, tuples, [])
        for index, kind in enumerate(self.types):
            more = every_field[index::width]
            if set(map(type, more)) != {kind}:
                return False
            self.columns[index] = _extended(self.columns[index], as_array([more], kind) or more)
        return True

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns)

    def __getitem__(self, span: slice) -> Iterator[tuple[Any, ...]]:
        return zip(*[column[span] for column in self.columns])


def _extended(column: Any, more: Any) -> Any:
    if not column:
        return more
    try:
        column += more
    except TypeError:  # these numbers do not fit the kind of array that the earlier ones did
        column = [*column, *more]
    return column
