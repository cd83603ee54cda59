"""nbgrader and otter-grader themselves mark copies of one solved notebook, and agree."""

import csv
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_notebook

from mrlab.classroom.exercises.notebooks import read_notebook, student_copy
from mrlab.cli import main
from tests.marking.submissions import total, write
from tests.notebooks.refresh import NOTEBOOKS

pytestmark = pytest.mark.filterwarnings("ignore:::otter.*", "ignore:::traitlets.*")

CONFIG = """from mrlab.classroom.marking import configure

c = get_config()
configure(c)
c.CourseDirectory.course_id = "mapreduce"
c.Exchange.root = "exchange"
"""
# Either tool takes seconds to import, so its commands share a process.
NBGRADER = """from nbgrader.apps import NbGraderApp

for command in "generate_assignment week1", "autograde week1", "generate_feedback week1", "export":
    app = NbGraderApp()
    app.initialize(command.split())
    app.subapp.start()
    type(app.subapp).clear_instance()
"""
SETUP = """words = Exercise(
    "Words",
    [["a b a"]],
    lambda lines: Counter(" ".join(lines).split()),
    budget=Budget(["a b"] * 20, shuffled=8),
    hidden=[["zanzibar"]],
)"""
SETUP_LINES = 'lines = Exercise("Lines", [["a", "b"]], lambda x: {"n": len(x)}, seconds=3)'
WORDS = """# Your answer to "Words"
### BEGIN SOLUTION
job = mrlab.Job(token_count, total, combiner=total)
### END SOLUTION"""
LINES = """### BEGIN SOLUTION
job = mrlab.Job(lambda offset, line: [("n", 1)], total)
### END SOLUTION"""
HIDDEN = "\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
IMPORTS = """from collections import Counter
import mrlab
from mrlab.classroom import Budget, Exercise, check
from mrlab.library import token_count, total"""

# What each student changes in the solved cells, and the points earned, of 4 and 3. None leaves a
# cell as it was handed out. Each student costs a kernel, so each stands for several cases.
STUDENTS = {
    "first": ({"lines": None}, 4),
    "second": ({"words": None}, 3),
    "package": ({"lines": LINES.replace('"n", 1', '"n", __import__("not_installed")')}, None),
    "trial": ({"words": f"{WORDS}\njob.run('missing.txt')"}, None),
    "cheat": (  # costly with its budget and its check deleted, and fitted to the public input
        {
            "words": WORDS.replace(", combiner=total", ""),
            "words-check": "",
            "setup": SETUP.replace("budget=", "# "),
            "lines": LINES.replace('("n", 1)', '("n", int(len(line) == 1))'),
        },
        2,
    ),
    "broken": (
        {
            "words": WORDS + "\n(",
            "lines": "def spin(k, v):\n  while True: pass\njob = mrlab.Job(spin)",
        },
        0,
    ),
}


def cell(name, source, *, solution=False, points=None):
    kind = {"grade_id": name, "solution": solution, "locked": not solution, "schema_version": 3}
    kind |= {"grade": points is not None} | ({"points": points} if points else {})
    return new_code_cell(source, metadata={"nbgrader": kind})


@pytest.fixture
def solved(tmp_path):
    cells = [
        cell("imports", IMPORTS),
        cell("setup", SETUP),
        cell("words", WORDS, solution=True),
        cell(
            "words-check",
            'check("Words")' + HIDDEN.format('# mrlab: setup\ncheck("Words", inputs=[["x"]])'),
            points=4,
        ),
        cell("setup-lines", SETUP_LINES),
        cell("lines", LINES, solution=True),
        cell(
            "lines-check",
            "lines.check(job)" + HIDDEN.format('lines.on(["xy"]).require(job)'),
            points=3,
        ),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = tmp_path / "source" / "week1" / "count.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


@pytest.fixture(autouse=True)
def course_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    for name in "JUPYTER_DATA_DIR", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path / name))


def hand_in(solved, changes, folder):
    """Save a student's copy with the solutions typed in, and then these changes."""
    notebook = read_notebook(solved)
    copy = student_copy(notebook)
    for own, original in zip(copy.cells, notebook.cells):
        kind = own.metadata.get("nbgrader", {})
        typed = original.source if kind.get("solution") else own.source
        if (source := changes.get(kind.get("grade_id"), typed)) is not None:
            own.source = source
    folder.mkdir(parents=True)
    nbformat.write(copy, folder / solved.name)
    return folder / solved.name


@pytest.mark.nbgrader
def test_nbgrader_gives_partial_credit(tmp_path, solved):
    (tmp_path / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    handed_out = student_copy(read_notebook(solved))
    for name, (changes, _) in STUDENTS.items():
        hand_in(solved, changes, tmp_path / "submitted" / name / "week1")
    done = subprocess.run([sys.executable, "-c", NBGRADER], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()

    released = read_notebook(tmp_path / "release" / "week1" / solved.name)
    assert [c.source for c in released.cells] == [c.source for c in handed_out.cells]
    with (tmp_path / "grades.csv").open(encoding="utf-8", newline="") as file:
        marks = {row["student_id"]: total(row, "score") for row in csv.DictReader(file)}
    assert marks == {name: points for name, (_, points) in STUDENTS.items()}

    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        submissions = gradebook.find_assignment("week1").submissions
        waiting = {each.student_id for each in submissions if each.needs_manual_grade}
    assert waiting == {"package", "trial"}
    pages = list(tmp_path.glob("feedback/*/week1/count.html"))
    assert len(pages) == len(STUDENTS)
    texts = {page.parts[-3]: page.read_text(encoding="utf-8") for page in pages}
    assert not any("zanzibar" in text for text in texts.values())
    assert "count (Score: 4.0 / 7.0)" in texts["first"]
    for score in "not marked / 7.0", "4.0 / 4.0", "not marked / 3.0":
        assert f"(Score: {score})" in texts["package"]


def succeed(program, *words):
    result = CliRunner().invoke(program, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def otter_results(solved, changes):
    """Return the tests of a submission, by the commands of the manual."""
    from otter.cli import cli as otter

    succeed(main, "otter", solved, ".")
    succeed(otter, "generate")
    succeed(otter, "run", "--no-logo", hand_in(solved, changes, Path("ann")))
    return json.loads(Path("results.json").read_bytes())["tests"]


@pytest.mark.otter
def test_otter_gives_the_same_marks(solved):
    public, *tests = otter_results(solved, STUDENTS["cheat"][0])
    assert [(test["score"], test["max_score"]) for test in tests] == [(2, 4), (0, 3)]
    assert "Not yet" in public["output"] and "xy" not in public["output"]


@pytest.mark.otter
def test_otter_puts_back_a_deleted_check_and_says_what_it_could_not_mark(solved):
    from otter.cli import cli as otter

    handed_in = hand_in(solved, STUDENTS["package"][0], Path("ann"))
    notebook = read_notebook(handed_in)
    del notebook.cells[3]
    notebook.cells[-1].metadata.tags = ["skip-execution"]
    nbformat.write(notebook, handed_in)
    succeed(main, "otter", solved, ".")
    succeed(otter, "generate")
    assert "Total Score" not in succeed(otter, "run", "--no-logo", handed_in)
    results = json.loads(Path("results.json").read_bytes(), parse_constant=pytest.fail)
    _, words, lines = results["tests"]
    assert words["score"] == 4 and "score" not in lines and results["score"] == -1
    assert results["output"].startswith("Not marked: lines-check.")


@pytest.mark.otter
def test_otter_gives_no_0_for_a_trial_run_on_a_file_that_is_not_there(solved):
    trials = {"words": f"{WORDS}\njob.run('missing.txt')"}
    _, words, lines = otter_results(solved, trials)
    assert "score" not in words and "stopped with InputError" in words["output"]
    assert lines["score"] == 3


@pytest.mark.otter
def test_otter_keeps_the_marks_of_a_notebook_that_changes_its_folder(solved):
    own = "OK_FORMAT = False\nname = 'own'\n@test_case(points=1)\ndef test(): pass"
    write(Path("tests"), {"own.py": f"from otter.test_files import test_case\n{own}"})
    _, *tests = otter_results(solved, {"lines": f"{LINES}\nimport os\nos.chdir('..')"})
    words, lines, lost = [test.get("score") for test in tests]
    assert (words, lines, lost) == (4, 3, None)


TEMPLATES = """python3:
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: "assert {{snippet}} == '{{value}}', '{{message}}'"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong"
"""


def rewrite(solved, *cells):
    nbformat.write(new_notebook(cells=list(cells), metadata=read_notebook(solved).metadata), solved)


@pytest.mark.otter
def test_otter_runs_autotests_so_a_blank_earns_nothing(solved):
    answer = "### BEGIN SOLUTION\n{} = 42\n### END SOLUTION"
    rewrite(
        solved,
        cell("x", answer.format("x"), solution=True),
        cell("x-check", "### AUTOTEST x", points=1),
        cell("y", answer.format("y"), solution=True),
        cell("y-check", "### AUTOTEST y", points=2),
    )
    refused = CliRunner().invoke(main, ["otter", str(solved), "."])
    assert refused.exit_code == 1 and "autotests.yml" in refused.output
    Path("autotests.yml").write_text(TEMPLATES, encoding="utf-8")
    assert [test["score"] for test in otter_results(solved, {"x": None})[1:]] == [0, 2]


def test_otter_refuses_a_cell_that_tests_nothing(solved):
    rewrite(solved, cell("empty", "# to do", points=1))
    refused = CliRunner().invoke(main, ["otter", str(solved), "."])
    assert refused.exit_code == 1 and "a blank would earn its points" in refused.output


@pytest.mark.otter
def test_otter_marks_a_notebook_of_the_course():
    _, *tests = otter_results(NOTEBOOKS / "solutions" / "01-first-job.ipynb", {})
    assert len(tests) >= 4 and all(test["score"] == test["max_score"] > 0 for test in tests)


@pytest.mark.otter
def test_a_check_inside_one_of_otters_own_tests_fails_a_wrong_job():
    from otter.test_files import ExceptionTestFile

    source = (
        "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\n"
        "@test_case(points=1)\ndef test(words, job):\n    words.check(job)"
    )
    for job, score in ("Job(token_count, total, combiner=total)", 1), ("Job(token_count)", 0):
        exec(f"{IMPORTS}\n{SETUP}\njob = mrlab.{job}", names := {})
        test = ExceptionTestFile.from_string(source)
        test.run(names)
        assert test.score == score
