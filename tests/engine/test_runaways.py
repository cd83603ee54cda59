"""A job that never ends is stopped or shown, and does not take the kernel or the page down."""

import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

import mrlab

ENDLESS = """
import resource, mrlab
def mapper(offset, line):
    for n in range({small}):
        yield "k", "x"
    while True:
        yield "k", {value}
try:
    mrlab.Job(mapper, reducers={reducers}, conf={{"mrlab.limit.memory.mb": 200}}).run(["a"])
except mrlab.errors.LimitError:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
@pytest.mark.parametrize(
    ("small", "value", "reducers"),
    [
        (5000, "line * 10**7", 1),
        (5000, "line * 10**7", 0),
        (5000, "[line.encode() * 10**7]", 1),
        (5000, "(1, line * 10**7)", 1),
        (5000, "(1, line * 10**7)", 0),
    ],
)
def test_endless_large_values_stop_near_the_memory_limit(small, value, reducers):
    code = ENDLESS.format(small=small, value=value, reducers=reducers)
    # A child inherits its parent's peak, so a small Python starts it.
    start = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {code!r}])"
    assert int(subprocess.check_output([sys.executable, "-c", start])) < 500


def test_an_interruption_shows_the_students_line():
    def mapper(offset, line):
        yield line, 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        mrlab.Job(mapper).run(["cat"])
    shown = "\n".join(caught.value._render_traceback_())
    assert "Mapper `mapper` was interrupted" in shown and "line 1: 'cat'" in shown
    assert shown.endswith("raise KeyboardInterrupt")


def test_a_limit_shows_the_line_that_keeps_yielding():
    def mapper(offset, line):
        while True:
            yield line, "again"

    with pytest.raises(mrlab.errors.LimitError, match='yield line, "again"'):
        mrlab.Job(mapper, conf={"mrlab.limit.pairs": 10}).run(["cat"])


def test_in_a_notebook_the_progress_line_leaves_nothing_behind(monkeypatch):
    code = """import sys, time, mrlab.runners.console
mrlab.runners.console._DELAY_SECONDS = 0
def mapper(offset, line):
    while not getattr(sys.modules.get("tqdm"), "tqdm", None):  # the bar imports it
        time.sleep(0.01)
_ = mrlab.Job(mapper).run(["a"])"""
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=120).execute()
    assert [output.data for output in notebook.cells[0].outputs] == [{"text/plain": ""}]


def test_printing_is_capped_in_a_notebook_and_only_there(capsys):
    code = """import mrlab
def mapper(offset, line):
    for n in range(50_000):
        print(n)
mrlab.Job(mapper).run(["a"])
print("after")"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=120).execute()
    lines = "".join(out.text for out in notebook.cells[0].outputs if out.name == "stdout").split(
        "\n"
    )
    assert lines[1999] == "1999" and "left out" in lines[-3] and lines[-2] == "after"
    assert len(lines) < 2010
    exec(code, {})
    assert capsys.readouterr().out.count("\n") == 50_001


def writes_for_ever(key, value, context):
    while True:
        context.write("rejects", key, "x" * context.conf.get_int("size", 1))


@pytest.mark.parametrize("stage", ["mapper", "combiner", "reducer"])
def test_endless_writes_to_a_named_output_are_stopped(stage):
    job = mrlab.Job(**{stage: writes_for_ever}, conf={"mrlab.limit.pairs": 1000})
    with pytest.raises(mrlab.errors.LimitError, match="wrote more than 1,000 pairs in one call"):
        job.run(["cat"])


def test_large_writes_to_a_named_output_meet_the_memory_limit():
    conf = {"size": 10**6, "mrlab.limit.memory.mb": 20, "mrlab.limit.pairs": 2000}
    with pytest.raises(mrlab.errors.LimitError, match="20 MB of memory"):
        mrlab.Job(writes_for_ever, conf=conf).run(["cat"])


@pytest.mark.parametrize("stage", ["mapper", "combiner", "reducer"])
def test_each_call_may_write_as_many_pairs_as_the_limit(stage):
    def writes_ten(key, value, context):
        for number in range(10):
            context.write("rejects", key, number)

    job = mrlab.Job(**{stage: writes_ten}, reducers=2, conf={"mrlab.limit.pairs": 10})
    assert len(job.run(["cat"] * 50).named_outputs["rejects"]) == 500
