"""The runners beside a bare loop, Dask and PySpark: python -m tests.benchmarks.scale [WORDS]

Every contender calls the same functions, has warm workers, and ends with the result in the driver.
"""

import os
import sys
import tempfile
import tracemalloc
from collections import defaultdict
from functools import partial
from pathlib import Path

import loky
import psutil
import tqdm

import mrlab
from tests.benchmarks.engine import mean, tuple_values
from tests.benchmarks.harness import (
    ALL_JOBS,
    bare_loop,
    bare_on_file,
    input_for,
    lines_of,
    race,
    report,
    run_for_output,
)
from tests.jobs import total, words
from tests.runners.loopback import local_cluster

SIZE = 5_000_000
CORES = loky.cpu_count()
JOBS = ALL_JOBS | {"tuple values": (tuple_values, mean)}


def grouped(mapper, records):
    groups = defaultdict(list)
    for record in records:
        for key, value in mapper(*record):
            groups[key].append(value)
    return groups


def merged(many):
    groups = defaultdict(list)
    for each in many:
        for key, values in each.items():
            groups[key] += values
    return groups


def with_dask(mapper, reducer, path, pool):
    """Group in each partition and merge, which is far quicker than Dask's own groupby."""
    import dask.bag

    lines = dask.bag.read_text(path, blocksize=path.stat().st_size // CORES + 1)
    groups = lines.reduction(lambda part: grouped(mapper, enumerate(part)), merged)
    reduced = groups.apply(lambda g: [pair for key in sorted(g) for pair in reducer(key, g[key])])
    return reduced.compute(scheduler="processes", pool=pool)


def with_pyspark(mapper, reducer, path, spark):
    """Like Dask above, this numbers lines within a partition, which is cheaper than offsets."""
    lines = spark.textFile(str(path), CORES)
    groups = lines.mapPartitions(lambda part: grouped(mapper, enumerate(part)).items())
    return groups.reduceByKey(list.__add__, CORES).flatMap(lambda group: reducer(*group)).collect()


def on_cores(text, size, spark):
    with loky.ProcessPoolExecutor(CORES) as pool:
        for name, (mapper, reducer) in JOBS.items():
            job, path = mrlab.Job(mapper, reducer), input_for(mapper, text)
            ours = partial(run_for_output, path=path, runner="processes", mappers=CORES)
            spread = job.replace(reducers=CORES)
            assert ours(job, mappers=1)[1] == bare_loop(mapper, reducer, lines_of(path))
            contenders = {
                "bare loop": partial(bare_on_file, mapper, reducer, path),
                f"processes, {CORES} mappers and reducers": partial(ours, spread),
                "Dask": partial(with_dask, mapper, reducer, path, pool),
                "PySpark": partial(with_pyspark, mapper, reducer, path, spark),
                'runner="spark"': partial(ours, spread, runner="spark"),
            }
            if reducer is total:
                combining = spread.replace(combiner=total)
                contenders["processes, with a combiner"] = partial(ours, combining)
            report(f"{name}, {size:,} words, {CORES} cores", race(contenders, 3))


def driver_memory(folder, size):
    """Ten times the input should leave the driver, both Python and Java, as it was."""
    [java] = [child for child in psutil.Process().children() if child.name().startswith("java")]
    job = mrlab.Job(words, total, reducers=CORES)
    tqdm.tqdm(leave=False).close()  # so that loading the progress bar is not counted
    print("\nThe driver's memory, with output=")
    for count in (size, 10 * size):
        path = mrlab.write_corpus(folder / f"large-{count}.txt", count, seed=2)
        for runner in ("spark", "processes"):
            tracemalloc.start()
            job.run(path, output=folder / f"{runner}-{count}", runner=runner)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            jvm = f", its JVM {java.memory_info().rss / 2**20:,.0f} MB" if runner == "spark" else ""
            size_mb = path.stat().st_size / 2**20
            print(f"  {runner:<10}{size_mb:>6,.0f} MB in: Python's peak {peak / 2**20:.2f} MB{jvm}")


def main(size):
    os.environ["PYSPARK_PYTHON"] = sys.executable  # whose executors must import these tests
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = mrlab.write_corpus(folder / "corpus.txt", size, seed=1)
        with local_cluster(folder) as session:
            on_cores(path, size, session.sparkContext)
            driver_memory(folder, size)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SIZE)
