"""Have otter-grader mark copies of a solved notebook as nbgrader would."""

import math
import os
import re
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from mrlab.classroom.exercises.verdicts import PARTIAL_CREDIT
from mrlab.classroom.marking.graded_cells import (
    AUTOTEST,
    Result,
    grade_id,
    lowest_score,
    node,
    results_of,
)

CELL_SECONDS = 60  # otter has no limit of its own
# otter wants a number. With this one, `otter grade` leaves the score and the total empty. Failing
# the run would leave the last student's results.json behind.
NO_SCORE = math.nan
# Gradescope wants a total. A sum of the other checks would pass for a mark, and this cannot.
NO_TOTAL = -1
PLACEHOLDER = "placeholder"  # a test of no points, since otter needs at least one

_CHECK = re.compile(r"(?m)^[^#\n]*\b(check|require)\(")


def start_otter_run() -> None:
    """In the student's kernel: ask for scores, and interrupt any cell that runs too long."""
    os.environ[PARTIAL_CREDIT] = "1"
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        events = sys.modules["IPython"].get_ipython().events
        events.register("pre_run_cell", lambda _: signal.alarm(CELL_SECONDS))
        events.register("post_run_cell", lambda _: signal.alarm(0))


class OtterPlugin:
    """Does for otter what nbgrader does: puts the lecturer's cells back, and scores the checks."""

    def __init__(self, submission: str, metadata: object, config: dict[str, Any]) -> None:
        self._sources: dict[str, str] = config["sources"]
        self._points: dict[str, float] = config["points"]
        self._order: list[str] = config.get("order", list(self._sources))
        self._put_back: set[str] = set()
        self._settings: Any = None

    def before_grading(self, settings: Any) -> None:
        """Keep otter's settings, since one must change if a check is not marked."""
        self._settings = settings

    def before_execution(self, notebook: NotebookNode) -> NotebookNode:
        """Undo any edit to a read-only cell or a check, which also adds the hidden tests."""
        cells = [
            self._lecturers_cell(grade_id(cell)) if grade_id(cell) in self._sources else cell
            for cell in notebook.cells
        ]
        place = len(cells)
        for name in reversed(self._order):  # a deleted cell goes back before the one that followed
            names = list(map(grade_id, cells))
            if name in names:
                place = names.index(name)
            elif name in self._sources:
                cells.insert(place, self._lecturers_cell(name))
                self._put_back.add(name)
        start = f"import {__name__}\n{__name__}.start_otter_run()"
        notebook.cells = [node(cell_type="code", source=start, outputs=[]), *cells]
        return notebook

    def _lecturers_cell(self, name: str) -> NotebookNode:
        """Make the cell afresh, since a tag on the student's could keep it from running."""
        cell = node(cell_type="code", source=self._sources[name], outputs=[])
        cell.metadata.nbgrader = {"grade_id": name}
        return cell

    def after_grading(self, results: Any) -> None:
        """Add a test for each check."""
        results.results.pop(PLACEHOLDER, None)
        cells = {grade_id(cell): cell for cell in results.notebook.cells}
        not_marked = []
        for name in self._points:
            found = self._results(name, cells[name], results.notebook)
            results.results[name] = self._test(name, found)
            if lowest_score(found) is None:
                not_marked.append(name)
        if results.has_catastrophic_failure():
            not_marked += _recover(results)
        if not_marked:
            self._leave_for_a_person(results, not_marked)

    def _test(self, name: str, found: list[Result]) -> Any:
        """Only the verdict of a check that students have is public."""
        from otter.test_files import ExceptionTestFile, TestCase
        from otter.test_files.abstract_test import TestCaseResult

        points, score = self._points[name], lowest_score(found)
        test = ExceptionTestFile(name, name, [])
        for number, result in enumerate(found):
            is_first = number == 0
            is_public = is_first and self._may_show(name, result)
            title = "check" if is_public else "hidden test"
            case = TestCase(title, "", not is_public, points if is_first else 0, None, None)
            test.test_cases.append(case)
            test.test_case_results.append(TestCaseResult(case, result.text, result.score == 1))
        test.update_score(NO_SCORE if score is None else points * score)
        return test

    def _leave_for_a_person(self, results: Any, names: list[str]) -> None:
        notice = f"Not marked: {', '.join(names)}. A person must give these their points."
        print(notice)
        results.set_output(f"{notice} The total of {NO_TOTAL} only stands for that.")
        results.to_gradescope_dict = partial(_for_gradescope, results)  # otter has no later hook
        self._settings.print_score = False  # otter's own total would count the missing scores as 0

    def _results(self, name: str, cell: NotebookNode, notebook: NotebookNode) -> list[Result]:
        if AUTOTEST.search(cell.source):
            return [Result(None, "Not marked: run `mrlab otter` again, to write out the tests.")]
        found = results_of(cell, notebook) or [Result(1.0, "It ran without an error.")]
        if name in self._put_back and lowest_score(found) != 1:
            return [Result(None, "Not marked: this cell was missing, and fails where it was put.")]
        return found

    def _may_show(self, name: str, first: Result) -> bool:
        public, has_hidden, _ = self._sources[name].partition("BEGIN HIDDEN TESTS")
        if not has_hidden:
            return True
        return bool(_CHECK.search(public)) and not first.is_error


def _for_gradescope(results: Any, settings: Any) -> dict[str, Any]:
    """JSON has no NaN. Gradescope lets a test go without a score, if the whole file has one."""
    output: dict[str, Any] = type(results).to_gradescope_dict(results, settings)
    for test in output["tests"]:
        if math.isnan(test.get("score", 0)):
            del test["score"]
    output["score"] = NO_TOTAL
    return output


def _recover(results: Any) -> list[str]:
    """otter gives 0 for everything if its own last cell fails, as it does after an `os.chdir`.

    The checks' scores are in the notebook, and stand. Return the other tests, which are lost.
    """
    from otter.nbmeta_config import NBMetadataConfig
    from otter.test_files import create_test_file

    results._catastrophic_error = None  # there is no public way to withdraw it
    files = (file for file in Path("tests").glob("*.py") if file.stem != PLACEHOLDER)
    lost = [create_test_file(str(file), NBMetadataConfig({})) for file in files]
    for test in lost:
        test.update_score(NO_SCORE)
        results.results[test.name] = test
    return [test.name for test in lost]
