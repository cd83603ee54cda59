from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab import Job
from mrlab.errors import JobError
from mrlab.partitioners import first_field, java_string_hash, key_field_order, key_fields

WHOLE_HASH = 2**31  # with this many reducers, a key's reducer is its hash without the sign


def in_order(keys, options, separator=" "):
    return sorted(keys, key=key_field_order(options, separator))


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("-k1,1", 67510),
        ("-k 1,1", 67510),
        ("-k1,2", 2011197081),
        ("-k1.2,1.3", 3123),
        ("-k1,1 -k3,3", 2092932),
        ("-k1,1 -k4,4", 67510),
        ("-k4", 0),
    ],
)
def test_hashes_are_hadoops(options, code):
    assert key_fields(options)("Cat\té\tz", None, WHOLE_HASH) == code


@given(st.text())
def test_it_agrees_with_the_simpler_partitioners(key):
    assert key_fields("-k1,1")(key, None, 7) == first_field(key, None, 7)
    assert key_fields("")(key, None, 7) == java_string_hash(key, None, 7)


def test_a_tuple_counts_as_its_text():
    assert key_fields("-k2,2")(("a", 12), None, 99) == key_fields("-k1")("12", None, 99)
    assert in_order([("a", 9), ("a", 10)], "-k2,2nr", "\t") == [("a", 10), ("a", 9)]


@given(st.lists(st.decimals(allow_nan=False, allow_infinity=False, places=3)))
def test_numbers_sort_by_value(numbers):
    texts = [f"{number:f}" for number in numbers]
    assert list(map(Decimal, in_order(texts, "-n"))) == sorted(numbers)
    assert list(map(Decimal, in_order(texts, "-nr"))) == sorted(numbers, reverse=True)


def test_numbers_stop_at_the_first_other_byte():
    ordered = ["-3", "+7", "x", "y", "1e3", "2.5", "07", "7"]
    assert in_order(ordered[::-1], "-n") == ordered


def test_lone_flags_apply_only_to_ranges_without_their_own():
    assert in_order(["a 10", "a 9", "b 10"], "-r -k1,1 -k2,2n") == ["b 10", "a 9", "a 10"]


def test_a_missing_field_comes_first_and_ties_keep_their_order():
    assert in_order(["c x", "b", "a x", "a"], "-k2,2") == ["b", "a", "c x", "a x"]
    assert in_order(["b", "a x"], "-k2,2r") == ["a x", "b"]


def test_the_order_also_serves_as_a_group_key():
    job = Job(
        reducer=lambda key, values: [(key, list(values))],
        sort_key=key_field_order("-k1,1 -k2,2nr"),
        group_key=key_field_order("-k1,1"),
    )
    pairs = [("a\t9", 9), ("b\t1", 1), ("a\t10", 10)]
    assert job.run(pairs).output == [("a\t10", [10, 9]), ("b\t1", [1])]


@pytest.mark.parametrize("options", ["k1,1", "-k0", "-k", "-rn", "-k1,1x", "-k1.0", "-k1,1-k2", 1])
def test_what_hadoop_would_ignore_or_crash_on_is_refused(options):
    with pytest.raises(JobError, match="such as"):
        key_fields(options)


@pytest.mark.parametrize("separator", ["", "::", "é", None])
def test_a_separator_is_one_byte(separator):
    with pytest.raises(JobError, match="one ASCII character"):
        key_field_order("-k1,1", separator)
