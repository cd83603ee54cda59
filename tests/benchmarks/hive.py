"""HiveQL over the flights, beside the jobs that one would write by hand for the same answers."""

import gzip
import tempfile
from pathlib import Path

import mrlab
from mrlab.hive import Warehouse
from tests.benchmarks.harness import race, report
from tests.jobs import total

TABLE = """
CREATE EXTERNAL TABLE flights (
  year INT, month INT, day INT, dep_time INT, sched_dep_time INT, dep_delay INT, arr_time INT,
  sched_arr_time INT, arr_delay INT, carrier STRING, flight INT, tailnum STRING, origin STRING,
  dest STRING, air_time INT, distance INT)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{}'
"""


def carriers(offset, line):
    yield line.split(",")[9], 1


def routes(offset, line):
    fields = line.split(",")
    if fields[5] and int(fields[5]) > 0:
        yield (fields[12], fields[13]), int(fields[15])


def delays(offset, line):
    fields = line.split(",")
    yield fields[9], (int(fields[8]), 1) if fields[8] else (0, 0)


def add_pairs(carrier, pairs):
    minutes, counts = zip(*pairs)
    yield carrier, (sum(minutes), sum(counts))


def mean(carrier, pairs):
    minutes, counts = zip(*pairs)
    yield carrier, sum(minutes) / sum(counts)


QUERIES = {
    "SELECT carrier, count(*) FROM flights GROUP BY carrier": (carriers, total, total),
    "SELECT carrier, avg(arr_delay) FROM flights GROUP BY carrier": (delays, mean, add_pairs),
    "SELECT origin, dest, sum(distance) FROM flights WHERE dep_delay > 0 GROUP BY origin, dest": (
        routes,
        total,
        total,
    ),
}


def compare(warehouse, folder, query, job):
    by_hand = [(*k, v) if isinstance(k, tuple) else (k, v) for k, v in job.run(folder).output]
    assert warehouse.sql(query).rows == by_hand
    contenders = {
        "by hand": lambda: job.run(folder).output,
        "HiveQL, with parsing and planning": lambda: warehouse.sql(query),
    }
    report(query, race(contenders))


def main():
    _, _, rows = gzip.decompress(mrlab.dataset("flights.csv.gz").read_bytes()).partition(b"\n")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "flights.csv").write_bytes(rows * copies)
            warehouse = Warehouse()
            warehouse.sql(TABLE.format(Path(folder).as_posix()))
            print(f"\n{len(rows.splitlines()) * copies:,} flights")
            for query, (mapper, reducer, combiner) in QUERIES.items():
                compare(warehouse, folder, query, mrlab.Job(mapper, reducer, combiner=combiner))


if __name__ == "__main__":
    main()
