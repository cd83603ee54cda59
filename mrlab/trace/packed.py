"""Stand-ins for a KeyGroup, in a task that keeps no trace.

Each has a key and a length, and makes its values only when they are read. So, as on Hadoop, a task
holds the values of just one key as objects. The groups that a map task makes are all of one class.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any

SEPARATOR = "\0"
# The kinds of array to try for each type of number. Python fills the unsigned ones quickest.
_TYPECODES = {int: "IQq", float: "d"}


@dataclass(eq=False, slots=True)
class Repeats:
    """One value, so many times."""

    key: Any
    value: Any
    count: int

    def __iter__(self) -> Iterator[Any]:
        return repeat(self.value, self.count)

    def __len__(self) -> int:
        return self.count


@dataclass(eq=False, slots=True)
class JoinedTexts:
    """Texts in one string, with a separator between them."""

    key: Any
    text: str
    count: int

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.split(SEPARATOR))

    def __len__(self) -> int:
        return self.count


@dataclass(eq=False, slots=True)
class Stretch:
    """Some neighbours in a column, which is an array, a list or Fields."""

    key: Any
    column: Any
    start: int
    count: int

    def __iter__(self) -> Iterator[Any]:
        values: Iterable[Any] = self.column[self.start : self.start + self.count]
        return iter(values)

    def __len__(self) -> int:
        return self.count


def joined_texts(key_groups: Sequence[Any]) -> list[str]:
    """Return the values of each KeyGroup, which must be text, with a separator between them."""
    if key_groups and isinstance(key_groups[0], JoinedTexts):
        return [each.text for each in key_groups]
    return list(map(SEPARATOR.join, key_groups))


def as_array(key_groups: Sequence[Any], kind: type) -> "array[Any] | None":
    """Return the values of these KeyGroups, which are of one type, if an array can hold them."""
    if isinstance(key_groups[0], Stretch):
        whole = key_groups[0].column
        numbers = array(whole.typecode)
        for each in key_groups:
            numbers += whole[each.start : each.start + each.count]
        return numbers
    for typecode in _TYPECODES.get(kind, ""):
        numbers = array(typecode)
        with suppress(OverflowError):
            for key_group in key_groups:
                numbers.fromlist(key_group)
            return numbers
    return None
