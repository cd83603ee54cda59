"""Wrong jobs, as students write them: each with its input, the kinds to find, and telling words."""

import itertools
import random
import statistics
import uuid
from dataclasses import dataclass, field

from mrlab import Job
from tests.diagnosis import parts as p
from tests.diagnosis.right_jobs import COUNTS, ages, by_hash, days, of, takings, temperatures


def frequent(word, counts):
    if (total := sum(counts)) > 2:
        yield word, total


def shouting(word, counts):
    yield word.upper(), sum(counts)


def sum_and_count(name, values):
    values = list(values)
    yield name, (sum(values), len(values))


def recount(name, values):
    sums = [total for total, _ in values]
    yield name, (sum(sums), len(sums))


def add_anything(word, counts):
    yield word, sum(map(int, counts))


def first(key, values):
    yield key, next(values)


def last(key, values):
    for value in values:
        latest = value
    yield key, latest


def changes(name, marks):
    for before, after in itertools.pairwise(marks):
        yield name, after - before


def join_by_luck(number, values):
    for tag, text in values:
        if tag == "name":
            name = text
        else:
            yield name, text


def named_first(word, values, context):
    context.write("firsts", word, next(values))


def word_lists(offset, line):
    for word in line.split():
        yield word, offset


line_number = 0


def numbered(offset, line):
    global line_number
    line_number += 1
    yield line_number, line


seen = set()


def new_words(offset, line):
    for word in line.split():
        if word not in seen:
            seen.add(word)
            yield word, 1


def with_default(offset, line, earlier=[]):  # noqa: B006
    earlier.append(line)
    yield line, len(earlier)


all_words = []


def noting_words(offset, line):
    for word in line.split():
        all_words.append(word)
        yield word, 1


def share(word, counts):
    yield word, sum(counts) / len(all_words)


class SkipsFirstLine:
    started = False

    def map(self, offset, line):
        if self.started:
            yield line.split(",")[2], 1
        self.started = True


class ReadsHeader:
    def map(self, offset, line):
        if offset == 0:
            self.names = line.split(",")
        else:
            yield dict(zip(self.names, line.split(",")))["city"], 1


class LocalMeans:
    def setup(self):
        self.marks = {}

    def map(self, offset, line):
        name, mark = line.split()
        self.marks.setdefault(name, []).append(float(mark))

    def cleanup(self):
        for name, marks in self.marks.items():
            yield name, sum(marks) / len(marks)


class LocalLists(LocalMeans):
    def cleanup(self):
        yield from self.marks.items()


class Bigrams:
    previous = None

    def map(self, offset, line):
        for word in line.split():
            if self.previous:
                yield (self.previous, word), 1
            self.previous = word


class Ranks:
    rank = 0

    def reduce(self, word, counts):
        self.rank += 1
        yield word, self.rank


class GrandTotal:
    total = 0

    def reduce(self, word, counts):
        self.total += sum(counts)

    def cleanup(self):
        yield "words", self.total


running = 0


def running_total(word, counts):
    global running
    running += sum(counts)
    yield word, running


turns = itertools.count()


def round_robin(key, value, reducers):
    return next(turns) % reducers


def stable(word):
    return hash(word.lower())


@dataclass(frozen=True)
class Reading:
    station: str
    day: int = field(compare=False)

    def hash_code(self):
        return self.day


def readings(offset, line):
    station, day, temperature = line.split()
    yield Reading(station, int(day)), float(temperature)


def sampled(offset, line):
    if random.random() < 0.5:
        yield line, 1


def salted(offset, line):
    for word in line.split():
        yield (word, random.randrange(4)), 1


def words_with(partitioner):
    return Job(p.words, p.add, partitioner=partitioner, reducers=3)


def by_score(age, score, reducers):
    return 0 if score < 50 else 1


# fmt: off
WRONG = {
    "mean of means": (Job(p.marks, p.mean, combiner=p.mean), p.MARKS, "combiner", "mean of means"),
    "mean of means in a table": (
        Job(ages, p.mean, combiner=p.mean, reducers=3), p.PEOPLE, "combiner", "mean of means"),
    "mean of means in a large file": (
        Job(lambda o, line: [(k[0], t) for k, t in temperatures(o, line)], p.mean, combiner=p.mean),
        p.WEATHER, "combiner", "mean of means"),
    "median of medians": (
        Job(p.marks, of(statistics.median), combiner=of(statistics.median)),
        p.MARKS, "combiner", "grouping does not matter"),
    "counting counts": (
        Job(p.words, p.count, combiner=p.count), p.PETS, "combiner", "counting values"),
    "a reducer that counts sums": (
        Job(p.words, p.count, combiner=p.add), p.PETS, "combiner", "counting values"),
    "a combiner that counts": (
        Job(p.words, p.add, combiner=p.count), p.PETS, "combiner", "run twice"),
    "a combiner that filters": (
        Job(p.words, frequent, combiner=frequent), p.BOOK, "combiner", "drops a key"),
    "a combiner that changes keys": (
        Job(p.words, shouting, combiner=shouting), p.PETS, "combiner", "not partitioned"),
    "a reducer that needs the combiner": (
        Job(p.marks, p.divide, combiner=sum_and_count), p.MARKS, "combiner", "float but emits"),
    "a combiner that emits text": (
        Job(p.words, add_anything, combiner=lambda w, ns: [(w, str(sum(map(int, ns))))]),
        p.PETS, "combiner", "int but emits str"),
    "a combiner that is right only once": (
        Job(p.subtotals, p.divide, combiner=recount), p.MARKS, "combiner", "not on its own"),
    "sum of squares twice": (
        Job(p.marks, of(lambda xs: sum(x * x for x in xs)),
            combiner=of(lambda xs: sum(x * x for x in xs))),
        p.MARKS, "combiner", "grouping does not matter"),
    "a combiner that fails": (
        Job(p.words, p.add, combiner=p.divide), p.PETS, "combiner", "fails on these values"),
    "the first of keys that tie": (
        Job(p.words, p.add, sort_key=str.lower), p.BOOK, "value_order", "keys that tie"),
    "the first value": (Job(p.marks, first), p.MARKS, "value_order", "comes first"),
    "the last value": (Job(p.marks, last, reducers=2), p.MARKS, "value_order", "comes last"),
    "an unsorted list": (Job(word_lists, of(list)), p.PETS, "value_order", "sorted(values)"),
    "unsorted postings": (
        Job(p.postings, of(", ".join)), p.STORIES, "value_order", "sorted(values)"),
    "differences in time": (Job(p.marks, changes), p.MARKS, "value_order", "secondary sort"),
    "a join that takes the first for the name": (
        Job(None, p.join_name_first), p.TABLES, "value_order", "from one input"),
    "a join that fails in another order": (
        Job(None, join_by_luck), p.TABLES, "value_order", "UnboundLocalError"),
    "a maximum with ties": (
        Job(lambda w, n: [(n, (w, n))], of(lambda pairs: max(pairs, key=lambda pair: pair[1]))),
        COUNTS, "value_order", "no ties"),
    "lists joined in the mapper": (
        Job(LocalLists, of(lambda lists: [mark for marks in lists for mark in marks])),
        p.MARKS, "value_order", "map 1"),
    "order in a named output": (Job(p.marks, named_first), p.MARKS, "value_order", "firsts"),
    "line numbers from a global": (Job(numbered), p.PETS, "splits", "`line_number`"),
    "a global set of words seen": (Job(new_words, p.add), p.PETS, "splits", "`seen`"),
    "a list as a default": (Job(with_default, reducers=0), p.PETS, "splits", "default argument"),
    "a total for the reducer in a global": (
        Job(noting_words, share), p.PETS, "splits", "what the mapper did to `all_words`"),
    "every task skips a header": (Job(SkipsFirstLine, p.add), p.SALES, "splits", "#1 id,customer"),
    "only one task has the header": (Job(ReadsHeader, p.add), p.SALES, "splits", "AttributeError"),
    "means in the mapper": (Job(LocalMeans, p.mean), p.MARKS, "splits", "partial result"),
    "in-mapper totals never added": (Job(p.WordTotals), p.PETS, "splits", "partial result"),
    "bigrams across lines": (Job(Bigrams, p.add), p.PETS, "splits", "remembers"),
    "partition by value": (
        Job(ages, p.biggest, partitioner=by_score, reducers=2),
        p.PEOPLE, "partitioner", "looks at the value"),
    "partition at random": (
        words_with(lambda w, _, n: random.randrange(n)), p.PETS, "partitioner", "random numbers"),
    "round robin": (words_with(round_robin), p.PETS, "partitioner", "`turns`"),
    "round robin, with no key twice": (
        words_with(round_robin), ["a", "b", "c", "d"], "partitioner", "`turns`"),
    "Python's hash": (words_with(lambda w, _, n: hash(w) % n), p.PETS, "partitioner", "hash()"),
    "Python's hash in a helper": (
        words_with(lambda w, _, n: abs(stable(w)) % n), p.PETS, "partitioner", "hash()"),
    "Python's hash of a tuple": (
        Job(p.by_station_and_day, partitioner=lambda key, _, n: hash(key) % n, reducers=2),
        p.READINGS, "partitioner", "hash()"),
    "Python's hash of a dataclass": (
        Job(days, partitioner=by_hash, reducers=2), p.READINGS, "partitioner", "hash()"),
    "secondary sort without its partitioner": (
        Job(p.by_station_and_day, p.series, group_key=p.first_field, reducers=2),
        p.READINGS, "partitioner", "first_field"),
    "a hash of what equality ignores": (
        Job(readings, of(max), reducers=2), p.READINGS, "partitioner", "One group"),
    "top-k on three reducers": (Job(p.words, p.TopTwo, reducers=3), p.BOOK, "reducers", "top-k"),
    "ranks": (Job(p.words, Ranks, reducers=2), p.PETS, "reducers", "its own share"),
    "a grand total": (Job(p.words, GrandTotal, reducers=2), p.PETS, "reducers", "reducers=1"),
    "a running total": (Job(p.words, running_total, reducers=2), p.PETS, "reducers", "`running`"),
    "a random sample": (Job(sampled, p.add), p.PETS, "nondeterministic", "The mapper"),
    "random salt": (Job(salted, p.add, reducers=2), p.PETS, "nondeterministic", "The mapper"),
    "a random choice": (Job(p.marks, of(random.choice)), p.MARKS, "nondeterministic", "reducer"),
    "unique ids": (
        Job(lambda _, line: [(str(uuid.uuid4()), line)]), p.PETS, "nondeterministic", "clock"),
    "Python's hash as a key": (
        Job(lambda _, line: [(hash(line) % 4, 1)], p.add), p.PETS, "nondeterministic", "hash()"),
    "two mistakes": (
        Job(takings, p.mean, combiner=p.mean, partitioner=lambda _, v, n: int(v) % n, reducers=2),
        p.SALES, "partitioner combiner", "Found 2 mistakes"),
}
# fmt: on
