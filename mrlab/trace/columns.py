"""A segment as a few long columns, which pickle many times as quickly as its KeyGroups would."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, pairwise, repeat
from operator import iadd, mul
from typing import Any, cast

from mrlab.trace.pairs import KeyGroup
from mrlab.trace.segments import Segment
from mrlab.trace.sizes import SEPARATOR, joined_texts

_EQUAL_IS_SAME = [{int}, {str}, {type(None)}]  # not so 0.0 and -0.0


@dataclass
class SegmentColumns:
    """A segment on its way to another process. Its values are in one of three forms."""

    empty: Segment  # all but its KeyGroups
    keys: list[Any]
    lengths: "array[int]"
    size: int = 0
    same: list[Any] | None = None  # the one value, if all are the same, as in a word count
    texts: list[str] | None = None  # for each key, its values joined
    values: list[Any] | None = None  # all of them, end to end

    @classmethod
    def of(cls, segment: Segment) -> "SegmentColumns":
        """Take a segment apart."""
        key_groups = segment.key_groups
        lengths = array("Q", map(len, key_groups))
        columns = cls(replace(segment, key_groups=[]), segment.every_key, lengths)
        if _has_one_value(segment):
            columns.same = key_groups[0][:1]
        elif texts := _separable_texts(segment):
            columns.texts = texts
            segment.measured = segment.measure(texts)  # which would otherwise join them again
        else:
            columns.values = reduce(iadd, key_groups, [])
        columns.size = segment.size
        return columns

    def segment(self) -> Segment:
        """Put the segment together again, for a reduce task."""
        if self.texts is not None:
            joined = list(map(_JoinedTexts, self.keys, self.texts, self.lengths))
            key_groups = cast(list[KeyGroup], joined)
        else:
            key_groups = list(map(KeyGroup, self._values_of_each_key()))
            for key_group, key in zip(key_groups, self.keys):
                key_group.key = key
        segment = replace(self.empty, key_groups=key_groups)
        segment.size, segment.pair_count = self.size, sum(self.lengths)
        return segment

    def _values_of_each_key(self) -> Iterable[list[Any]]:
        if self.same is not None:
            return map(mul, repeat(self.same), self.lengths)
        values, spans = self.values or [], pairwise(accumulate(self.lengths, initial=0))
        return (values[start:stop] for start, stop in spans)


@dataclass(eq=False, slots=True)
class _JoinedTexts:
    """Stands for a KeyGroup, and is cut up only when it is read.

    So, as on Hadoop, a reduce task holds the values of just one key as objects.
    """

    key: Any
    text: str
    count: int

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.split(SEPARATOR))

    def __len__(self) -> int:
        return self.count


def _has_one_value(segment: Segment) -> bool:
    if segment.value_types not in _EQUAL_IS_SAME:
        return False
    first = segment.key_groups[0][0]
    return all(key_group.count(first) == len(key_group) for key_group in segment.key_groups)


def _separable_texts(segment: Segment) -> list[str] | None:
    """Return each key's values as one text, if they are all text and none holds the separator."""
    if segment.value_types != {str}:
        return None
    texts = joined_texts(segment.key_groups)
    separators = sum(map(str.count, texts, repeat(SEPARATOR)))
    return texts if separators == segment.pair_count - len(texts) else None
