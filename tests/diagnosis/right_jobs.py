"""Right jobs, as students write them, each with its input. Many look suspicious on purpose."""

import math
import random
import statistics
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import mrlab
from mrlab import Job
from mrlab.partitioners import first_field, ranges
from tests.diagnosis import parts as p


def grep(offset, line):
    if "cat" in line:
        yield offset, line


def takings(offset, line):
    if offset > 0:
        fields = line.split(",")
        yield fields[2], int(fields[3]) / 7


def temperatures(offset, line):
    fields = line.split(",")
    if fields[0] != "origin" and fields[5]:
        yield (fields[0], int(fields[2]), int(fields[3])), float(fields[5])


def rounded_mean(key, values):
    values = list(values)
    yield key, round(sum(values) / len(values), 2)


def printed_mean(key, values):
    values = list(values)
    yield key, f"{sum(values) / len(values):.2f} degrees"


def summary(key, values):
    values = list(values)
    yield key, {"total": sum(values), "range": [min(values), max(values)]}


def stripes(offset, line):
    words = line.split()
    for word in words:
        yield word, {other: 1 for other in words if other != word}


def merge_stripes(word, values):
    merged = Counter()
    for stripe in values:
        merged.update(stripe)
    yield word, merged


def local_top(key, values):
    for value in sorted(values, reverse=True)[:2]:
        yield key, value


def with_marginal(offset, line):
    words = line.split()
    for word, following in pairwise(words):
        yield (word, "*"), 1
        yield (word, following), 1


class RelativeFrequency:
    def reduce(self, key, counts):
        if key[1] == "*":
            self.total = sum(counts)
        else:
            yield key, sum(counts) / self.total


class FlushingTotals(p.WordTotals):
    def map(self, offset, line):
        super().map(offset, line)
        if len(self.totals) > 20:
            yield from self.cleanup()
            self.totals = {}


totals = defaultdict(int)


class GlobalTotals:
    def map(self, offset, line):
        for word in line.split():
            totals[word] += 1

    def cleanup(self):
        yield from totals.items()


lengths = {}


def length_of(word):
    if word not in lengths:
        lengths[word] = len(word)
    return lengths[word]


def cached_words(offset, line):
    for word in line.split():
        yield word, length_of(word)


def cached_total(word, values):
    yield word, sum(values) / length_of(word)


def seeded_sample(offset, line):
    if random.Random(line).random() < 0.5:
        yield offset, line


def counting(key, values, context):
    context.count("calls", "any")
    yield key, sum(values)


def by_initial(word, counts, context):
    context.write("vowel" if word[0] in "aeiou" else "other", word, sum(counts))


def by_age(age, score, reducers):
    return 0 if age <= 20 else 1 if age <= 50 else 2


def ages(position, row):
    yield row["age"], row["score"]


def tagged(tag):
    def mapper(offset, line):
        number, text = line.split(",")
        yield (number, tag), (tag, text)

    return mapper


@dataclass(frozen=True)
class Day:
    station: str
    day: int


known_days = {Day("JFK", 1): "holiday"}


def days(offset, line):
    station, day, temperature = line.split()
    key = Day(station, int(day))
    yield key, (known_days.get(key, ""), float(temperature))


class SteadyDay(Day):
    def __hash__(self):
        return self.day


def by_hash(key, value, reducers):
    return hash(key) % reducers


class Tally:
    def __init__(self, count):
        self.count = count


def page_rank(page, node):
    rank, links = node
    yield page, ("links", links)
    for link in links:
        yield link, ("rank", rank / len(links))


def new_rank(page, values):
    values = list(values)
    [links] = [value for tag, value in values if tag == "links"]
    yield page, (0.15 + 0.85 * sum(value for tag, value in values if tag == "rank"), links)


GRAPH = [(n, (1.0, [(n * 7 + 1) % 9, (n + 2) % 9, 0])) for n in range(9)]
COUNTS = Job(p.words, p.add, reducers=2).run(p.BOOK)
SORTED_TABLES = mrlab.inputs.multiple((p.NAMES, tagged(0)), (p.ORDERS, tagged(1)))
GROUPED = {"partitioner": first_field, "group_key": p.first_field, "reducers": 2}


def of(function):
    """Make a reducer that emits one function of a key's values."""
    return lambda key, values: [(key, function(list(values)))]


RIGHT = {
    "word count": (Job(p.words, p.add), p.BOOK),
    "word count with a combiner": (Job(p.words, p.add, combiner=p.add, reducers=3), p.BOOK),
    "identity": (Job(reducers=2), p.MARKS),
    "grep": (Job(grep, reducers=0), p.PETS),
    "map-only with an idle combiner": (Job(p.marks, combiner=p.mean, reducers=0), p.MARKS),
    "maximum": (Job(p.marks, p.biggest, combiner=p.biggest, reducers=2), p.MARKS),
    "mean without a combiner": (Job(p.marks, p.mean, reducers=2), p.MARKS),
    "mean by sum and count": (Job(p.subtotals, p.divide, combiner=p.add_subtotals), p.MARKS),
    "median": (Job(p.marks, of(statistics.median)), p.MARKS),
    "counting values": (Job(p.words, p.count, reducers=2), p.PETS),
    "float sums, header by offset": (Job(takings, p.add, combiner=p.add, reducers=2), p.SALES),
    "floats inside a dict": (Job(takings, summary), p.SALES),
    "floats inside text": (Job(takings, of(lambda values: f"total {sum(values)}")), p.SALES),
    "a rounded mean": (Job(temperatures, rounded_mean), p.WEATHER),
    "a mean printed to two places": (Job(temperatures, printed_mean), p.WEATHER),
    "a sum that cancels": (Job(None, p.add), [("a", n) for n in (0.1, 0.2, -0.3, 0.7, -0.7)]),
    "not a number": (Job(p.marks, of(lambda values: math.nan)), p.MARKS),
    "arrays": (Job(p.marks, of(lambda values: np.sort(values) / 3)), p.MARKS),
    "objects without ==": (Job(p.words, of(lambda values: Tally(sum(values)))), p.PETS),
    "sorted postings": (Job(p.postings, of(lambda names: sorted(set(names)))), p.STORIES),
    "postings as a set": (Job(p.postings, of(set), reducers=2), p.STORIES),
    "postings as a dict": (Job(p.postings, of(lambda names: dict(Counter(names)))), p.STORIES),
    "stripes": (Job(stripes, merge_stripes, combiner=merge_stripes, reducers=2), p.PETS),
    "distinct": (Job(p.words, of(max), combiner=of(max), reducers=2), p.BOOK),
    "in-mapper combining": (Job(p.WordTotals, p.add, reducers=2), p.BOOK),
    "in-mapper combining that flushes": (Job(FlushingTotals, p.add), p.BOOK),
    "in-mapper combining in a global": (Job(GlobalTotals, p.add), p.STORIES),
    "a cache that both stages use": (Job(cached_words, cached_total, reducers=2), p.PETS),
    "top-k on one reducer": (Job(p.words, p.TopTwo, combiner=p.add), p.BOOK),
    "top-k with a combiner": (Job(p.marks, local_top, combiner=local_top), p.MARKS),
    "top-k of an earlier run": (Job(lambda w, n: [(None, (n, w))], local_top), COUNTS),
    "secondary sort": (Job(p.by_station_and_day, p.series, **GROUPED), p.READINGS),
    "secondary sort on one reducer": (
        Job(p.by_station_and_day, p.series, group_key=p.first_field),
        p.READINGS,
    ),
    "secondary sort, descending": (
        Job(
            p.by_station_and_day,
            p.series,
            sort_key=lambda key: (key[0], mrlab.descending(key[1])),
            **GROUPED,
        ),
        p.READINGS,
    ),
    "relative frequencies": (
        Job(with_marginal, RelativeFrequency, combiner=p.add, partitioner=first_field, reducers=3),
        p.PETS,
    ),
    "join": (Job(None, p.join, reducers=2), p.TABLES),
    "join by secondary sort": (Job(None, p.join_name_first, **GROUPED), SORTED_TABLES),
    "page rank": (Job(page_rank, new_rank, reducers=2), GRAPH),
    "age bands": (Job(ages, p.biggest, partitioner=by_age, reducers=3), p.PEOPLE),
    "ranges": (Job(ages, p.mean, partitioner=ranges([30, 50]), reducers=3), p.PEOPLE),
    "Python's hash of an int": (
        Job(ages, p.add, partitioner=lambda age, _, n: hash(age) % n, reducers=3),
        p.PEOPLE,
    ),
    "a steady hash of text": (
        Job(p.words, p.add, partitioner=lambda w, _, n: zlib.crc32(w.encode()) % n, reducers=2),
        p.BOOK,
    ),
    "a bad partitioner that is never asked": (
        Job(p.words, p.add, partitioner=lambda word, _, n: random.randrange(n)),
        p.PETS,
    ),
    "dataclass keys in a dict": (Job(days, p.biggest, reducers=2), p.READINGS),
    "a key's own steady __hash__": (
        Job(partitioner=by_hash, reducers=2),
        [(SteadyDay("JFK", day), 1) for day in range(4)],
    ),
    "chance seeded by the record": (Job(seeded_sample, reducers=0), p.BOOK),
    "a combiner that counts its calls": (Job(p.words, counting, combiner=counting), p.PETS),
    "named outputs": (Job(p.words, by_initial, reducers=2), p.PETS),
    "one record": (Job(p.words, p.add, combiner=p.add, reducers=2), ["a b a"]),
}
