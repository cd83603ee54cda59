"""Inputs, mappers and reducers that the right and the wrong jobs share."""

import mrlab
from tests import jobs

PETS = mrlab.dataset("pets.txt")
BOOK = mrlab.dataset("library.txt")
STORIES = mrlab.dataset("stories")
SALES = mrlab.dataset("sales.csv")
WEATHER = mrlab.dataset("weather.csv")
PEOPLE = mrlab.inputs.table(mrlab.dataset("people.csv"))

MARKS = ["ann 10", "bob 50", "ann 20", "ann 60", "cy 35", "bob 70", "ann 45", "bob 65"]
READINGS = ["JFK 3 41.5", "LGA 1 38.0", "JFK 1 39.2", "EWR 2 30.1", "JFK 2 35.6", "LGA 2 44.4"]
NAMES = ["1,Ann", "2,Bob", "3,Cy"]
ORDERS = ["2,pen", "1,ink", "2,pad", "3,map", "1,cup"]

words, add = jobs.words, jobs.total


def biggest(key, values):
    yield key, max(values)


def count(key, values):
    yield key, len(list(values))


def mean(key, values):
    values = list(values)
    yield key, sum(values) / len(values)


def marks(offset, line):
    name, mark = line.split()
    yield name, float(mark)


def subtotals(offset, line):
    name, mark = line.split()
    yield name, (float(mark), 1)


def add_subtotals(name, values):
    sums, counts = zip(*values)
    yield name, (sum(sums), sum(counts))


def divide(name, values):
    sums, counts = zip(*values)
    yield name, sum(sums) / sum(counts)


def postings(offset, line, context):
    for word in line.split():
        yield word, context.input_file.name


def by_station_and_day(offset, line):
    station, day, temperature = line.split()
    yield (station, int(day)), float(temperature)


def series(key, temperatures):
    yield key[0], list(temperatures)


def first_field(key):
    return key[0]


def tag_name(offset, line):
    number, name = line.split(",")
    yield number, ("name", name)


def tag_order(offset, line):
    number, item = line.split(",")
    yield number, ("order", item)


def join(number, values):
    values = list(values)
    [name] = [text for tag, text in values if tag == "name"]
    for tag, item in values:
        if tag == "order":
            yield name, item


def join_name_first(number, values):
    _, name = next(values)
    for _, item in values:
        yield name, item


TABLES = mrlab.inputs.multiple((NAMES, tag_name), (ORDERS, tag_order))


class TopTwo:
    def setup(self):
        self.totals = []

    def reduce(self, word, counts):
        self.totals.append((sum(counts), word))

    def cleanup(self):
        for total, word in sorted(self.totals, reverse=True)[:2]:
            yield word, total


class WordTotals:
    def setup(self):
        self.totals = {}

    def map(self, offset, line):
        for word in line.split():
            self.totals[word] = self.totals.get(word, 0) + 1

    def cleanup(self):
        yield from self.totals.items()
