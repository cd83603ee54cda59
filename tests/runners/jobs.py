"""Jobs of each kind that the lessons teach, for comparing a runner with the kernel."""

import enum
from collections import Counter, namedtuple
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

import mrlab
from mrlab import Job, inputs
from mrlab.library import token_count, total
from mrlab.writables import Int

LIBRARY = mrlab.dataset("library.txt")
PETS = mrlab.dataset("pets.txt")

Place = namedtuple("Place", "offset column")
seen = []


class Size(enum.Enum):
    SHORT = 1
    LONG = 2


@dataclass(frozen=True)
class Bigram:
    first: str
    length: Int

    def __str__(self):
        return f"{self.first}/{self.length}"


def bigrams(offset, line):
    for first, second in pairwise(line.split()):
        yield Bigram(first, len(second)), 1


def places(offset, line):
    for column, word in enumerate(line.split()):
        yield word, {"at": Place(offset, column), "size": Size(1 + (len(word) > 4))}


def listed(key, values):
    yield key, list(values)


def initials(offset, line):
    for word in line.split():
        yield (word[0], len(word)), word


def zeros(offset, line):
    yield -0.0 if offset % 2 else 0.0, -0.0 if offset % 3 else 0.0
    yield float("nan"), 0.0


def by_length(key, value, reducers):
    return len(value) % reducers


def renaming(word, counts):
    yield word[::-1], sum(counts)


def remembering(offset, line):
    seen.append(offset)
    yield len(seen), line


@cache
def stop_words(path):
    return set(Path(path).read_text(encoding="utf-8").split())


def with_context(offset, line, context):
    for word in line.split():
        if word in stop_words(context.side_file("pets.txt")):
            context.count("words", "stopped")
            context.write("stopped", word, context.task)
        elif len(word) >= context.conf.get_int("least"):
            yield word, context.input_file.name


class InMapper:
    def setup(self):
        self.counts = Counter()

    def map(self, offset, line):
        self.counts.update(line.split())

    def cleanup(self):
        yield from self.counts.items()


def sales(number, row):
    yield str(next(iter(row.values())))[-1], 1


def texts(offset, line):
    for word in line.split():
        yield word[0], word
    yield "empty", ""
    yield "wide", "é" * (offset % 200)


def with_separators(offset, line):
    yield line[:1], line.replace(" ", "\0")


def late_tie(offset, line):
    """The last key has the bytes of the first."""
    for key in ["é", "a", "é", "\udcc3\udca9", "é"]:
        yield key, (offset, ascii(key))


def first_and_rest(key, values):
    yield key, (next(values), [value for _, value in values.with_keys()])


SIDE = {"mapreduce.job.cache.files": [PETS], "least": 3}
CASES = {
    "word count": (Job(token_count, total, combiner=total, reducers=3), LIBRARY),
    "dataclass keys": (Job(bigrams, total, reducers=2), LIBRARY),
    "rich values": (Job(places, listed), LIBRARY),
    "text values": (Job(texts, first_and_rest, reducers=2), LIBRARY),
    "text with a null": (Job(with_separators, listed), LIBRARY),
    "keys that tie late": (Job(late_tie, lambda _, values: [(1, list(values))]), LIBRARY),
    "map only": (Job(places, reducers=0), LIBRARY),
    "odd floats": (Job(zeros, listed, reducers=2), LIBRARY),
    "secondary sort": (
        Job(
            initials,
            listed,
            partitioner=mrlab.partitioners.first_field,
            sort_key=lambda key: (key[0], mrlab.descending(key[1])),
            group_key=lambda key: key[0],
            reducers=2,
        ),
        LIBRARY,
    ),
    "ties": (Job(initials, listed, sort_key=lambda key: key[1]), LIBRARY),
    "torn keys": (Job(initials, listed, partitioner=by_length, reducers=3), LIBRARY),
    "renaming combiner": (Job(token_count, total, combiner=renaming), LIBRARY),
    "spills": (Job(token_count, total, combiner=total, conf={"mrlab.spill.bytes": 500}), LIBRARY),
    "a global": (Job(remembering, listed), LIBRARY),
    "context": (Job(with_context, listed, conf=SIDE), mrlab.dataset("stories")),
    "a class": (Job(InMapper, total, reducers=2), ["a b", "b c", "c a a"]),
    "several inputs": (
        Job(None, total),
        inputs.multiple((PETS, token_count), (inputs.table(mrlab.dataset("sales.csv")), sales)),
    ),
    "records as input": (Job(None, listed), [(Bigram("a", 1), Size.LONG)] * 3),
    "no records": (Job(token_count, total, reducers=2), []),
    "scripts": (Job(mrlab.Script("cut -c1-3"), mrlab.Script("uniq -c"), reducers=2), LIBRARY),
}


class Peculiar(Exception):
    def __init__(self, one, two):
        super().__init__(one + two)


def crashing(offset, line):
    yield line, 1 / (offset < 1000)


def peculiar(key, values):
    raise Peculiar("not ", "picklable")


def changing_type(offset, line):
    yield (offset if offset < 1000 else line), 1


def second_pass(key, values):
    yield key, sum(values) / len(list(values))


FAILURES = {
    "crash": Job(crashing),
    "odd exception": Job(token_count, peculiar, reducers=2),
    "bare string": Job(lambda offset, line: line.split()),
    "mixed keys": Job(changing_type),
    "second pass": Job(token_count, second_pass),
    "second pass over text": Job(texts, lambda key, values: [(max(values), min(values))]),
    "too many cuts": Job(token_count, partitioner=mrlab.partitioners.ranges("dmt"), reducers=2),
    "runaway": Job(token_count, conf={"mrlab.limit.pairs": 9}),
    "combiner": Job(token_count, total, combiner=lambda key, values: [(1, 1)]),
    "partition": Job(token_count, partitioner=lambda key, value, n: -1, reducers=2),
    "script": Job(mrlab.Script("python -c 1/0")),
}


def facts(run):
    """All that every runner must agree on. Comparing `repr` tells 1 from 1.0, and NaN from NaN."""
    return {
        "parts": repr(run.parts),
        "types": [(type(key), type(value)) for key, value in run.output],
        "named": run.named_outputs,
        "counters": repr(run.counters),
        "tasks": [(repr(task), dict(task.counters), task.changed) for task in run.trace.tasks],
        "sent": [(task.split.length, task.sent) for task in run.map_tasks],
        "summary": repr(run),
    }


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def failure(job, source, **options):
    with pytest.raises(mrlab.MRLabError) as caught:
        job.run(source, **options)
    error = caught.value
    return type(error), str(error), error.stage, error.task
