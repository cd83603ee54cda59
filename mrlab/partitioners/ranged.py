"""Partitioners that give each reducer a range of keys, so that the parts join into one order."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

from mrlab.errors import JobError, brief
from mrlab.partitioners.base import KeyPartitioner, SortKey
from mrlab.settings import Conf
from mrlab.writables import comparables, snapshot


@dataclass(frozen=True, repr=False)
class _Ranges(KeyPartitioner):
    """As in TotalOrderPartitioner, a key that equals a cut goes to the higher reducer."""

    landmarks: tuple[Any, ...]
    sort_key: SortKey | None = None
    name: str = "ranges"

    @abstractmethod
    def _cuts(self, landmarks: Sequence[Any], reducers: int) -> Sequence[Any]:
        """Choose the cuts from the landmarks, which come as stand-ins that compare."""

    def configured(self, conf: Conf, sort_key: SortKey | None) -> Self:
        return replace(self, sort_key=sort_key)

    def place(self, keys: Sequence[Any], reducers: int) -> list[int]:
        both = [*self.landmarks, *keys]
        ranks = list(map(self.sort_key, both)) if self.sort_key else comparables(both)
        count = len(self.landmarks)
        try:
            cuts = self._cuts(ranks[:count], reducers)
            return [bisect_right(cuts, rank) for rank in ranks[count:]]
        except TypeError:
            raise JobError(
                f"The cuts {brief(self.landmarks)} cannot be compared with keys such as "
                f"{brief(both[-1])}. Give cuts of the same type as the map output keys."
            ) from None


class _GivenRanges(_Ranges):
    def _cuts(self, landmarks: Sequence[Any], reducers: int) -> Sequence[Any]:
        if not all(low < high for low, high in pairwise(landmarks)):
            raise JobError(f"The cuts {brief(self.landmarks)} must rise in the job's key order.")
        return landmarks


class _EvenRanges(_Ranges):
    def _cuts(self, landmarks: Sequence[Any], reducers: int) -> Sequence[Any]:
        return even_cuts(sorted(landmarks), reducers)


def even_cuts(sample: Sequence[Any], reducers: int) -> list[Any]:
    """Cut a sorted sample into even ranges, rounding half up as Hadoop's InputSampler does.

    >>> even_cuts("abcdefghij", 4)
    ['d', 'f', 'i']
    """
    places = ((2 * cut * len(sample) + reducers) // (2 * reducers) for cut in range(1, reducers))
    return [sample[place] for place in places if place < len(sample)]


def ranges(cuts: Iterable[Any]) -> KeyPartitioner:
    """Send keys below the first cut to reducer 0, those below the second to 1, and so on.

    >>> by_age = ranges([21, 51])
    >>> [by_age(age, None, 3) for age in (20, 21, 50, 51)]
    [0, 1, 1, 2]
    """
    return _GivenRanges(_landmarks(cuts))


def even_ranges(sample: Iterable[Any]) -> KeyPartitioner:
    """Choose the cuts from a sample of keys, to suit whatever number of reducers there is.

    >>> even_ranges("abcdef")("e", None, 3)
    2
    """
    return _EvenRanges(_landmarks(sample))


def _landmarks(keys: Iterable[Any]) -> tuple[Any, ...]:
    if not isinstance(keys, Iterable):
        raise JobError(f"Give the keys as a list, such as [{brief(keys)}].")
    return tuple(map(snapshot, keys))
