"""Read a class list: a gradebook or another spreadsheet's export, or a name on each line."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mrlab import inputs
from mrlab.classroom.exercises.cases import read_all
from mrlab.classroom.marking.naming import letters
from mrlab.errors import InputError, brief
from mrlab.inputs.base import Input

# Headings, without case, spaces or punctuation. The first group that a table has is used.
_NAME_HEADINGS = [
    ["(first|given|fore)names?", "(last|family|sur)names?"],
    ["(first|given|fore)names?", "name"],
    ["name", "(last|family|sur)names?"],
    ["(full|student|display)?names?"],
    ["students?"],
]
# What a download calls a student: Canvas's ID, Moodle's Identifier and Blackboard's Username.
_ID_HEADINGS = ["identifier", "username", "id", "(student|user)(id|number)|idnumber"]
_CANVAS_HEADINGS = {"ID", "Section"}
_CANVAS_OTHERS = ("pointspossible", "manualposting", "studenttest", "teststudent")
_LINES_ABOVE_HEADER = 5


@dataclass(frozen=True)
class Student:
    """One row of a class list."""

    name: str
    id: str = ""


def read_class(path: Path, columns: Sequence[str] = (), encoding: str = "utf-8") -> list[Student]:
    """Return the students. `columns` are the headings whose cells make up a name."""
    try:
        lines = [record.value for record in read_all(inputs.text(path, encoding=encoding))]
    except InputError as error:
        raise InputError(f"{error.problem}{_about_encodings(path)}") from None
    try:
        students = _read_students(path, lines, columns, encoding)
    except InputError as error:
        if not error.python_advice:
            raise
        advice = "Correct the list in a spreadsheet, and save it as CSV."
        raise InputError(f"{error.problem}\n{advice}") from None
    if not students:
        raise InputError(f"{path.name} names no students.")
    return students


def _about_encodings(path: Path) -> str:
    if not path.is_file():
        return ""
    return (
        '\nSave it as "CSV UTF-8", or say what it is: --encoding cp1252 for Excel\'s plain CSV, '
        "or --encoding utf-16 for its Unicode text and for Blackboard's gradebook."
    )


def _read_students(
    path: Path, lines: Sequence[str], columns: Sequence[str], encoding: str
) -> list[Student]:
    groups = [[re.escape(letters(column)) for column in columns]] if columns else _NAME_HEADINGS
    for number, line in enumerate(lines[: _LINES_ABOVE_HEADER + 1], 1):
        for group in groups:
            if all(_find(pattern, re.split("[,;\t]", line)) for pattern in group):
                table = inputs.table(path, types=str, header=number, footer=0, encoding=encoding)
                return list(_students_in(table, group))
    if not (columns or path.suffix.lower() in (".csv", ".tsv")):
        return [Student(line.strip()) for line in lines if line.strip()]
    if not columns:
        with suppress(InputError):  # one column needs no header
            table = inputs.table(path, types=str, names=["name"], encoding=encoding)
            return list(_students_in(table, ["name"]))
    raise InputError(
        f"{path.name} has no column called {' and '.join(columns) or 'Name'}: it starts with "
        f"{brief(''.join(lines[:1]))}.\nGive it a header row, and choose with --column HEADING."
    )


def _students_in(table: Input, patterns: Sequence[str]) -> Iterator[Student]:
    for record in read_all(table):
        row = record.value
        if not any(row.values()) or _is_canvas_extra(row):
            continue
        cells = (row[_find(pattern, row)] or "" for pattern in patterns)
        name = " ".join(" ".join(cells).split())
        if not name:
            raise InputError(f"{record.place} has no name. Add one, or delete the row.")
        yield Student(name, _id_in(row))


def _is_canvas_extra(row: Mapping[str, str | None]) -> bool:
    """Canvas puts rows of settings under the header, with no ID, and adds its Test Student."""
    cells = {letters(cell or "") for cell in row.values()}
    if not cells.isdisjoint(_CANVAS_OTHERS) or {"student", "test"} <= cells:
        return True
    return row.keys() >= _CANVAS_HEADINGS and not (row["ID"] or row["Section"])


def _id_in(row: Mapping[str, str | None]) -> str:
    for pattern in _ID_HEADINGS:
        if heading := _find(pattern, row):
            cell = (row[heading] or "").strip()
            # Moodle writes "Participant 123", in the course's language.
            return re.sub(r"^\D+(?=\d+$)", "", cell) if pattern == "identifier" else cell
    return ""


def _find(pattern: str, headings: Iterable[str]) -> str | None:
    return next((heading for heading in headings if re.fullmatch(pattern, letters(heading))), None)
