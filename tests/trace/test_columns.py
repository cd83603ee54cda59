"""A segment's pairs come back from its columns as they were, in whichever form they travel."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab.trace.columns import SegmentColumns
from mrlab.trace.reading import pairs_in
from mrlab.writables import Float, Int

KINDS = [
    st.just(1),
    st.integers(0, 9),
    st.integers(0, 2**40),
    st.integers(-(2**63), 2**64),
    st.integers(0, 9).map(Int),
    st.floats(),
    st.floats(width=32).map(Float),
    st.booleans(),
    st.text("a\0é", max_size=2),
    st.sampled_from([1, 1.0, True, None, (1,)]),
]
some_pairs = st.sampled_from(KINDS).flatmap(
    lambda values: st.lists(st.tuples(st.sampled_from("abc"), values), min_size=1, max_size=9)
)


def segment_of(pairs):
    return mrlab.Job().run(pairs, mappers=1).map_tasks[0].segments[0]


def exactly(segment):
    return [(key, type(value), repr(value)) for key, value in pairs_in(segment)]


@given(some_pairs)
def test_values_keep_their_types_and_order(pairs):
    segment = segment_of(pairs)
    back = pickle.loads(pickle.dumps(SegmentColumns.of(segment))).segment()
    assert exactly(back) == exactly(segment)
    assert (back.size, back.pair_count) == (segment_of(pairs).size, len(pairs))


@pytest.mark.parametrize(
    ("values", "typecode"), [([1, 2], "I"), ([1, 2**40], "Q"), ([1, -1], "q"), ([0.5, -0.0], "d")]
)
def test_numbers_travel_in_an_array(values, typecode):
    columns = SegmentColumns.of(segment_of([("a", value) for value in values]))
    assert columns.values.typecode == typecode
