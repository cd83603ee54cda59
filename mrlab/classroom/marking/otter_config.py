"""Take from a solved notebook all that `OtterPlugin` needs to mark its copies."""

import re
from pathlib import Path

from nbformat import NotebookNode

from mrlab.classroom.exercises.notebooks import clear_solutions, read_notebook
from mrlab.classroom.marking.graded_cells import (
    AUTOTEST,
    grade_id,
    is_autograded,
)
from mrlab.errors import InputError, MRLabError

_PLUGIN = "mrlab.classroom.marking.OtterPlugin"
_CODE = re.compile(r"(?m)^\s*[^#\s]")
_TEMPLATES = "autotests.yml"


def otter_config(solved: Path) -> dict[str, object]:
    """Return what `otter_config.json` must hold to mark copies of a solved notebook."""
    notebook = read_notebook(solved)
    if any(cell.cell_type == "code" and AUTOTEST.search(cell.source) for cell in notebook.cells):
        notebook = _with_autotests_written_out(notebook, solved)
    clear_solutions(notebook)
    sources, points = {}, {}
    for cell in filter(grade_id, notebook.cells):
        name, kind = grade_id(cell), cell.metadata.nbgrader
        if is_autograded(cell):
            if not _CODE.search(cell.source):
                raise InputError(
                    f"The cell {name!r} has no test, so a blank would earn its points."
                )
            points[name] = kind["points"]
        if is_autograded(cell) or kind.get("locked"):
            sources[name] = cell.source
    if not points:
        raise InputError(f"{solved} has no cell of nbgrader's kind 'Autograder tests'.")
    order = list(filter(None, map(grade_id, notebook.cells)))
    return {"plugins": [{_PLUGIN: {"sources": sources, "points": points, "order": order}}]}


def _with_autotests_written_out(notebook: NotebookNode, solved: Path) -> NotebookNode:
    """`### AUTOTEST x` is only a comment, until nbgrader runs the solution and writes the tests."""
    try:
        from nbgrader.preprocessors import InstantiateTests
    except ImportError:
        raise MRLabError('### AUTOTEST needs nbgrader: pip install "mrlab[teach]"') from None
    folder = solved.resolve().parent
    places = [folder, Path.cwd(), *folder.parents[:2]]  # the last is the course's, above source/
    templates = next((p / _TEMPLATES for p in places if (p / _TEMPLATES).is_file()), None)
    if templates is None:
        raise InputError(
            f"{solved} has ### AUTOTEST lines, which need nbgrader's {_TEMPLATES}.\n"
            "Put that file beside the notebook, or write the tests out."
        )
    step = InstantiateTests(autotest_filename=str(templates))
    try:
        written: NotebookNode = step.preprocess(notebook, {"metadata": {"path": str(folder)}})[0]
    except Exception as error:  # the solution's own, or one of nbgrader's many kinds
        raise InputError(f"nbgrader cannot write the AUTOTEST tests of {solved}: {error}") from None
    return written
