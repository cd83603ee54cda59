"""Have nbgrader hand out the same blanks and starters as `mrlab exercises` does."""

from typing import Any

from mrlab.classroom.notebooks import clear_solutions
from mrlab.errors import MRLabError


def configure(config: Any) -> None:
    """Call this from `nbgrader_config.py`, as `configure(get_config())`."""
    try:
        from nbgrader.converters import GenerateAssignment
        from nbgrader.preprocessors import ClearSolutions
    except ImportError:
        raise MRLabError('Marking needs nbgrader: pip install "mrlab[teach]"') from None

    class ClearToStarters(ClearSolutions):  # type: ignore[misc]
        def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
            clear_solutions(notebook)
            return notebook, resources

    steps = GenerateAssignment.preprocessors.default()
    config.GenerateAssignment.preprocessors = [
        ClearToStarters if step is ClearSolutions else step for step in steps
    ]
