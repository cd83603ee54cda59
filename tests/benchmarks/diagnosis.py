"""How long `diagnose` takes, beside one plain run of the same job."""

import tempfile
from functools import partial
from pathlib import Path

import mrlab
from tests.benchmarks.harness import race, report
from tests.diagnosis import parts
from tests.diagnosis.right_jobs import temperatures
from tests.jobs import total, words


def delays(position, row):
    if row["dep_delay"] is not None:
        yield row["carrier"], row["dep_delay"]


def offsets(offset, line):
    for word in line.split():
        yield word, (offset,)


def cases(folder):
    count = mrlab.Job(words, total, combiner=total, reducers=3)
    flights = mrlab.inputs.table(mrlab.dataset("flights.csv.gz"))
    large = mrlab.write_corpus(Path(folder, "large.txt"), 5_000_000)
    yield "word count, library.txt", count, parts.BOOK
    yield "word count, 200,000 words", count, mrlab.corpus(200_000)
    yield "word count, 5 million words", count, large
    yield "counting counts (wrong), 5 million words", count.replace(reducer=parts.count), large
    yield (
        "first offset (wrong), 5 million words",
        mrlab.Job(offsets, lambda k, v: [(k, next(v))]),
        large,
    )
    yield "daily means, weather.csv", mrlab.Job(temperatures, parts.mean), parts.WEATHER
    yield (
        "mean of means (wrong), flights",
        mrlab.Job(delays, parts.mean, combiner=parts.mean),
        flights,
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        for title, job, source in cases(folder):
            ways = {"one run": job.run, "diagnose": partial(mrlab.diagnose, job)}
            report(title, race({name: partial(way, source) for name, way in ways.items()}, 3))


if __name__ == "__main__":
    main()
