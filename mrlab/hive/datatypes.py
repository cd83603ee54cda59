"""Hive's types, and the casts between them. NULL is None, and no cast here is ever given it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import Any

from mrlab.hive.syntax import HiveError
from mrlab.writables import Float, to_text


@dataclass(frozen=True)
class Type:
    """The type of a column or an expression."""

    name: str
    bits: int = 0  # of an integer
    digits: int = 0  # that a decimal or an integer has before its point
    scale: int = 0  # the digits after it
    element: "Type | None" = None  # of an array

    def __str__(self) -> str:
        if self.name == "decimal":
            return f"decimal({self.digits + self.scale},{self.scale})"
        return f"array<{self.element}>" if self.element else self.name

    @property
    def is_number(self) -> bool:
        return self.name in _LADDER

    @property
    def is_decimal(self) -> bool:
        return self.name == "decimal"

    @property
    def is_floating(self) -> bool:
        return self.name in ("float", "double")


TINYINT, SMALLINT = Type("tinyint", 8, 3), Type("smallint", 16, 5)
INT, BIGINT = Type("int", 32, 10), Type("bigint", 64, 19)
FLOAT, DOUBLE, BOOLEAN, STRING = Type("float"), Type("double"), Type("boolean"), Type("string")
VOID = Type("void")  # a bare NULL
COLUMN_TYPES = {t.name: t for t in (TINYINT, SMALLINT, INT, BIGINT, BOOLEAN, FLOAT, DOUBLE, STRING)}

_LADDER = ("tinyint", "smallint", "int", "bigint", "decimal", "float", "double")
EXACT = Context(prec=800, rounding=ROUND_HALF_UP)  # room for any double, written out in full


def decimal(digits: int, scale: int) -> Type:
    """Return the type of a literal such as 1.5. Past 38 digits in all, the scale gives way."""
    scale = min(scale, max(38 - digits, 6))
    return Type("decimal", digits=min(digits, 38 - scale), scale=scale)


def array(element: Type) -> Type:
    return Type("array", element=element)


def common(a: Type, b: Type) -> Type:
    """Return the type that holds values of both types, as the branches of a CASE need."""
    if a == b or VOID in (a, b):
        return b if a == VOID else a
    if a.is_number and b.is_number:
        wider = max(a, b, key=lambda each: _LADDER.index(each.name))
        exact = decimal(max(a.digits, b.digits), max(a.scale, b.scale))
        return exact if wider.is_decimal else wider
    if STRING in (a, b) and (a.is_number or b.is_number):
        return STRING
    raise HiveError(f"These values need one type, but one is {a} and another {b}. Use CAST.")


def wrap(number: int, bits: int) -> int:
    """Overflow as Java's integers do.

    >>> wrap(127 + 1, 8)
    -128
    """
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def truncate(number: float, bits: int) -> int:
    """Cut off a fraction as Java does: NaN is 0, and too large a number sticks at the limit."""
    half = 1 << max(bits, 32) - 1
    return 0 if math.isnan(number) else wrap(int(max(-half, min(half - 1, number))), bits)


def rounded(number: Decimal, places: int) -> Decimal:
    """Round halves away from zero, where Python's `round` goes to the even neighbour."""
    return EXACT.quantize(number, Decimal(1).scaleb(-places))


def rank(value: Any) -> Any:
    """Return a stand-in by which NaN equals itself and is the largest number, as in Hive."""
    return (0, value) if value == value else (1, 0)


def fitted(type_: Type) -> Callable[[Any], Any]:
    """Return the function that squeezes the result of some arithmetic into a type."""
    if type_.bits:
        return partial(wrap, bits=type_.bits)
    if type_.is_decimal:  # kept as the nearest float, which is exact to 15 digits
        return lambda number: float(rounded(Decimal(str(number)), type_.scale)) + 0.0
    return (lambda number: float(Float(number))) if type_ == FLOAT else float


_WHOLE = re.compile(r"([+-]?)(?=\.?\d)0*+(\d{0,19})(?:\.\d*)?", re.ASCII)
_REAL = re.compile(r"[+-]?(?:NaN|Infinity|(?:\d++\.?\d*+|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?)", re.ASCII)


def _read_whole(bits: int, text: str) -> int | None:
    found = _WHOLE.fullmatch(text)
    number = int(found[1] + (found[2] or "0")) if found else None
    return number if number is not None and wrap(number, bits) == number else None


def _read_real(fit: Callable[[float], float], text: str) -> float | None:
    text = text.strip(" \t\r\n")
    return fit(float(text.rstrip("dDfF"))) if _REAL.fullmatch(text) else None


def reader(type_: Type) -> Callable[[str], Any]:
    """Return the function that reads a field of a file. What does not fit the type is NULL.

    >>> [reader(INT)(field) for field in ("7", "7.9", "seven")]
    [7, 7, None]
    """
    if type_.bits:
        return partial(_read_whole, type_.bits)
    if type_ == BOOLEAN:
        return lambda text: {"true": True, "false": False}.get(text.lower())
    return partial(_read_real, fitted(type_)) if type_.is_number else str


def writer(type_: Type) -> Callable[[Any], str]:
    """Return the function that writes a value as text, as Java would print it."""
    if type_.is_decimal:
        return lambda number: f"{Decimal(str(number)).normalize():f}"
    return (lambda number: to_text(Float(number))) if type_ == FLOAT else to_text


def caster(source: Type, target: Type) -> Callable[[Any], Any]:
    """Return the function that CAST applies."""
    if source.element or (target.element and source != VOID):
        raise HiveError(f"Cannot turn {source} into {target}.")
    if target == BOOLEAN:
        return bool  # so any string but the empty one is true, even 'false'
    if target == STRING:
        return (lambda on: str(on).upper()) if source == BOOLEAN else writer(source)
    if source == STRING:
        return reader(target)
    if target.bits and source.is_decimal:
        return lambda number: _read_whole(target.bits, str(int(number)))
    if target.bits and source.is_floating:
        return partial(truncate, bits=target.bits)
    return fitted(target)
