"""Tells which variables of a copy a task has changed, by a checksum of what a pickle would hold."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import is_
from typing import Any

from mrlab.isolation.pickling import CACHED, CODE, Pickler, can_only_copy, pickled
from mrlab.isolation.recipes import is_value
from mrlab.writables.copies import ATOMS

_UNSET = object()
_WATCHED_ANYWAY = {"_value_"}  # an Enum member's

Place = tuple[int, str]  # a holder's id, and a name in it


@dataclass(eq=False)
class Watch:
    """The variables of one copy, and how each stood when it was new."""

    # Modules, classes and functions, each with the prefix of its variables' labels:
    holders: dict[int, tuple[Any, str]] = field(default_factory=dict)
    # Closures' cells and default arguments, each with its label:
    attributes: dict[Place, tuple[Any, str]] = field(default_factory=dict)
    has_blind_spot: bool = False  # whether the task has state that is not watched
    _objects: Sequence[Any] = ()
    _before: dict[Place, tuple[str, Any, Any]] = field(default_factory=dict)

    def start(self, objects: Sequence[Any] = ()) -> None:
        """Note how each variable stands now, and each of these other objects."""
        if self._before:  # it has been started, and nothing has changed since
            return
        self._objects = objects
        for place, label, value in self._variables():
            is_fixed = type(value) in ATOMS or isinstance(value, CODE)
            self._before[place] = label, value, None if is_fixed else _Contents(value)

    def changes(self) -> list[str]:
        """Return the label of each variable that has been set, deleted or changed inside.

        A change that has no name is "".
        """
        changed = [""] if self.has_blind_spot else []
        unseen = dict(self._before)
        for place, label, value in self._variables():
            _, old, contents = unseen.pop(place, (label, _UNSET, None))
            if (value is not old and not _are_equal_atoms(value, old)) or (
                contents and contents.have_changed()
            ):
                changed.append(label)
        changed += (label for label, _, _ in unseen.values())
        return list(dict.fromkeys(changed))

    def _variables(self) -> Iterator[tuple[Place, str, Any]]:
        for number, value in enumerate(self._objects):
            yield (number, ""), type(value).__name__, value
        for holder, prefix in self.holders.values():
            for name, value in list(vars(holder).items()):
                is_pythons_own = name.startswith("_") and name.endswith("_") and len(name) > 2
                if not is_pythons_own or name in _WATCHED_ANYWAY:
                    yield (id(holder), name), prefix + name, value
        for place, (holder, label) in self.attributes.items():
            try:
                yield place, label, getattr(holder, place[1])
            except ValueError:  # a cell whose variable has been deleted
                continue


def _are_equal_atoms(one: Any, other: Any) -> bool:
    return type(one) is type(other) and type(one) in ATOMS and repr(one) == repr(other)


class _Contents:
    """What one value held when it was new."""

    def __init__(self, value: Any) -> None:
        self._value = value
        self._flat_arrays: dict[int, Any] = {}
        # A table of plain numbers and text may have millions, and is quickest to check by `is`.
        self._members = self._flat_members()
        if self._members is None:
            self._summer = self._summed()

    def have_changed(self) -> bool:
        if self._members is not None:
            value = self._value
            count = len(value) * (2 if type(value) is dict else 1)
            return count != len(self._members) or not all(map(is_, _members(value), self._members))
        try:
            now, before = self._summed(), self._summer
        except Exception:  # it could be pickled when it was new
            return True
        same_things = len(now.kept) == len(before.kept) and all(map(is_, now.kept, before.kept))
        return now.checksum.value != before.checksum.value or not same_things or now.is_unsure

    def _flat_members(self) -> list[Any] | None:
        if type(self._value) in (dict, list, set, tuple, frozenset):
            members = list(_members(self._value))
            if ATOMS.issuperset(map(type, members)):
                return members
        return None

    def _summed(self) -> "_Summer":
        summer = pickled(self._value, lambda careful: _Summer(self._flat_arrays, careful))
        summer.clear_memo()
        return summer


def _members(container: Any) -> Any:
    return chain(container, container.values()) if type(container) is dict else container


class _Checksum:
    """A file that keeps only a checksum of what is written to it."""

    value = 0

    def write(self, data: Any) -> None:
        self.value = zlib.crc32(data, self.value)

    def write_buffer(self, buffer: pickle.PickleBuffer) -> None:
        """Read an array where it lies, without copying it."""
        self.write(buffer.raw())


class _Summer(Pickler):
    copies_mrlabs_objects = False

    def __init__(self, flat_arrays: dict[int, Any], careful: bool) -> None:
        self.checksum, self._flat_arrays = _Checksum(), flat_arrays
        self.is_unsure = False  # whether it met something in which no change can be seen
        super().__init__(self.checksum, careful, buffer_callback=self.checksum.write_buffer)

    def reduce_object(self, thing: Any) -> Any:
        if type(thing) is CACHED:  # it is emptied anyway, but may wrap a method of some object
            return tuple, ((id(thing), thing.__wrapped__),)
        if type(thing).__name__ == "ndarray" and thing.dtype == object:  # a column of text, say
            addresses = zlib.crc32(thing.tobytes())
            if addresses in self._flat_arrays or all(map(is_value, set(map(type, thing.flat)))):
                if addresses not in self._flat_arrays:
                    self._flat_arrays[addresses] = thing.copy()  # so that no address is reused
                return tuple, ((addresses, thing.shape),)
        return super().reduce_object(thing)

    def reduce_unpicklable(self, thing: Any) -> Any:
        self.is_unsure |= can_only_copy(thing)
        return self.keep(thing)
