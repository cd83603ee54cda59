"""A word count exercise, and submissions to it of each kind."""

import csv
import io
import json
import subprocess
import sys
import tarfile
import zipfile

EXERCISE = """from collections import Counter

import mrlab
from mrlab.classroom import Budget, Exercise

word_count = Exercise(
    "Word count",
    inputs=[["The cat", "the hat"], mrlab.dataset("pets.txt")],
    expected=lambda lines: Counter(" ".join(lines).lower().split()),
    generate=lambda rng, n: [" ".join(rng.choices(["a", "A", "be", "Cat"], k=3)) for _ in range(n)],
    budget=Budget(mrlab.dataset("library.txt"), shuffled=350),
    hints={"Count The and the as one word.": lambda case: any(k != k.lower() for k, _ in case.got)},
)
points = {"word_count": 4}
"""
JOB = """import mrlab

def mapper(offset, line):
    for word in line.lower().split():
        yield word, 1

def reducer(word, counts):
    yield word, sum(counts)

job = mrlab.Job(mapper, reducer, combiner=reducer)
"""
MRJOB = """from mrjob.job import MRJob

class Count(MRJob):
    def mapper(self, _, line):
        for word in line.lower().split():
            yield word, 1

    def reducer(self, word, counts):
        yield word, sum(counts)

    combiner = reducer

if __name__ == "__main__":
    Count.run()
"""
MAPPER = """import sys
for word in sys.stdin.read().lower().split():
    print(word, 1, sep="\\t")
"""
REDUCER = """import itertools, sys
for word, rows in itertools.groupby((line.split() for line in sys.stdin), lambda row: row[0]):
    print(word, sum(int(row[1]) for row in rows), sep="\\t")
"""
SCRIPTS = {"mapper.py": MAPPER, "combiner.py": REDUCER, "reducer.py": REDUCER}


def write(folder, files):
    """Write files from a dict, in which a dict is a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if isinstance(content, dict):
            write(folder / name, content)
        else:
            (folder / name).write_bytes(_as_bytes(content))


def zipped(files):
    """Return a zip file's bytes. The names are stored as they are given."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    """Return a .tar.gz file's bytes."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(_as_bytes(content))
            archive.addfile(entry, io.BytesIO(_as_bytes(content)))
    return data.getvalue()


def notebook(*cells):
    """Return the text of a notebook with these code cells."""
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def _as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def mark(folder, submissions, exercises=EXERCISE, *options, start=("-m", "mrlab")):
    """Run `mrlab mark` as a lecturer does. Return how it ended, and the grades by student."""
    write(folder, {"week1.py": exercises, "class": submissions})
    command = [sys.executable, *start, "mark", "week1.py", "class", "out", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (folder / "out").exists(), done.stderr
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return done, {row["student"]: row for row in csv.DictReader(file)}


def total(row, column="total"):
    """Return a cell of grades.csv as a number, or None if it is not marked."""
    return float(row[column]) if row[column] else None
