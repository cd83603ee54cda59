"""Java jobs beside javac and Hadoop's local runner: python -m tests.benchmarks.java [PART ...]

The parts are start, warm, diagnose, record, record_combined and record_keys. Each takes about a
minute at most.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from itertools import count, cycle
from pathlib import Path

import mrlab
from mrlab.java.driver import SILENCE, run_driver
from mrlab.java.jvm import shared_jvm
from mrlab.java.request import Request
from mrlab.java.toolchain import find_toolchain, joined
from tests.benchmarks.harness import race, report
from tests.java.programs import word_key, write_count

BOOK = mrlab.dataset("library.txt")
PLAIN = "javac, then Hadoop's local runner"

_outputs = (f"out{number}" for number in count())


def plain_java(source, output):
    tools = find_toolchain()
    classpath = joined([*tools.jars, Path("classes")])
    scratch = f"-Dhadoop.tmp.dir={Path('hadoop').absolute()}"
    command = [tools.command("java"), scratch, "-cp", classpath, "Count", source, output]
    subprocess.run(command, check=True, capture_output=True)


def plain_javac():
    tools = find_toolchain()
    options = ["-proc:none", "-cp", joined(tools.jars), "-d", "classes"]
    subprocess.run([tools.command("javac"), *options, "Count.java"], check=True)


def plain():
    plain_javac()
    plain_java(BOOK, next(_outputs))


def command():
    words = [shutil.which("mrlab", path=Path(sys.executable).parent), "java", "Count.java"]
    subprocess.run([*words, BOOK, next(_outputs)], check=True, capture_output=True)


def start():
    write_count(".")
    command()  # compiles the recorder, if this is its first use
    report("A small word count, from cold", race({PLAIN: plain, "mrlab java": command}, 3))


def warm():
    job, edits = mrlab.from_java(write_count(".")), count()
    view, stops = mrlab.explore(job, BOOK, mappers=3), cycle([2, 3, 4])

    def edit_and_run():
        write_count(".", members=f"int edit = {next(edits)};")
        return job.run(BOOK).picture()

    def slide():
        view.controls["reducers"].value = next(stops)

    times = race({PLAIN: plain, "edit, compile, run and draw": edit_and_run}, 3)
    slide()  # which notices the edits
    report("In a notebook", times | race({"the Reducers slider, with 3 mappers": slide}))


def diagnose():
    parts = "job.setCombinerClass(Add.class); job.setNumReduceTasks(2);"
    counts = "int n = 0; for (IntWritable v : values) n++; context.write(key, new IntWritable(n));"
    jobs = {
        "a right job": write_count("right", driver=parts, **word_key()),
        "a wrong combiner": write_count("wrong", driver=parts, reduce=counts),
    }
    contenders = {name: partial(mrlab.diagnose, mrlab.from_java(jobs[name]), BOOK) for name in jobs}
    report("diagnose on 42 lines, the first with the JVM's start", race(contenders, 1))


def recording(title, **parts):
    corpus = mrlab.write_corpus("corpus.txt", 1_000_000, seed=1).absolute()
    job = mrlab.from_java(write_count(".", **parts))

    def unrecorded():
        request = Request(args=[str(corpus), str(Path(next(_outputs)).absolute())])
        with shared_jvm() as jvm:
            assert run_driver(jvm, job.launcher.program(), request, SILENCE).status == 0

    contenders = {
        "unrecorded, in the JVM that is up": unrecorded,
        "recorded, as a run": partial(job.run, corpus),
        "the same, and every pair followed": lambda: job.run(corpus).reduce_tasks[0].groups,
    }
    report(f"1,000,000 pairs, {title}", race(contenders, 2 if parts.get("key") else 3))


def record():
    recording("no combiner")


def record_combined():
    recording("a combiner", driver="job.setCombinerClass(Add.class);")


def record_keys():
    numbered = {
        "mapper_members": "int number;",
        "map": "context.write(new Word(word + ' ' + number++), new IntWritable(1));",
    }
    recording("each with a different key of the job's own class", **word_key() | numbered)


if __name__ == "__main__":
    parts = [start, warm, diagnose, record, record_combined, record_keys]
    for part in sys.argv[1:] or [each.__name__ for each in parts]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            globals()[part]()
