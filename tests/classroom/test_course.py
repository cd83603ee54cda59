"""Every solved notebook, found by glob, and the typical answers that `answers/` lists for it."""

import functools
import json
import subprocess
import sys

import pytest

from mrlab.classroom.notebooks import read_notebook, stale_copies
from tests.classroom.student import ANSWERS, CHECK, listed_answers
from tests.notebooks.refresh import NOTEBOOKS

SOLVED = sorted(NOTEBOOKS.glob("solutions/*.ipynb"))
each_notebook = pytest.mark.parametrize("path", SOLVED, ids=[path.stem for path in SOLVED])
LISTED = [
    pytest.param(path, at, answer, id=f"{path.stem}-{answer['exercise']}-{answer['kind']}{at}")
    for path in SOLVED
    for at, answer in enumerate(listed_answers(path.stem))
]


@functools.cache
def said(path):
    command = [sys.executable, "-m", "tests.classroom.student", path]
    result = subprocess.run(command, cwd=NOTEBOOKS.parent, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def names(path):
    return [name for cell in read_notebook(path).cells for name in CHECK.findall(cell.source)]


@each_notebook
def test_the_student_copy_is_up_to_date(path):
    stale = stale_copies(path, NOTEBOOKS / "exercises")
    assert not stale, "Run: mrlab exercises notebooks/solutions notebooks/exercises"


def test_every_student_copy_and_list_of_answers_has_a_solved_notebook():
    others = [*NOTEBOOKS.glob("exercises/*.ipynb"), *ANSWERS.glob("*.toml")]
    assert {path.stem for path in others} == {path.stem for path in SOLVED}


@each_notebook
def test_run_all_carries_on_and_nothing_is_attempted(path):
    assert said(path)["errors"] == []
    assert list(said(path)["blank"]) == names(path) != []
    for text in said(path)["blank"].values():
        assert text.startswith("Not attempted"), text


@each_notebook
def test_each_solution_passes(path):
    assert list(said(path)["solved"]) == names(path)
    for text in said(path)["solved"].values():
        assert text.startswith("Correct"), text


@each_notebook
def test_each_exercise_lists_a_wrong_answer(path):
    listed = {each["exercise"] for each in listed_answers(path.stem) if each["kind"] == "wrong"}
    assert listed == set(names(path))


@pytest.mark.parametrize(("path", "at", "answer"), LISTED)
def test_a_typical_answer_gets_its_verdict(path, at, answer):
    text = " ".join(said(path)["answers"][str(at)].split())
    if answer["kind"] == "right":
        assert text.startswith("Correct"), text
    else:
        assert text.startswith("Not yet"), text
        assert answer["says"] in text


@pytest.mark.nbgrader
@each_notebook
def test_it_is_in_nbgraders_format(path):
    from nbgrader.preprocessors import CheckCellMetadata, ClearHiddenTests, ClearSolutions

    notebook = read_notebook(path)
    for step in CheckCellMetadata(), ClearSolutions(), ClearHiddenTests():
        notebook, _ = step.preprocess(notebook, {})
    checks = [cell for cell in notebook.cells if CHECK.search(cell.source)]
    assert all(cell.metadata.nbgrader.grade and cell.metadata.nbgrader.points for cell in checks)
