"""Find an answer that leans on something which another run of a cell has left in the kernel.

Many answers call their functions `mapper` and `reducer`. So after `def maper`, `Job(mapper)` does
not fail: it takes some earlier mapper. Using an earlier cell's function on purpose is fine.
"""

import inspect
from difflib import get_close_matches
from typing import Any

from mrlab.classroom.exercises.cells import Borrowed, CellRun
from mrlab.classroom.exercises.verdicts import NOT_YET, Verdict
from mrlab.engine.stages import parameters_of

_MISTAKE = "misspelt name"


def misnamed(run: CellRun, checked: list[str]) -> Verdict | None:
    """Return the verdict on a cell that defines a function under one name and uses another."""
    unused = [name for name in run.unused if name not in checked]
    for name, borrowed in run.borrowed.items():
        if meant := _meant_for(name, borrowed, unused, run):
            source = "no cell has defined" if borrowed.value is None else "is left from before"
            return Verdict.of(
                NOT_YET,
                f"Your answer cell defines `{meant}` but uses `{name}`, which {source}.",
                ("hint", f"Nothing uses `{meant}`. Should the two names be the same?"),
                mistake=_MISTAKE,
            )
        if borrowed.is_from_same_cell:
            return Verdict.of(
                NOT_YET,
                f"Your answer cell uses `{name}`, which is left from an earlier run of that cell.",
                ("hint", "Put its definition back. If you moved it, run its new cell first."),
                mistake=_MISTAKE,
            )
    return None


def _meant_for(name: str, borrowed: Borrowed, unused: list[str], run: CellRun) -> str | None:
    """Return the unused function that is spelt much like a name, or that could take its place."""
    by_lower_case = {each.lower(): each for each in unused}
    if near := get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.8):
        return by_lower_case[near[0]]
    wanted = _parameters(borrowed.value)
    alike = (each for each in unused if wanted and _parameters(run.values.get(each)) == wanted)
    return next(alike, None)


def _parameters(function: Any) -> list[str]:
    return list(parameters_of(function) or ()) if inspect.isfunction(function) else []
