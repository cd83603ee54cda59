"""A value as Hadoop's bytes (Writable.write and readFields) and as its text (toString)."""

import typing
from typing import Any

from mrlab.errors import WritableError, plural
from mrlab.writables.boxes import Null
from mrlab.writables.composites import Layout, fields_of, is_record, layout_of
from mrlab.writables.data import DataInput, DataOutput
from mrlab.writables.scalars import SCALARS, python_twin


def to_bytes(value: Any) -> bytes:
    """Return the bytes that Hadoop would write: for a composite, its fields one after another.

    >>> to_bytes(("Cat", True)).hex(" ")
    '03 43 61 74 01'
    """
    out = DataOutput()
    write_value(out, value)
    return bytes(out.data)


def from_bytes(kind: Any, data: bytes) -> Any:
    """Read a value back. The bytes do not say what they hold, so `kind` must.

    >>> from_bytes(tuple[str, bool], bytes.fromhex("0343617401"))
    ('Cat', True)
    """
    source = DataInput(data)
    value = read_value(source, kind)
    if source.remaining:
        raise WritableError(
            f"Reading a {_name(kind)} left {plural(source.remaining, 'byte')} over, "
            "so these bytes were written by another class."
        )
    return value


def write_value(out: DataOutput, value: Any) -> None:
    """Add one value's bytes to `out`."""
    value = python_twin(value)
    kind = type(value)
    if kind in SCALARS:
        SCALARS[kind].write(out, value)
    elif is_record(kind):
        _write_record(out, value, layout_of(kind))
    else:
        for field in fields_of(value):
            write_value(out, field)


def _write_record(out: DataOutput, value: Any, layout: Layout) -> None:
    if layout.overrides("write"):
        value.write(out)
        return
    for name, declared, field in zip(layout.names, layout.types, layout.fields(value)):
        if field is None and declared is not Null:
            raise WritableError(
                f"{layout.kind.__name__}.{name} is None, which has no bytes to read back. "
                "Give the class `write` and `read` methods that mark a missing field."
            )
        write_value(out, field)


def read_value(source: DataInput, kind: Any) -> Any:
    """Read the next value: a box type, a dataclass or a `tuple[...]` of them."""
    if kind in SCALARS:
        return SCALARS[kind].read(source)
    if typing.get_origin(kind) is tuple and ... not in typing.get_args(kind):
        return tuple(read_value(source, field) for field in typing.get_args(kind))
    if not is_record(kind):
        raise WritableError(
            f"mrlab cannot tell how to read a {_name(kind)} from bytes. Name a box type, "
            "a tuple of fixed length such as tuple[str, int], or a class with a `read` method."
        )
    layout = layout_of(kind)
    if layout.overrides("read"):
        return kind.read(source)
    if layout.overrides("write"):
        raise WritableError(f"{kind.__name__} has its own `write`, so it needs a `read` to match.")
    return kind(**{name: read_value(source, t) for name, t in zip(layout.names, layout.types)})


def _name(kind: Any) -> str:
    return kind.__name__ if isinstance(kind, type) else str(kind)


def to_text(value: Any) -> str:
    """Return a value as it stands in a part file. Tabs separate the fields of a composite.

    >>> to_text(("Cat", 0.0001, True))
    'Cat\\t1.0E-4\\ttrue'
    """
    kind = type(value)
    if kind in SCALARS:
        return SCALARS[kind].text(value)
    if isinstance(value, tuple) or (is_record(kind) and not layout_of(kind).overrides("__str__")):
        return "\t".join(map(to_text, fields_of(value)))
    if isinstance(value, set | frozenset) and value:  # a set's own order differs between processes
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    twin = python_twin(value)
    if twin is not value:
        return to_text(twin)
    text = str(value.tolist() if hasattr(value, "tolist") else value)
    return str(_without_arrays(value)) if "array(" in text else text


def _without_arrays(value: Any) -> Any:
    """Turn arrays into lists. numpy's own text rounds, breaks lines and leaves out the middle."""
    if type(value) in (list, tuple):
        return type(value)(map(_without_arrays, value))
    if type(value) is dict:
        return {key: _without_arrays(member) for key, member in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value
