"""Pairs in flat arrays, as Hadoop's buffer holds them, and how they are gathered by key at the end.

The keys are text, and the values are of one type. numpy puts them in order, with no Python step
for each pair.
"""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, count, pairwise, repeat
from operator import itemgetter, sub
from typing import Any

from mrlab.inputs.base import Pair
from mrlab.trace.packed import SEPARATOR, JoinedTexts, Repeats, Stretch, as_array
from mrlab.trace.pairs import NOTHING, SMALL

_VALUE_TYPES = SMALL | {str}
_LONGEST_TEXT = 15  # characters in a value; each pair takes as much room as the longest
# If the first so many runs hold fewer pairs than this, lists of values are quicker.
_FIRST_RUNS, _FEWEST_PAIRS = 300, 900
_SURROGATE = re.compile("[\ud800-\udfff]")  # only a text with one can tie with another text
_PADDING = 0xFF  # a byte that is never in UTF-8


class FlatPairs:
    """A number for each pair's key, and a value for each run of pairs that share one.

    >>> flat = FlatPairs()
    >>> flat.start_run("a", 7, 0), flat.start_run("a", 8, 2)
    (True, True)
    >>> flat.waiting += ["a", "b", "a"]
    >>> [(group.key, list(group)) for group in flat.groups()]
    [('a', [7, 8]), ('b', [7])]
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forget every pair."""
        self.waiting: list[str] = []  # the keys of the latest pairs, which have no numbers yet
        self.key_numbers = array("I")
        self.value_type: Any = None
        self.trusted_value: Any = NOTHING  # a pair with this very value carries the last run on
        self._run_values: list[Any] = []
        self._run_starts = array("I")
        self._number_of: dict[str, int] = defaultdict(count().__next__)  # as the keys first came

    def start_run(self, key: Any, value: Any, position: int) -> bool:
        """Start a run with this pair's value, if the pair can be kept here. Say whether it can."""
        kind = type(value)
        if kind is not self.value_type:
            if self.value_type or kind not in _VALUE_TYPES:
                return False
            self.value_type = kind
        if type(key) is not str or (kind is str and len(value) > _LONGEST_TEXT):
            return False
        values = self._run_values
        self.trusted_value = value
        if kind is str and len(value) == 1:
            self.trusted_value = NOTHING  # every "b" is one object, even the one in a bare "ab"
            if values and values[-1] == value:
                return True
        if position < _FEWEST_PAIRS and len(values) == _FIRST_RUNS:
            return False
        values.append(value)
        self._run_starts.append(position)
        return True

    def number_waiting(self) -> None:
        """Look up the waiting keys, which is much quicker for many at once."""
        keys, number_of = self.waiting, self._number_of
        if len(keys) == 1:  # itemgetter would give no tuple
            self.key_numbers.append(number_of[keys[0]])
        elif keys:
            self.key_numbers.fromlist(list(itemgetter(*keys)(number_of)))
        keys.clear()

    def __len__(self) -> int:
        return len(self.key_numbers) + len(self.waiting)

    def __iter__(self) -> Iterator[Pair]:
        """Yield the pairs, in emit order."""
        numbered = map(list(self._number_of).__getitem__, self.key_numbers)
        values = chain.from_iterable(map(repeat, self._run_values, self._run_lengths()))
        return zip(chain(numbered, self.waiting), values)

    def _run_lengths(self) -> list[int]:
        return list(map(sub, [*self._run_starts[1:], len(self)], self._run_starts))

    def groups(self) -> list[Any] | None:
        """Return a stand-in for each key's KeyGroup, or None if these pairs need real ones."""
        import numpy as np

        self.number_waiting()
        keys, values = list(self._number_of), self._run_values
        if _SURROGATE.search("".join(keys)):
            return None
        counts = np.bincount(self.key_numbers).tolist()
        if len(values) == 1:
            return list(map(Repeats, keys, repeat(values[0]), counts))

        kind = self.value_type
        cells = _text_cells(values) if kind is str else as_array([values], kind)
        if cells is None:
            return None
        column = np.repeat(cells, self._run_lengths()).take(self._order_by_key())
        starts = list(accumulate(counts, initial=0))
        if isinstance(cells, array):
            numbers = array(cells.typecode, column.tobytes())
            return list(map(Stretch, keys, repeat(numbers), starts, counts))
        return list(map(JoinedTexts, keys, _joined(column, starts), counts))

    def _order_by_key(self) -> Any:
        """Return the pairs' positions, by key and then in emit order."""
        import numpy as np

        # numpy sorts 16-bit numbers in linear time, so sort by one half of each number at a time.
        numbers = np.asarray(self.key_numbers)
        halves = [numbers] if len(self._number_of) <= 2**16 else [numbers, numbers >> 16]
        return np.lexsort([half.astype("uint16") for half in halves])


def _text_cells(texts: list[str]) -> Any:
    """Return an array of cells of one width. Each holds a text, a separator and then padding."""
    import numpy as np

    if not "".join(texts).isprintable():  # such as a separator, or a surrogate with no bytes
        return None
    data = np.frombuffer((SEPARATOR.join(texts) + SEPARATOR).encode(), "uint8")
    lengths = np.diff(np.flatnonzero(data == ord(SEPARATOR)), prepend=-1)
    width = 8 * math.ceil(lengths.max() / 8)  # numpy moves whole words quickest
    grid = np.full((len(texts), width), _PADDING, "uint8")
    grid[np.arange(width) < lengths[:, None]] = data
    return grid.view(f"V{width}").ravel()


def _joined(cells: Any, starts: list[int]) -> list[str]:
    """Return the texts of the cells from each start up to the next, with separators between."""
    data, width, padding = memoryview(cells.view("uint8")), cells.itemsize, bytes([_PADDING])
    pieces = (data[start * width : stop * width].tobytes() for start, stop in pairwise(starts))
    return [piece.translate(None, padding)[:-1].decode() for piece in pieces]
