"""Which part of an input record to show: a row's fields that the mapper uses, or what differs."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from types import CodeType
from typing import Any

from mrlab.trace.reading import pairs_at
from mrlab.trace.trace import MapTask, Trace
from mrlab.views.labels import label
from mrlab.views.text import word_starts
from mrlab.writables.composites import is_record

_SAMPLE = 12  # of a task's first pairs, which are compared with the rows that they came from
_SEPARATORS = ",\t;|"
_LONGEST_ROW, _LONG_LINE, _LONG_START = 5000, 36, 16  # characters


def fields_of(record: Any) -> dict[Any, str]:
    """Return a row's fields by their names or places. A record that is no row has none.

    >>> fields_of('7,"Korea, South",2024'), fields_of("Well, hello")
    ({0: '7', 1: 'Korea, South', 2: '2024'}, {})
    """
    if isinstance(record, dict):
        return {name: _text(cell) for name, cell in record.items()}
    if isinstance(record, str) and len(record) <= _LONGEST_ROW:
        separator = max(_SEPARATORS, key=record.count)
        if record.count(separator) >= 2:
            with suppress(csv.Error):
                return dict(enumerate(next(csv.reader([record], delimiter=separator))))
    return {}


def without_shared_start(lines: list[str]) -> list[str]:
    """Leave out the start of some long lines if they all have it, since it is all that would show.

    >>> without_shared_start([f"https://www.example.com/catalogue/{n}/item" for n in (7, 8)])
    ['…7/item', '…8/item']
    """
    if len(set(lines)) < 2 or max(map(len, lines)) < _LONG_LINE:
        return lines
    first, last = min(lines), max(lines)
    if first[:_LONG_START] != last[:_LONG_START]:
        return lines
    shared = max(at for at in word_starts(first) if first[:at] == last[:at])
    return ["…" + line[shared:] for line in lines] if shared else lines


def used_fields(trace: Trace, task: MapTask) -> set[Any]:
    """Return the fields that the mapper's code names, or that turn up in most of its pairs."""
    positions = range(min(len(task.emitted), _SAMPLE))
    emitted: dict[int, set[str]] = {}  # the texts in each record's pairs
    for position, pair in zip(positions, pairs_at(task.emitted, positions)):
        cause = task.emitted.cause(position)
        if cause is not None and cause < task.record_count:
            emitted.setdefault(cause, set()).update(map(_comparable, _parts(pair)))
    votes: Counter[Any] = Counter()
    for (_, record), texts in zip(task.records.pick(list(emitted)), emitted.values()):
        votes.update(name for name, field in fields_of(record).items() if _turns_up(field, texts))
    mapper = getattr(trace.plan.mapper_for(task.split), "code", None)
    code = getattr(getattr(mapper, "map", mapper), "__code__", None)
    named = set(_texts_in(code)) if code else set()
    return named | {name for name, count in votes.items() if count > len(emitted) / 2}


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else label(cell)


def _parts(value: Any, depth: int = 3) -> Iterator[str]:
    """Yield the text of each thing inside a pair."""
    if isinstance(value, tuple | list) and depth:
        for item in value[:_SAMPLE]:
            yield from _parts(item, depth - 1)
    elif is_record(type(value)) and depth:
        yield from _parts([getattr(value, field.name) for field in fields(value)], depth)
    else:
        yield _text(value)


def _comparable(text: str) -> str:
    """Leave out what a mapper often changes: case, spaces, and how a number is spelt."""
    with suppress(ValueError):
        return label(float(text))
    return text.strip().casefold()


def _turns_up(field: str, texts: set[str]) -> bool:
    """Say whether a field is among some texts, or starts with one, as a date does with its year."""
    starts = tuple(text.removesuffix(".0") for text in texts if len(text.removesuffix(".0")) >= 4)
    return _comparable(field) in texts or field.casefold().startswith(starts)


def _texts_in(code: CodeType) -> Iterator[str]:
    """Yield the strings that are written in a function."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _texts_in(constant)
        elif isinstance(constant, tuple):
            yield from (item for item in constant if isinstance(item, str))
        elif isinstance(constant, str):
            yield constant
