"""Step 3: improve the logical plan. Filter early, skip partitions, and carry no unused column."""

from collections.abc import Sequence

from mrlab.hive.compiler import plan
from mrlab.hive.compiler.plan import Operator, Plan, other_side
from mrlab.hive.storage.tables import Partition
from mrlab.hive.values.expressions import Call, Column, Expr, columns_in, row_maker, substitute


def optimise(whole: Plan) -> None:
    """Rewrite a plan in place."""
    for sink in whole.sinks:
        sink.child = _filter_early(sink.child, [])
        _keep_only(sink.child, set(sink.columns))
        _limit_when_fetching(sink)
    if whole.shared:
        whole.shared = _optimise_shared(whole.shared, whole.branches)


def _optimise_shared(shared: Operator, branches: Sequence[plan.Shared]) -> Operator:
    """The FROM of a multi-table insert reads each partition and column that any branch needs."""
    shared = _filter_early(shared, [])
    if isinstance(shared, plan.Scan):
        wanted: set[Partition] = set()
        for branch in branches:
            wanted.update(_matching_partitions(shared, branch.conditions))
        shared.partitions = [each for each in shared.partitions if each in wanted]
    _keep_only(shared, {column for branch in branches for column in branch.columns})
    return shared


def _limit_when_fetching(sink: plan.Sink) -> None:
    """A last LIMIT with no order needs no shuffle: just stop reading the output."""
    above: plan.Step = sink
    while isinstance(above.child, plan.Select):
        above = above.child
    below = above.child
    if isinstance(below, plan.Sort) and below.is_total and not below.order:
        above.child = below.child
        sink.limit = below.limit


def _within(conditions: Sequence[Expr], columns: Sequence[Column]) -> tuple[list[Expr], list[Expr]]:
    """Separate the conditions that need only these columns from the rest."""
    inside = [each for each in conditions if columns_in(each) <= set(columns)]
    rest = [each for each in conditions if each not in inside]
    return inside, rest


def _filter_early(node: Operator, conditions: Sequence[Expr]) -> Operator:
    """Return `node` filtered by the conditions, each moved as near to its table as is safe."""
    if isinstance(node, plan.Filter):
        return _filter_early(node.child, [*node.conditions, *conditions])
    remaining = _hand_down(node, conditions)
    return plan.Filter(node, remaining) if remaining else node


def _hand_down(node: Operator, conditions: Sequence[Expr]) -> Sequence[Expr]:
    """Give a node's children the conditions that they can test, and return the rest."""
    match node:
        case plan.Select():
            below = [substitute(each, node.outputs) for each in conditions]
            node.child = _filter_early(node.child, below)
            return []
        case plan.Explode() | plan.Draw():
            below, rest = _within(conditions, node.child.columns)
            node.child = _filter_early(node.child, below)
            return rest
        case plan.Group() if node.keys:
            on_keys, rest = _within(conditions, list(node.keys))
            node.child = _filter_early(node.child, [substitute(c, node.keys) for c in on_keys])
            return rest
        case plan.Step():
            node.child = _filter_early(node.child, [])
        case plan.Union():
            node.sides = [_filter_side_of_union(node, side, conditions) for side in node.sides]
            return []
        case plan.Join():
            return _filter_join(node, conditions)
        case plan.Shared():
            node.conditions = conditions
        case plan.Scan() if node.table.partitioned_by:
            node.partitions = _matching_partitions(node, conditions)
            _, rest = _within(conditions, _partition_columns(node))
            return rest
    return conditions


def _filter_side_of_union(union: plan.Union, side: Operator, tests: Sequence[Expr]) -> Operator:
    its_columns = dict(zip(union.columns, side.columns))
    return _filter_early(side, [substitute(test, its_columns) for test in tests])


def _partition_columns(scan: plan.Scan) -> Sequence[Column]:
    return scan.columns[len(scan.table.fields) :]


def _matching_partitions(scan: plan.Scan, conditions: Sequence[Expr]) -> list[Partition]:
    """Prune partitions: test what can be tested on a folder's name, before any file is opened."""
    columns = _partition_columns(scan)
    testable, _ = _within(conditions, columns)
    test = row_maker(testable, columns)
    return [each for each in scan.partitions if all(test(scan.table.values_of(each)))]


def _filter_join(join: plan.Join, where: Sequence[Expr]) -> Sequence[Expr]:
    """Hand conditions to the sides, find the join's keys, and return what must be tested after."""
    on = list(join.conditions)
    if join.kind == "inner":  # here ON and WHERE mean the same
        on += where
        where = []

    sides = []
    for number, side in enumerate(join.sides):
        from_on: list[Expr] = []
        from_where: list[Expr] = []
        if not join.keeps(number):  # ON must not drop rows that an outer join keeps
            from_on, on = _within(on, side.columns)
        # If an outer join may pad this side with NULLs, WHERE must wait until it has done so.
        if not join.keeps(other_side(number)):
            from_where, where = _within(where, side.columns)
        sides.append(_filter_early(side, from_on + from_where))
    join.sides = sides
    _find_keys(join, on)
    return where


def _find_keys(join: plan.Join, on: Sequence[Expr]) -> None:
    """Each equality between the sides goes into the shuffle key. The reducer tests the rest."""
    left_key, right_key, others = [], [], []
    for condition in dict.fromkeys(on):
        if halves := _halves(condition, *join.sides):
            left_key.append(halves[0])
            right_key.append(halves[1])
        else:
            others.append(condition)
    join.keys = (left_key, right_key)
    join.conditions = others


def _halves(condition: Expr, left: Operator, right: Operator) -> tuple[Expr, Expr] | None:
    """Return the two halves of `something on the left = something on the right`."""
    if not isinstance(condition, Call) or condition.operator != "=":
        return None
    first, second = condition.args
    if _comes_from(first, left) and _comes_from(second, right):
        return first, second
    if _comes_from(second, left) and _comes_from(first, right):
        return second, first
    return None


def _comes_from(expr: Expr, side: Operator) -> bool:
    used = columns_in(expr)
    return bool(used) and used <= set(side.columns)


def _keep_only(node: Operator, needed: set[Column]) -> None:
    """Drop the columns that nothing above needs, so that they are neither parsed nor shuffled."""
    match node:
        case plan.Scan() | plan.Shared():
            node.fields = [column for column in node.fields if column in needed]
        case plan.Filter():
            _keep_only(node.child, needed | columns_in(*node.conditions))
        case plan.Select():
            node.outputs = {name: expr for name, expr in node.outputs.items() if name in needed}
            _keep_only(node.child, columns_in(*node.outputs.values()))
        case plan.Draw():
            _keep_only(node.child, needed)
        case plan.Explode():
            _keep_only(node.child, needed | columns_in(node.array))
        case plan.Group():
            used = columns_in(*node.keys.values(), *node.aggregates.values())
            if isinstance(node.child, plan.Join) and node.child.small is None:
                node.child = _narrowed(node.child, used)  # these rows go from job to job
            else:
                _keep_only(node.child, used)
        case plan.Sort():
            used = columns_in(*node.distribute, *(field.expr for field in node.order))
            if isinstance(node, plan.Window):
                used |= columns_in(*node.calls.values())
            node.child = _narrowed(node.child, needed | used)
        case plan.Join():
            left_key, right_key = node.keys
            used = columns_in(*node.conditions, *left_key, *right_key)
            node.sides = [_narrowed(side, needed | used) for side in node.sides]
        case plan.Union():
            for side in node.sides:
                pairs = zip(side.columns, node.fields)
                _keep_only(side, {own for own, united in pairs if united in needed})
            node.fields = [column for column in node.fields if column in needed]


def _narrowed(node: Operator, needed: set[Column]) -> Operator:
    """Before a shuffle, also drop the columns that only a filter or an earlier join used."""
    _keep_only(node, needed)
    if needed.issuperset(node.columns):
        return node
    return plan.Select(node, {column: column for column in node.columns if column in needed})
