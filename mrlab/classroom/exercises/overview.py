"""A student's progress at a glance: in this notebook, or in every saved notebook of a folder."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.classroom.exercises import cells
from mrlab.classroom.exercises.checks import SOLVED
from mrlab.classroom.exercises.faults import is_blank
from mrlab.classroom.exercises.verdicts import (
    CORRECT,
    NOT_ATTEMPTED,
    NOT_MARKED,
    NOT_YET,
    TONES,
    exercises,
    statuses,
)
from mrlab.errors import InputError, plural
from mrlab.views import svg, theme
from mrlab.views.picture import WIDTH, Picture

_CHANGED = "Changed since its check"
_MARKS = {CORRECT: "[x]", NOT_YET: "[!]", _CHANGED: "[?]", NOT_MARKED: "[?]", NOT_ATTEMPTED: "[ ]"}
_BEST_FIRST = list(_MARKS)
_TICK, _CROSS, _DASH = "M-4.5 0l3 3.5 6-7", "M-3.5-3.5l7 7m0-7l-7 7", "M-4 0h8"
_SHAPES = {CORRECT: _TICK, NOT_YET: _CROSS, _CHANGED: _DASH, NOT_MARKED: _DASH}
_ROW = 24


class _SavedCheck(NamedTuple):
    title: str
    status: str
    source: str


def progress(folder: str | os.PathLike[str] | None = None) -> Picture:
    """Show how each exercise stands: this notebook's, or those last saved in a folder.

    >>> print(progress("."))
    0 of 0 exercises correct
    """
    if folder is None:
        return _draw({title: [status] for title, status in _in_this_notebook().items()})
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}.")
    return _draw(_in_folder(root))


def _in_this_notebook() -> dict[str, str]:
    """Return each status by title. The saved file speaks for the cells that have not run."""
    found = {check.title: check.status for check in _checks_of_own_file() if check.title}
    answers = cells.notebook.answers if cells.notebook else {}
    for title in exercises:
        last, judged = statuses.get(title, (NOT_ATTEMPTED, ()))
        if title in answers:
            run = answers[title]
            found[title] = _status(last, judged, run.fingerprint, Path())
            is_own_work = run.fingerprint not in exercises[title].handed_out
            has_failed = run.error is not None and not is_blank(run.error)
            if found[title] == NOT_ATTEMPTED and is_own_work and has_failed:
                found[title] = NOT_YET  # its error stopped Run All before the check
        elif judged or title not in found:
            found[title] = last
    return found


def _checks_of_own_file() -> list[_SavedCheck]:
    """Find the running notebook in its folder, by the cells that have run.

    Not every front end tells the kernel the notebook's name, and a rename leaves that out of date.
    """
    if cells.notebook is None:
        return []
    told = Path(str(cells.notebook.names.get("__session__", ""))).name
    best: tuple[int, bool] = 0, True
    own: list[_SavedCheck] = []
    for path in sorted(Path().glob("*.ipynb")):
        with suppress(InputError):
            saved = _cells_of(path)
            checks = list(_saved_checks(saved, path.parent))
            ran = cells.notebook.seen.intersection(cells.fingerprint(c.source) for c in saved)
            likeness = len(ran), path.name == told
            could_be = path.name == told or not exercises.keys().isdisjoint(c.title for c in checks)
            if could_be and likeness > best:
                best, own = likeness, checks
    return own


def _in_folder(root: Path) -> dict[str, list[str]]:
    """Return the statuses in each notebook. Among copies of one, each exercise's best counts."""
    rows: dict[str, list[str]] = {}
    originals: dict[tuple[str, ...], str] = {}  # a copy has the same start, and the same checks
    paths = [*root.glob("*.ipynb"), *root.glob("exercises/*.ipynb")]
    for path in sorted(paths, key=lambda path: path.stem):
        try:
            saved = _cells_of(path)
        except InputError:
            if path.is_file() and path.stat().st_size:
                rows[f"{path.name} cannot be read"] = []
            continue
        if checks := list(_saved_checks(saved, path.parent)):
            name = originals.setdefault((saved[0].source, *(c.source for c in checks)), path.stem)
            found = [check.status for check in checks]
            both = zip(found, rows.get(name, found))
            rows[name] = [min(two, key=_BEST_FIRST.index) for two in both]
    return rows


def _cells_of(path: Path) -> list[Any]:
    from mrlab.classroom.exercises.notebooks import read_notebook  # nbformat is slow to import

    return list(read_notebook(path).cells)


def _status(last: str, judged: Sequence[str], now: str | None, folder: Path) -> str:
    """Return an answer's status from its last verdict, the cells behind that, and its cell now."""
    if now is None or now in judged:
        return last
    if (folder / SOLVED / now).exists():
        return CORRECT
    return _CHANGED if judged and last != NOT_ATTEMPTED else last


def _saved_checks(saved: Sequence[Any], folder: Path) -> Iterator[_SavedCheck]:
    """Read each check's verdict from the output that was saved with it."""
    from mrlab.classroom.exercises.notebooks import definitions, is_answer_cell, title_checked

    answer, titles = None, dict[str, str]()
    for cell in saved:
        if cell.cell_type != "code":
            continue
        titles |= definitions(cell.source)
        if is_answer_cell(cell):
            answer = cell
        is_graded = cell.metadata.get("nbgrader", {}).get("grade")
        if not (is_graded and re.search(r"\bcheck\(", cell.source)):
            continue
        last, judged = _last_verdict(cell)
        if answer and _has_failed(answer):
            # The error came after the check, or it stopped Run All before the check.
            last = {CORRECT: _CHANGED, NOT_ATTEMPTED: NOT_YET}.get(last, last)
        now = cells.fingerprint(answer.source) if answer else None
        title = title_checked(cell.source, titles)
        yield _SavedCheck(title, _status(last, judged, now, folder), cell.source)
        answer = None


def _has_failed(answer: Any) -> bool:
    """Say whether a saved cell shows an error, other than that of nbgrader's blank."""
    errors = {output["ename"] for output in answer.outputs if "ename" in output}
    return bool(errors - {NotImplementedError.__name__})


def _last_verdict(check: Any) -> tuple[str, list[str]]:
    """Return the status that a cell last showed, and the fingerprints of the cells behind it."""
    for output in reversed(check.outputs):
        facts = output.get("metadata", {}).get("mrlab", {})
        # Up to 0.2.0, the status was saved only as the first words of the text.
        status = facts.get("status") or output.get("data", {}).get("text/plain", "").split(":")[0]
        if status in TONES:
            return status, facts.get("cells", [])
    return NOT_ATTEMPTED, []


def _draw(rows: Mapping[str, Sequence[str]]) -> Picture:
    every = [status for row in rows.values() for status in row]
    done = every.count(CORRECT)
    text = [f"{done} of {plural(len(every), 'exercise')} correct"]
    body = [
        svg.text(4, 16, text[0], size=15, bold=True),
        svg.rect(300, 10, 320, 12, rx=6, fill=theme.PANEL, stroke=theme.RULE),
    ]
    if done:
        body.append(svg.rect(300, 10, 320 * done / len(every), 12, rx=6, fill=theme.GOOD.strong))
    for number, (name, row) in enumerate(rows.items()):
        y = 46 + _ROW * number
        said = row[0].lower() if len(row) == 1 else f"{row.count(CORRECT)} of {len(row)}"
        body.append(svg.text(4, y, name, width=286 if row else 600))
        if not row:
            text.append(f"  {name}")
            continue
        body += (_mark(309 + _ROW * at, y, status) for at, status in enumerate(row))
        body.append(svg.text(306 + _ROW * len(row), y, said, size=13, fill=theme.MUTED))
        text.append(f"  {''.join(_MARKS[status] for status in row)} {name}: {said}")
    return Picture(WIDTH, 38 + _ROW * len(rows), "".join(body), "\n".join(text))


def _mark(x: float, y: float, status: str) -> str:
    tone, shape = TONES.get(status, theme.GREY), _SHAPES.get(status)
    parts = [svg.tag("circle", r=9, fill=tone.soft if shape else "none", stroke=tone.strong)]
    if shape:
        parts.append(svg.tag("path", d=shape, fill="none", stroke=theme.INK, stroke_width=2))
    return svg.group(*parts, x=x, y=y)
