"""Turn whatever a user calls a source into an Input."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mrlab.errors import InputError, brief
from mrlab.inputs.base import Input, Split, is_pair
from mrlab.inputs.files import FileSplit, largest_first
from mrlab.inputs.memory import Lines, Memory
from mrlab.inputs.rows import DataFrameInput
from mrlab.inputs.text_files import text
from mrlab.settings import Conf
from mrlab.writables.copies import all_atoms, snapshot


def as_input(source: Any) -> Input:
    """Return the Input for a path, a list of lines or of pairs, a DataFrame or an earlier run.

    >>> [list(split.read()) for split in as_input(["Cat", "Dog"]).splits(2, Conf())]
    [[(0, 'Cat')], [(4, 'Dog')]]
    """
    if isinstance(source, Input):
        return source
    if isinstance(source, str | os.PathLike):
        return text(source)
    if isinstance(source, list):
        return _from_list(source)
    pandas = sys.modules.get("pandas")  # whoever holds a DataFrame has imported it
    if pandas and isinstance(source, pandas.DataFrame):
        return DataFrameInput(source)
    if hasattr(type(source), "as_input"):
        return as_input(source.as_input())
    raise InputError(
        f"A job cannot read {brief(source)}. A source is a file, folder or glob, a list of lines, "
        f"a list of (key, value) pairs, a DataFrame, a Run, or one of mrlab.inputs.{_hint(source)}"
    )


def _hint(source: object) -> str:
    if isinstance(source, Mapping):
        return "\nFor a dict's pairs, write list(source.items())."
    if hasattr(type(source), "to_frame"):
        return "\nFor a Series, write source.to_frame()."
    if hasattr(source, "read"):
        return "\nFor a file, pass its name."
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return "\nFor its items, write list(source)."
    return ""


def _from_list(items: list[Any]) -> Input:
    types = set(map(type, items))
    if all(issubclass(kind, tuple) for kind in types) and set(map(len, items)) <= {2}:
        keys, values = ([pair[side] for pair in items] for side in (0, 1))
        return Memory(_frozen(keys), _frozen(values), "pair")
    are_lines = all(issubclass(kind, str) for kind in types)
    are_files = are_lines and all(map(os.path.isfile, items))
    if are_files or any(issubclass(kind, os.PathLike) for kind in types):
        raise InputError(
            f"A list is read as lines of text, but {brief(items)} names files.\n"
            "To read what is in them, write mrlab.inputs.text(*names)."
        )
    if are_lines:
        return Lines.of(items if types == {str} else list(map(str, items)))
    raise InputError(_odd_item(items))


def _frozen(column: list[Any]) -> list[Any]:
    return column if all_atoms(column) else list(map(snapshot, column))


def _odd_item(items: list[Any]) -> str:
    def fits(item: object) -> bool:
        if isinstance(items[0], str):
            return isinstance(item, str)
        return is_pair(item)

    index = next(index for index, item in enumerate(items) if not fits(item))
    return (
        "A list must hold only lines (strings), or only (key, value) tuples, "
        f"but item {index} is {brief(items[index])}.\n"
        "To give each item a key, write list(enumerate(items))."
    )


@dataclass(frozen=True)
class Multiple(Input):
    """Several inputs, each with its own mapper. Mirrors MultipleInputs."""

    inputs: Sequence[tuple[Input, Any]]

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        """Share `mappers` evenly. Files go largest first; lists keep their order."""
        each, extra = divmod(mappers or 0, len(self.inputs))
        splits = []
        for number, (source, mapper) in enumerate(self.inputs):
            share = each + 1 if number < extra else each
            for split in source.splits(max(1, share) if mappers else None, conf):
                splits.append(replace(split, mapper=split.mapper or mapper))
        in_files = all(isinstance(split, FileSplit) for split in splits)
        return largest_first(splits) if in_files else splits


def multiple(*inputs: tuple[Any, Any]) -> Input:
    """Read several sources in one job, each with its own mapper (None means the job's).

    >>> both = multiple((["Cat"], str.upper), (["Dog"], str.lower))
    >>> [split.mapper.__name__ for split in both.splits(None, Conf())]
    ['upper', 'lower']
    """
    for pair in inputs or [None]:
        if not is_pair(pair) or isinstance(pair[1], str | list):
            raise InputError(
                f"multiple takes (source, mapper) pairs, not {brief(pair)}.\n"
                "Write multiple((sales, sales_mapper), (people, people_mapper))."
            )
    return Multiple([(as_input(source), mapper) for source, mapper in inputs])
