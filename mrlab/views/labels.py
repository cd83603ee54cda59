"""Short labels for keys, values and sizes: as a lecturer would write them on a board."""

import dataclasses
import re
from collections.abc import Iterable
from itertools import islice

from mrlab.errors import brief

LONGEST = 200  # characters: more than any picture has room for
_ITEMS = 12
_MISLEADING = re.compile(r"\s.*|.*\s|[-+.\d]*|None|True|False", re.DOTALL)


def label(value: object, depth: int = 3) -> str:
    """Write a value briefly. Text has quotes only where it could be taken for something else.

    >>> print(label(("Cat", 1 / 3)), label("10"), label(" "), label({"b", "a"}))
    (Cat, 0.333333) '10' ' ' {a, b}
    """
    if isinstance(value, str):
        start = value[:LONGEST]
        return repr(start) if _MISLEADING.fullmatch(start) else start
    if isinstance(value, float):
        return repr(float(f"{value:.6g}") if abs(value) < 1000 else round(float(value), 2))
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:d}" if value.bit_length() < 3 * LONGEST else "a huge number"
    if depth == 0:
        return "…"
    if dataclasses.is_dataclass(value) and type(value).__str__ is object.__str__:
        value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    if isinstance(value, dict):
        entries = (f"{label(k, depth - 1)}: {label(v, depth - 1)}" for k, v in value.items())
        return f"{{{listed(entries)}}}"
    if isinstance(value, set | frozenset):
        return f"{{{listed(sorted(label(item, depth - 1) for item in value))}}}"
    if isinstance(value, list | tuple):
        items = listed(label(item, depth - 1) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if type(value).__repr__ is object.__repr__ and type(value).__str__ is object.__str__:
        return type(value).__name__  # its address would differ from run to run
    return brief(value) if isinstance(value, bytes) else str(value)[:LONGEST]


def listed(labels: Iterable[str]) -> str:
    """Join the first few labels with commas."""
    first = list(islice(labels, _ITEMS + 1))
    return ", ".join(first[:_ITEMS] + ["…"] * (len(first) > _ITEMS))[:LONGEST]
