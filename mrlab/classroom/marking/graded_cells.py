"""What nbgrader and otter-grader share: the cells that earn points, and the scores that they show.

While one of them marks, a check does not raise. It shows its verdict with the score in the output's
metadata, and the cell earns its points times the lowest score that it showed.
"""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

AUTOTEST = re.compile(r"(?m)^\s*#.*AUTOTEST")


@dataclass(frozen=True)
class Result:
    """A verdict or an error that a cell showed."""

    score: float | None  # None if the answer could not be marked
    text: str
    is_error: bool = False


def results_of(cell: NotebookNode) -> list[Result]:
    """Return each verdict and each error in a cell's outputs."""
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
