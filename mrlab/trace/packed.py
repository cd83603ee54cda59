"""Stand-ins for a KeyGroup, in a task that keeps no trace.

Each has a key and a length, and makes its values only when they are read. So, as on Hadoop, a task
holds the values of just one key as objects.
"""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from mrlab.trace.sizes import SEPARATOR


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
class Numbers:
    """A stretch of an array."""

    key: Any
    numbers: "array[Any]"
    start: int
    count: int

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numbers[self.start : self.start + self.count])

    def __len__(self) -> int:
        return self.count
