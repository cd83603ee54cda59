"""A verdict as HTML. Its picture has a fixed width, and this flows to fit a phone."""

import re
from collections.abc import Iterable, Sequence

from mrlab.trials.finding_view import FindingView, Row, record_lines, stage_rows
from mrlab.trials.key_history import TaskLine
from mrlab.views.text import escape

# Colours are tints of grey or of the verdict's own, so they suit a light page and a dark one.
_FRAME = (
    "border:1px solid #8885;border-left:5px solid {colour};border-radius:6px;"
    "padding:.6em .8em;margin:.5em 0;overflow-wrap:anywhere"
)
_BADGE = "border:1px solid {colour};background:{colour}33;border-radius:1em;padding:0 .6em"
_SECTION = "display:flex;flex-wrap:wrap;gap:0 .8em;margin-top:.6em"
_MARGIN = "flex:0 0 7.5em;opacity:.7"
_CONTENT = "flex:1 1 18em;min-width:0"
_CODE = "font:.9em/1.5 ui-monospace,monospace;white-space:pre-wrap"
_CHIP = "display:inline-block;background:#8883;border-radius:5px;padding:0 .4em;margin:1px"
_HALF = "flex:1 1 8em;min-width:0;background:#8881;border-radius:6px;padding:.2em .5em"

_NAME = re.compile(r"`([^`]+)`")


def as_html(view: FindingView) -> str:
    """Return one `<div>` with inline styles, and no script or image."""
    colour = view.tone.strong
    badge = _tag("span", _BADGE.format(colour=colour), escape(view.badge))
    parts = [f"<b>{badge} {with_code(view.headline)}</b>"]
    if view.records:
        lines = record_lines(view.records)
        parts.append(_section("input", (_tag("div", _CODE, escape(line)) for line in lines)))
    if view.columns:
        shared, forked = stage_rows(*view.columns)
        parts += (_section(stage, _task_lines(lines)) for stage, lines, _ in shared)
        parts += (_fork(row, [column.title for column in view.columns]) for row in forked)
    parts += (_section(margin, _paragraph(text)) for margin, text in view.paragraphs)
    return _tag("div", _FRAME.format(colour=colour), "".join(parts))


def with_code(text: str) -> str:
    """Escape a message, and set each `name` in it as code.

    >>> with_code("Is `a < b` true?")
    'Is <code>a &lt; b</code> true?'
    """
    return _NAME.sub(r"<code>\1</code>", escape(text))


def _tag(name: str, style: str, content: str) -> str:
    return f'<{name} style="{style}">{content}</{name}>'


def _section(margin: str, content: Iterable[str]) -> str:
    """On a narrow page, the word in the margin moves above its content."""
    both = _tag("div", _MARGIN, escape(margin)) + _tag("div", _CONTENT, "".join(content))
    return _tag("div", _SECTION, both)


def _fork(row: Row, titles: Sequence[str]) -> str:
    stage, *columns = row
    halves = (
        _tag("div", _HALF, f"<b>{escape(title)}</b>{''.join(_task_lines(lines))}")
        for title, lines in zip(titles, columns)
    )
    return _section(stage, [_tag("div", "display:flex;gap:.3em", "".join(halves))])


def _task_lines(lines: Iterable[TaskLine]) -> Iterable[str]:
    for line in lines:
        task = f"<small>{escape(line.task)}</small> " if line.task else ""
        chips = "".join(_tag("span", _CHIP, escape(chip.text)) for chip in line.chips)
        remark = f" <i>{escape(line.remark)}</i>" if line.remark else ""
        yield f"<div>{task}{chips}{remark}</div>"


def _paragraph(text: str) -> Iterable[str]:
    """Indented lines are code, as they are in the picture."""
    for line in text.splitlines():
        if line.startswith("  "):
            yield _tag("div", _CODE, escape(line[2:]))
        else:
            yield f"<div>{with_code(line)}</div>"
