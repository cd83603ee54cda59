"""Everything else that users call, at two sizes: python -m tests.benchmarks.calls

Each call gets a fresh run, so that nothing it needs has been worked out before.
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

import mrlab
from mrlab import storm
from mrlab.classroom import Exercise
from mrlab.library import inverse
from tests.benchmarks.harness import race, report
from tests.jobs import total, words

SIZES = (100_000, 1_000_000)

JOB = mrlab.Job(words, total, reducers=4)
STAGES = ("input", "map", "shuffle", "reduce")

_names = (f"out{number}" for number in count())


def move(name, value):
    def moved(view):
        view.controls[name].value = value
        assert view.error is None

    return moved


def calls(path):
    """Map each call's name to a function that prepares for it, and one that makes it."""

    def run():
        return JOB.run(path, mappers=3)

    def spilled():
        return JOB.replace(conf={"mapreduce.task.io.sort.mb": 1}).run(path)

    def chained():
        return mrlab.Job(inverse).run(run())

    def view():
        return mrlab.explore(JOB, path, mappers=3)

    def lines():
        return path.read_text(encoding="utf-8").splitlines()

    def stream(lines):
        split = storm.Bolt("split", str.split, reads={"lines": "shuffle"})
        return storm.Topology(storm.Spout("lines", lines[: len(lines) // 10]), split).run()

    def check(lines):
        inputs = [lines[: len(lines) // 1000]]
        return Exercise("Words", inputs, lambda d: Counter(" ".join(d).split())).judge(JOB)

    return {
        "job.run": (lambda: None, lambda _: run()),
        "job.run, with spills": (lambda: None, lambda _: spilled()),
        "job.run, with no reducer function": (lambda: None, lambda _: mrlab.Job(words).run(path)),
        "job.run, from a list": (lines, lambda lines: JOB.run(lines, mappers=3)),
        "all counters": (run, lambda r: dict(r.counters)),
        "lineage of the commonest key": (run, lambda r: r.lineage("the")),
        "lineage of it, with its inputs": (run, lambda r: r.lineage("the").inputs),
        "lineage through a chain": (chained, lambda r: r.lineage(r.output[-1][0]).sources),
        **{f"pairs({s!r})": (run, lambda r, s=s: r.pairs(s)) for s in STAGES},
        "save": (run, lambda r: r.save(path.parent / next(_names))),
        "picture": (run, lambda r: r.picture()),
        "picture, following a key": (run, lambda r: r.picture(follow="the")),
        "load_chart": (run, lambda r: r.load_chart()),
        "spill_picture": (spilled, lambda r: r.spill_picture()),
        "steps_picture": (run, lambda r: r.steps_picture()),
        "chain_picture": (chained, lambda r: r.chain_picture()),
        "save_html": (run, lambda r: r.save_html(path.with_suffix(".html"))),
        "compare": (lambda: (run(), run()), lambda runs: repr(mrlab.compare(*runs))),
        "explorer: reducers": (view, move("reducers", 5)),
        "explorer: partitioner to String hash": (view, move("partitioner", "String hash")),
        "explorer: partitioner to first field": (view, move("partitioner", "first field")),
        "explorer: partitioner to ranges": (view, move("partitioner", "ranges")),
        "explorer: combiner": (view, move("combiner", True)),
        "explorer: find": (view, move("find", "water")),
        "simulate": (run, lambda r: repr(mrlab.simulate(r))),
        "diagnose": (lambda: None, lambda _: mrlab.diagnose(JOB, path)),
        "an exercise's check, on a thousandth": (lines, check),
        "a topology, on a tenth": (lines, stream),
    }


def best_time(prepare, call, repeats=3):
    times = []
    for _ in range(repeats):
        ready = prepare()
        began = time.perf_counter()
        result = call(ready)
        times.append(time.perf_counter() - began)
        del result
    return min(times)


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def main():
    starts = {
        "python, doing nothing": python("-c", "pass"),
        "import mrlab": python("-c", "import mrlab"),
        "mrlab --help": python("-m", "mrlab", "--help"),
    }
    report("A new process", race(starts))
    with tempfile.TemporaryDirectory() as folder:
        paths = (mrlab.write_corpus(Path(folder, f"{n}.txt"), n, seed=2) for n in SIZES)
        small, large = map(calls, paths)
        print(f"\n{'Words':<42}{SIZES[0]:>12,}{SIZES[1]:>12,}")
        for name in small:
            less, more = best_time(*small[name]), best_time(*large[name])
            print(f"  {name:<40}{less * 1e3:>9,.1f} ms{more * 1e3:>9,.1f} ms{more / less:>8.1f}x")


if __name__ == "__main__":
    main()
