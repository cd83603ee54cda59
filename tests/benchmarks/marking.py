"""How long `mrlab mark` takes for a class of 200 word counts, of several kinds.

To compare with other versions in one run, give the folder of each one's source as an argument.
With `--all scripts`, say, the class is 40 right answers of that one kind.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import mrlab
from tests.marking.submissions import EXERCISE, JOB, MRJOB, SCRIPTS, notebook, write

KINDS = [  # each kind, and how many students hand it in
    (JOB, 70),
    (MRJOB, 30),
    (SCRIPTS, 20),
    (JOB.replace(", combiner=reducer", ""), 34),
    (JOB.replace(".lower()", ""), 22),
    (JOB.replace("sum(counts)", "len(list(counts))"), 14),
    (JOB.replace("yield word, 1", "yield word"), 5),
    (JOB.replace("line):", "line)"), 3),
    (JOB.replace("for word in line.lower().split():", "while word := line[:0] or 'a':"), 1),
    (JOB.replace("yield word, 1", "while True: pass\n        yield"), 1),
]
FUNCTIONS = JOB.partition("job =")[0] + "combiner = reducer\n"
ONE_KIND = {  # each kind's suffix, and its answer
    "functions": (".py", FUNCTIONS),
    "mrjob": (".py", MRJOB),
    "notebooks": (".ipynb", notebook(JOB, "job.run(['a trial'])")),
    "scripts": ("", SCRIPTS),
}


def mixed_class():
    answers = [kind for kind, count in KINDS for _ in range(count)]
    random.Random(0).shuffle(answers)
    return {
        f"s{number:03}.py" if isinstance(answer, str) else f"s{number:03}": answer
        for number, answer in enumerate(answers)
    }


def class_of(kind):
    suffix, answer = ONE_KIND[kind]
    return {f"s{number:03}{suffix}": answer for number in range(40)}


def main(folder, files, others):
    write(folder, {"week1.py": EXERCISE, "class": files})
    print(f"{len(files)} submissions on {psutil.cpu_count()} cores")
    for number, source in enumerate([Path(mrlab.__file__).parent.parent, *others]):
        command = [sys.executable, "-m", "mrlab", "mark", "week1.py", "class", f"out{number}"]
        variables = os.environ | {"PYTHONPATH": str(source.resolve())}
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL, check=True)
        print(f"{source}: {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("others", nargs="*", type=Path)
    parser.add_argument("--all", choices=ONE_KIND)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), class_of(options.all) if options.all else mixed_class(), options.others)
