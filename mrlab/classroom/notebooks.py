"""Make a student's copy of a solved notebook, which is in nbgrader's format.

Where nbgrader would put `raise NotImplementedError`, which stops Run All, a student gets the lines
of the solution that start with `# >`, or else `...`.
"""

import copy
import re
from pathlib import Path
from typing import Any

import nbformat

from mrlab.classroom.verdicts import fingerprint
from mrlab.errors import InputError, OutputError

BLANK = "...  # your code here"

_STARTER = re.compile(r"(\s*)# >(?: |$)(.*)")
_DEFINITION = re.compile(r"^(\w+) = (?:[\w.]+\.)?(?:Exercise|Question)\(", re.MULTILINE)


def read_notebook(path: Path) -> Any:
    """Read a notebook, or say which file is not one."""
    try:
        return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} cannot be read as a notebook: {str(error)[:200]}") from None


def clear_solutions(notebook: Any) -> None:
    """Take the solutions out, and tell each exercise what its answer cells now hold."""
    for cell in notebook.cells:
        source = _without(cell.source, "SOLUTION", cell.cell_type == "code")
        if source == cell.source and cell.metadata.get("nbgrader", {}).get("solution"):
            source = BLANK if cell.cell_type == "code" else "YOUR ANSWER HERE"
        if cell.cell_type == "code" and re.search(r"\bseal\(", source):
            raise InputError(
                "A cell calls seal(...), so students could read the answer. "
                "Run it once yourself, and paste the text that it gives in its place."
            )
        cell.source = source
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for at, cell in enumerate(code):
        for name in _DEFINITION.findall(cell.source):
            between: list[str] = []
            for later in code[at + 1 :]:
                if re.search(rf"\b{name}\.check\(", later.source):
                    cell.source += f"\n{name}.handed_out = {between}".replace("'", '"')
                    cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
                    break
                between.append(fingerprint(later.source))


def student_copy(solved: Any) -> Any:
    """Return a notebook with no solution, hidden test, mark scheme or output."""
    notebook = copy.deepcopy(solved)
    for cell in notebook.cells:
        cell.source = _without(_without(cell.source, "HIDDEN TESTS"), "MARK SCHEME").rstrip()
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    clear_solutions(notebook)
    notebook.metadata.pop("widgets", None)
    for number, cell in enumerate(notebook.cells):
        if "id" in cell:
            cell.id = f"cell-{number}"
    notebook.metadata["mrlab"] = {"handed_out": _fingerprint(notebook)}
    return notebook


def _without(source: str, region: str, is_code: bool | None = None) -> str:
    """Cut out each region. If `is_code` is given, leave a stub in its place."""
    kept: list[str] = []
    starter: list[str] | None = None
    for line in source.split("\n"):
        begins, ends = f"BEGIN {region}" in line, f"END {region}" in line
        if (begins and starter is not None) or (ends and starter is None):
            raise InputError(f"{line.strip()!r} is out of turn in the cell {source[:60]!r}.")
        if begins:
            starter, indent = [], line[: len(line) - len(line.lstrip())]
        elif starter is None:
            kept.append(line)
        elif ends:
            if is_code is not None:
                kept += starter or [indent + (BLANK if is_code else "YOUR ANSWER HERE")]
            starter = None
        elif is_code and (found := _STARTER.fullmatch(line)):
            starter.append((found[1] + found[2]).rstrip())
    if starter is not None:
        raise InputError(f"The cell {source[:60]!r} has BEGIN {region} but no END {region}.")
    return "\n".join(kept)


def _fingerprint(notebook: Any) -> str:
    return fingerprint("\n".join(cell.source for cell in notebook.cells))


def stale_copies(solved: Path, handed_out: Path) -> dict[Path, str]:
    """Return the text of each student copy that is missing or out of date."""
    sources = [solved] if solved.is_file() else sorted(solved.glob("*.ipynb"))
    if not sources:
        raise InputError(f"There are no notebooks in {solved}.")
    stale = {}
    for source in sources:
        notebook, target = read_notebook(source), handed_out / source.name
        try:
            text = nbformat.writes(student_copy(notebook)) + "\n"  # type: ignore[no-untyped-call]
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        if not target.exists() or target.read_bytes().replace(b"\r\n", b"\n") != text.encode():
            stale[target] = text
    return stale


def write_copies(copies: dict[Path, str]) -> None:
    """Write student copies, but never over a notebook that someone has worked in."""
    for target in filter(Path.exists, copies):
        old = read_notebook(target)
        if old.metadata.get("mrlab", {}).get("handed_out") != _fingerprint(old):
            raise OutputError(
                f"{target} is not an untouched student copy, so nothing was written. "
                "Move or delete it, or name another folder."
            )
    try:
        for target, text in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise OutputError(f"Cannot write {error.filename}: {error.strerror}.") from None
