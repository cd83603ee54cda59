"""What nbgrader and otter-grader share: the cells that earn points, and the scores that they show.

While one of them marks, a check does not raise. It shows its verdict with the score in the output's
metadata, and the cell earns its points times the lowest score that it showed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

AUTOTEST = re.compile(r"(?m)^\s*#.*AUTOTEST")

# What a cell raises for want of a file, a package or someone at the keyboard.
_OUTSIDE_ERRORS = (
    "FileNotFoundError",
    "InputError",
    "ModuleNotFoundError",
    "PermissionError",
    "StdinNotImplementedError",
)


@dataclass(frozen=True)
class Result:
    """A verdict or an error that a cell showed."""

    score: float | None  # None if the answer could not be marked
    text: str
    is_error: bool = False


def results_of(cell: NotebookNode, notebook: NotebookNode) -> list[Result]:
    """Return each verdict and each error of a check cell, unless they may be this computer's fault.

    A right answer fails too if a cell up to its check wants a file that only the student has.
    """
    found = _shown_by(cell)
    loses_points = any(result.score not in (1, None) for result in found)
    if loses_points and (error := _outside_error(notebook.cells[: notebook.cells.index(cell) + 1])):
        reason = f"a cell stopped with {error}, and may have worked where it was written"
        return [Result(None, f"Not marked: {reason}.")]
    return found


def _outside_error(cells: Sequence[NotebookNode]) -> str:
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    errors = (str(output.ename) for output in outputs if output.output_type == "error")
    return next((error for error in errors if error in _OUTSIDE_ERRORS), "")


def _shown_by(cell: NotebookNode) -> list[Result]:
    found = []
    for output in cell.outputs:
        if output.output_type == "error":
            found.append(Result(0.0, f"{output.ename}: {output.evalue}", is_error=True))
        elif "score" in (own := output.get("metadata", {}).get("mrlab", {})):
            found.append(Result(own["score"], output.data["text/plain"]))
    return found


def lowest_score(results: list[Result]) -> float | None:
    """Return a cell's score, or None if one of its checks could not mark the answer."""
    scores = [result.score for result in results if result.score is not None]
    return min(scores) if len(scores) == len(results) else None


def grade_id(cell: NotebookNode) -> str:
    """Return the name that nbgrader's format gives a code cell, or an empty string."""
    kind = cell.metadata.get("nbgrader", {})
    return str(kind.get("grade_id", "")) if cell.cell_type == "code" else ""


def is_autograded(cell: NotebookNode) -> bool:
    """Say whether a cell is of the kind "Autograder tests"."""
    kind = cell.metadata.get("nbgrader", {})
    return bool(cell.cell_type == "code" and kind.get("grade") and not kind.get("solution"))


def node(**fields: object) -> NotebookNode:
    """Return a cell or an output that has not been run."""
    return NotebookNode(metadata=NotebookNode(), execution_count=None, **fields)  # type: ignore[no-untyped-call]
