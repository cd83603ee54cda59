import math
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab.job.outputs import same, unmatched

FLOATS = st.floats(-1e12, 1e12)
VALUES = st.recursive(
    FLOATS | st.integers() | st.text(max_size=3) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


def rounded_off(value):
    if isinstance(value, dict):
        return {key: rounded_off(item) for key, item in reversed(value.items())}
    if isinstance(value, list):
        return list(map(rounded_off, value))
    return value * (1 + 1e-12) if isinstance(value, float) else value


@given(st.lists(st.tuples(st.integers(0, 3), VALUES), max_size=8), st.randoms())
def test_order_and_rounding_do_not_count_but_a_missing_pair_does(pairs, rng):
    other = [(key, rounded_off(value)) for key, value in rng.sample(pairs, len(pairs))]
    assert unmatched(pairs, other) == ([], [])
    assert unmatched([*pairs, ("extra", 1)], other) == ([("extra", 1)], [])


@pytest.mark.parametrize(
    ("one", "other"),
    [(0.0, 1e-10), (25, 25.0), (math.nan, float("nan")), ({"a": 1}, Counter("a")), ((1,), [1]),
     ("sum 0.30000000000000004", "sum 0.3"), ({0.1 + 0.2, 5}, {5, 0.3}), (math.inf, math.inf)],
)  # fmt: skip
def test_the_same(one, other):
    assert same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [(1.0, 1.00000001), (10**12, 10**12 + 1), ("1", 1), ("ab", "ba"), ((1, 2), (2, 1)),
     ({1}, [1]), (None, 0), (10**400, 1.0), ({"a": 1}, {"b": 1})],
)  # fmt: skip
def test_not_the_same(one, other):
    assert not same(one, other)
    assert unmatched([("k", one)], [("k", other)]) == ([("k", one)], [("k", other)])


def test_repeats_count():
    assert unmatched([("a", 1)] * 2, [("a", 1)]) == ([("a", 1)], [])


def test_rounding_is_no_difference_before_a_unit_or_in_a_decimal():
    assert same(f"It is {0.1 + 0.2}F or {0.1 + 0.2}.", "It is 0.3F or 0.3.")
    assert same(Decimal(1) / 3 * 3, Decimal(1))
    assert not same("version 1.10.2", "version 1.1.2")
