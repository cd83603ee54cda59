"""count, sum, avg, min and max, each cut into parts that a combiner may merge in any grouping."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import chain
from typing import Any

from mrlab.hive import datatypes as types
from mrlab.hive.datatypes import BIGINT, DOUBLE, STRING, fitted, rank
from mrlab.hive.expressions import Constant, Expr, Total, call, listed, widen
from mrlab.hive.functions import MANY, check_count
from mrlab.hive.operators import comparable, numeric

AGGREGATES = ("count", "sum", "avg", "min", "max")
ONE = Constant(1, BIGINT)  # a row's share of count(*)


def aggregate(name: str, args: Sequence[Expr], distinct: bool) -> Expr:
    """Return an aggregate of `args`. Those of `count(*)` are none."""
    if name == "count":
        check_count(name, args, 0, MANY if distinct else 1)
        return _count(args, distinct)
    check_count(name, args, 1, 1)
    if name in ("sum", "avg"):
        return _sum(args[0], distinct) if name == "sum" else _average(args[0], distinct)
    (arg,) = comparable(args)
    pick = partial(min if name == "min" else max, key=rank if arg.type.is_floating else None)
    return Total(f"{name}({arg})", arg, arg.type, partial(_of_known, pick), _same)


def _same(value: Any) -> Any:
    return value


def _of_known(merge: Callable[[list[Any]], Any], shares: Iterable[Any]) -> Any:
    """Aggregates skip NULLs, and give NULL when there is nothing else."""
    known = [share for share in shares if share is not None]
    return merge(known) if known else None


_add = partial(_of_known, partial(reduce, operator.add))  # `sum` rounds differently by version


def _union(shares: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
    """DISTINCT cannot be added up early: its share is the values themselves, each kept once."""
    return tuple({rank(value): value for value in chain.from_iterable(shares)}.values())


def _set_of(args: Sequence[Expr]) -> Expr:
    def single(*values: Any) -> tuple[Any, ...]:
        return () if None in values else values if len(values) == 1 else (values,)

    form = f"array({', '.join(['{}'] * len(args))})"
    return call(form, args, types.array(args[0].type), single, strict=False)


def _count(args: Sequence[Expr], distinct: bool) -> Total:
    if distinct:
        return Total(f"count(DISTINCT {listed(args)})", _set_of(args), BIGINT, _union, len)
    share: Expr = ONE
    if args:
        share = call("if({} IS NULL, 0, 1)", args, BIGINT, lambda x: 0 if x is None else 1, False)
    return Total(f"count({listed(args) or '*'})", share, BIGINT, sum, _same)


def _sum(arg: Expr, distinct: bool) -> Total:
    label, type_ = f"sum({'DISTINCT ' * distinct}{arg})", numeric(arg, "sum").type
    if type_.is_decimal:
        type_ = types.decimal(type_.digits + 10, type_.scale)
    elif arg.type == STRING:  # Hive adds 0 for a string that is no number
        type_, read = DOUBLE, types.reader(DOUBLE)
        arg = call("double({})", [arg], DOUBLE, lambda text: read(text) or 0.0)
    else:
        type_ = BIGINT if type_.bits else DOUBLE
        arg = widen(arg, type_)
    fit = fitted(type_)

    def add(shares: Iterable[Any]) -> Any:
        total = _add(shares)
        return None if total is None else fit(total)

    if distinct:
        return Total(label, _set_of([arg]), type_, _union, add)
    return Total(label, arg, type_, add, _same)


def _average(arg: Expr, distinct: bool) -> Expr:
    """A mean of means is wrong, so an average travels as a sum and a count."""
    arg = numeric(arg, "avg")
    type_ = types.decimal(arg.type.digits, arg.type.scale + 4) if arg.type.is_decimal else DOUBLE
    summed = widen(arg, DOUBLE) if arg.type == BIGINT else arg  # so that the sum cannot overflow
    fit, parts = fitted(type_), [_sum(summed, distinct), _count([arg], distinct)]
    return call("{} / {}", parts, type_, lambda total, count: fit(total / count))
