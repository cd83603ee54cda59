"""Expressions once their names and types are resolved, and how they become Python functions.

A function is built from closures, so nothing that a query says is ever run as source code.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from mrlab.hive.datatypes import BOOLEAN, STRING, Type, caster, writer
from mrlab.hive.syntax import Tree

Row = Sequence[Any]


@dataclass(frozen=True)
class Constant:
    value: Any
    type: Type

    def __str__(self) -> str:
        if self.value is None:
            return "NULL"
        if self.type.element:
            return f"array({listed([Constant(item, self.type.element) for item in self.value])})"
        return repr(self.value) if self.type == STRING else writer(self.type)(self.value)


@dataclass(frozen=True)
class Column:
    """A field of the rows that one operator gives. Two columns of one name are still two."""

    name: str
    type: Type
    table: str = ""
    identity: object = field(default_factory=object, repr=False)
    mention: Tree | None = field(default=None, compare=False, repr=False)  # for error messages

    def __str__(self) -> str:
        return f"{self.table}.{self.name}" if self.table else self.name


@dataclass(frozen=True)
class Call:
    """A function or an operator, with its arguments."""

    form: str  # how it is written, with {} for each argument
    args: tuple["Expr", ...]
    type: Type
    function: Callable[..., Any] = field(compare=False)
    strict: bool = True  # any NULL argument makes the result NULL

    def __str__(self) -> str:
        brackets = self.is_operator
        shown = [
            f"({arg})" if brackets and isinstance(arg, Call) and arg.is_operator else str(arg)
            for arg in self.args
        ]
        return self.form.format(*shown)

    @property
    def is_operator(self) -> bool:
        return self.form.startswith(("{}", "-", "NOT"))


@dataclass(frozen=True)
class Total:
    """An aggregate: each row gives a `share`, shares `merge` in any grouping, and then `finish`."""

    label: str
    share: "Expr"
    type: Type
    merge: Callable[[Any], Any] = field(compare=False)
    finish: Callable[[Any], Any] = field(compare=False)

    def __str__(self) -> str:
        return self.label


Expr = Constant | Column | Call | Total


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def call(
    form: str, args: Sequence[Expr], type_: Type, function: Callable[..., Any], strict: bool = True
) -> Expr:
    """Return a Call, or its value at once if every argument is a constant."""
    made = Call(form, tuple(args), type_, function, strict)
    if all(isinstance(arg, Constant) for arg in args):
        return Constant(evaluator(made, [])(()), type_)
    return made


def cast(expr: Expr, target: Type) -> Expr:
    if expr.type == target:
        return expr
    return call(f"CAST({{}} AS {target})", [expr], target, caster(expr.type, target))


def widen(expr: Expr, target: Type) -> Expr:
    """Cast without being asked. One Python int serves for every size of Hive's."""
    return expr if expr.type.bits and target.bits else cast(expr, target)


def walk(*exprs: Expr) -> Iterator[Expr]:
    """Yield the expressions and everything inside them."""
    for expr in exprs:
        yield expr
        if isinstance(expr, Call | Total):
            yield from walk(*expr.args) if isinstance(expr, Call) else walk(expr.share)


def columns_in(*exprs: Expr) -> set[Column]:
    return {part for part in walk(*exprs) if isinstance(part, Column)}


def substitute(expr: Expr, replacements: Mapping[Any, Expr]) -> Expr:
    if expr in replacements:
        return replacements[expr]
    if isinstance(expr, Call):
        return replace(expr, args=tuple(substitute(arg, replacements) for arg in expr.args))
    return expr


def conjuncts(condition: Expr) -> list[Expr]:
    """Return the parts of `a AND b AND c`, each of which may then be tested in its own place."""
    if isinstance(condition, Call) and condition.form.startswith("{} AND "):
        return [part for arg in condition.args for part in conjuncts(arg)]
    return [] if condition == Constant(True, BOOLEAN) else [condition]


def evaluator(expr: Expr, layout: Sequence[Column]) -> Callable[[Row], Any]:
    """Return the function from a row, whose fields are `layout`, to the expression's value."""
    if isinstance(expr, Constant):
        value = expr.value
        return lambda row: value
    if isinstance(expr, Column):
        return itemgetter(layout.index(expr))
    assert isinstance(expr, Call), "a Total is worked out by the reducer"
    function, arguments = expr.function, row_maker(expr.args, layout)
    if expr.strict:
        return lambda row: None if None in (args := arguments(row)) else function(*args)
    return lambda row: function(*arguments(row))


def row_maker(exprs: Sequence[Expr], layout: Sequence[Column]) -> Callable[[Row], tuple[Any, ...]]:
    """Return the function from a row to a tuple of several expressions' values.

    This runs for every row, so the common cases are spelt out.
    """
    if len(exprs) > 1 and all(isinstance(expr, Column) for expr in exprs):
        return itemgetter(*map(layout.index, exprs))
    if len(exprs) == 1 and isinstance(exprs[0], Column):
        place = layout.index(exprs[0])
        return lambda row: (row[place],)
    match [evaluator(expr, layout) for expr in exprs]:
        case [first]:
            return lambda row: (first(row),)
        case [first, second]:
            return lambda row: (first(row), second(row))
        case parts:
            return lambda row: tuple([part(row) for part in parts])
