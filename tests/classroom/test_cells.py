"""A check judges the answer on the screen. These run cells out of order, in a real kernel."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_notebook, output_from_msg

from mrlab.classroom import progress
from mrlab.classroom.exercises.notebooks import read_notebook, student_copy
from tests.classroom.student import exercises_in
from tests.notebooks.kernel import kernel_environment
from tests.notebooks.refresh import CELL_TIMEOUT, NOTEBOOKS

SOLVED = NOTEBOOKS / "solutions" / "01-first-job.ipynb"
LETTERS, GREP, HOTTEST, SALES = EXERCISES = list(exercises_in(SOLVED))
RELEASED = Path(__file__).parent / "version1" / "02-splits-and-records.json"


class Screen:
    """A student's notebook and its kernel. A cell is named by its nbgrader id."""

    def __init__(self, client, folder, notebook, sends_ids):
        self.client, self.folder, self.sends_ids = client, folder, sends_ids
        self.notebook = notebook
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.cells = {cell.metadata.nbgrader.grade_id: cell for cell in code}

    def start(self, name, source=None):
        cell = self.cells.setdefault(name, new_code_cell())
        cell.source, cell.outputs = cell.source if source is None else source, []
        content = {"code": cell.source, "silent": False, "stop_on_error": False}
        metadata = {"cellId": name} if self.sends_ids else {}
        self.request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(self.request)

    def wait(self, name, until="idle"):
        """Keep a cell's outputs, and return their text."""
        outputs = self.cells[name].outputs
        while True:
            message = self.client.get_iopub_msg(timeout=CELL_TIMEOUT)
            if message["parent_header"].get("msg_id") != self.request["msg_id"]:
                continue
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append(output_from_msg(message))
            if until in (message["msg_type"], message["content"].get("execution_state")):
                texts = (o.get("data", {}).get("text/plain", o.get("ename", "")) for o in outputs)
                return " ".join(" ".join(texts).split())

    def run(self, name, source=None):
        self.start(name, source)
        return self.wait(name)

    def run_all(self):
        return {name: self.run(name) for name in list(self.cells) if name != "scratch"}

    def answer(self, exercise, source=None):
        self.run(self.name(exercise, "answer"), source or exercise.solution)
        return self.check(exercise)

    def check(self, exercise):
        return self.run(self.name(exercise, "check"))

    def name(self, exercise, kind):
        return next(
            name
            for name, cell in self.cells.items()
            if name.endswith(kind) and f'"{exercise.title}"' in cell.source
        )

    def saved_progress(self):
        nbformat.write(self.notebook, self.folder / "mine.ipynb")
        return progress(self.folder).text.splitlines()[1].split(" mine")[0].strip()


@contextmanager
def opened(scratch, notebook, sends_ids=True):
    environment = os.environ | kernel_environment(scratch)
    manager, client = start_new_kernel(startup_timeout=CELL_TIMEOUT, env=environment)
    screen = Screen(client, Path(scratch, "work"), notebook, sends_ids)
    screen.interrupt = manager.interrupt_kernel
    try:
        yield screen
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module", params=[True, False], ids=["cell ids", "no cell ids"])
def kernel(request, tmp_path_factory):
    notebook = student_copy(read_notebook(SOLVED))
    with opened(tmp_path_factory.mktemp("kernel"), notebook, request.param) as screen:
        screen.blanks = {name: cell.source for name, cell in screen.cells.items()}
        yield screen


@pytest.fixture
def screen(kernel):
    for name, source in kernel.blanks.items():
        kernel.run(name, source)
    return kernel


def test_a_cell_that_failed_is_never_praised(screen):
    assert screen.answer(LETTERS).startswith("Correct")
    no_colon = LETTERS.solution.replace("isalpha():", "isalpha()")
    assert screen.answer(LETTERS, no_colon).startswith(
        "Not yet: Your answer cell stopped with SyntaxError."
    )
    for source in f"{LETTERS.solution}\noops", f"oops\n{LETTERS.solution}":
        assert "stopped with NameError" in screen.answer(LETTERS, source)
    assert "stopped with NameError" in screen.answer(
        LETTERS, f"%%capture\noops\n{LETTERS.solution}"
    )
    assert screen.answer(LETTERS).startswith("Correct")


def test_a_job_that_fails_in_its_own_cell_still_gets_a_hint(screen):
    said = screen.answer(HOTTEST, HOTTEST.solution.replace("if temperature:", "if True:"))
    assert "An empty field is not a number" in said


def test_each_check_judges_its_own_answer_with_its_own_helpers(screen):
    helper = "\ndef wanted(text):\n    return {}\n"
    grep = helper.format("'cat' in text.lower()") + GREP.solution.replace(
        '"cat" in line.lower()', "wanted(line)"
    )
    assert screen.answer(GREP, grep).startswith("Correct")
    assert screen.answer(SALES, SALES.solution + helper.format(False)).startswith("Correct")
    assert screen.check(GREP).startswith("Correct")
    assert screen.check(LETTERS).startswith("Not attempted")
    assert screen.run("scratch", "wanted('cat'), job.reducers") == "(False, 2)"


def test_a_job_from_another_cell_is_not_taken_for_the_answer(screen):
    screen.answer(LETTERS)
    renamed = LETTERS.solution.replace("job", "mine")
    assert "does not define `job`" in screen.answer(LETTERS, renamed)


@pytest.mark.parametrize("slip", ["maper", "Mapper", "my_function"])
def test_a_misspelt_function_is_named_and_an_earlier_one_is_not_judged(screen, slip):
    assert screen.answer(LETTERS).startswith("Correct")
    misspelt = LETTERS.solution.replace("def mapper", f"def {slip}")
    assert f"defines `{slip}` but uses `mapper`" in screen.answer(LETTERS, misspelt)
    screen.answer(GREP)
    assert f"defines `{slip}` but uses `mapper`" in screen.answer(LETTERS, misspelt)
    screen.run("scratch", "del mapper")
    if slip != "my_function":
        assert "which no cell has defined" in screen.answer(LETTERS, misspelt)


def test_a_job_that_an_earlier_run_of_the_cell_left_is_not_judged(screen):
    in_two_steps = LETTERS.solution.replace("job = ", "first = ")
    in_two_steps = in_two_steps.replace("job.run", "job = mrlab.Chain(first)\njob.run")
    assert screen.answer(LETTERS, in_two_steps).startswith("Correct")
    misspelt = in_two_steps.replace("first = ", "frist = ")
    assert "uses `first`, which is left from an earlier run" in screen.answer(LETTERS, misspelt)


def test_a_function_may_come_from_another_cell_but_not_from_an_earlier_run(screen):
    borrowing = LETTERS.solution.replace("mapper, reducer", "mapper, add_up")
    own = "def add_up(key, counts):\n    yield key, sum(counts)\n"
    assert screen.answer(LETTERS, own + borrowing).startswith("Correct")
    assert "left from an earlier run of that cell" in screen.answer(LETTERS, borrowing)
    screen.run("scratch", own)
    said = screen.answer(LETTERS, borrowing)
    assert said.startswith("Correct") and "Your answer cell's last run" in said


def test_an_answer_that_has_lost_its_first_line(screen):
    screen.answer(LETTERS)
    name = screen.name(LETTERS, "answer")
    screen.run(name, "job = mrlab.Job(mapper")
    said = screen.check(LETTERS)
    assert said.startswith("Not attempted") and '# Your answer to "Letter count"' in said


def test_a_students_variables_do_not_reach_a_check(screen):
    clutter = "\nex_letters = ex_sales = ledger = Counter = Exercise = filter = dict = None"
    try:
        assert screen.answer(LETTERS, LETTERS.solution + clutter).startswith("Correct")
        assert (
            screen.run(next(n for n in screen.cells if "def ledger" in screen.cells[n].source))
            == ""
        )
        screen.run("scratch", "ledger = None")
        assert screen.answer(SALES).startswith("Correct")
    finally:
        screen.run("scratch", "del filter, dict")


@pytest.mark.skipif(sys.platform == "win32", reason="An interrupt needs the kernel's own console.")
def test_an_answer_that_was_interrupted(screen):
    name = screen.name(LETTERS, "answer")
    screen.start(
        name, f"{LETTERS.solution}\nwhile True:\n    display(1)\n    __import__('time').sleep(0.2)"
    )
    screen.wait(name, until="display_data")
    screen.interrupt()
    screen.wait(name)
    assert screen.check(LETTERS).startswith("Not yet: Your answer cell was interrupted.")


def test_after_a_restart_a_check_says_what_to_run_and_progress_is_kept(tmp_path):
    with opened(tmp_path, student_copy(read_notebook(SOLVED))) as screen:
        said = screen.check(LETTERS)
        assert "Run All Above Selected Cell" in said and 'set up "Letter count"' in said
        for name in list(screen.cells)[:2]:
            screen.run(name)
        assert "Your answer cell has not run" in screen.check(LETTERS)
        screen.run_all()
        for exercise in EXERCISES[:3]:
            screen.answer(exercise)
        assert screen.saved_progress() == "[x][x][x][ ]"

        screen.cells[screen.name(GREP, "answer")].source += "\njob = None"
        assert screen.saved_progress() == "[x][?][x][ ]"
        screen.run(screen.name(GREP, "answer"))
        assert "[?] Grep: changed since its check" in screen.run("progress")
        screen.run(screen.name(HOTTEST, "spec"))
        assert "[x] Highest temperature" in screen.run("progress")

        for cell in screen.cells.values():  # as Run All does to the cells after one that fails
            cell.outputs = []
        assert screen.saved_progress() == "[x][ ][x][ ]"


def test_progress_counts_the_exercises_that_run_all_did_not_reach(tmp_path):
    notebook = student_copy(read_notebook(SOLVED))
    (tmp_path / "first").mkdir()
    with opened(tmp_path / "first", notebook) as screen:
        screen.run_all()
        for exercise in LETTERS, HOTTEST, SALES:
            screen.answer(exercise)
        for cell in screen.cells.values():
            cell.outputs = []
        screen.saved_progress()
    with opened(tmp_path, notebook) as later:
        shutil.copytree(screen.folder, later.folder, dirs_exist_ok=True)
        shutil.copy(NOTEBOOKS / "exercises" / "03-combiners.ipynb", later.folder)
        for name in list(later.cells)[:5]:
            later.run(name)
        said = later.run("progress")
    assert said.startswith("3 of 4 exercises correct [x] Letter count: correct [ ] Grep")


def test_progress_shows_the_answer_that_stopped_run_all(tmp_path):
    with opened(tmp_path, student_copy(read_notebook(SOLVED))) as screen:
        answer = screen.name(LETTERS, "answer")
        screen.cells[answer].source += "\nundefined"
        names = list(screen.cells)
        for name in names[: names.index(answer) + 1]:
            screen.run(name)
        assert "[!] Letter count: not yet" in screen.run("progress")
        assert screen.saved_progress() == "[!][ ][ ][ ]"


def test_a_notebook_of_the_first_release_still_works_and_is_counted(tmp_path):
    notebook = read_notebook(RELEASED)
    with opened(tmp_path, notebook) as screen:
        assert screen.saved_progress() == "[x][x][x]"
        assert screen.run_all()["progress"].startswith("3 of 3 exercises correct")
        assert screen.saved_progress() == "[x][x][x]"
        screen.run("ex_maps-answer", "map_tasks = (12")
        assert "stopped with SyntaxError" in screen.run("ex_maps-check")
        screen.cells["ex_first-answer"].source = "job = None"
        assert screen.saved_progress() == "[x][!][?]"


def test_a_hidden_test_may_hold_the_expected_function(tmp_path):
    sources = {
        "imports": "import mrlab\nfrom mrlab.classroom import Exercise",
        "spec": '# mrlab: setup\nsizes = Exercise("Sizes", [["ab"]], expected={0: 2})',
        "answer": '# Your answer to "Sizes"\njob = mrlab.Job(lambda at, line: [(at, 2)])',
        "check": """import mrlab
mrlab.classroom.check("Sizes")
### BEGIN HIDDEN TESTS
# mrlab: setup
mrlab.classroom.check(
    "Sizes",
    expected=lambda lines: {at: len(line) for at, line in lines.pairs},
    generate=lambda rng, size: ["a" * size],
)
### END HIDDEN TESTS""",
    }
    cells = [new_code_cell(s, metadata={"nbgrader": {"grade_id": n}}) for n, s in sources.items()]
    assert "len(line)" not in str(student_copy(new_notebook(cells=cells)))
    with opened(tmp_path, new_notebook(cells=cells)) as screen:
        said = screen.run_all()["check"]
    assert said.startswith("Correct") and "Not yet: Key 0: expected 3, got 2." in said
