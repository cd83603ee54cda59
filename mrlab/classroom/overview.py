"""A student's progress at a glance: in this notebook, or in every saved notebook of a folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mrlab.classroom.verdicts import CORRECT, NOT_ATTEMPTED, NOT_YET, TONES, statuses
from mrlab.errors import InputError, plural
from mrlab.views import svg, theme
from mrlab.views.picture import WIDTH, Picture

_MARKS = {CORRECT: "[x]", NOT_YET: "[!]", NOT_ATTEMPTED: "[ ]"}
_TICK, _CROSS = "M-4.5 0l3 3.5 6-7", "M-3.5-3.5l7 7m0-7l-7 7"
_ROW = 24


def progress(folder: str | os.PathLike[str] | None = None) -> Picture:
    """Show how each exercise stands: this notebook's, or those last saved in a folder.

    >>> print(progress("."))
    0 of 0 exercises correct
    """
    if folder is None:
        return _draw({title: [status] for title, status in statuses.items()})
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}.")
    paths = sorted([*root.glob("*.ipynb"), *root.glob("exercises/*.ipynb")])
    return _draw({path.stem: found for path in paths if (found := list(_saved(path)))})


def _saved(path: Path) -> Iterator[str]:
    """Read each check's verdict from the output that was saved with it."""
    from mrlab.classroom.notebooks import read_notebook

    for cell in read_notebook(path).cells:
        is_graded = cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("grade")
        if is_graded and ".check(" in cell.source:
            said = (out.get("data", {}).get("text/plain", "") for out in cell.outputs)
            found = (text.partition(":")[0] for text in said)
            yield next((status for status in found if status in TONES), NOT_ATTEMPTED)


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
        body.append(svg.text(4, y, name, width=286))
        body += (_mark(309 + _ROW * at, y, status) for at, status in enumerate(row))
        body.append(svg.text(306 + _ROW * len(row), y, said, size=13, fill=theme.MUTED))
        text.append(f"  {''.join(_MARKS[status] for status in row)} {name}: {said}")
    return Picture(WIDTH, 38 + _ROW * len(rows), "".join(body), "\n".join(text))


def _mark(x: float, y: float, status: str) -> str:
    tone, shape = TONES[status], {CORRECT: _TICK, NOT_YET: _CROSS}.get(status)
    parts = [svg.tag("circle", r=9, fill=tone.soft if shape else "none", stroke=tone.strong)]
    if shape:
        parts.append(svg.tag("path", d=shape, fill="none", stroke=theme.INK, stroke_width=2))
    return svg.group(*parts, x=x, y=y)
