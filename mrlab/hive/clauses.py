"""The analyser's rules for single clauses, each from a piece of the tree to a piece of the plan."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sqlglot import exp

from mrlab.hive import datatypes as types
from mrlab.hive import plan
from mrlab.hive.expressions import Column, Constant, Expr, Total, cast, substitute, walk
from mrlab.hive.names import Name, Scope
from mrlab.hive.plan import Operator, SortField
from mrlab.hive.syntax import HiveError, Tree, mistake, only, span, unsupported

ENDINGS = ("order", "cluster", "distribute", "sort", "limit")


def converted(rows: Operator, like: Sequence[Column]) -> plan.Select:
    """Return the rows with each column cast to the type of its counterpart."""
    pairs = zip(rows.columns, like)
    return plan.Select(rows, {Column(to.name, to.type): cast(c, to.type) for c, to in pairs})


def check_order(node: Tree) -> None:
    """sqlglot takes clauses in any order, though `LIMIT 2 WHERE ...` would not do what it says."""
    clauses = [c for c in map(node.args.get, ("where", "group", "having", *ENDINGS)) if c]
    placed = [clause for clause in clauses if span(clause) != span(node)]
    for first, second in pairwise(placed):
        if span(second) < span(first):
            raise mistake(second, f"{first.key.upper()} must come before {second.key.upper()}.")


def is_explode(node: Tree) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "explode"


def map_join_hints(hint: Tree | None) -> dict[str, Tree]:
    tables: dict[str, Tree] = {}
    if hint is None:
        return tables
    for each in hint.expressions:
        if not isinstance(each, exp.Anonymous) or each.name.upper() != "MAPJOIN":
            raise unsupported(hint, f"the hint {getattr(each, 'name', each)}")
        tables |= {table.name.lower(): hint for table in each.expressions}
    return tables


def expand_star(node: Tree, scope: Scope) -> list[Name]:
    table = ""
    if isinstance(node, exp.Column):
        only(node, "this", "table")
        scope.check_table(node)
        table, node = node.table.lower(), node.this
    only(node)
    return [
        Name("", each.name, replace(each.expr, mention=node))
        for each in scope.names
        if table in ("", each.table) and isinstance(each.expr, Column)
    ]


def union_type(a: Column, b: Column) -> types.Type:
    if types.STRING in (a.type, b.type) and (a.type.is_number or b.type.is_number):
        raise HiveError(f"UNION ALL cannot put {a.type} and {b.type} in column {a.name}. Use CAST.")
    return types.common(a.type, b.type)


def having_scope(names: list[Name], keys: Sequence[Expr], items: list[Name]) -> Scope:
    """In HAVING, a name is a GROUP BY column if it can be, or else one of the select list."""
    grouped = [name for name in names if name.expr in keys]
    taken = {name.name for name in grouped}
    return Scope(grouped + [item for item in items if item.name not in taken], names, True)


def check_key(node: Tree, expr: Expr) -> None:
    if expr.type.element:
        raise unsupported(node, "grouping or sorting by an array")


def group(
    rows: Operator, keys: Sequence[Expr], exprs: Sequence[Expr], node: Tree, place: str
) -> tuple[Operator, list[Expr]]:
    """Group the rows, and restate `exprs` in terms of each group's keys and totals."""
    for key in keys:
        check_key(node.args.get("group") or node, key)
    totals = [part for part in walk(*exprs) if isinstance(part, Total)]
    columns = {each: Column(_label(each), each.type) for each in [*keys, *totals]}
    groups = plan.Group(rows, {columns[k]: k for k in keys}, {columns[t]: t for t in totals})
    restated = [substitute(expr, columns) for expr in exprs]
    for part in walk(*restated):
        if isinstance(part, Column) and part not in groups.columns:
            message = f"{part.name} may have many values in one group, so it must be {place}."
            raise mistake(part.mention or node, message)
    return groups, restated


def _label(expr: Expr) -> str:
    return f"({expr})" if getattr(expr, "is_operator", False) else str(expr)


def sort(
    node: Tree, rows: Operator, order: Sequence[SortField], distribute: Sequence[Expr]
) -> Operator:
    is_total, limit = bool(node.args.get("order")), _limit(node.args.get("limit"))
    if not is_total and (order or distribute):
        rows = plan.Sort(rows, order, distribute)
    return plan.Sort(rows, order, (), True, limit) if is_total or limit is not None else rows


def _limit(node: Tree | None) -> int | None:
    if node is None:
        return None
    if not isinstance(node, exp.Limit):
        raise unsupported(node)
    only(node, "expression")
    count = Scope().resolve(node.expression)
    if not (isinstance(count, Constant) and count.type.bits and (count.value or 0) >= 0):
        raise mistake(node, "LIMIT needs a whole number that is not negative.")
    return int(count.value or 0)
