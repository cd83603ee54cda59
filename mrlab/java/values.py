"""Java's keys and values as Python values. recorder/Things.java writes what this reads.

A Text is a str, a box is its number, and NullWritable is None. An object of the student's own class
is a frozen dataclass of the same name, with the same fields, whose `str` is its `toString`.
"""

import dataclasses
import json
import keyword
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from mrlab.engine.collector import building
from mrlab.writables import Float

_TEXT = "__java_text__"


def decode(things: bytes) -> list[Any]:
    """Return the values in a column. In it, each is JSON with a comma after it.

    >>> text, pair = decode(b'"a",{"#org.a.Pair x y":[null,1,2]},')
    >>> text, pair, pair.y
    ('a', Pair(x=1, y=2), 2)
    """
    with building(len(things)):
        values: list[Any] = json.loads(b"[%b]" % things.removesuffix(b","), object_hook=_value)
    return values


def _value(described: dict[str, Any]) -> Any:
    label, content = described.popitem()
    if label == "float":
        return Float(content)
    if label == "bytes":
        return bytes.fromhex(content)
    kind, names = _class_of(label, content[0] is not None)
    value: Any = object.__new__(kind)  # a frozen dataclass's own __init__ is slow
    for name, field in zip(names, content):
        object.__setattr__(value, name, _frozen(field) if type(field) is list else field)
    return value


def short_name(java_class: str) -> str:
    """Return a class's name without its package, or the classes around it.

    >>> short_name("org.example.WordCount$Adder")
    'Adder'
    """
    return re.split(r"[.$]", java_class)[-1]


def key_meant(given: Any, keys: Iterable[Any]) -> Any:
    """Return the object among some keys that has this text or these fields, or else `given`."""
    if not isinstance(given, str | tuple):
        return given
    describe: Callable[[Any], object] = str if isinstance(given, str) else dataclasses.astuple
    objects = filter(dataclasses.is_dataclass, keys)
    return next((key for key in objects if describe(key) == given), given)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@lru_cache(maxsize=1024)
def _class_of(layout: str, has_text: bool) -> tuple[type, list[str]]:
    """Return the dataclass for a Java class and its fields, and the names of what it holds."""
    java_class, *java_fields = layout.split()
    fields = list(map(_python_name, java_fields))
    methods = {"__str__": _java_text} if has_text else {}
    name = short_name(java_class.removeprefix("#"))
    return dataclasses.make_dataclass(name, fields, namespace=methods, frozen=True), [
        _TEXT,
        *fields,
    ]


def _java_text(value: Any) -> str:
    return str(getattr(value, _TEXT))


def _python_name(field: str) -> str:
    """Some of Java's names are not allowed in Python."""
    name = field.replace("$", "_")
    return f"{name}_" if keyword.iskeyword(name) else name
