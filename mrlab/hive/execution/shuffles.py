"""The operators that need a shuffle, each as the parts of a job that one would write by hand.

`emit` is the end of a mapper: it turns a row into pairs. `finish` is the end of a reducer: it
applies the remaining operators to a key's rows, and gives the pairs to write.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from mrlab.hive.compiler import plan
from mrlab.hive.compiler.plan import LEFT, RIGHT
from mrlab.hive.compiler.stages import Shuffle
from mrlab.hive.execution import keys
from mrlab.hive.execution.keys import Key, key_maker, key_of
from mrlab.hive.functions.aggregates import ONE
from mrlab.hive.syntax import HiveError
from mrlab.hive.values.expressions import Row, SortField, evaluator, row_maker
from mrlab.inputs.base import Pair

MAX_PAIRINGS = 10_000_000

Emit = Callable[[Row], Iterable[Pair]]
Finish = Callable[[Any, Iterable[Row]], Iterable[Pair]]
Joiner = Callable[[Sequence[Row], Sequence[Row]], Iterator[Row]]
JobParts = dict[str, Any]  # some of the arguments of mrlab.Job


def emitter(node: Shuffle, side: int) -> Emit:
    """Return the function that turns a row into a pair.

    In a sort, the value is the row. In a join, it is the row and a tag that names its table. In a
    GROUP BY, it is the row's partial aggregates.
    """
    layout = node.children[side].columns
    key = key_maker(key_of(node, side), layout)
    if isinstance(node, plan.Join):
        tag = node.names[side]
        return lambda row: [(key(row), (tag, tuple(row)))]
    if isinstance(node, plan.Sort):
        return lambda row: [(key(row), tuple(row))]
    partials = [total.partial for total in node.aggregates.values()]
    if partials == [ONE]:  # count(*) alone, which is word count
        return lambda row: [(key(row), 1)]
    value = evaluator(partials[0], layout) if len(partials) == 1 else row_maker(partials, layout)
    return lambda row: [(key(row), value(row))]


def job_parts(node: Shuffle, finish: Finish, map_side: bool) -> JobParts:
    """Return all of a job but its mappers."""
    if isinstance(node, plan.Group):
        return _group_job(node, finish, map_side)
    if isinstance(node, plan.Join):
        return _join_job(node, finish)
    if isinstance(node, plan.Window):
        return _window_job(node, finish)
    return _sort_job(node, finish)


def _group_job(node: plan.Group, finish: Finish, map_side: bool) -> JobParts:
    """A value is one aggregate's partial result or, with several aggregates, a tuple of them."""
    totals = tuple(node.aggregates.values())
    decimal_places = [place for place, key in enumerate(node.keys) if key.type.is_decimal]

    def merge_each(values: Iterable[Any]) -> list[Any]:
        if len(totals) == 1:
            return [totals[0].merged(values)]
        columns = list(zip(*values)) or [() for _ in totals]
        return [total.merged(partials) for total, partials in zip(totals, columns)]

    def combiner(key: Key, values: Iterable[Any]) -> Iterator[Pair]:
        merged = merge_each(values)
        yield key, merged[0] if len(totals) == 1 else tuple(merged)

    def reducer(key: Key, values: Iterable[Any]) -> Iterator[Pair]:
        row = list(key)
        for place in decimal_places:
            if row[place] is not None:
                row[place] = keys.decimal_of(row[place])
        for total, merged in zip(totals, merge_each(values)):
            row.append(total.result(merged))
        yield from finish(key, [tuple(row)])

    class Reducer:
        """Without GROUP BY there is one answer, even for no rows at all: a count of 0."""

        was_called = False

        def reduce(self, key: Key, values: Iterable[Any]) -> Iterator[Pair]:
            self.was_called = True
            yield from reducer(key, values)

        def cleanup(self, context: Any) -> Iterator[Pair]:
            if not self.was_called and context.reducers == 1:
                yield from reducer((), [])

    return {
        "reducer": reducer if node.keys else Reducer,
        "combiner": combiner if map_side else None,
    }


def joiner(node: plan.Join) -> Joiner:
    """Return the function that joins the left and right rows of one key."""
    left, right = node.sides
    test = row_maker(node.conditions, [*left.columns, *right.columns])
    no_left = (None,) * len(left.columns)
    no_right = (None,) * len(right.columns)
    keeps_left, keeps_right = node.keeps(LEFT), node.keeps(RIGHT)
    wants_a_match = node.kind == "semi"
    has_conditions = bool(node.conditions)

    def join(lefts: Sequence[Row], rights: Sequence[Row]) -> Iterator[Row]:
        _check_size(lefts, rights)
        matched_rights = set()
        for row in lefts:
            is_matched = False
            for number, other in enumerate(rights):
                joined = (*row, *other)
                if all(test(joined)):
                    is_matched = True
                    matched_rights.add(number)
                    yield joined
            if keeps_left and not is_matched:
                yield (*row, *no_right)
        if keeps_right:
            for number, other in enumerate(rights):
                if number not in matched_rights:
                    yield (*no_left, *other)

    def filter_lefts(lefts: Sequence[Row], rights: Sequence[Row]) -> Iterator[Row]:
        if has_conditions:  # with none, the first right row settles it
            _check_size(lefts, rights)
        for row in lefts:
            is_matched = any(all(test((*row, *other))) for other in rights)
            if is_matched == wants_a_match:
                yield row

    return filter_lefts if node.only_filters else join


def _check_size(lefts: Sequence[Row], rights: Sequence[Row]) -> None:
    if len(lefts) * len(rights) > MAX_PAIRINGS:
        size = f"{len(lefts):,} rows against {len(rights):,}, past {MAX_PAIRINGS:,} pairings"
        raise HiveError(f"The join would try {size}. Is an equality missing from ON?")


def _join_job(node: plan.Join, finish: Finish) -> JobParts:
    join = joiner(node)
    left_tag = node.names[LEFT]

    def reducer(key: Key, values: Iterable[tuple[str, Row]]) -> Iterator[Pair]:
        lefts, rights = [], []
        for tag, row in values:
            if tag == left_tag:
                lefts.append(row)
            else:
                rights.append(row)
        if None in key:  # NULL equals nothing, though the shuffle has brought those rows together
            yield from finish(key, join(lefts, []))
            yield from finish(key, join([], rights))
        else:
            yield from finish(key, join(lefts, rights))

    return {"reducer": reducer}


def _sort_job(node: plan.Sort, finish: Finish) -> JobParts:
    limit = node.limit

    class Reducer:
        """Passes the rows on as they come, until it has met the LIMIT."""

        taken = 0

        def reduce(self, key: Key, rows: Iterable[Row]) -> Iterator[Pair]:
            room = None if limit is None else limit - self.taken
            kept = list(islice(rows, room))
            self.taken += len(kept)
            yield from finish(key, kept)

    parts: JobParts = {"reducer": Reducer, "sort_key": keys.sort_key(node.order)}
    if node.distribute:
        parts["partitioner"] = keys.partitioner(node)
    if node.distribute and not node.order:  # DISTRIBUTE BY alone leaves the rows as they arrive
        parts["sort_key"] = lambda key: 0
        parts["group_key"] = lambda key: key
    return parts


def _window_job(node: plan.Window, finish: Finish) -> JobParts:
    """A secondary sort: place and group the rows by PARTITION BY, and sort them by ORDER BY too."""
    layout = node.child.columns
    make_key = key_maker(key_of(node), layout)
    width = len(node.distribute)  # of the part of the key that names the partition
    needs_peers = any(call.needs_peers for call in node.calls.values())
    functions = [
        (call.function, [evaluator(arg, layout) for arg in call.args])
        for call in node.calls.values()
    ]

    def reducer(key: Key, values: Iterable[Row]) -> Iterator[Pair]:
        rows = list(values)
        peers = _peers(map(make_key, rows)) if needs_peers else range(len(rows))
        new_columns = []
        for function, getters in functions:
            arguments = [list(map(get, rows)) for get in getters]
            new_columns.append(function(peers, *arguments))
        longer_rows = map(operator.add, rows, zip(*new_columns))
        partition = key[0] if width == 1 else key[:width]
        yield from finish(partition, longer_rows)

    return {
        "reducer": reducer,
        "partitioner": keys.partitioner(node),
        "sort_key": keys.sort_key([*map(SortField, node.distribute), *node.order]),
        "group_key": lambda key: key[:width],
    }


def _peers(sorted_keys: Iterable[Key]) -> list[int]:
    """Number each run of equal keys, from 0."""
    peers = []
    group = -1
    previous = None
    for key in sorted_keys:
        if key != previous:
            group += 1
            previous = key
        peers.append(group)
    return peers
