"""nbgrader itself releases the first exercise notebook, marks four students and exports grades."""

import csv
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from mrlab.classroom.notebooks import read_notebook, student_copy
from tests.notebooks.refresh import NOTEBOOKS

CONFIG = """from mrlab.classroom.marking import configure

c = get_config()
configure(c)
c.CourseDirectory.course_id = "mapreduce"
c.Exchange.root = "exchange"
"""
SOLVED = NOTEBOOKS / "solutions" / "01-first-job.ipynb"


def hand_in(course, student, answers):
    notebook = read_notebook(course / "release" / "week1" / SOLVED.name)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    folder = course / "submitted" / student / "week1"
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / SOLVED.name)


@pytest.mark.nbgrader
def test_only_right_answers_earn_marks(tmp_path):
    def nbgrader(*words):
        settings = {name: str(tmp_path / name) for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")}
        settings["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        command = [sys.executable, "-m", "nbgrader", *words]
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True
        )
        assert result.returncode == 0, result.stderr.decode()

    (tmp_path / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    (tmp_path / "exchange").mkdir()
    (tmp_path / "source" / "week1").mkdir(parents=True)
    shutil.copy(SOLVED, tmp_path / "source" / "week1")
    nbgrader("generate_assignment", "week1")
    nbgrader("release_assignment", "week1")

    solved = read_notebook(SOLVED)
    released = read_notebook(tmp_path / "exchange/mapreduce/outbound/week1" / SOLVED.name)
    assert [c.source for c in released.cells] == [c.source for c in student_copy(solved).cells]

    right = {
        cell.metadata.nbgrader.grade_id: re.sub(r"(?m)^\s*(# >|###).*\n?", "", cell.source)
        for cell in solved.cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }
    wrong = {
        "ex_letters-answer": right["ex_letters-answer"].replace(".upper()", ""),
        "ex_grep-answer": right["ex_grep-answer"].replace(".lower()", ""),
        "ex_grep-check": "",  # nbgrader puts the check back
        # This passes the check that students see, and fails the hidden one.
        "ex_hottest-answer": right["ex_hottest-answer"].replace(
            "if temperature:", 'if temperature and station != "EWR":'
        ),
        "ex_takings-answer": "this is not Python",
    }
    never_ending = "def spin(k, v):\n    while True: pass\njob = mrlab.Job(spin)"
    hand_in(tmp_path, "right", right)
    hand_in(tmp_path, "wrong", wrong)
    hand_in(tmp_path, "empty", {})
    hand_in(
        tmp_path,
        "endless",
        {"ex_letters-answer": never_ending, "ex_grep-answer": right["ex_grep-answer"]},
    )
    nbgrader("autograde", "week1")
    nbgrader("export")

    with (tmp_path / "grades.csv").open(encoding="utf-8", newline="") as file:
        marks = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert marks == {"right": 7, "wrong": 0, "empty": 0, "endless": 1}
