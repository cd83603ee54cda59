"""Python values as Avro data and back, and the schemas that say how."""

import dataclasses
import typing
from collections.abc import Callable
from functools import partial
from itertools import filterfalse
from typing import Any

from mrlab.errors import InputError, OutputError, brief
from mrlab.formats.packing import builder
from mrlab.formats.reading import CorruptData
from mrlab.formats.shapes import (
    AVRO_NAME,
    BOXES,
    NULL,
    Shape,
    can_hold,
    member_types,
    named_tuple,
    without_none,
)
from mrlab.writables.composites import is_record, layout_of
from mrlab.writables.scalars import SCALARS, python_twin

Convert = Callable[[Any], Any]

PAIR = "org.apache.avro.mapreduce.KeyValuePair"
_TUPLE = "mrlab.Tuple"
_MAX_NODES = 10_000
_PRIMITIVES = {
    "Text": "string",
    "LongWritable": "long",
    "IntWritable": "int",
    "VIntWritable": "int",
    "DoubleWritable": "double",
    "FloatWritable": "float",
    "BooleanWritable": "boolean",
    "BytesWritable": "bytes",
    NULL: "null",
}
_STORED = {avro_type: BOXES[name] for name, avro_type in _PRIMITIVES.items()}


def record_schema(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of a record with these fields."""
    listed = [{"name": field, "type": schema} for field, schema in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def to_avro(shape: Shape, defined: dict[Shape, str]) -> tuple[Any, Convert]:
    """Return a shape's schema, and a function that turns its values into Avro's data."""
    if shape.kind in _PRIMITIVES:
        return _PRIMITIVES[shape.kind], python_twin
    parts = [to_avro(part, defined) for part in shape.parts]
    schemas, converters = [schema for schema, _ in parts], [convert for _, convert in parts]
    last = converters[-1] if converters else python_twin
    match shape.kind:
        case "optional":
            schema = "null" if schemas[0] == "null" else ["null", schemas[0]]
            return schema, lambda value: None if value is None else last(value)
        case "list" | "ragged":
            items = (
                ["null"] if schemas[0] == "null" else schemas[0]
            )  # a union's member takes a byte
            marks = {"mrlab": "tuple"} if shape.kind == "ragged" else {}
            return {"type": "array", "items": items} | marks, lambda value: list(map(last, value))
        case "dict":
            if schemas[0] not in ("string", "null") or shape.parts[0].kind == NULL:
                raise OutputError(f"The keys of an Avro map are text, not {shape.parts[0]}.")
            mapping = {"type": "map", "values": schemas[1]}
            return mapping, lambda value: {key: last(item) for key, item in value.items()}
    names = shape.names or tuple(f"field{index}" for index in range(len(shape.parts)))
    fields = _fields_getter(shape)
    return (
        defined.get(shape) or record_schema(_define(shape, defined), dict(zip(names, schemas))),
        lambda value: {n: c(field) for n, c, field in zip(names, converters, fields(value))},
    )


def _fields_getter(shape: Shape) -> Convert:
    if shape.kind == "row":
        return lambda row: map(row.__getitem__, shape.names)
    return layout_of(shape.cls).fields if is_record(shape.cls) else iter


def _define(shape: Shape, defined: dict[Shape, str]) -> str:
    """Name a record. A schema may define a name only once."""
    name = _TUPLE if shape.kind == "tuple" else shape.label or "Row"
    for word in filterfalse(AVRO_NAME.fullmatch, [shape.label or "Row", *shape.names]):
        raise OutputError(
            f"Avro cannot use the name {brief(word)}. Use ASCII letters, digits and underscores."
        )
    name = name if "." in name else f"mrlab.data.{name}"
    defined[shape] = name + (str(len(defined) + 1) if name in defined.values() else "")
    return defined[shape]


def from_avro(schema: Any, wanted: Any, named: dict[str, Any], is_key: bool) -> Convert | None:
    """Return a function from Avro's data to Python's values, or None if they are the same.

    A record becomes the `wanted` class; without one a dict, or in a key a named tuple.
    """
    wanted = without_none(wanted)
    if isinstance(schema, list):
        choices = [choice for choice in schema if choice != "null"]
        inner = from_avro(choices[0], wanted, named, is_key) if len(choices) == 1 else None
        return inner and (lambda datum: None if datum is None else inner(datum))
    schema = named.get(schema, {"type": schema}) if isinstance(schema, str) else schema
    if schema["type"] == "record":
        return _record_from_avro(schema, wanted, named, is_key)
    stored = _STORED.get(schema["type"])
    unfit = wanted in SCALARS and stored and not can_hold(wanted, stored)
    if (unfit or is_record(wanted)) and schema["type"] != "null":
        raise InputError(f"it holds Avro's {schema['type']} where {wanted.__name__} is wanted")
    if schema["type"] == "array":
        item = from_avro(schema["items"], member_types(wanted, 1)[0], named, is_key)
        container = tuple if is_key or schema.get("mrlab") == "tuple" else list
        return (lambda datum: container(map(item, datum))) if item else container
    if schema["type"] == "map":
        value = from_avro(schema["values"], member_types(wanted, 2)[1], named, is_key)
        return value and (lambda datum: {key: value(item) for key, item in datum.items()})
    return None


def _record_from_avro(
    schema: dict[str, Any], wanted: Any, named: dict[str, Any], is_key: bool
) -> Convert | None:
    schemas = {field["name"]: field["type"] for field in schema["fields"]}
    types = dict(zip(schemas, member_types(wanted, len(schemas))))
    build: Callable[[Any], Any] | None = None
    if is_record(wanted):
        _check_new_fields(wanted, schemas)
        layout = layout_of(wanted)
        types = {name: kind for name, kind in zip(layout.names, layout.types) if name in schemas}
        build = builder(wanted, list(types))
    elif hasattr(wanted, "_fields"):  # a named tuple
        _check_new_fields(wanted, schemas)
        hints = typing.get_type_hints(wanted)
        types = {name: hints.get(name, Any) for name in wanted._fields if name in schemas}
        build = partial(_by_name, wanted, list(types))
    elif schema["name"].startswith(_TUPLE) or wanted is tuple:
        build = tuple
    elif is_key:
        build = named_tuple(schema["name"].rpartition(".")[2], tuple(schemas))._make
    steps = [(name, from_avro(schemas[name], kind, named, is_key)) for name, kind in types.items()]
    if not build and not any(step for _, step in steps):
        return None
    make = build or (lambda fields: dict(zip(types, fields)))
    return lambda datum: make([step(datum[n]) if step else datum[n] for n, step in steps])


def _check_new_fields(cls: Any, stored: dict[str, Any]) -> None:
    for name in _required_fields(cls):
        if name not in stored:
            raise InputError(f"it has no field {name!r}, and {cls.__name__} has no default for it")


def _required_fields(cls: Any) -> list[str]:
    if not is_record(cls):
        return [name for name in cls._fields if name not in cls._field_defaults]
    return [
        field.name
        for field in dataclasses.fields(cls)
        if field.init and field.default is field.default_factory is dataclasses.MISSING
    ]


def _by_name(cls: Any, names: list[str], values: list[Any]) -> Any:
    return cls(**dict(zip(names, values)))


def check_finite(schema: Any, named: dict[str, Any]) -> None:
    """Refuse a schema that lets a few bytes stand for endless data, or for endless nesting."""
    nodes = 0

    def takes_bytes(node: Any, depth: int) -> bool:
        nonlocal nodes
        nodes += 1
        if nodes > _MAX_NODES or depth > 50:
            raise CorruptData("its schema contains itself, or is too large for mrlab")
        if isinstance(node, str):
            return takes_bytes(named[node], depth + 1) if node in named else node != "null"
        if isinstance(node, list):
            return bool([takes_bytes(choice, depth + 1) for choice in node])
        match node["type"]:
            case "record" | "error":
                return sum(takes_bytes(field["type"], depth + 1) for field in node["fields"]) > 0
            case "array" if not takes_bytes(node["items"], depth + 1):
                raise CorruptData("its schema has an array of items that take no bytes")
            case "map":
                takes_bytes(node["values"], depth + 1)
        return bool(node["type"] != "null" and node.get("size", 1))

    takes_bytes(schema, 0)
