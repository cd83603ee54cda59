"""The pairs of one stage as a table, worked out from the trace when asked for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, repeat
from typing import TYPE_CHECKING, Any

from mrlab.errors import JobError, brief
from mrlab.trace.lineage import TraceSlice
from mrlab.trace.pairs import Emitted, MapOutputBuffer, OutputPairs, key_of
from mrlab.trace.trace import Trace
from mrlab.writables.copies import ATOMS, snapshot

if TYPE_CHECKING:
    import pandas as pd

# Some rows: the columns that vary, the cells that are the same in all, and the rows to keep.
Block = tuple[dict[str, Sequence[Any]], dict[str, Any], Sequence[int] | None]

COLUMNS = {
    "input": ["task", "key", "value"],
    "map": ["task", "key", "value", "partition"],
    "combine": ["task", "key", "value", "partition"],
    "shuffle": ["task", "key", "value", "partition", "map_task", "group"],
    "reduce": ["task", "key", "value"],
}


def table(trace: Trace, stage: str, trail: TraceSlice | None = None) -> "pd.DataFrame":
    """Return one stage's pairs: all of them, or those on a trail."""
    import pandas as pd

    if stage not in COLUMNS:
        raise JobError(
            f"{brief(stage)} is not a stage. Choose from {', '.join(map(repr, COLUMNS))}."
        )
    trace.need_pairs()
    names = list(COLUMNS[stage])
    if stage in ("map", "combine") and any(len(task.spills) > 1 for task in trace.map_tasks):
        names.append("spill")
    if stage == "combine" and trace.plan.combiner_passes > 1:
        names.append("pass")

    columns: dict[str, list[Any]] = {name: [] for name in names}
    for varying, fixed, rows in _BLOCKS[stage](trace, trail):
        for name, column in columns.items():
            if name in fixed:
                column += repeat(fixed[name], len(varying["key"] if rows is None else rows))
            else:
                column += varying[name] if rows is None else map(varying[name].__getitem__, rows)
    return pd.DataFrame({name: _series(column) for name, column in columns.items()})


def _series(column: list[Any]) -> "pd.Series[Any]":
    """Keep each value what it was: left to itself, pandas would turn [1, None] into floats."""
    import numpy as np
    import pandas as pd

    kinds = set(map(type, column))
    if kinds in ({int}, {float}, {bool}):
        with suppress(OverflowError):
            return pd.Series(np.fromiter(column, type(column[0]), len(column)))
    cells = column if kinds <= ATOMS else map(snapshot, column)
    return pd.Series(np.fromiter(cells, object, len(column)), dtype=object)


def _columns(pairs: Emitted) -> dict[str, Sequence[Any]]:
    if isinstance(pairs, MapOutputBuffer):
        return {"key": list(map(key_of, pairs.order)), "value": pairs.values}
    assert isinstance(pairs, OutputPairs)
    return {"key": pairs.keys, "value": pairs.values}


def _input(trace: Trace, trail: TraceSlice | None) -> Iterator[Block]:
    for task in trace.map_tasks:
        records = (
            task.records.pick(trail.records.get(task.number, ())) if trail else [*task.records]
        )
        columns = {"key": [key for key, _ in records], "value": [value for _, value in records]}
        yield dict(columns), {"task": task.number}, None


def _map(trace: Trace, trail: TraceSlice | None) -> Iterator[Block]:
    for task in trace.map_tasks:
        if trail and task.number not in trail.emitted:
            continue
        partitions: list[int | None] = []
        spills: list[int | None] = []
        for number, spill in enumerate(task.spills):
            partitions += spill.partitions
            spills += repeat(number, len(partitions) - len(spills))
        unplaced = [None] * (len(task.emitted) - len(partitions))  # map-only, or failed
        placed = {"partition": partitions + unplaced, "spill": spills + unplaced}
        rows = trail.emitted[task.number] if trail else None
        yield _columns(task.emitted) | placed, {"task": task.number}, rows


def _combine(trace: Trace, trail: TraceSlice | None) -> Iterator[Block]:
    for task in trace.map_tasks:
        spill_numbers = {spill: number for number, spill in enumerate(task.spills)}
        for step in task.combines:
            spill = "merge" if step.spill is None else spill_numbers[step.spill]
            fixed = {
                "task": task.number,
                "partition": step.partition,
                "pass": step.number,
                "spill": spill,
            }
            yield _columns(step.output), fixed, trail.combined.get(step, ()) if trail else None


def _shuffle(trace: Trace, trail: TraceSlice | None) -> Iterator[Block]:
    for task in trace.reduce_tasks:
        if trail and task.number not in trail.groups:
            continue
        groups = task.groups
        sender = {g: n for n, segment in enumerate(task.fetched) for g in segment.key_groups}
        spans = list(enumerate(pairwise(groups.starts)))
        if trail:
            spans = [spans[number] for number in trail.groups[task.number]]
        key_groups = [g for _, (start, stop) in spans for g in groups.key_groups[start:stop]]
        per_key_group = {
            "key": list(map(key_of, key_groups)),
            "map_task": list(map(sender.get, key_groups)),
            "group": [number for number, (start, stop) in spans for _ in range(start, stop)],
        }
        columns: dict[str, Sequence[Any]] = {"value": list(chain.from_iterable(key_groups))}
        for name, cells in per_key_group.items():
            columns[name] = list(chain.from_iterable(map(repeat, cells, map(len, key_groups))))
        yield columns, {"task": task.number, "partition": task.number}, None


def _reduce(trace: Trace, trail: TraceSlice | None) -> Iterator[Block]:
    for task in trace.reduce_tasks:
        rows = trail.outputs.get(task.number, ()) if trail else None
        yield _columns(task.output), {"task": task.number}, rows


_BLOCKS = {
    "input": _input,
    "map": _map,
    "combine": _combine,
    "shuffle": _shuffle,
    "reduce": _reduce,
}
