"""A segment as a few long columns, which pickle many times as quickly as its KeyGroups would."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, repeat
from operator import iadd
from typing import Any

from mrlab.trace.fields import Fields
from mrlab.trace.packed import SEPARATOR, JoinedTexts, Repeats, Stretch, as_array, joined_texts
from mrlab.trace.pairs import KeyGroup, group_each
from mrlab.trace.segments import Segment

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
    values: Sequence[Any] | Fields = ()  # all of them, end to end

    @classmethod
    def of(cls, segment: Segment) -> "SegmentColumns":
        """Take a segment apart."""
        keys, lengths = segment.every_key, list(map(len, segment.key_groups))
        columns = cls(replace(segment, key_groups=[]), keys, array("Q", lengths))
        if same := _only_value(segment):
            columns.same = same
        elif texts := _separable_texts(segment, sum(lengths)):
            columns.texts = texts
        else:
            columns.values = _end_to_end(segment)
        fields = columns.values if isinstance(columns.values, Fields) else None
        segment.measured = segment.measure(keys, lengths, columns.texts or fields)
        columns.size = segment.size
        return columns

    def segment(self) -> Segment:
        """Put the segment together again, for a reduce task."""
        segment = replace(self.empty, key_groups=list(self._key_groups()))
        segment.size, segment.pair_count = self.size, sum(self.lengths)
        return segment

    def _key_groups(self) -> Iterable[Any]:
        """Return a KeyGroup for each key, or something that stands for one."""
        keys, values, lengths = self.keys, self.values, self.lengths
        if self.same is not None:
            return map(Repeats, keys, repeat(self.same[0]), lengths)
        if self.texts is not None:
            return map(JoinedTexts, keys, self.texts, lengths)
        if len(values) == len(keys):  # as after most combiners
            return group_each(keys, values)
        return map(Stretch, keys, repeat(values), accumulate(lengths, initial=0), lengths)


def _only_value(segment: Segment) -> list[Any] | None:
    """Return a list of the one value that all the pairs have, if there is one."""
    first = segment.key_groups[0]
    if isinstance(first, Repeats):
        return [first.value]
    if segment.value_types not in _EQUAL_IS_SAME or not isinstance(first, KeyGroup):
        return None
    are_same = all(each.count(first[0]) == len(each) for each in segment.key_groups)
    return first[:1] if are_same else None


def _separable_texts(segment: Segment, count: int) -> list[str] | None:
    """Return each key's values as one text, if they are all text and none holds the separator."""
    if segment.value_types != {str}:
        return None
    texts = joined_texts(segment.key_groups)
    if isinstance(segment.key_groups[0], JoinedTexts):
        return texts
    separators = sum(map(str.count, texts, repeat(SEPARATOR)))
    return texts if separators == count - len(texts) else None


def _end_to_end(segment: Segment) -> Sequence[Any] | Fields:
    """Return all the values: numbers in an array, tuples as Fields, and others in a list."""
    kind, *other_kinds = segment.value_types
    if not other_kinds and (numbers := as_array(segment.key_groups, kind)):
        return numbers
    values: list[Any] = reduce(iadd, segment.key_groups, [])
    if segment.value_types == {tuple} and (fields := Fields.of(values)):
        return fields
    return values
