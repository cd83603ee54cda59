"""A small input and two runs of it, laid out as plain text and as a picture.

The stages on which the runs agree are shown once. The table forks where they part ways.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import Any

from mrlab.engine.stages import name_of
from mrlab.errors import plural
from mrlab.trials.key_history import NOT_RUN, READS, RESULT, STAGES, Chip, KeyHistory, TaskLine
from mrlab.trials.sample import Record
from mrlab.views import svg, theme
from mrlab.views.chips import CHIP, INSET, SIZE, Chips, chip_width
from mrlab.views.labels import label
from mrlab.views.picture import WIDTH, Picture
from mrlab.views.text import clip, fit, text_width, visible, wrap

_MOST_RECORDS = 6
_MOST_LINES = 5
_MOST_CHIPS = 8
_UNBROKEN = "\N{NO-BREAK SPACE}"
_NAME = re.compile(r"`([^`<]+)`")

_MARGIN, _LABELS, _TASKS, _ROW, _FONT = 18, 112, 58, 24, 13
_KEY_WIDTH = 200
_LEFT = _MARGIN + _LABELS
_HALF = (WIDTH - _LEFT - _MARGIN) / 2
_PAGE, _TEXT_LABELS, _TEXT_HALF = 96, 16, 38  # in characters

Row = tuple[str, list[TaskLine], list[TaskLine]]


@dataclass(frozen=True)
class FindingView:
    """A headline, the evidence for it, and paragraphs that each have a word in the margin."""

    badge: str
    headline: str
    tone: theme.Tone
    paragraphs: Sequence[tuple[str, str]] = ()
    records: Sequence[Record] = ()
    columns: tuple[KeyHistory, KeyHistory] | None = None
    bars: Sequence[tuple[str, int]] = ()

    def picture(self) -> Picture:
        """Draw it, with the same facts as plain text."""
        page = _Drawing(self.tone)
        page.heading(self.badge, self.headline)
        text = [f"{self.badge}: {self.headline}"]
        if self.records:
            page.records(self.records)
            text += _indented("input", record_lines(self.records))
        if self.columns:
            shared, forked = stage_rows(*self.columns)
            titles = self.columns[0].title, self.columns[1].title
            page.table(shared, titles, forked)
            text += _table_text(shared, titles, forked)
        if self.bars:
            page.bars(self.bars)
            text += _indented("pairs", [f"{name}: {count:,}" for name, count in self.bars])
        for name, paragraph in self.paragraphs:
            page.paragraph(name, paragraph)
            text += _indented(name, _wrapped(paragraph.splitlines(), _PAGE - _TEXT_LABELS))
        return page.finish("\n".join(line.rstrip() for line in text))


def stage_rows(left: KeyHistory, right: KeyHistory) -> tuple[list[Row], list[Row]]:
    """Return the stages up to the first difference, and the rest."""
    rows = [
        (stage, _few(left.stages.get(stage, [])), _few(right.stages.get(stage, [])))
        for stage in STAGES
    ]
    rows = [row for row in rows if _is_worth_showing(*row)]
    shared = list(takewhile(lambda row: row[0] != RESULT and _alike(row[1], row[2]), rows))
    return shared, rows[len(shared) :]


def _is_worth_showing(stage: str, left: list[TaskLine], right: list[TaskLine]) -> bool:
    if stage == READS:  # a single split holds all the records, which are shown already
        return len(left) > 1 or len(right) > 1
    return bool(left or right) and not left == right == [NOT_RUN]


def _alike(one: list[TaskLine], other: list[TaskLine]) -> bool:
    return list(map(_line_text, one)) == list(map(_line_text, other))


def _few(lines: Sequence[TaskLine]) -> list[TaskLine]:
    def cut(line: TaskLine) -> TaskLine:
        more = len(line.chips) - _MOST_CHIPS
        rest = [Chip(f"+{more:,} more")] if more > 0 else []
        return line._replace(chips=[*line.chips[:_MOST_CHIPS], *rest])

    more = len(lines) - _MOST_LINES
    rest = [TaskLine("", [], f"and {more:,} more")] if more > 0 else []
    return [*map(cut, lines[:_MOST_LINES]), *rest]


def _content(record: Record) -> str:
    content = record.content
    if isinstance(content, str):
        return content if content.strip() else repr(content)
    return label(content)


def _place(record: Record) -> str:
    mapper = record.origin.splits[0].mapper
    return (
        record.place
        if mapper is None or record.file
        else f"{record.place} of {name_of(mapper)}'s input"
    )


def _unshown(records: Sequence[Any]) -> list[str]:
    more = len(records) - _MOST_RECORDS
    return [f"and {plural(more, 'more record')}"] if more > 0 else []


# Plain text


def record_lines(records: Sequence[Record]) -> list[str]:
    return [
        f"#{number} {visible(clip(_content(record), 200))}   ({_place(record)})"
        for number, record in enumerate(records[:_MOST_RECORDS], 1)
    ] + _unshown(records)


def _line_text(line: TaskLine) -> str:
    texts = (chip.text for chip in line.chips)
    whole = (text.replace(" ", _UNBROKEN) if len(text) < 28 else text for text in texts)
    said = " ".join(filter(None, [*whole, line.remark]))
    return visible(f"{line.task}: {said}" if line.task else said)


def _wrapped(lines: Iterable[str], width: int) -> list[str]:
    parts = (part for line in lines for part in textwrap.wrap(line, width, break_on_hyphens=False))
    return [part.replace(_UNBROKEN, " ") for part in parts]


def _indented(name: str, lines: Iterable[str]) -> list[str]:
    return [f"  {'' if at else name:<{_TEXT_LABELS}}{line}" for at, line in enumerate(lines)]


def _table_text(shared: list[Row], titles: tuple[str, str], forked: list[Row]) -> list[str]:
    def halves(*cells: Iterable[str]) -> list[str]:
        both = zip_longest(*(_wrapped(cell, _TEXT_HALF) for cell in cells), fillvalue="")
        return [f"{one:<{_TEXT_HALF}} | {other}" for one, other in both]

    text = []
    for stage, lines, _ in shared:
        text += _indented(stage, _wrapped(map(_line_text, lines), _PAGE - _TEXT_LABELS))
    text += _indented("", halves([titles[0]], [titles[1]]))
    text += _indented("", ["-" * _TEXT_HALF + "-+-" + "-" * _TEXT_HALF])
    for stage, left, right in forked:
        text += _indented(stage, halves(map(_line_text, left), map(_line_text, right)))
    return text


# The picture


class _Drawing:
    """Draws from the top down. `y` is where the next thing goes."""

    def __init__(self, tone: theme.Tone) -> None:
        self.tone, self.y = tone, 0.0
        self.behind: list[str] = []
        self.body: list[str] = []

    def finish(self, text: str) -> Picture:
        height = self.y + 6
        frame = svg.rect(0.5, 0.5, WIDTH - 1, height - 1, rx=6, fill="none", stroke=theme.RULE)
        edge = svg.rect(0, 0, 5, height, rx=2, fill=self.tone.strong)
        return Picture(WIDTH, height, "".join([*self.behind, frame, edge, *self.body]), text)

    def heading(self, badge: str, headline: str) -> None:
        width = max(_LABELS - 12, text_width(badge, _FONT, bold=True) + 18)
        tone, start = self.tone, _MARGIN + width + 20
        self.body.append(
            svg.rect(_MARGIN, 10, width, 24, rx=12, fill=tone.soft, stroke=tone.strong)
        )
        self.body.append(
            svg.text(_MARGIN + width / 2, 22, badge, size=_FONT, anchor="middle", bold=True)
        )
        lines = wrap(headline, (WIDTH - start - _MARGIN) / 1.08, 15)
        for row, line in enumerate(lines):
            drawn = svg.text(start, 22 + 20 * row, line, size=15, bold=True)
            self.body.append(_NAME.sub(r'<tspan font-style="italic">\1</tspan>', drawn))
        self.y = 20 + 20 * len(lines)

    def margin(self, name: str, *, bold: bool = False) -> None:
        fill = theme.INK if bold else theme.MUTED
        self.body.append(
            svg.text(_MARGIN, self.y + _ROW / 2, name, size=_FONT, fill=fill, bold=bold)
        )

    def remark(self, x: float, y: float, text: str, **style: Any) -> None:
        self.body.append(svg.text(x, y + _ROW / 2, text, size=12, fill=theme.MUTED, **style))

    def records(self, records: Sequence[Record]) -> None:
        self.margin("input")
        for number, record in enumerate(records[:_MOST_RECORDS], 1):
            place = fit(_place(record), 210, 12)
            room = WIDTH - _LEFT - _MARGIN - 50 - text_width(place, 12)
            self.remark(_LEFT + 8, self.y, f"#{number}")
            self.remark(WIDTH - _MARGIN, self.y, place, anchor="end")
            middle = self.y + _ROW / 2
            self.body.append(
                svg.text(_LEFT + 34, middle, _content(record), size=_FONT, mono=True, width=room)
            )
            self.y += _ROW - 4
        for line in _unshown(records):
            self.remark(_LEFT + 8, self.y, line)
            self.y += _ROW - 4
        self.y += 8

    def table(self, shared: list[Row], titles: tuple[str, str], forked: list[Row]) -> None:
        every = (line for _, left, right in [*shared, *forked] for line in left + right)
        keys = (chip.key for line in every for chip in line.chips if chip.value is not None)
        self.chips = Chips(keys, _KEY_WIDTH, SIZE)
        for stage, lines, _ in shared:
            self.margin(stage)
            self.y += self.cell(_LEFT, 2 * _HALF, lines) + 3
        top = self.y = self.y + 3
        for side, title in enumerate(titles):
            x = _LEFT + side * (_HALF + 4) + 8
            self.body.append(svg.text(x, top + 15, title, bold=True, width=_HALF - 20))
        self.y += 29
        for stage, *cells in forked:
            self.y += 3
            self.margin(stage, bold=stage == RESULT)
            start, height = self.y, 0.0
            for side, lines in enumerate(cells):
                x = _LEFT + side * (_HALF + 4)
                self.body.append(
                    svg.line(x, start - 3, x + _HALF - 4, start - 3, stroke=theme.RULE)
                )
                height = max(height, self.cell(x, _HALF - 4, lines))
            self.y += height + 3
        for side in (0, 1):
            x = _LEFT + side * (_HALF + 4)
            self.behind.append(svg.rect(x, top, _HALF - 4, self.y - top, rx=6, fill=theme.PANEL))
        self.y += 8

    def cell(self, left: float, width: float, lines: Sequence[TaskLine]) -> float:
        """Draw each line's chips, wrapping them. Return the height taken."""
        y, stop = self.y, left + width - 6
        for line in lines:
            x = start = left + 8 + (_TASKS if line.task else 0)
            if line.task:
                self.remark(left + 8, y, line.task)
            for chip in line.chips:
                drawn, size = self.chip(chip, stop - start)
                if x + size > stop and x > start:
                    x, y = start, y + _ROW
                self.body.append(svg.group(drawn, x=x, y=y + 1))
                x += size + 4
            if line.remark:
                if x + text_width(line.remark, 12) > stop:
                    x, y = start, y + _ROW
                self.remark(x + 2, y, line.remark, font_style="italic")
            y += _ROW
        return y - self.y

    def chip(self, chip: Chip, room: float) -> tuple[str, float]:
        """Draw a chip at the origin. Return it with its width."""
        if chip.value is None:
            text = fit(chip.text, room - 2 * INSET, SIZE)
            width = text_width(text, SIZE) + 2 * INSET
            box = svg.rect(0, 0, width, CHIP, rx=5, fill=theme.GREY.soft)
            return box + svg.text(INSET, CHIP / 2, text, size=SIZE), width
        name, value = self.chips.name(chip.key), text_width(chip.value, SIZE)
        width = min(room, chip_width(name, value, SIZE, tall=False))
        return self.chips.draw(chip.key, chip.value, width), width

    def bars(self, bars: Sequence[tuple[str, int]]) -> None:
        self.margin("pairs")
        most = max(count for _, count in bars) or 1
        for name, count in bars:
            length = 520 * count / most
            tone = self.tone if count == most else theme.GREY
            self.remark(_LEFT + 8, self.y, name)
            self.body.append(svg.rect(_LEFT + 100, self.y + 5, length, 13, rx=2, fill=tone.strong))
            self.remark(_LEFT + 106 + length, self.y, f"{count:,}" if count else "idle")
            self.y += _ROW - 4
        self.y += 8

    def paragraph(self, name: str, paragraph: str) -> None:
        self.margin(name, bold=True)
        for source in paragraph.splitlines()[:14]:
            code = source.startswith("  ")
            size = 12 if code else svg.SIZE
            for line in wrap(source, WIDTH - _LEFT - 8 - _MARGIN, size, mono=code):
                drawn = svg.text(_LEFT + 8, self.y + _ROW / 2, line, size=size, mono=code)
                self.body.append(_NAME.sub(r'<tspan font-weight="bold">\1</tspan>', drawn))
                self.y += 19
        self.y += 6
