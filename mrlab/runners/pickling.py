"""Pickle a student's code so that another process can run it, though it cannot import it."""

import functools
import io
import linecache
import marshal
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from mrlab.engine.origins import is_student_file

_CACHED_FUNCTION = type(functools.cache(int))


class CodePacker:
    """Pickles code by value, and notes the classes and the notebook cells that it meets.

    A student's own modules go by value too. A worker may be on another machine, or may have
    imported a file before its latest edit.
    """

    def __init__(self) -> None:
        self.classes: dict[int, type] = {}
        self.cells: dict[str, list[str]] = {}  # their lines, for error messages
        self._code: dict[tuple[str, CodeType], bytes] = {}

    def dumps(self, thing: Any) -> bytes:
        """Return a pickle that `pickle.loads` can read anywhere that mrlab is installed."""
        file = io.BytesIO()
        pickler = _CodePickler(file, self)
        try:
            pickler.dump(thing)
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)
        return file.getvalue()

    def marshalled(self, code: CodeType) -> bytes:
        """Return a function's code as bytes, the same ones each time that it is asked."""
        name = code.co_filename
        if name not in self.cells and is_student_file(name) and not Path(name).exists():
            self.cells[name] = linecache.getlines(name)
        return self._code.setdefault((name, code), marshal.dumps(code))


class _CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, packer: CodePacker) -> None:
        super().__init__(file)
        self._packer = packer
        self.registered: list[ModuleType] = []

    def reducer_override(self, thing: Any) -> Any:
        if thing is sys.stdout or thing is sys.stderr:  # a notebook's own cannot be pickled
            return getattr, (sys, "stdout" if thing is sys.stdout else "stderr")
        if isinstance(thing, ModuleType):
            self._by_value(thing.__name__)
        elif isinstance(thing, FunctionType | type):
            self._by_value(thing.__module__)
        elif isinstance(thing, CodeType):  # cloudpickle would forget which file it came from
            return marshal.loads, (self._packer.marshalled(thing),)
        elif isinstance(thing, _CACHED_FUNCTION) and _is_students(thing.__wrapped__):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        recipe = super().reducer_override(thing)
        if isinstance(thing, type) and recipe is not NotImplemented:
            self._packer.classes[id(thing)] = thing
        return recipe

    def _by_value(self, name: str) -> None:
        module = sys.modules.get(name)
        if is_student_module(module) and name not in cloudpickle.list_registry_pickle_by_value():
            assert module
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)


def is_student_module(module: ModuleType | None) -> bool:
    """Say whether a module is a Python file that belongs to no library."""
    file = getattr(module, "__file__", None)
    return isinstance(file, str) and file.endswith(".py") and is_student_file(file)


def _is_students(function: Any) -> bool:
    return isinstance(function, FunctionType) and is_student_file(function.__code__.co_filename)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
