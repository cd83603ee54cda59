"""A traced run beside mrjob and madoop: python -m tests.benchmarks.rivals [WORDS...]

All three are called in this process, read one file and write part files. mrjob uses its quickest
runner, `inline`. madoop takes only scripts, so it gets the same functions wrapped in two.
"""

import inspect
import logging
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import madoop
from mrjob.job import MRJob

import mrlab
from tests.benchmarks.harness import JOBS, bare_loop, lines_of, race, report

SIZES = (500_000, 5_000_000)

# Neither rival gives a mapper its offset, so there a line's number within its task stands in.
MAP_SCRIPT = """
for record in enumerate(sys.stdin):
    for key, value in {name}(*record):
        sys.stdout.write(f"{{key}}\\t{{value}}\\n")
"""
REDUCE_SCRIPT = """
pairs = (line.split("\\t") for line in sys.stdin)
for key, group in itertools.groupby(pairs, lambda pair: pair[0]):
    for key, value in {name}(key, (int(pair[1]) for pair in group)):
        sys.stdout.write(f"{{key}}\\t{{value}}\\n")
"""

_outputs = (f"out{number}" for number in count())


def script(folder, function, body):
    path = folder / f"{function.__name__}.py"
    head = f"#!{sys.executable}\nimport itertools, sys\n{inspect.getsource(function)}"
    buffered = "sys.stdout.reconfigure(write_through=False)"
    path.write_text(head + buffered + body.format(name=function.__name__), encoding="utf-8")
    path.chmod(0o755)
    return path


def with_madoop(mapper, reducer, path):
    output = path.parent / next(_outputs)
    madoop.mapreduce(
        input_path=path,
        output_dir=output,
        map_exe=script(path.parent, mapper, MAP_SCRIPT),
        reduce_exe=script(path.parent, reducer, REDUCE_SCRIPT),
        num_reducers=1,
    )
    return output


def with_mrjob(mapper, reducer, path):
    numbers = count()

    class Job(MRJob):
        def mapper(self, _, line):
            return mapper(next(numbers), line)

        def reducer(self, key, values):
            return reducer(key, values)

    output = path.parent / next(_outputs)
    with Job(["-r", "inline", "--no-conf", "-o", str(output), str(path)]).make_runner() as runner:
        runner.run()
    return output


def with_mrlab(mapper, reducer, path):
    output = path.parent / next(_outputs)
    mrlab.Job(mapper, reducer).run(path, output=output)
    return output


def results_in(folder):
    return sum(part.read_bytes().count(b"\n") for part in folder.glob("part-*"))


def main(sizes):
    logging.getLogger("mrjob").setLevel(logging.ERROR)
    tools = {"mrlab": with_mrlab, "madoop": with_madoop, "mrjob": with_mrjob}
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            path = mrlab.write_corpus(Path(folder, f"{size}.txt"), size, seed=1)
            for name, job in JOBS.items():
                contenders = {tool: partial(run, *job, path) for tool, run in tools.items()}
                if size == min(sizes):
                    assert len({results_in(run()) for run in contenders.values()}) == 1
                contenders["bare loop"] = lambda j=job, p=path: bare_loop(*j, lines_of(p))
                report(f"{name}, {size:,} words", race(contenders, 1 if size > 10**6 else 3))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)
