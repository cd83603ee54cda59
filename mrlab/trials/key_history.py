"""What happened to a few keys in one run, stage by stage, as a column to set beside another."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from mrlab.errors import brief, plural
from mrlab.inputs.base import Pair, is_pair
from mrlab.job.outputs import take_apart, unmatched
from mrlab.trace.calls import failed_call
from mrlab.trace.lineage import TraceSlice, backward, forward
from mrlab.trace.reading import pairs_at, pairs_in
from mrlab.trace.segments import Segment
from mrlab.trace.trace import MapTask, Trace
from mrlab.trials.sample import ChosenSplit, Record
from mrlab.trials.trial import Outcome
from mrlab.views.labels import label, listed

READS, MAPPED, COMBINED, RECEIVED, RESULT = STAGES = (
    "splits",
    "mapper emits",
    "combiner emits",
    "reducer gets",
    "result",
)


class Chip(NamedTuple):
    """Something to draw in a box: a pair, a call's values, or the number of a record."""

    text: str  # all of it, for plain text
    key: Any = None
    value: str | None = None  # if it is drawn as a key and a value


class TaskLine(NamedTuple):
    """What one task did at one stage."""

    task: str
    chips: Sequence[Chip]
    remark: str = ""  # after the chips


NOT_RUN = TaskLine("", [], "not run")


@dataclass
class KeyHistory:
    """One run's lines, by stage."""

    title: str
    stages: dict[str, list[TaskLine]] = field(default_factory=dict)


def identity(key: Any) -> Hashable:
    """Return something by which a key can be found again in another run."""
    return take_apart(key)


def key_of(item: Any) -> Any:
    """Return a pair's key. A row that is no pair stands for itself."""
    return item[0] if is_pair(item) else item


def disputed(left: Sequence[Any], right: Sequence[Any], most: int = 1) -> list[Any]:
    """Return the keys of the first few items that each answer has and the other lacks."""
    items = chain.from_iterable(own[:most] for own in unmatched(left, right))
    return list({identity(key_of(item)): key_of(item) for item in items}.values())


def keys_in(segment: Segment, groups: Iterable[int] | None = None) -> list[Any]:
    """Return the distinct keys of a segment, or of some of its groups, in order."""
    pairs = chain.from_iterable(
        pairs_in(segment, n) for n in ([None] if groups is None else groups)
    )
    return list({identity(key): key for key in {id(k): k for k, _ in pairs}.values()}.values())


def _positions(pairs: Sequence[Pair], wanted: set[Hashable]) -> list[int]:
    keys = {id(key): key for key, _ in pairs}  # many pairs share a key, and `identity` is slow
    matching = {name for name, key in keys.items() if identity(key) in wanted}
    return [at for at, (key, _) in enumerate(pairs) if id(key) in matching]


def _follow(trace: Trace, wanted: set[Hashable]) -> TraceSlice:
    emitted = {task.number: _positions(task.emitted.pairs(), wanted) for task in trace.map_tasks}
    return forward(trace, emitted)


def groups_behind(outcome: Outcome, keys: Iterable[Any]) -> list[Any]:
    """Return the shuffle keys behind these output keys, or those of the call that failed."""
    if outcome.run is None:
        return []
    trace, wanted = outcome.run.trace, set(map(identity, keys))
    if (call := failed_call(trace)) and isinstance(call.inputs, Segment):
        return keys_in(call.inputs, None if call.index is None else [call.index])
    outputs = {task.number: _positions(task.output.pairs(), wanted) for task in trace.reduce_tasks}
    behind = backward(trace, outputs)
    found = [
        key
        for number, groups in behind.groups.items()
        for key in keys_in(trace.reduce_tasks[number].groups, groups)
    ]
    # A script's pairs, or those of `cleanup`, come from no one call: then go by their keys.
    return (behind.whole_tasks and [key for key in found if identity(key) in wanted]) or found


def records_behind(outcome: Outcome, groups: Iterable[Any]) -> list[Record]:
    """Return the records for which the mapper emitted one of these keys."""
    if outcome.run is None:
        return []
    found = _follow(outcome.run.trace, set(map(identity, groups))).records
    return [
        record
        for task in outcome.map_tasks
        if isinstance(task.split, ChosenSplit)
        for at in found.get(task.number, ())
        for record in task.split.records[at : at + 1]  # a `cleanup` that failed is past the end
    ]


def compare_runs(
    left: Outcome, right: Outcome, titles: tuple[str, str], groups: Sequence[Any] | None = None
) -> tuple[KeyHistory, KeyHistory]:
    """Return two runs of the keys that they disagree on, or of the given shuffle keys."""
    keys: list[Any] | None = None
    if groups is None:
        keys = [] if left.error or right.error else disputed(left.pairs, right.pairs)
        groups = [*groups_behind(left, keys), *groups_behind(right, keys), *keys]
    one, other = (
        history_of(o, title, groups, keys or None) for o, title in zip((left, right), titles)
    )
    if keys and one.stages[RESULT] == other.stages[RESULT]:  # they differ in a far decimal place
        for column, outcome in (one, left), (other, right):
            column.stages[RESULT] = result_lines(outcome.pairs, keys, brief)
    return one, other


def history_of(
    outcome: Outcome, title: str, groups: Iterable[Any], keys: list[Any] | None
) -> KeyHistory:
    """Follow some shuffle keys (all, if none are given) to the results with these output keys."""
    column, wanted = KeyHistory(title), set(map(identity, groups))
    results: list[Pair] = []
    if outcome.run is not None:
        trace = outcome.run.trace
        found = _follow(trace, wanted) if wanted else None
        column.stages[READS] = _reads(outcome)
        if trace.plan.reducers:
            column.stages[MAPPED] = [_mapped(task, found) for task in trace.map_tasks]
        if trace.plan.combiner and trace.plan.reducers:
            column.stages[COMBINED] = _combined(trace, found)
        column.stages[RECEIVED] = _received(trace, found)
        for number, places in found.outputs.items() if found else ():
            results += pairs_at(trace.reduce_tasks[number].output, places)
    if outcome.error:
        stage = {"mapper": MAPPED, "combiner": COMBINED}.get(outcome.failed_in or "")
        column.stages = {
            name: lines
            for name, lines in column.stages.items()
            if stage is None or STAGES.index(name) <= STAGES.index(stage)
        }
        column.stages[RESULT] = [TaskLine("", [], f"The {outcome.failed_in} fails.")]
    elif keys is None and results:
        column.stages[RESULT] = result_lines(results, None)
    else:
        column.stages[RESULT] = result_lines(outcome.pairs, keys)
    return column


def result_lines(
    items: Sequence[Any], keys: Iterable[Any] | None, write: Callable[[Any], str] = label
) -> list[TaskLine]:
    """Return the part of an answer that has these keys."""
    wanted = None if keys is None else set(map(identity, keys))
    shown = [item for item in items if wanted is None or identity(key_of(item)) in wanted]
    return [_line("", [_chip(item, write) for item in shown])]


def _chip(item: Any, write: Callable[[Any], str] = label) -> Chip:
    return Chip(write(item), item[0], write(item[1])) if is_pair(item) else Chip(write(item))


def _line(task: str, chips: Sequence[Chip]) -> TaskLine:
    return TaskLine(task, chips, "" if chips else "nothing")


def _reads(outcome: Outcome) -> list[TaskLine]:
    numbers = {record: number for number, record in enumerate(outcome.records, 1)}
    return [
        TaskLine(
            f"map {task.number}", [Chip(f"#{numbers[record]}") for record in task.split.records]
        )
        for task in outcome.map_tasks
        if isinstance(task.split, ChosenSplit)
    ]


def _mapped(task: MapTask, found: TraceSlice | None) -> TaskLine:
    every = range(len(task.emitted))
    pairs = pairs_at(task.emitted, found.emitted.get(task.number, ()) if found else every)
    line = _line(f"map {task.number}", list(map(_chip, pairs)))
    if others := len(every) - len(pairs):
        return line._replace(remark=f"{'and' if pairs else 'only'} {plural(others, 'other pair')}")
    return line


def _combined(trace: Trace, found: TraceSlice | None) -> list[TaskLine]:
    """Return a line for each pass of the combiner in each map task."""
    if not trace.plan.combiner_passes:
        return [NOT_RUN]
    chips: dict[tuple[int, int], list[Chip]] = {}
    for task in trace.map_tasks:
        for step in task.combines:
            places = found.combined.get(step, ()) if found else range(len(step.output))
            own = chips.setdefault((task.number, step.number), [])
            own += map(_chip, pairs_at(step.output, places))
    return [_line("again" if at[1] else f"map {at[0]}", chips[at]) for at in sorted(chips)]


def _received(trace: Trace, found: TraceSlice | None) -> list[TaskLine]:
    """Return a line for each reducer that got one of the keys."""
    lines = []
    for task in trace.reduce_tasks:
        groups = found.groups.get(task.number, ()) if found else range(len(task.groups))
        chips = [
            Chip(f"{label(key)} -> {shown}", key, shown)
            for key, values in task.groups.pick(groups)
            for shown in [f"[{listed(map(label, values))}]"]
        ]
        lines += [TaskLine(f"reduce {task.number}", chips)] if chips else []
    return lines or ([_line("", [])] if trace.reduce_tasks else [])
