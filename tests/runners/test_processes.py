import gc
import importlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import types
from pathlib import Path

import psutil
import pytest

import mrlab
from mrlab import Job
from mrlab.errors import InputError, JobError, TaskError
from mrlab.library import inverse, token_count, total
from tests.runners.jobs import CASES, FAILURES, LIBRARY, Bigram, bigrams, facts, failure, files
from tests.runners.waiting import gone, pid_from


def run(job, source=LIBRARY, **options):
    return job.run(source, runner="processes", **options)


@pytest.mark.parametrize("name", CASES)
def test_parts_counters_and_files_are_the_kernels(name, tmp_path):
    job, source = CASES[name]
    expected = facts(job.run(source, mappers=3, output=tmp_path / "kernel"))
    assert facts(run(job, source, mappers=3)) == expected
    assert facts(run(job, source, mappers=3, output=tmp_path / "ours")) == expected
    assert files(tmp_path / "ours") == files(tmp_path / "kernel")


@pytest.mark.parametrize("name", FAILURES)
def test_errors_are_the_kernels(name, tmp_path):
    expected = failure(FAILURES[name], LIBRARY, mappers=3)
    options = {"mappers": 3, "runner": "processes", "output": tmp_path / "out"}
    assert failure(FAILURES[name], LIBRARY, **options) == expected
    assert not list(tmp_path.iterdir())


def test_a_failure_keeps_its_cause_and_the_tasks_so_far():
    with pytest.raises(TaskError) as caught:
        run(FAILURES["crash"], mappers=3)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert len(caught.value.run.map_tasks) == caught.value.task + 1
    assert "failed" in caught.value.run.picture().text


def test_a_bad_byte_is_an_input_error(tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(InputError, match=r"bad\.txt line 2 is not utf-8"):
        run(Job(), tmp_path / "bad.txt")


def test_a_run_with_one_task_at_a_time_says_how_to_use_more_cores():
    assert "set mappers=" in repr(run(Job(token_count, total), ["a", "b"]))
    assert "set mappers=" not in repr(run(Job(token_count, total), ["a", "b"], mappers=2))


def test_an_empty_folder_gives_no_map_task(tmp_path):
    assert facts(run(Job(reducers=2), tmp_path)) == facts(Job(reducers=2).run(tmp_path))


def test_pairs_are_refused_but_pictures_and_the_model_work(tmp_path):
    job = CASES["word count"][0]
    ours, kernels = run(job, mappers=2), job.run(LIBRARY, mappers=2)
    for ask in (lambda: ours.pairs("map"), lambda: ours.lineage("the")):
        with pytest.raises(JobError, match="keeps task sizes and counters, not pairs"):
            ask()
    assert "<svg" in ours.picture().svg
    assert ours.load_chart().text == kernels.load_chart().text
    assert repr(mrlab.simulate(ours)) == repr(mrlab.simulate(kernels))
    assert files(ours.save(tmp_path / "a")) == files(kernels.save(tmp_path / "b"))


def test_a_chain_carries_the_drivers_own_classes():
    chain = mrlab.Chain(Job(bigrams, total, reducers=2), Job(inverse))
    method = Bigram.__str__
    assert facts(run(chain)) == facts(chain.run(LIBRARY))
    assert Bigram.__str__ is method


def test_with_output_the_pairs_wait_on_disk_for_as_long_as_the_run(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    result = run(Job(token_count, total), ["a b a"], output=tmp_path / "out")
    [store] = scratch.iterdir()
    assert len(list(store.iterdir())) == 1
    assert result.output == [("a", 2), ("b", 1)]
    del result
    gc.collect()
    assert not list(scratch.iterdir())


def test_warm_workers_follow_the_folder_and_the_environment(tmp_path, monkeypatch):
    def mapper(offset, line, context):
        beside = Path("name.txt").read_text(encoding="utf-8")
        yield beside, (context.side_file("name.txt").parent.name, os.environ["MRLAB_TEST"])

    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("MRLAB_TEST", name)
        Path("name.txt").write_text(name, encoding="utf-8")
        job = Job(mapper, conf={"mapreduce.job.cache.files": "name.txt"})
        assert run(job, "name.txt", output="out").output == [(name, (name, name))]
        assert Path("out/_SUCCESS").exists()


def test_an_edited_module_is_not_stale_in_warm_workers(tmp_path, monkeypatch):
    def late(key, values):
        import edited_helper

        yield key, edited_helper.WORD

    monkeypatch.syspath_prepend(tmp_path)
    for word in ("old", "newer"):
        source = f"WORD = {word!r}\ndef mapper(offset, line):\n    yield WORD, 1\n"
        (tmp_path / "edited_helper.py").write_text(source, encoding="utf-8")
        importlib.invalidate_caches()
        job = Job(importlib.import_module("edited_helper").mapper, late)
        assert run(job, ["a"]).output == [(word, word)]
        del sys.modules["edited_helper"]


def test_pythons_hash_agrees_between_workers():
    job = Job(token_count, total, partitioner=lambda key, value, n: hash(key) % n, reducers=3)
    assert sorted(run(job, mappers=8).output) == Job(token_count, total).run(LIBRARY).output


def test_what_tasks_print_comes_back_in_order_and_within_a_limit(capsys):
    run(Job(lambda offset, line: print(line)), ["a", "b", "c" * 200_000], mappers=3)
    out = capsys.readouterr().out
    assert out == f"a\nb\n{'c' * 100_000}\n(The rest of what this task printed is left out.)\n"


def test_code_that_cannot_be_pickled_is_named():
    lock = threading.Lock()

    def guarded(key, values):
        with lock:
            yield key, 1

    with pytest.raises(JobError, match=r"`lock`, which cannot be sent.*lock"):
        run(Job(token_count, guarded))


def test_a_value_that_cannot_be_pickled_is_explained():
    class Stubborn:
        def __deepcopy__(self, memo):
            return self

        def __reduce__(self):
            raise TypeError("not me")

    with pytest.raises(JobError, match="A pair cannot be sent to another process: not me"):
        run(Job(lambda offset, line: [(line, Stubborn())]))


def test_a_worker_that_dies_is_explained_and_replaced(tmp_path):
    with pytest.raises(TaskError, match="A worker process died during map task 0"):
        run(Job(lambda offset, line: os._exit(3)), output=tmp_path / "out")
    assert not list(tmp_path.iterdir())
    assert run(Job(token_count, total), ["a a"]).output == [("a", 2)]


def test_an_interruption_stops_the_workers(tmp_path):
    def stuck(offset, line):
        (tmp_path / "pid").write_text(f"{os.getpid()}\n", encoding="utf-8")
        time.sleep(100)

    def interrupt():
        pid_from(tmp_path / "pid")
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        run(Job(stuck), output=tmp_path / "out")
    signal.signal(signal.SIGINT, before)
    assert gone(pid_from(tmp_path / "pid"))
    assert [path.name for path in tmp_path.iterdir()] == ["pid"]
    assert run(Job(token_count, total), ["a a"]).output == [("a", 2)]


def test_workers_go_when_the_driver_is_killed(tmp_path):
    code = (
        "import mrlab, os, time\n"
        "def stuck(offset, line):\n"
        "    print(os.getpid(), file=open('pid', 'w'), flush=True)\n"
        "    time.sleep(100)\n"
        "mrlab.Job(stuck).run(['a'], runner='processes')"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, env=environment) as driver:
        pid_from(tmp_path / "pid")
        family = psutil.Process(driver.pid).children(recursive=True)
        driver.kill()
    assert all(gone(member.pid) for member in family)


CELL = """\
import mrlab
from dataclasses import dataclass
@dataclass(frozen=True)
class Day:
    number: int
def mapper(offset, line):
    yield Day(int(line)), 1
job = mrlab.Job(mapper, reducers=2)
print(job.run(["1", "2"], runner="processes").parts == job.run(["1", "2"]).parts)
try:
    job.run(["x"], runner="processes")
except mrlab.MRLabError as error:
    print(error)
"""


def test_functions_and_classes_from_a_cell(tmp_path):
    shell = "import sys, IPython; IPython.InteractiveShell.instance().run_cell(sys.stdin.read())"
    environment = {**os.environ, "IPYTHONDIR": str(tmp_path)}
    said = subprocess.check_output(
        [sys.executable, "-c", shell], input=CELL, encoding="utf-8", env=environment
    )
    assert said.startswith("True\n")
    assert "In `mapper`, line 7:\n      yield Day(int(line)), 1" in said


def test_code_that_holds_stderr_itself_is_heard(capsys):
    from sys import stderr

    run(Job(lambda offset, line: print("saw", line, file=stderr)), ["cat"])
    assert "saw cat" in capsys.readouterr().err


def test_a_modules_functions_and_its_attributes_are_one_namespace(tmp_path, monkeypatch):
    source = "table = None\ndef load():\n    global table\n    table = 7\n"
    (tmp_path / "own_loader.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    loader = __import__("own_loader")
    job = mrlab.Job(lambda offset, line: [(line, loader.load() or loader.table)])
    assert job.run(["a"], runner="processes").output == [("a", 7)]


ANNOTATED_AS_TEXT = """
from __future__ import annotations
from dataclasses import KW_ONLY, InitVar, dataclass
from typing import ClassVar, NamedTuple
from mrlab.writables import Int, VInt

@dataclass(frozen=True)
class Year:
    number: Int

@dataclass(frozen=True)
class Month(Year):
    first: ClassVar[int] = 1
    month: VInt
    _: KW_ONLY
    unused: InitVar[int] = 0
    before: Month | None = None

class Sale(NamedTuple):
    year: Year

def mapper(offset, line):
    yield Month(-len(line), 5), Sale(Year(1))
"""


def test_a_notebooks_annotations_decide_bytes_and_parts_even_as_text(monkeypatch, tmp_path):
    notebook = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    exec(ANNOTATED_AS_TEXT, vars(notebook))
    job, lines = Job(notebook.mapper, reducers=3), ["a", "bb", "ccc"]
    there = run(job, lines)
    assert there.counters["MAP_OUTPUT_BYTES"] == 3 * (4 + 1 + 4)
    assert there.parts == job.run(lines).parts

    sales = [("a", notebook.Sale(notebook.Year(1)))]
    Job().run(sales).save(tmp_path / "sales", format="avro")
    assert run(Job(), mrlab.inputs.avro(tmp_path / "sales", value=notebook.Sale)).output == sales
