"""Step 2, the semantic analyser: from a query's parse tree to its logical plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from mrlab.hive import clauses, plan
from mrlab.hive.clauses import ENDINGS
from mrlab.hive.expressions import Column, Expr, Total, conjuncts, walk
from mrlab.hive.functions import element_type
from mrlab.hive.names import Name, Scope
from mrlab.hive.plan import Operator, SortField
from mrlab.hive.syntax import HiveError, Tree, blaming, mistake, only, span, unsupported
from mrlab.hive.tables import Table

_JOINS = {"": "inner", "INNER": "inner", "CROSS": "inner", "LEFT SEMI": "semi"}
_JOINS |= {
    side + outer: side.lower() for side in ("LEFT", "RIGHT", "FULL") for outer in ("", " OUTER")
}


@dataclass
class Relation:
    """Some rows, and the names by which a query may speak of their columns."""

    rows: Operator
    names: list[Name]

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(name.table for name in self.names))


@dataclass
class Analyser:
    """Analyses the queries of one statement, and notes what each expression turned out to mean."""

    find_table: Callable[[Tree], Table]
    resolved: list[tuple[str, Tree, Expr]] = field(default_factory=list)

    def query(self, node: Tree, shared: Relation | None = None) -> Operator:
        """Return the plan of a SELECT or a UNION ALL. `shared` stands in for a missing FROM."""
        if isinstance(node, exp.Subquery):
            only(node, "this")
            return self.query(node.this, shared)
        if isinstance(node, exp.Union) and not shared:
            union = self._union(node)
            return self._finish(node, union, [], [Name("", c.name, c) for c in union.columns])
        if not isinstance(node, exp.Select):
            raise unsupported(node)
        handled = ("expressions", "distinct", "where", "group", "having", *ENDINGS)
        only(node, *handled, *(() if shared else ("from_", "joins", "hint")), "laterals")
        clauses.check_order(node)
        source = self._from(node, shared)
        rows, scope = source.rows, Scope(source.names)
        if where := node.args.get("where"):
            rows = plan.Filter(rows, self._conditions("WHERE", where.this, scope))
        if len(node.expressions) == 1 and clauses.is_explode(node.expressions[0].unalias()):
            name = node.expressions[0].alias.lower() or "col"
            rows = self._explode(rows, node.expressions[0].unalias(), scope, "", name)
            return self._finish(node, rows, source.names, [Name("", name, rows.item)])
        return self._finish(node, rows, source.names, self._select_list(node, source.names))

    def _resolve(self, clause: str, node: Tree, scope: Scope) -> Expr:
        self.resolved.append((clause, node, expr := scope.resolve(node)))
        return expr

    def _conditions(self, clause: str, node: Tree, scope: Scope) -> list[Expr]:
        self.resolved.append((clause, node, expr := scope.condition(node)))
        return conjuncts(expr)

    def _from(self, node: exp.Select, shared: Relation | None) -> Relation:
        if clause := node.args.get("from_"):
            return self.source(clause.this, node)
        return self._extend(shared or Relation(plan.Values([], [()]), []), [node])

    def source(self, first: Tree, select: Tree | None = None) -> Relation:
        """Return the rows of a FROM clause: a table or subquery, and all that is joined to it."""
        owners = [first, select] if select else [first]
        return self._extend(self._table(first, "joins", "laterals"), owners)

    def _extend(self, rows: Relation, owners: Sequence[Tree]) -> Relation:
        hinted = clauses.map_join_hints(owners[-1].args.get("hint"))
        unused = dict(hinted)
        parts = [
            p for o in owners for kind in ("joins", "laterals") for p in o.args.get(kind) or ()
        ]
        for part in sorted(parts, key=span):
            if isinstance(part, exp.Join):
                rows = self._join(rows, part, set(hinted), unused)
            else:
                rows = self._lateral_view(rows, part)
        for name, mention in unused.items():
            raise mistake(
                mention,
                f"MAPJOIN cannot hold {name} in memory. Name the small side of a join, by its "
                "alias if it has one, and not a side whose unmatched rows the join must keep.",
            )
        return rows

    def _table(self, node: Tree, *extras: str) -> Relation:
        if not isinstance(node, exp.Table | exp.Subquery):
            raise unsupported(node)
        only(node, "this", "alias", *extras)
        if node.args.get("alias"):
            only(node.args["alias"], "this")
        alias = node.alias.lower()
        rows: Operator
        if isinstance(node, exp.Table):
            table = self.find_table(node)
            alias = alias or table.name
            columns = [Column(f.name, f.type, alias) for f in table.all_fields]
            rows = plan.Scan(columns, table, alias, table.partitions)
        elif alias:
            rows = self.query(node.this)
        else:
            raise mistake(node, "A subquery in FROM needs a name: write (SELECT ...) AS t.")
        return Relation(rows, [Name(alias, column.name, column) for column in rows.columns])

    def _join(
        self, left: Relation, node: exp.Join, hinted: set[str], unused: dict[str, Tree]
    ) -> Relation:
        only(node, "this", "side", "kind", "on")
        words = f"{node.side} {node.kind}".strip()
        if words not in _JOINS:
            raise unsupported(node, f"{words} JOIN")
        right = self._table(node.this)
        if right.tables[0] in left.tables:
            raise mistake(node.this, f"Two tables are called {right.tables[0]}. Give one an alias.")
        names, on = left.names + right.names, node.args.get("on")
        conditions = self._conditions("ON", on, Scope(names)) if on else []
        tags = ("+".join(left.tables), right.tables[0])
        join = plan.Join([left.rows, right.rows], _JOINS[words], conditions, tags)
        for side, tables in ((1, right.tables), (0, left.tables)):
            streams = join.keeps(side) or (join.kind == "semi" and side == 0)
            if join.small is None and hinted.issuperset(tables) and not streams:
                join.small = side
                for table in tables:
                    unused.pop(table, None)
        return Relation(join, left.names if join.kind == "semi" else names)

    def _lateral_view(self, source: Relation, node: Tree) -> Relation:
        only(node, "this", "view", "outer", "alias")
        if not clauses.is_explode(node.this):
            raise unsupported(node.this, f"LATERAL VIEW {node.this.name}")
        if not node.alias or len(node.alias_column_names) != 1:
            raise mistake(node, "Name the view and its one column: explode(...) v AS item.")
        table, name = node.alias.lower(), node.alias_column_names[0].lower()
        rows = self._explode(source.rows, node.this, Scope(source.names), table, name)
        rows.outer = bool(node.args.get("outer"))
        return Relation(rows, [*source.names, Name(table, name, rows.item)])

    def _explode(
        self, rows: Operator, node: Tree, scope: Scope, table: str, name: str
    ) -> plan.Explode:
        if len(node.expressions) != 1:
            raise mistake(node, "explode takes one array.")
        array = self._resolve("explode", node.expressions[0], scope)
        with blaming(node):
            return plan.Explode(rows, array, Column(name, element_type("explode", array), table))

    def _union(self, node: exp.Union) -> Operator:
        only(node, "this", "expression", "distinct", *ENDINGS)
        if node.args.get("distinct"):
            raise unsupported(node.expression, "UNION without ALL")
        if isinstance(node.this, exp.Select):
            for ending in filter(None, map(node.this.args.get, ENDINGS)):
                raise mistake(ending, "To sort or limit one side of a union, make it a subquery.")
        parts = [self.query(node.this), self.query(node.expression)]
        left, right = (part.columns for part in parts)
        with blaming(node.expression):
            if len(left) != len(right):
                raise HiveError(
                    f"The sides of UNION ALL have {len(left)} and {len(right)} columns."
                )
            columns = [Column(a.name, clauses.union_type(a, b)) for a, b in zip(left, right)]
        return plan.Union(columns, [clauses.converted(part, columns) for part in parts])

    def _select_list(self, node: exp.Select, names: list[Name]) -> list[Name]:
        scope, items = Scope(names, may_aggregate=True), list[Name]()
        for item in node.expressions:
            if isinstance(item, exp.Star | exp.Column) and item.is_star:
                items += clauses.expand_star(item, scope)
                continue
            written = item.unalias()
            expr = self._resolve("SELECT", written, scope)
            name = item.alias or (written.name if isinstance(written, exp.Column) else "")
            items.append(Name("", name.lower() or f"_c{len(items)}", expr))
        if not items:
            raise mistake(node, "SELECT needs at least one column.")
        return items

    def _finish(self, node: Tree, rows: Operator, names: list[Name], items: list[Name]) -> Operator:
        """Add what follows WHERE: groups, HAVING, DISTINCT, order, LIMIT and select list."""
        keys, having = self._keys(node.args.get("group"), Scope(names)), node.args.get("having")
        scope = clauses.having_scope(names, keys, items)
        tests = self._conditions("HAVING", having.this, scope) if having else []
        order, distribute = self._ordering(node, Scope(items, names, True), items)
        late = [*(item.expr for item in items), *(each.expr for each in order), *distribute]
        if keys or having or any(isinstance(part, Total) for part in walk(*late)):
            rows, grouped = clauses.group(
                rows, keys, late + tests, node, "in GROUP BY or an aggregate"
            )
            late, tests = grouped[: len(late)], grouped[len(late) :]
            rows = plan.Filter(rows, tests)
        if distinct := node.args.get("distinct"):
            only(distinct)
            rows, late = clauses.group(rows, late[: len(items)], late, node, "in SELECT DISTINCT")
        order = [replace(each, expr=expr) for each, expr in zip(order, late[len(items) :])]
        rows = clauses.sort(node, rows, order, late[len(items) + len(order) :])
        return plan.Select(rows, {Column(i.name, e.type): e for i, e in zip(items, late)})

    def _keys(self, group: Tree | None, scope: Scope) -> list[Expr]:
        if group is None:
            return []
        only(group, "expressions")
        if not group.expressions:
            raise mistake(group, "GROUP BY needs something to group by.")
        return [self._resolve("GROUP BY", key, scope) for key in group.expressions]

    def _ordering(
        self, node: Tree, scope: Scope, items: list[Name]
    ) -> tuple[list[SortField], list[Expr]]:
        """Return what to sort by, and what to distribute by. CLUSTER BY is both."""
        given = {name: node.args[name] for name in ENDINGS[:-1] if node.args.get(name)}
        if len(given) > 1 and set(given) != {"sort", "distribute"}:
            words = " and ".join(f"{name.upper()} BY" for name in given)
            raise mistake([*given.values()][-1], f"One query cannot have {words}.")
        found: dict[str, list[SortField]] = {}
        for name, clause in given.items():
            only(clause, "expressions")
            found[name] = [
                self._sort_field(name, each, scope, items) for each in clause.expressions
            ]
        order = found.get("order") or found.get("sort") or found.get("cluster", [])
        return order, [each.expr for each in found.get("distribute") or found.get("cluster", [])]

    def _sort_field(self, clause: str, node: Tree, scope: Scope, items: list[Name]) -> SortField:
        descending, nulls_first = bool(node.args.get("desc")), node.args.get("nulls_first", True)
        if isinstance(node, exp.Ordered):
            only(
                node,
                "this",
                *(("desc", "nulls_first") if clause != "distribute" else ["nulls_first"]),
            )
            node = node.this
        expr = self._resolve(f"{clause.upper()} BY", node, scope)
        if clause == "order" and isinstance(node, exp.Literal) and expr.type.bits:
            if not 1 <= int(node.name) <= len(items):
                raise mistake(node, f"ORDER BY {node.name} names no column of the select list.")
            expr = items[int(node.name) - 1].expr
        clauses.check_key(node, expr)
        return SortField(expr, descending, bool(nulls_first))
