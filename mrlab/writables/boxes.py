"""Hadoop's box types. Six are Python's own types under Hadoop's names; three need a class."""

import math
import operator
import struct
from types import NoneType
from typing import Self, SupportsFloat, SupportsIndex

from mrlab.errors import WritableError, brief

Long = int
Double = float
Boolean = bool
Text = str
Bytes = bytes
Null: type = NoneType


def check_fits(number: int, bits: int) -> int:
    """Return `number` if a signed integer of this width holds it. Java would wrap it silently."""
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        shown = f"{number:,}" if number.bit_length() < 200 else "This number"
        raise WritableError(f"{shown} does not fit in Hadoop's {bits}-bit integer.")
    return number


class _Int32(int):
    __slots__ = ()

    def __new__(cls, value: SupportsIndex = 0) -> Self:
        try:
            return super().__new__(cls, check_fits(operator.index(value), 32))
        except TypeError:
            raise WritableError(f"{cls.__name__} holds an int, not {brief(value)}.") from None


class Int(_Int32):
    """IntWritable: four bytes, where a plain int takes eight. Arithmetic gives a plain int.

    >>> Int(7) + 1
    8
    """

    __slots__ = ()


class VInt(_Int32):
    """VIntWritable: one to five bytes, fewer for small numbers."""

    __slots__ = ()


class Float(float):
    """FloatWritable: four bytes, so only about seven digits survive.

    >>> float(Float(0.1))
    0.10000000149011612
    """

    __slots__ = ()

    def __new__(cls, value: SupportsFloat = 0.0) -> Self:
        number = float(value)
        try:
            return super().__new__(cls, struct.unpack(">f", struct.pack(">f", number))[0])
        except OverflowError:
            return super().__new__(cls, math.copysign(math.inf, number))
