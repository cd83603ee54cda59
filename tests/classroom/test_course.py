"""Every solved notebook, found by glob, and the typical answers that `answers/` lists for it."""

import ast
import functools
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict

import pytest

from mrlab.classroom.exercises.notebooks import read_notebook, stale_copies
from tests.classroom.student import ANSWERS, edited, exercises_in, hint_in, is_java, listed_answers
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
    return [each.name for each in exercises_in(path)]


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


def form(source):
    """Return how many constructs of each kind some code has, whatever its names and constants."""
    if is_java(source):
        return Counter(re.findall(r"[^\w\s]", source))
    return Counter(map(type, ast.walk(ast.parse(source.replace("%%", "#")))))


@each_notebook
def test_each_exercise_lists_a_right_answer_that_is_unlike_its_solution(path):
    right = [each for each in listed_answers(path.stem) if each["kind"] == "right"]
    for cells in exercises_in(path):
        own = [edited(each, cells) for each in right if each["exercise"] == cells.name]
        assert any(form(source) != form(cells.solution) for source in own), cells.name


@each_notebook
def test_code_is_checked_on_generated_inputs(path):
    """An Exercise needs generate=. A Question is only for an answer that is a number or data."""
    assert said(path)["generates"] == dict.fromkeys(names(path), True)


@each_notebook
def test_a_sample_of_wrong_mutants_is_refused(path):
    assert list(said(path)["mutants"]) == names(path)
    assert [each for found in said(path)["mutants"].values() for each in found["accepted"]] == []


@pytest.mark.parametrize(("path", "at", "answer"), LISTED)
def test_a_typical_answer_gets_its_verdict(path, at, answer):
    text = " ".join(said(path)["answers"][str(at)].split())
    if answer["kind"] == "right":
        assert text.startswith("Correct"), text
    else:
        assert text.startswith("Not yet"), text
        assert answer["says"] in text
        hint = hint_in(said(path)["answers"][str(at)])
        if hint in said(path)["hints"][answer["exercise"]][:-1]:
            assert answer["says"] in hint, "It gets a hint that it does not list. Is that one true?"


@each_notebook
def test_each_hint_is_given_to_a_listed_answer(path):
    given = set(map(hint_in, said(path)["answers"].values()))
    every = [hint for *hints, _ in said(path)["hints"].values() for hint in hints]
    assert [hint for hint in every if hint not in given] == []


@each_notebook
def test_each_hint_keeps_silent_about_several_other_mistakes(path):
    given = defaultdict(list)
    for at, answer in enumerate(listed_answers(path.stem)):
        if answer["kind"] == "wrong":
            given[answer["exercise"]].append(hint_in(said(path)["answers"][str(at)]))
    in_python = [each.name for each in exercises_in(path) if not is_java(each.solution)]
    for name in in_python:
        *hints, _ = said(path)["hints"][name]
        for hint in hints:
            others = [each for each in given[name] if each != hint]
            assert len(others) >= 3, f"List more wrong answers to {name} that do not get: {hint}"


@each_notebook
def test_a_general_hint_is_a_question(path):
    """It is given to answers of which nothing is known."""
    general = [hints[-1] for hints in said(path)["hints"].values()]
    assert [hint for hint in general if hint and not hint.endswith("?")] == []


@each_notebook
def test_print_for_yield_and_a_missing_return_are_named(path):
    for name, words, text in said(path)["slips"]:
        assert text.startswith("Not yet") and words in text, f"{name}: {text}"


@pytest.mark.nbgrader
@each_notebook
def test_it_is_in_nbgraders_format(path):
    from nbgrader.preprocessors import CheckCellMetadata, ClearHiddenTests, ClearSolutions

    notebook = read_notebook(path)
    for step in CheckCellMetadata(), ClearSolutions(), ClearHiddenTests():
        notebook, _ = step.preprocess(notebook, {})
    checks = [cell for cell in notebook.cells if ".check(" in cell.source]
    assert len(checks) == len(names(path))
    assert all(cell.metadata.nbgrader.grade and cell.metadata.nbgrader.points for cell in checks)
