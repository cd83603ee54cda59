"""The table of simple Writables: each one's Java class, bytes and text."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from mrlab.writables.boxes import Float, Int, Null, VInt
from mrlab.writables.data import DataInput, DataOutput


@dataclass(frozen=True)
class Scalar:
    """How one class of org.apache.hadoop.io writes, reads and prints itself."""

    name: str
    size: int | None  # in bytes, or None if that depends on the value
    write: Callable[[DataOutput, Any], None]
    read: Callable[[DataInput], Any]
    text: Callable[[Any], str] = str

    @property
    def java_class(self) -> str:
        return f"org.apache.hadoop.io.{self.name}"


def _double_text(number: float) -> str:
    """Print as Double.toString does: plainly from 0.001 up to ten million, otherwise as 1.0E7."""
    if 0.001 <= abs(number) < 1e7 or number == 0:
        return repr(number)
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    digits = len(Decimal(repr(number)).normalize().as_tuple().digits)
    shortest = Decimal(repr(number) if digits > 1 else f"{number:.1e}")
    return f"{shortest:.{max(digits - 1, 1)}E}".replace("+", "")


def _float_text(number: float) -> str:
    """Print the fewest digits that tell a 32-bit float from its neighbours."""
    candidates = (float(f"{number:.{places}e}") for places in range(1, 9))
    return _double_text(next((c for c in candidates if Float(c) == number), math.nan))


_Out, _In = DataOutput, DataInput

SCALARS: dict[type, Scalar] = {
    str: Scalar("Text", None, _Out.write_text, _In.read_text),
    int: Scalar("LongWritable", 8, _Out.write_long, _In.read_long),
    Int: Scalar("IntWritable", 4, _Out.write_int, lambda data: Int(data.read_int())),
    VInt: Scalar("VIntWritable", None, _Out.write_vint, lambda data: VInt(data.read_vint())),
    float: Scalar("DoubleWritable", 8, _Out.write_double, _In.read_double, _double_text),
    Float: Scalar(
        "FloatWritable", 4, _Out.write_float, lambda data: Float(data.read_float()), _float_text
    ),
    bool: Scalar(
        "BooleanWritable", 1, _Out.write_boolean, _In.read_boolean, lambda on: str(on).lower()
    ),
    bytes: Scalar("BytesWritable", None, _Out.write_bytes, _In.read_bytes, lambda b: b.hex(" ")),
    Null: Scalar("NullWritable", 0, lambda out, _: None, lambda _: None, lambda _: "(null)"),
}


def python_twin(value: Any) -> Any:
    """Return the Python value that a numpy scalar stands for, and anything else as it is."""
    if type(value).__module__ == "numpy":
        import numpy

        if isinstance(value, numpy.generic) and value.dtype.kind in "biufSU":
            return value.item()
    return value
