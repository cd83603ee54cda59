"""The text of a CSV or TSV file as named columns of cells. The csv module does the parsing."""

import csv
import io
import re
from array import array
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from mrlab.errors import InputError, brief, plural
from mrlab.inputs.cells import Column, is_number

Row = tuple[int, list[str]]  # the line that it starts on, and its cells

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=(.)(?=[\r\n])")
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_SAMPLE = 50  # the rows from which the delimiter and the header are worked out
_BATCH = 500  # the rows turned into columns at a time


@dataclass(frozen=True)
class Form:
    """What the user stated about a file's form. What is None, the file must make plain."""

    delimiter: str | None
    header: int | None
    footer: int | None
    names: Sequence[str] | None
    quotes: bool


@dataclass(frozen=True)
class Sheet:
    """One file's cells, still as text."""

    columns: dict[str, Column]
    lines: Sequence[int]


def read_sheet(text: str, path: Path, form: Form) -> Sheet:
    """Find the delimiter and the header, and return the cells under each name."""
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    delimiter = form.delimiter or (hint[1] if hint else _delimiter(text, path, form))
    rows = _rows(text, path, delimiter, form)
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        return Sheet({}, [])
    header, body = _header(sample, path, form)
    lines = array("q")
    columns = [Column(path, lines, delimiter) for _ in header]
    rows = _without_footer(chain(body, rows), path, form.footer)
    while batch := list(islice(rows, _BATCH)):
        starts, cells = zip(*batch)
        if set(map(len, cells)) != {len(header)} or header in cells:
            cells = tuple(_fitted(row, header, path, delimiter) for row in batch)
        lines.extend(starts)
        for column, more in zip(columns, zip(*cells)):
            column.extend(more)
    return Sheet(_named(header, columns, path), lines)


def _rows(text: str, path: Path, delimiter: str, form: Form) -> Iterator[Row]:
    """Yield the rows that are not blank, from the stated header on."""
    if form.quotes and '" ' in text:
        text = _without_padding(text, delimiter)
    source, skipped = io.StringIO(text, newline=""), (form.header or 1) - 1
    if len(list(islice(source, skipped))) < skipped:
        raise InputError(f"{path.name} has no line {form.header} to be its header.")
    reader = csv.reader(
        source,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if form.quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path.name} line {line} has a quote that is not closed where its field ends, or a "
            f"field of over {csv.field_size_limit():,} characters ({error}).\n"
            'Inside quotes, write a quote as "". If quotes are plain text here, pass quotes=False.'
        ) from None


def _without_padding(text: str, delimiter: str) -> str:
    """Drop spaces after a closing quote, which the csv module would object to."""
    edge = re.escape(delimiter) + r"\r\n"
    return re.sub(rf'(?<![^{edge}]) *+("(?:[^"]++|"")*+") *+(?![^{edge}])', r"\1", text)


def _delimiter(text: str, path: Path, form: Form) -> str:
    """Choose the delimiter that gives the largest share of rows the same number of fields."""
    scores = {}
    for delimiter in _DELIMITERS:
        widths: Counter[int] = Counter()
        try:
            for _, cells in islice(_rows(text[:200_000], path, delimiter, form), _SAMPLE):
                widths[len(cells)] += 1
        except InputError:  # the wrong delimiter misplaces quotes
            widths[1] += 1
        agreeing = max((rows for width, rows in widths.items() if width > 1), default=0)
        scores[delimiter] = agreeing / max(1, widths.total())
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if "\t" in best and ".tsv" in path.suffixes:
        return "\t"
    if len(best) > 1 and scores[best[0]]:
        raise InputError(
            f"The fields of {path.name} could be separated by {best[0]!r} or by {best[1]!r}.\n"
            f"Say which, as in delimiter={best[0]!r}."
        )
    return best[0]


def _header(sample: list[Row], path: Path, form: Form) -> tuple[list[str], list[Row]]:
    """Return the header's cells and the rows under it."""
    if form.names is not None:
        return list(form.names), sample[1:] if form.header else sample
    if form.header:
        return sample[0][1], sample[1:]
    at = next((at for at, (_, cells) in enumerate(sample) if "".join(cells[1:]).strip()), 0)
    line, cells = sample[at]
    filled = [cell.strip() for cell in cells if cell.strip()]
    set_apart = sample[at - 1][0] < line - 1  # by a blank line
    if at and not (sample[at + 1 :] and (set_apart or len(filled) > 2)):
        raise InputError(
            f"{path.name} line {sample[0][0]} has one field and line {line} has more, so it may be "
            f"a title, or the header of one column.\nIf it is a title, pass header={line}. "
            "Otherwise put quotes around the fields that hold a delimiter."
        )
    if number := next(filter(is_number, filled), None):
        raise InputError(
            f"{path.name} line {line} should name the columns, but holds the number {number}.\n"
            f"If the file has no header, pass names=[...]. If this is its header, pass "
            f"header={line}; if a later line is, pass that line's number."
        )
    return cells, sample[at + 1 :]


def _without_footer(rows: Iterator[Row], path: Path, footer: int | None) -> Iterator[Row]:
    """Hold back the last rows. A spreadsheet's total would be counted twice if it were data."""
    held = deque(islice(rows, footer or 0))
    line, cells = 0, [""]
    for row in rows:
        held.append(row)
        line, cells = held.popleft()
        yield line, cells
    label = next(filter(None, map(str.strip, cells)), "")
    if footer is None and _TOTAL.fullmatch(label):
        raise InputError(
            f"{path.name} line {line}, the last row, starts with {label!r}, so it may be a sum of "
            "the others.\nPass footer=1 to leave it out, or footer=0 if it is data."
        )


def _fitted(row: Row, header: list[str], path: Path, delimiter: str) -> list[str]:
    line, cells = row
    if cells == header:
        raise InputError(
            f"{path.name} line {line} repeats the header, as when files are pasted together.\n"
            "Delete that line, or pass the files one by one."
        )
    if "".join(cells[len(header) :] + header[len(cells) :]).strip():
        raise InputError(
            f"{path.name} line {line} has {plural(len(cells), 'field')}, but the header has "
            f"{len(header)}: {brief(delimiter.join(cells))}\n"
            f"Give each row every field, and put quotes around one that holds {delimiter!r}. "
            "If the header is not on the first line, pass its line's number, as in header=3; "
            "to leave out a last row, pass footer=1."
        )
    return (cells + [""] * len(header))[: len(header)]


def _named(header: list[str], columns: list[Column], path: Path) -> dict[str, Column]:
    named: dict[str, Column] = {}
    for number, (name, column) in enumerate(zip(map(str.strip, header), columns), 1):
        if not name and not "".join(column.distinct).strip():
            continue
        if not name and number > 1:
            raise InputError(
                f"Column {number} of {path.name} holds data, but the header gives it no name.\n"
                "Name it. If the header is further down, pass its line's number, as in header=3."
            )
        name = name or "Unnamed: 0"  # as pandas calls the index that it wrote
        if name in named:
            raise InputError(
                f"{path.name} has two columns called {brief(name)}, so a row would lose one.\n"
                "Rename one, or pass names=[...] with header=1."
            )
        named[name] = column
    return named
