"""Steps that replace nbgrader's own, for starter code, partial credit and hidden inputs."""

import math
import os
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from mrlab.classroom.exercises.notebooks import clear_hidden_inputs, clear_solutions
from mrlab.classroom.exercises.regions import without_region
from mrlab.classroom.exercises.verdicts import PARTIAL_CREDIT
from mrlab.classroom.marking.graded_cells import (
    grade_id,
    is_autograded,
    lowest_score,
    node,
    results_of,
)
from mrlab.errors import MRLabError

Resources = dict[str, Any]  # what nbgrader passes from one step to the next
Processed = tuple[NotebookNode, Resources]

_NOT_MARKED = "mrlab_not_marked"
_RAW_SCORE, _SCORE = -4, -2  # columns of the file that `nbgrader export` writes


def configure(config: Any) -> None:
    """Call this from `nbgrader_config.py`, as `configure(get_config())`."""
    try:
        from nbgrader import converters, plugins, preprocessors
    except ImportError:
        raise MRLabError('Marking needs nbgrader: pip install "mrlab[teach]"') from None

    class ClearToStarters(preprocessors.ClearSolutions):  # type: ignore[misc]
        def preprocess(self, notebook: NotebookNode, resources: Resources) -> Processed:
            clear_solutions(notebook)
            return notebook, resources

    class ClearAllThatIsHidden(preprocessors.ClearHiddenTests):  # type: ignore[misc]
        def preprocess(self, notebook: NotebookNode, resources: Resources) -> Processed:
            _clear_hidden(notebook)
            return notebook, resources

    class ExecuteForScores(preprocessors.Execute):  # type: ignore[misc]
        def preprocess(self, notebook: NotebookNode, resources: Resources) -> Processed:
            os.environ[PARTIAL_CREDIT] = "1"
            try:
                notebook, resources = super().preprocess(notebook, resources)
            finally:
                del os.environ[PARTIAL_CREDIT]
            resources[_NOT_MARKED] = _put_points_first(notebook)
            return notebook, resources

    class SaveOrLeaveForAPerson(preprocessors.SaveAutoGrades):  # type: ignore[misc]
        def preprocess(self, notebook: NotebookNode, resources: Resources) -> Processed:
            notebook, resources = super().preprocess(notebook, resources)
            _leave_for_a_person(resources.get(_NOT_MARKED, []), resources["nbgrader"], self.log)
            return notebook, resources

    class GetOnlyGradesThatExist(preprocessors.GetGrades):  # type: ignore[misc]
        def preprocess(self, notebook: NotebookNode, resources: Resources) -> Processed:
            notebook, resources = super().preprocess(notebook, resources)
            _withhold_missing_scores(notebook, resources["nbgrader"])
            return notebook, resources

    class ExportOnlyWhatIsMarked(plugins.CsvExportPlugin):  # type: ignore[misc]
        def export(self, gradebook: Any) -> None:
            super().export(gradebook)
            _empty_unmarked_scores(Path(self.to or "grades.csv"), gradebook, self.log)

    replacements = {
        preprocessors.ClearSolutions: ClearToStarters,
        preprocessors.ClearHiddenTests: ClearAllThatIsHidden,
        preprocessors.Execute: ExecuteForScores,
        preprocessors.SaveAutoGrades: SaveOrLeaveForAPerson,
        preprocessors.GetGrades: GetOnlyGradesThatExist,
    }

    def replaced(steps: Any) -> list[type]:
        return [replacements.get(step, step) for step in steps.default()]

    config.GenerateAssignment.preprocessors = replaced(converters.GenerateAssignment.preprocessors)
    config.Autograde.autograde_preprocessors = replaced(
        converters.Autograde.autograde_preprocessors
    )
    feedback = replaced(converters.GenerateFeedback.preprocessors)
    config.GenerateFeedback.preprocessors = [ClearAllThatIsHidden, *feedback]
    config.HTMLExporter.filters = {"round": _shown_score}
    config.ExportApp.plugin_class = ExportOnlyWhatIsMarked


def _clear_hidden(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if "HIDDEN TESTS" in cell.source:
            cell.source = without_region(cell.source, "HIDDEN TESTS").rstrip()
    clear_hidden_inputs(notebook)


def _put_points_first(notebook: NotebookNode) -> list[str]:
    """nbgrader takes a cell's first value for its points. Return the cells that are not marked."""
    not_marked = []
    for cell in filter(is_autograded, notebook.cells):
        if results := results_of(cell, notebook):
            score = lowest_score(results)
            if score is None:
                not_marked.append(grade_id(cell))
            points = cell.metadata.nbgrader.points
            earned = min(points, round(points * (score or 0), 4))
            data = NotebookNode({"text/plain": str(earned)})  # type: ignore[no-untyped-call]
            cell.outputs.insert(0, node(output_type="execute_result", data=data))
    return not_marked


def _leave_for_a_person(cells: list[str], where: dict[str, str], log: Any) -> None:
    from nbgrader.api import Gradebook

    if not cells:
        return
    with Gradebook(where["db_url"]) as gradebook:
        for name in cells:
            log.warning("Not marked: %s of %s needs a manual grade.", name, where["student"])
            grade = gradebook.find_grade(
                name, where["notebook"], where["assignment"], where["student"]
            )
            grade.auto_score, grade.needs_manual_grade = None, True
        gradebook.db.commit()


def _withhold_missing_scores(notebook: NotebookNode, where: dict[str, Any]) -> None:
    """A feedback page takes only numbers, so give it NaN, which `_shown_score` puts in words."""
    from nbgrader.api import Gradebook

    with Gradebook(where["db_url"]) as gradebook:
        submitted = gradebook.find_submission_notebook(
            where["notebook"], where["assignment"], where["student"]
        )
        missing = {grade.name for grade in submitted.grades if _is_missing(grade)}
    for cell in notebook.cells:
        if grade_id(cell) in missing:
            cell.metadata.nbgrader.score = where["score"] = math.nan


def _shown_score(number: float, precision: int = 0, method: Any = "common") -> float | str:
    """Takes the place of Jinja's `round`, through which the page passes every score."""
    from jinja2.filters import do_round

    return "not marked" if math.isnan(number) else do_round(number, precision, method)


def _empty_unmarked_scores(file: Path, gradebook: Any, log: Any) -> None:
    """nbgrader adds up a check that has no grade as 0, so such a total must not be exported."""
    unmarked = {
        (assignment.name, submission.student_id)
        for assignment in gradebook.assignments
        for submission in assignment.submissions
        if _has_unmarked_check(submission)
    }
    # nbgrader writes in the locale's encoding, and quotes nothing, not even a comma in a name.
    rows = [line.split(",") for line in file.read_text(encoding="locale").splitlines()]
    for row in rows:
        assignment, _, _, student, *_ = row
        if (assignment, student) in unmarked:
            log.warning("Not marked: the score of %s for %s is left empty.", student, assignment)
            row[_RAW_SCORE] = row[_SCORE] = ""
    file.write_text("".join(f"{','.join(row)}\n" for row in rows), encoding="locale")


def _has_unmarked_check(submission: Any) -> bool:
    grades = (grade for notebook in submission.notebooks for grade in notebook.grades)
    return any(map(_is_missing, grades))


def _is_missing(grade: Any) -> bool:
    return grade.cell_type == "code" and grade.auto_score is None and grade.manual_score is None
