"""The pages that `mrlab mark` writes: one for each student, and the lecturer's overview."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from mrlab import atomic
from mrlab.classroom.exercises.page import with_code
from mrlab.classroom.marking.class_report import ClassReport, describe
from mrlab.classroom.marking.cost_chart import cost_chart
from mrlab.classroom.marking.marks import Mark
from mrlab.classroom.marking.submissions import Submission
from mrlab.errors import plural
from mrlab.views.text import escape

_MOST_MISTAKES, _MOST_NAMES = 12, 6
_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.45 system-ui, sans-serif; max-width: 860px; margin: 1.5em auto; padding: 0 1em;
  overflow-wrap: break-word }
h1 { font-size: 1.6em; margin-bottom: .2em }
h2 { font-size: 1.25em; margin: 1.6em 0 .4em }
h3 { font-size: 1em; margin-bottom: .3em }
img { max-width: 100% }
small { display: block; opacity: .75 }
.table { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
.table th, .table td { text-align: left; vertical-align: top; padding: .35em .8em .35em 0;
  border-bottom: 1px solid #8884 }
.unmarked { border-left: 5px solid #d98200; background: #d9820018; padding: .1em 1em .6em;
  margin: 1em 0 }
.unmarked h2 { margin-top: .6em }
"""


def write_report(folder: Path, report: ClassReport) -> None:
    """Write `grades.csv`, `overview.html` and `feedback/NAME.html`."""
    atomic.write(folder / "grades.csv", report.grades())
    for student, name in report.pages.items():
        page = _page(student.label, _feedback(report, report.marks[student]))
        atomic.write(folder / "feedback" / name, page, parents=True)
    title = f"{report.assignment.file.stem}: {plural(len(report.marks), 'student')}"
    atomic.write(folder / "overview.html", _page(title, _overview(report)))


def _page(title: str, body: Iterable[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>"
        f"<body><h1>{escape(title)}</h1>{''.join(body)}</body></html>\n"
    )


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{with_code(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><tr>{head}</tr>{body}</table></div>'


def _link(report: ClassReport, student: Submission) -> str:
    address = quote(os.fsencode(report.pages[student]))
    return f'<a href="feedback/{address}">{escape(student.label)}</a>'


def _feedback(report: ClassReport, marks: Mapping[str, Mark]) -> Iterator[str]:
    yield f"<p>Total: <b>{report.out_of(marks)}</b></p>"
    for name, mark in marks.items():
        title = report.assignment.exercises[name].title
        yield f"<h2>{with_code(title)}: {report.out_of({name: mark})}</h2>"
        if mark.score is None:
            yield (
                '<div class="unmarked"><p>This is not a 0. Your answer could not be marked '
                f"automatically.</p><p>{with_code(mark.headline)}</p></div>"
            )
            continue
        yield mark.html
        if costs := [f"{amount:,} {cost}" for cost, amount in mark.costs.items()]:
            yield f"<p>Measured: {', '.join(costs)}.</p>"
        if mark.answer:
            yield f"<p><small>What was marked: {with_code(mark.answer)}.</small></p>"


def _overview(report: ClassReport) -> Iterator[str]:
    if report.unmarked:
        yield _unmarked(report)
    if report.notices:
        notices = "".join(f"<p>{escape(notice)}</p>" for notice in report.notices)
        yield f'<div class="unmarked"><h2>Files that changed</h2>{notices}</div>'
    yield f"<p>{'<br>'.join(map(escape, describe(report.download)))}</p>"
    for name, exercise in report.assignment.exercises.items():
        own = {student: marks[name] for student, marks in report.marks.items()}
        statuses = Counter(mark.status for mark in own.values()).most_common()
        counts = " · ".join(f"{status}: <b>{count:,}</b>" for status, count in statuses)
        yield f"<h2>{with_code(exercise.title)}</h2><p>{counts}</p>"
        yield from _mistakes(report, own)
        if costs := [mark.costs for mark in own.values() if mark.costs]:
            budget = getattr(exercise, "budget", None)
            yield f"<h3>What the {plural(len(costs), 'right result')} cost</h3>"
            yield cost_chart(costs, budget.limits if budget else {})
    titles = [exercise.title for exercise in report.assignment.exercises.values()]
    rows = (_student_row(report, student) for student in report.marks)
    yield f"<h2>Students</h2>{_table(['Student', 'Total', *titles], rows)}"


def _unmarked(report: ClassReport) -> str:
    exercises = report.assignment.exercises
    rows = (
        [_link(report, student), with_code(exercises[name].title), with_code(mark.headline)]
        for student, name, mark in report.unmarked
    )
    return (
        f'<div class="unmarked"><h2>Not marked: {plural(len(report.unmarked), "answer")}</h2>'
        "<p>Any of these may be right. Their totals are empty in grades.csv.</p>"
        f"{_table(['Student', 'Exercise', 'Reason'], rows)}</div>"
    )


def _student_row(report: ClassReport, student: Submission) -> list[str]:
    marks = report.marks[student]
    row = [f"{_link(report, student)}<small>{escape(student.note)}</small>", report.out_of(marks)]
    for mark in marks.values():
        row.append(
            f"{with_code(mark.mistake or mark.status)}<small>{with_code(mark.answer)}</small>"
        )
    return row


def _mistakes(report: ClassReport, marks: Mapping[Submission, Mark]) -> Iterator[str]:
    """Group the students by their kind of mistake and by the hint that fitted it."""
    groups: dict[tuple[str, str], list[Submission]] = defaultdict(list)
    for student, mark in marks.items():
        if mark.mistake:
            groups[mark.mistake, mark.hint].append(student)
    commonest = sorted(groups.items(), key=lambda group: -len(group[1]))[:_MOST_MISTAKES]
    rows = []
    for (mistake, hint), students in commonest:
        said = f"<b>{with_code(mistake)}</b>"
        if hint:
            said += f": {with_code(hint)}"
        example = f"<small>For example: {with_code(marks[students[0]].headline)}</small>"
        names = ", ".join(_link(report, student) for student in students[:_MOST_NAMES])
        if len(students) > _MOST_NAMES:
            names += f" and {len(students) - _MOST_NAMES:,} more"
        rows.append([f"{len(students):,}", f"{said}{example}<small>{names}</small>"])
    if rows:
        yield f"<h3>Commonest mistakes</h3>{_table(['Students', 'Mistake'], rows)}"
