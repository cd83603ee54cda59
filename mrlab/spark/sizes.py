"""How much a program's actions bring to the driver, however they pack it into elements."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from mrlab.spark.groups import ResultIterable


def size_of(value: Any) -> int:
    """Count each character of a text, and 1 for any other value that is no container.

    >>> size_of([("cat", 12.5), {"a": [1, 2]}])
    7
    """
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, Mapping):
        return size_of(list(value.items()))
    if isinstance(value, list | tuple | set | frozenset | ResultIterable):
        return sum(size_of(item) for item in value)
    return 1


@dataclass
class Collected:
    """What actions have returned: the elements of their lists, and the size of it all."""

    elements: int = 0
    size: int = 0

    def add(self, result: Any) -> None:
        """Note what one action returned."""
        if isinstance(result, Iterator):  # from toLocalIterator, and the program has yet to read it
            result = list(copy(result))
        if isinstance(result, list):
            self.elements += len(result)
        self.size += size_of(result)

    def in_elements(self, inputs: Sequence[Any], final: Any) -> int:
        """Return the number of elements, or how many of the inputs they amount to, if that is more.

        What the program finally returns had to reach the driver, so its size is left out.
        """
        input_size = max(size_of(inputs), len(inputs), 1)
        share = (self.size - size_of(final)) / input_size
        return max(self.elements, round(share * len(inputs)))
