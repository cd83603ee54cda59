import datetime

import pytest

import mrlab
from mrlab import Job
from tests.diagnosis import parts as p

WORDS = [f"w{n} w{n * 7 % 90}" for n in range(90)]
DAYS = [(str(datetime.date(2024, 1, 1) + datetime.timedelta(n)), 1) for n in range(366)]


def weak(day, value, reducers):
    return sum(123 * int(field) for field in day.split("-")) % reducers


def advice(job, source):
    report = mrlab.diagnose(job, source)
    assert report.ok
    return {finding.kind: " ".join(str(finding).split()) for finding in report.findings}


@pytest.mark.parametrize(
    ("job", "source", "words"),
    [
        (Job(p.words, p.add, reducers=4), [*WORDS, "hot " * 300], "hot key: 'hot' alone has 62%"),
        (Job(p.words, p.add, reducers=2), [*WORDS, "hot " * 300], "hot key"),
        (Job(lambda k, v: [("all", 1)], p.add, reducers=3), WORDS, "hot key"),
        (Job(None, p.add, partitioner=weak, reducers=3), DAYS, "weak hash"),
        (Job(None, p.add, reducers=4), [(4 * n, 1) for n in range(50)], "weak hash"),
        (Job(p.words, p.add, partitioner=lambda k, v, n: 0, reducers=3), p.PETS, "weak hash"),
        (Job(None, p.add, reducers=8), [(n % 3, 1) for n in range(90)], "small number of keys"),
    ],
)
def test_skew_names_its_cause(job, source, words):
    assert words in advice(job, source)["skew"]


def test_an_even_load_gets_no_advice():
    assert advice(Job(p.words, p.add, reducers=4), WORDS) == {}
    assert advice(Job(p.words, p.add, reducers=1), ["hot " * 300]) == {}


def test_a_hot_key_that_the_combiner_tames_gets_no_advice():
    assert advice(Job(p.words, p.add, combiner=p.add, reducers=4), [*WORDS, "hot " * 300]) == {}


@pytest.mark.parametrize("keys", [["9", "10", "2"], [("a", "9"), ("a", "10")], ["-1.5", "-2.5"]])
def test_numbers_sorted_as_text(keys):
    assert "held as text" in advice(Job(), [(key, 1) for key in keys])["text_order"]


@pytest.mark.parametrize(
    ("job", "keys"),
    [
        (Job(), [9, 10]),
        (Job(), ["09", "10", "02"]),
        (Job(sort_key=int), ["9", "10"]),
        (Job(sort_key=lambda key: -int(key)), ["9", "10"]),
        (Job(reducers=0), ["10", "9"]),
        (Job(), ["10", "9", "cats", "and", "dogs"]),
    ],
)
def test_other_orders_get_no_advice(job, keys):
    assert advice(job, [(key, 1) for key in keys]) == {}
