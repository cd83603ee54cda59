"""What a click, a search, a call or a failure lights."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mrlab.trace import lineage
from mrlab.trace.calls import Call, failed_call
from mrlab.trace.lineage import TraceSlice
from mrlab.trace.reading import changes_keys, group_key, map_keys
from mrlab.trace.trace import MapTask, Trace
from mrlab.views.labels import exact, label

_ACCENT = re.compile("[\u0300-\u036f]")  # as a character of its own, after its letter

_LIT = 200  # of the pairs that one call of the combiner got: more than a box can show


@dataclass(frozen=True)
class KeyFocus:
    """Every pair with this key, and all that meets them in a reducer."""

    key: Any
    mapped: bool = False  # whether it is the mapper's key that is meant, if a combiner changes it


@dataclass(frozen=True)
class RecordFocus:
    """An input record, and what became of its pairs."""

    task: int
    index: int


@dataclass(frozen=True)
class TaskFocus:
    """A result from `setup`, `cleanup` or a script, which traces to the whole of its task."""

    task: int
    position: int


Focus = KeyFocus | RecordFocus | TaskFocus


def slice_of(trace: Trace, focus: Focus | Call | None) -> TraceSlice:
    """Work out everything that a focus lights. With none, that is where the run failed."""
    if focus is None:
        return _failure(trace)
    if isinstance(focus, Call):
        return _call(trace, focus)
    if isinstance(focus, TaskFocus):
        return lineage.backward(trace, {focus.task: [focus.position]})
    if isinstance(focus, RecordFocus):
        span = trace.map_tasks[focus.task].emitted.span(focus.index)
        found = lineage.forward(trace, {focus.task: span})
        found.records = {focus.task: [focus.index]}
        return found
    if not (focus.mapped and any(map(changes_keys, trace.map_tasks))):
        found = lineage.backward_from_group(trace, focus.key)
        if found.groups:
            return found
    return lineage.forward_from_key(trace, focus.key)


def _call(trace: Trace, call: Call) -> TraceSlice:
    """Return what a call got, and what it emitted."""
    number, got = call.task.number, [] if call.index is None else [call.index]
    if call.role == "mapper":
        return TraceSlice(records={number: got}, emitted={number: call.positions})
    if call.role == "partitioner":
        return TraceSlice(emitted={number: got})
    if call.step is None:
        found = lineage.backward(trace, {number: call.positions[:1] if got else ()})
        found.records, found.groups, found.outputs = {}, {number: got}, {number: call.positions}
        return found
    step, found = call.step, TraceSlice(combined={call.step: call.positions})
    if got:
        same = lineage.emitted_with(call.task, group_key(step.groups, got[0]))
        same = [at for at in same if not step.spill or step.spill.start <= at < step.spill.stop]
        ways = lineage.routes(trace, call.task, same[:_LIT])
        found.emitted[number] = [at for at in ways if ways[at].partition == step.partition]
    return found


def _failure(trace: Trace) -> TraceSlice:
    if trace.complete or not (trace.has_pairs and trace.map_tasks):
        return TraceSlice()
    task = trace.map_tasks[-1]
    if task.failed_pair is not None:
        return TraceSlice(emitted={task.number: [task.failed_pair]})
    call = failed_call(trace)
    return _call(trace, call) if call else TraceSlice()


def result_focus(trace: Trace, number: int, position: int) -> Focus:
    """Return the focus that lights the way to one result."""
    task = trace.writers[number]
    cause = task.output.cause(position)
    if cause is None:
        return TaskFocus(number, position)
    if isinstance(task, MapTask):
        return RecordFocus(number, cause)
    return KeyFocus(group_key(task.groups, cause))


# Searching


def find(trace: Trace, key: object) -> Focus | None:
    """Find a key of the map output or of the result."""
    for writer, keys in _key_lists(trace):
        for at in lineage.find(keys, key):
            return _focus(trace, writer, keys, at)
    return None


def _focus(trace: Trace, writer: int | None, keys: Sequence[Any], at: int) -> Focus:
    return KeyFocus(keys[at]) if writer is None else result_focus(trace, writer, at)


class Search:
    """Finds the keys that a person may mean by what they type."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._texts: list[str] = []  # for each list of keys, a line for each key

    def matches(self, typed: str) -> Iterator[Focus]:
        """Yield each key once: first the very key, and last those that only contain the text."""
        seen = set()
        for writer, keys, at in self._places(typed):
            if (identity := exact(keys[at])) not in seen:
                seen.add(identity)
                yield _focus(self.trace, writer, keys, at)

    def _places(self, typed: str) -> Iterator[tuple[int | None, Sequence[Any], int]]:
        lists = list(_key_lists(self.trace))
        for writer, keys in lists:
            yield from ((writer, keys, at) for at in islice(lineage.find(keys, typed), 1))
        if not (bare := _bare(typed).strip()):
            return
        self._texts = self._texts or [_bare(_lines(keys)) for _, keys in lists]
        for pattern in _patterns(re.escape(bare)):
            for (writer, keys), lines in zip(lists, self._texts):
                line, counted = 0, 0
                for found in re.finditer(pattern, lines, re.MULTILINE):
                    line += lines.count("\n", counted, found.start())
                    counted = found.start()
                    yield writer, keys, line


def _patterns(text: str) -> list[str]:
    """Return the ways in which a key may hold a text, from the closest match to the loosest.

    Each starts with the text and then looks back, which is quicker than looking first.
    """
    starts_key = rf"{text}(?<![^\n]{text})"
    starts_field = rf"{text}(?<![^\n,]{text})"
    starts_word = rf"{text}(?<!\w{text})"
    return [
        rf"{starts_key}$",
        rf"{starts_field}(?=,|$)",
        rf"{starts_field}(?!\w)",
        rf"{starts_word}(?!\w)",
        starts_field,
        starts_word,
        text,
    ]


def _key_lists(trace: Trace) -> Iterator[tuple[int | None, Sequence[Any]]]:
    """Yield lists of keys, each with the reducer whose result it is, if it is one."""
    yield from ((None, map_keys(task)) for task in trace.map_tasks)
    if any(map(changes_keys, trace.map_tasks)):
        yield from ((None, task.groups.keys) for task in trace.reduce_tasks)
    yield from ((task.number, task.output.keys) for task in trace.reduce_tasks)


def _lines(keys: Sequence[Any]) -> str:
    return "\n".join([(key if type(key) is str else label(key)).replace("\n", " ") for key in keys])


def _bare(text: str) -> str:
    """Leave out what a person may or may not type: `(a, 1)` and `'A',1` are the same search."""
    for mark in "'\"()":
        text = text.replace(mark, "")
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return text.replace(", ", ",").casefold()
