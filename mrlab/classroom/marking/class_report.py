"""A class's marks: their totals, `grades.csv`, and the lines that `mrlab mark` prints."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mrlab.classroom.exercises.budgets import LIMITS
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.marks import Mark
from mrlab.classroom.marking.submissions import Download, Submission
from mrlab.errors import plural
from mrlab.views.text import clip, visible

_NOT_IN_FILE_NAMES = re.compile(r"[/\\\x00-\x1f]")
_WIDEST_NAME = 32


@dataclass(frozen=True)
class ClassReport:
    """Every student's mark for every exercise."""

    assignment: Assignment
    download: Download
    marks: Mapping[Submission, Mapping[str, Mark]]
    notices: Sequence[str]  # about files that changed during marking

    def points(self, marks: Mapping[str, Mark]) -> float | None:
        """Add up some of one student's marks, unless one of them is missing."""
        total = 0.0
        for name, mark in marks.items():
            if mark.score is None:
                return None
            total += self.assignment.points[name] * mark.score
        return round(total, 2)

    def out_of(self, marks: Mapping[str, Mark]) -> str:
        """Return a total in words, such as "3 of 4"."""
        earned, most = self.points(marks), sum(self.assignment.points[name] for name in marks)
        return "not marked" if earned is None else f"{earned:g} of {most:g}"

    @cached_property
    def unmarked(self) -> list[tuple[Submission, str, Mark]]:
        """Each answer that a person must mark, with its student and its exercise."""
        return [
            (student, name, mark)
            for student, own in self.marks.items()
            for name, mark in own.items()
            if mark.score is None
        ]

    @cached_property
    def pages(self) -> dict[Submission, str]:
        """The name of each student's feedback page. No two differ only in case."""
        counts = Counter(student.name.casefold() for student in self.marks)
        pages: dict[Submission, str] = {}
        taken: set[str] = set()
        for student in self.marks:
            name = student.name if counts[student.name.casefold()] == 1 else student.label
            name = _NOT_IN_FILE_NAMES.sub("_", name)[:60]
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
            pages[student] = f"{name}.html"
        return pages

    def grades(self) -> str:
        """Return the text of grades.csv."""
        rows = [self._row(student) for student in self.marks]
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(heading for heading, _ in rows[0])
        writer.writerows([_as_text(cell) for _, cell in row] for row in rows)
        return f"\ufeff{text.getvalue()}"  # without this mark, Excel does not read UTF-8

    def _row(self, student: Submission) -> list[tuple[str, object]]:
        own = self.marks[student]
        row: list[tuple[str, object]] = [("student", student.name)]
        if self._has_ids:
            row.append(("id", student.id))
        row.append(("total", self.points(own)))
        for name, mark in own.items():
            row.append((name, self.points({name: mark})))
            row += [(f"{name} status", mark.status), (f"{name} message", mark.headline)]
            row += [(f"{name} {cost}", mark.costs.get(cost)) for cost, *_ in LIMITS.values()]
        row += [(f"{name} answer", mark.answer) for name, mark in own.items()]
        return [*row, ("note", student.note)]

    @cached_property
    def _has_ids(self) -> bool:
        return any(student.id for student in self.marks)

    def lines(self) -> Iterator[str]:
        """Yield a line for each student: the total, and what was marked."""
        width = min(_WIDEST_NAME, max(len(student.label) for student in self.marks))
        for student, own in self.marks.items():
            found = "; ".join(dict.fromkeys(mark.answer for mark in own.values() if mark.answer))
            note = f" ({student.note})" if student.note else ""
            line = (
                f"  {student.label:<{width}}  {self.out_of(own):<10}  {found or 'no answer'}{note}"
            )
            yield visible(line)


def describe(download: Download) -> Iterator[str]:
    """Say how many students were found, and which files are nobody's."""
    source = f" in a download from {download.source}" if download.source else ""
    yield f"Found {plural(len(download.submissions), 'student')}{source}."
    if download.strays:
        names = ", ".join(path.name for path in download.strays)
        yield visible(f"Passed over, as no student's work: {clip(names, 2000)}")


def _as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{visible(cell)}" if is_formula else visible(cell)
