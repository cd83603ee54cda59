"""Papers and their answer keys as HTML to print. The two differ only in what the boxes hold."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mrlab.classroom.paper.questions import ExamQuestion
from mrlab.classroom.paper.steps import Line, Step, keys_of, steps_of
from mrlab.engine.stages import shown_name
from mrlab.errors import plural
from mrlab.job import Run
from mrlab.partitioners import KeyPartitioner
from mrlab.views.text import escape

_STYLE = """
@page { margin: 12mm }
body { font: 10.5pt/1.35 Arial, Helvetica, sans-serif; color: #000; background: #fff; margin: 0 }
section { max-width: 186mm; margin: auto; break-after: page }
section:last-child { break-after: auto }
@media screen { section { margin: 10mm auto } }
table { width: 100%; table-layout: fixed; border-spacing: 0 }
td { padding: 0 }
.sheet { min-height: 238mm; display: flex; flex-direction: column; gap: 2mm }
header, .spread { display: flex; justify-content: space-between; align-items: baseline; gap: 8mm }
header { border-bottom: 1.5pt solid; font-size: 12pt; margin-bottom: 2mm }
h1 { font-size: 15pt; margin: 0 }
h2 { font-size: 12pt; margin: 0 }
p { margin: 0 }
pre, .box { font: 9.5pt/1.35 Menlo, Consolas, "DejaVu Sans Mono", monospace; margin: 0;
  white-space: pre-wrap; overflow-wrap: anywhere }
.marks { white-space: nowrap }
.code { display: flex; flex-wrap: wrap; gap: 2mm 10mm;
  padding-left: 3mm; border-left: 2pt solid #999 }
.ask { break-inside: avoid; break-after: avoid }
.row { display: flex; gap: 3mm; break-inside: avoid }
.row.open { flex: 1 0 auto; min-height: 22mm }
.box { flex: 1; border: .75pt solid #555; border-radius: 1.5mm; padding: 1.5mm 2.5mm }
.box small { display: block; font: 8.5pt Arial, Helvetica, sans-serif; color: #444 }
.box p { padding-left: 4mm; text-indent: -4mm }
.box i { font: 8.5pt Arial, Helvetica, sans-serif; color: #444 }
.hashes { display: flex; flex-wrap: wrap; gap: 0 6mm }
"""
_ROLES = ("mapper", "combiner", "partitioner", "sort_key", "group_key", "reducer")
_MOST_LISTED_KEYS = 16
_TYPE_COMMENT = re.compile(r" *# type: .*")


def worksheets(title: str, runs: Mapping[str, Run], solved: bool) -> str:
    """Return one page for each student."""
    title = f"Answers: {title}" if solved else title
    keys = _listed_keys(runs.values())
    pages = (_page(title, name, _tracing(run, keys, {}, solved)) for name, run in runs.items())
    return _document(title, pages)


def exam(
    title: str, questions: Sequence[ExamQuestion], runs: Mapping[str, Sequence[Run]], solved: bool
) -> str:
    """Return a page for each student and question."""
    title = f"Answers: {title}" if solved else title
    keys = [_listed_keys(column) for column in zip(*runs.values())]
    in_all = sum(sum(question.marks.values()) for question in questions)
    pages = []
    for name, own in runs.items():
        for number, (question, run) in enumerate(zip(questions, own)):
            heading = (
                f'<div class="spread"><h2>Question {number + 1} of {len(questions)}. '
                f'{escape(question.title)}</h2><span class="marks">'
                f"<b>{_marks(sum(question.marks.values()))}</b> of the paper's {in_all:g}"
                "</span></div>"
            )
            text = f"<p>{escape(question.text)}</p>" if question.text else ""
            tracing = _tracing(run, keys[number], question.marks, solved)
            pages.append(_page(title, name, [heading, text, *tracing]))
        if len(questions) % 2 and not solved:  # so that printing on both sides keeps papers apart
            pages.append(_page(title, name, ["<p>This page is for rough work.</p>"]))
    return _document(title, pages)


def _document(title: str, pages: Iterable[str]) -> str:
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f"<style>{_STYLE}</style><body>{''.join(pages)}</body></html>\n"
    )


def _page(title: str, student: str, body: Iterable[str]) -> str:
    """A browser repeats a table's head, so what runs on to a second page has the name too."""
    header = f"<header><h1>{escape(title)}</h1><b>{escape(student)}</b></header>"
    sheet = f'<div class="sheet">{"".join(body)}</div>'
    return (
        f'<section><table role="presentation"><thead><tr><td>{header}</td></tr></thead>'
        f"<tbody><tr><td>{sheet}</td></tr></tbody></table></section>"
    )


def _listed_keys(runs: Iterable[Run]) -> list[object]:
    """If the whole class has few keys, one table of hashes serves all, and gives nothing away."""
    keys = keys_of(runs)
    return keys if len(keys) <= _MOST_LISTED_KEYS else []


def _tracing(
    run: Run, keys: Sequence[object], marks: Mapping[str, float], solved: bool
) -> Iterator[str]:
    """Yield the code, the input, and a row of boxes for each step."""
    yield _code(run)
    tasks = f"{plural(len(run.map_tasks), 'map task')} and {plural(run.job.reducers, 'reducer')}"
    yield f"<p><b>Input.</b> The job has {tasks}. Each record is a key and a value.</p>"
    splits = [[Line("", repr(record)) for record in task.records] for task in run.map_tasks]
    yield _row("split", splits, "row")
    for number, step in enumerate(steps_of(run, keys or keys_of([run]))):
        name = f"({'abcd'[number]})" if marks else f"{number + 1}."
        yield _ask(name, step, f"[{_marks(marks[step.part])}]" if marks else "")
        yield _row(step.task, step.boxes if solved else [[] for _ in step.boxes], "row open")


def _ask(name: str, step: Step, marks: str) -> str:
    table = "".join(f"<pre>{escape(cell)}</pre>" for cell in step.table)
    return (
        '<div class="ask"><div class="spread">'
        f"<p><b>{name} {step.part.capitalize()}.</b> {escape(step.ask)}</p>"
        f'<span class="marks">{marks}</span></div><div class="hashes">{table}</div></div>'
    )


def _marks(number: float) -> str:
    return "1 mark" if number == 1 else f"{number:g} marks"


def _row(task: str, boxes: Sequence[Sequence[Line]], style: str) -> str:
    drawn = (
        f'<div class="box"><small>{task} {number}</small>{"".join(map(_line, lines))}</div>'
        for number, lines in enumerate(boxes)
    )
    return f'<div class="{style}">{"".join(drawn)}</div>'


def _line(line: Line) -> str:
    working = f"<i>{escape(line.working)}</i> " if line.working else ""
    return f"<p>{working}{escape(line.answer)}</p>"


def _code(run: Run) -> str:
    mappers = [("mapper", task.split.mapper) for task in run.map_tasks]
    roles: dict[object, list[str]] = {}
    for role, code in [*mappers, *((role, getattr(run.job, role)) for role in _ROLES)]:
        if code is not None and not isinstance(code, KeyPartitioner):
            roles[code] = list(dict.fromkeys([*roles.get(code, []), role]))
    blocks = [f"# the {' and the '.join(names)}\n{_source(code)}" for code, names in roles.items()]
    if run.job.conf:
        blocks.append(f"conf = {dict(run.job.conf)}")
    texts = ("\n".join(map(escape, block.split("\n"))) for block in blocks)
    return f'<div class="code">{"".join(f"<pre>{text}</pre>" for text in texts)}</div>'


def _source(code: Any) -> str:
    try:
        return _TYPE_COMMENT.sub("", textwrap.dedent(inspect.getsource(code))).strip()
    except (OSError, TypeError):  # as for a class defined in a notebook, whose methods do have one
        methods = filter(inspect.isfunction, vars(code).values()) if inspect.isclass(code) else []
        body = "\n".join(textwrap.indent(_source(method), "    ") for method in methods)
        return f"class {code.__name__}:\n{body}" if body else shown_name(code)
