"""IN and EXISTS subqueries, each of which becomes a join.

x IN (SELECT y ...)       a semi join on x = y, which keeps the rows that have a match
EXISTS (...)              a semi join on the conditions that mention the outer query
NOT EXISTS (...)          an anti join, which keeps the rows that have no match
x NOT IN (SELECT y ...)   an anti join on x = y, after another that deals with NULL
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from mrlab.hive.compiler import plan
from mrlab.hive.compiler.context import Context, Relation, Subquery
from mrlab.hive.compiler.names import Scope
from mrlab.hive.compiler.plan import RIGHT, Operator
from mrlab.hive.syntax import Tree, blaming, mistake, only, unsupported
from mrlab.hive.values import operators
from mrlab.hive.values.datatypes import BOOLEAN
from mrlab.hive.values.expressions import Call, Column, Expr, walk

_NULL_FOR_NO_ROWS = ("min", "max", "sum", "avg")
_USE_A_JOIN = "Put the subquery in FROM, and join it"


@dataclass(frozen=True)
class SubqueryTest:
    """`value IN (query)`, or with no value, `EXISTS (query)`."""

    query: Tree
    value: Expr | None
    negated: bool


def separate(
    context: Context, clause: str, condition: Tree, scope: Scope
) -> tuple[list[Tree], list[SubqueryTest]]:
    """Return the parts of a condition that test no subquery, and those that do."""
    plain, tests = [], []
    for part in _joined_by_and(condition):
        node, negated = _without_not(part)
        if isinstance(node, exp.In) and node.args.get("query"):
            only(node, "this", "query")
            value = context.resolve(clause, node.this, scope)
            tests.append(SubqueryTest(node.args["query"], value, negated))
        elif isinstance(node, exp.Exists):
            only(node, "this")
            tests.append(SubqueryTest(node.this, None, negated))
        else:
            plain.append(part)
    return (plain, tests) if tests else ([condition], [])


def _joined_by_and(condition: Tree) -> Iterator[Tree]:
    while isinstance(condition, exp.Paren):
        condition = condition.this
    if isinstance(condition, exp.And):
        for part in condition.flatten(unnest=False):
            yield from _joined_by_and(part)
    else:
        yield condition


def _without_not(node: Tree) -> tuple[Tree, bool]:
    negated = False
    while isinstance(node, exp.Not | exp.Paren):
        if isinstance(node, exp.Not):
            negated = not negated
        node = node.this
    return node, negated


def join(context: Context, outer: Relation, test: SubqueryTest) -> Operator:
    """Return the rows of the outer query that pass a test."""
    subquery = context.subquery(test.query, outer.names)
    _check_total(subquery, test)
    rows = outer.rows
    conditions = list(subquery.correlation)
    if test.value is not None:
        if len(subquery.selected) != 1:
            problem = f"A subquery after IN must select one column, not {len(subquery.selected)}."
            raise mistake(test.query, problem)
        with blaming(test.query):
            conditions.append(operators.compare("=", test.value, subquery.selected[0]))
        if test.negated:
            rows = _without_unknowns(context, outer, test.query, test.value)
    kind = "anti" if test.negated else "semi"
    return plan.Join([rows, subquery.rows], kind, conditions, _tags(outer))


def _tags(outer: Relation) -> tuple[str, str]:
    return "+".join(outer.tables) or "(outer query)", "(subquery)"


def _without_unknowns(context: Context, outer: Relation, query: Tree, value: Expr) -> Operator:
    """Drop each row for which `x = y` is NULL for some y, since NOT IN is then never true.

    For that it is enough to know whether the subquery has any rows, and whether any is NULL. So it
    is run a second time, and grouped down to at most two rows, which each mapper can hold. A
    correlated one has two rows for each value that links it to the outer query.
    """
    already_listed = len(context.resolved)
    subquery = context.subquery(query, outer.names)
    del context.resolved[already_listed:]

    is_null = operators.is_null(subquery.selected[0])
    flag = Column(str(is_null), BOOLEAN)
    keys: dict[Column, Expr] = {link: link for link in subquery.links}
    summary = plan.Group(subquery.rows, keys | {flag: is_null}, aggregates={})
    conditions = [*subquery.correlation, operators.logic("OR", [operators.is_null(value), flag])]
    small = None if subquery.correlation else RIGHT
    return plan.Join([outer.rows, summary], "anti", conditions, _tags(outer), small)


def inner_parts(correlation: Sequence[Expr], inner: Sequence[Column]) -> list[Expr]:
    """Return what the correlated conditions need from the subquery's own rows."""
    parts: list[Expr] = []
    for condition in correlation:
        half = _inner_half(condition, inner)
        parts += [half] if half else _columns_among(condition, inner)
    return list(dict.fromkeys(parts))


def _columns_among(expr: Expr, columns: Sequence[Column]) -> list[Column]:
    return [part for part in walk(expr) if isinstance(part, Column) and part in columns]


def _inner_half(condition: Expr, inner: Sequence[Column]) -> Expr | None:
    """Return the first half of `something inner = something outer`, written either way round."""
    if not isinstance(condition, Call) or condition.operator != "=":
        return None
    for half, other in (condition.args, reversed(condition.args)):
        used = [part for part in walk(half) if isinstance(part, Column)]
        if used and set(used) <= set(inner) and not _columns_among(other, inner):
            return half
    return None


def check_correlated(
    node: Tree, rows: Operator, filtered: Operator, correlation: Sequence[Expr]
) -> bool:
    """Refuse a correlated subquery that one join cannot answer. Say if it is a single total.

    The operators between `rows` and `filtered` come after WHERE. They see the rows that belong to
    all the outer rows at once, and so must not mix them.
    """
    is_grouped = bool(node.args.get("group"))
    has_aggregates = False
    while rows is not filtered:
        has_limit = isinstance(rows, plan.Sort) and rows.limit is not None
        if has_limit or isinstance(rows, plan.Window):
            what = "LIMIT or a window in a subquery that mentions the outer query"
            raise unsupported(node, f"{what}. {_USE_A_JOIN}")
        if isinstance(rows, plan.Group) and rows.aggregates:
            has_aggregates = True
        rows = rows.children[0]

    if is_grouped or has_aggregates:
        _check_equalities(node, correlation, filtered.columns)
    return has_aggregates and not is_grouped


def _check_equalities(node: Tree, correlation: Sequence[Expr], inner: Sequence[Column]) -> None:
    for condition in correlation:
        if _columns_among(condition, inner) and not _inner_half(condition, inner):
            what = f"{condition} in a subquery that aggregates, only an equality"
            raise unsupported(node.args["where"], f"{what}. {_USE_A_JOIN}")


def _check_total(subquery: Subquery, test: SubqueryTest) -> None:
    """Refuse a correlated aggregate that a join would answer wrongly.

    An aggregate with no GROUP BY gives one row even if no rows match, as in a count of 0. The join
    finds no row then. Both give the same answer only if that row would be NULL and is tested by IN.
    """
    if not subquery.is_one_total:
        return
    select = test.query.unnest()
    function = select.expressions[0].unalias()
    is_null = isinstance(function, exp.Anonymous) and function.name.lower() in _NULL_FOR_NO_ROWS
    if test.negated or test.value is None or not is_null:
        what = "this aggregate in a subquery that mentions the outer query, only min, max, sum"
        raise unsupported(test.query, f"{what} or avg after IN. {_USE_A_JOIN}")
