"""A segment's pairs come back from its columns as they were, in whichever form they travel."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab.trace.columns import SegmentColumns
from mrlab.trace.reading import pairs_in
from mrlab.trace.segments import FOOTER_BYTES
from mrlab.writables import Float, Int
from mrlab.writables.data import vint_size
from mrlab.writables.sizing import size_of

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
    st.tuples(st.floats(), st.integers()),
    st.tuples(st.text("aé", max_size=2) | st.just("x" * 130), st.booleans(), st.none()),
    st.sampled_from([(1,), (1, 2), (1, 2, 3)]),
    st.sampled_from([(), (1,), (1.0,), (1, 2), (1, [2]), (1, (2,))]),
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
    assert back.pair_count == len(pairs)
    each = [size_of(field) for pair in pairs for field in pair]
    assert back.size == sum(each) + sum(map(vint_size, each)) + FOOTER_BYTES
    assert segment_of(pairs).size == back.size


@pytest.mark.parametrize(
    ("values", "typecode"), [([1, 2], "I"), ([1, 2**40], "Q"), ([1, -1], "q"), ([0.5, -0.0], "d")]
)
def test_numbers_travel_in_an_array(values, typecode):
    columns = SegmentColumns.of(segment_of([("a", value) for value in values]))
    assert columns.values.typecode == typecode


def test_tuples_travel_as_a_column_for_each_field():
    columns = SegmentColumns.of(segment_of([("a", (at / 2, at)) for at in range(3)]))
    assert [list(column) for column in columns.values.columns] == [[0, 0.5, 1], [0, 1, 2]]


@pytest.mark.parametrize("last", [(2**40, "a"), (-1, "a"), (2**70, "a"), (1.0, "a"), (1, "a", 1)])
def test_a_tuple_that_differs_from_thousands_before_it_is_kept_as_it_is(last):
    values = [(at, "a") for at in range(5000)] + [last] + [(1, "b")] * 3000
    segment = segment_of([("key", value) for value in values])
    assert exactly(SegmentColumns.of(segment).segment()) == exactly(segment)


def test_tuples_of_several_widths_are_not_cut_up_afresh():
    segment = segment_of([("a", value) for value in [(1, 2), (3,), (4, 5, 6)]])
    assert exactly(SegmentColumns.of(segment).segment()) == exactly(segment)


def test_a_wide_tuples_length_takes_two_bytes():
    segment = segment_of([("a", (1,) * 16)] * 20)
    assert segment.size == 20 * (1 + 2 + 2 + 128) + FOOTER_BYTES
