"""Pickles the student's code by value, with every variable that it can reach.

The pickle is a series of calls on a `Copy`: make an empty function, class or module, and then set
each of its variables.
"""

import builtins
import importlib
import io
import linecache
import marshal
import pickle
import sys
import typing
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import cloudpickle

from mrlab.errors import JobError, MRLabError, UnavailableError
from mrlab.isolation import refusals
from mrlab.isolation.classes import TaskClasses
from mrlab.isolation.imports import STAND_INS, modules_named
from mrlab.isolation.mentions import mentions_in
from mrlab.isolation.pickling import CACHED, CODE, Pickler, loader
from mrlab.isolation.recipes import Call, Recipe, weakly_held_by
from mrlab.isolation.thawing import Copy, Frozen
from mrlab.student_code import is_student_class, is_student_file, is_student_module, library_of
from mrlab.writables.composites import is_record
from mrlab.writables.copies import ATOMS

_MODULE_NAMES = ("__name__", "__package__", "__file__", "__doc__")
_NEVER_COPIED = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
_IPYTHONS_OWN = {"In", "Out", "exit", "get_ipython", "open", "quit"}
_REACHES_ANY_NAME = {"__dict__", "__import__", "dir", "getattr", "import_module", "vars"}
# What Python makes afresh for each class, and what has to be there from the start.
_MADE_WITH_A_CLASS = {"_abc_impl", "__annotate_func__", "__annotations_cache__"}
_CLASS_HEADER = ("__module__", "__qualname__", "__slots__", "__orig_bases__")


def freeze(code: Any, classes: TaskClasses | None = None, *, is_local: bool = True) -> Frozen:
    """Pickle functions, or anything that holds them. Unless `is_local`, it may go to any process.

    >>> seen = []
    >>> def note(word):
    ...     seen.append(word)
    ...     return seen
    >>> frozen = freeze(note)
    >>> frozen.thaw().value("a"), frozen.thaw().value("b"), seen
    (['a'], ['b'], [])
    """
    classes = classes or TaskClasses()
    freezer = _Freezer(Frozen(classes), is_local, careful=False)
    try:
        freezer.write(code)
    except Exception:  # the careful way says what is wrong, if that fails too
        freezer = _freeze_carefully(code, Frozen(classes), is_local)
    frozen = freezer.frozen
    frozen.data, frozen.kept = freezer.file.getvalue(), freezer.kept
    frozen.variables = [variable.label for variable in freezer.finished]
    installed = frozen.libraries - sys.stdlib_module_names
    frozen.may_draw = bool(installed or frozen.libraries & {"random", "statistics"})
    return frozen


def _freeze_carefully(code: Any, frozen: Frozen, is_local: bool) -> "_Freezer":
    freezer = _Freezer(frozen, is_local, careful=True)
    try:
        freezer.write(code)
    except MRLabError:
        raise
    except Exception as error:  # a class decides for itself what pickling it raises
        name = freezer.unfinished[-1].label if freezer.unfinished else ""
        problem = refusals.cannot_copy(name, error, is_local)
        raise JobError(problem) from UnavailableError(repr(error))
    refusals.check_shared(freezer.shared, freezer.finished, frozen.names)
    return freezer


class _Freezer(Pickler):
    """Decides, for each thing that the code reaches, whether it is the student's or a library's."""

    copies_mrlabs_objects = False

    def __init__(self, frozen: Frozen, is_local: bool, careful: bool) -> None:
        super().__init__(io.BytesIO(), careful)
        self.frozen, self.is_local = frozen, is_local
        self.unfinished: list[refusals.Variable] = []  # each inside the one before
        self.finished: list[refusals.Variable] = []
        self.shared: list[tuple[Any, refusals.Variable | None]] = []
        self._namespaces: dict[int, Call] = {}  # the task's module for each dict of globals
        self._modules: dict[ModuleType, set[str]] = {}  # with the names that have been sent
        self._classes: list[type] = []

    def reduce_code(self, code: Any) -> Any:
        if isinstance(code, FunctionType):
            return self._function(code)
        if isinstance(code, CodeType):
            return self.keep(code) if self.is_local else self._bytecode(code)
        if isinstance(code, ModuleType):
            if is_student_module(code):
                return self._module(code)
            if code.__name__ in STAND_INS:
                return Copy.import_module, (loader, code.__name__)
            return self._library(code, code.__name__)
        return self._class(code) if is_student_class(code) else self._library(code, code.__module__)

    def reduce_object(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is refusals.Variable:
            self.unfinished.append(thing)
            return Copy.assign, (loader, *thing.assignment(), _End())
        if kind is _End:
            self.finished.append(self.unfinished.pop())
            return tuple, ()
        if kind is CellType:  # the functions that share it set its contents
            return Copy.new_cell, (loader,)
        if kind is CACHED and not library_of(thing):
            return Copy.new_cache, (loader, thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, Enum) and is_student_class(kind):
            return self._member(thing)
        if thing is hash:
            self.frozen.calls_hash = True
            return Copy.built_in, (loader, "hash")
        if kind is BuiltinFunctionType:
            name = thing.__name__
            if getattr(pickle, name, None) is thing:  # from pickle import loads
                return getattr, (pickle, name)
            self._note_library(thing.__module__)
        if held := weakly_held_by(thing):
            self._keep_alive(held)
        return super().reduce_object(thing)

    def reduce_unpicklable(self, thing: Any) -> Any:
        self.shared.append((thing, self.unfinished[-1] if self.unfinished else None))
        return super().reduce_unpicklable(thing)

    def _keep_alive(self, things: list[Any]) -> None:
        """Copy some things too, though nothing that the code mentions may hold on to them."""
        self.put_off.append(Call(Copy.keep_alive, (loader, things)))

    # A library's code is not copied.

    def _library(self, code: Any, module: str) -> Any:
        self._note_library(module)
        if self.is_local:
            return self.keep(code)
        return cloudpickle.Pickler.reducer_override(self, code)

    def _note_library(self, module: str | None) -> None:
        package = (module or "builtins").partition(".")[0].lstrip("_")
        if package not in ("builtins", "copyreg", "mrlab"):
            self.frozen.libraries.add(package)

    # The student's code is.

    def _function(self, function: FunctionType) -> Any:
        name = function.__name__
        if getattr(importlib, name, None) is function:  # from importlib import reload
            return getattr, (importlib, name)
        if library := library_of(function):
            return self._library(function, library)
        names = function.__globals__
        home = sys.modules.get(names.get("__name__", ""))
        if getattr(home, "__dict__", None) is not names or is_student_module(home):
            return self._new_function(function, self._namespace(names), self._reached_by(function))
        # A library made it, as a decorator does. Its closure may hold the student's code.
        if self.is_local and function.__module__.startswith("mrlab."):
            return self.keep(function)
        return self._new_function(function, home, [])

    def _new_function(self, function: FunctionType, home: Any, steps: list[Any]) -> Recipe:
        name, code = function.__name__, function.__code__
        is_students = not isinstance(home, ModuleType)
        for variable, cell in zip(code.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # an empty cell
                label = variable if is_students else ""
                steps.append(refusals.Variable(cell, "cell_contents", cell.cell_contents, label))
        for key in ("__defaults__", "__kwdefaults__"):
            if defaults := getattr(function, key):
                label = f"{name}'s default argument"
                steps.append(refusals.Variable(function, key, defaults, label))
        for key, value in list(vars(function).items()):
            steps.append(refusals.Variable(function, key, value, f"{name}.{key}"))
        header = name, function.__qualname__, function.__module__, function.__doc__
        return _made_by(Copy.new_function, (code, home, function.__closure__, header), steps)

    def _reached_by(self, function: FunctionType) -> list[Any]:
        """Return the steps that give a function its globals, and the modules that it imports."""
        names, frozen = function.__globals__, self.frozen
        mentions = mentions_in(function.__code__)
        frozen.names |= mentions.names
        for module in self._modules:  # of which this code may mention more than was sent
            self.put_off += self._members_of(module)
        if "__subclasses__" in mentions.names:
            for kind in self._classes:
                self._keep_alive(type.__subclasses__(kind))
        frozen.makes_sets |= mentions.makes_sets
        if function.__name__ != "__hash__":  # which must agree with Python's own dicts, and does
            frozen.calls_hash |= not mentions.names.isdisjoint({"hash", "__hash__"})
        wanted = list(mentions.global_names)
        if "globals" in mentions.global_names:
            wanted += _public_names(names)
        elif {"eval", "exec"}.intersection(mentions.global_names):  # to read a repr back, say
            wanted += (n for n in _public_names(names) if isinstance(names[n], type | ModuleType))
        home = self._namespace(names)
        steps: list[Any] = []
        for name in dict.fromkeys(wanted):
            if name in names and name not in _NEVER_COPIED:
                steps.append(refusals.Variable(home, name, names[name], name))
                frozen.makes_sets |= isinstance(names[name], set | frozenset)
        imported = list(mentions.modules)
        if "modules" in mentions.names:  # as in sys.modules[__name__]
            imported.append(names.get("__name__", ""))
        if imported:
            own, libraries = modules_named(imported, names.get("__package__"))
            steps += own
            for library in libraries:
                self._note_library(library)
        return steps

    def _namespace(self, names: dict[str, Any]) -> Call:
        """Return the task's module for a dict of globals, at first empty."""
        if id(names) not in self._namespaces:
            header = {name: names[name] for name in _MODULE_NAMES if name in names}
            if "__path__" in names:
                header["__path__"] = list(names["__path__"])
            self._namespaces[id(names)] = Call(Copy.new_namespace, (loader, header))
        return self._namespaces[id(names)]

    def _module(self, module: ModuleType) -> Recipe:
        self._modules[module] = set()
        home = self._namespace(vars(module))
        return _made_by(Copy.new_module, (home,), self._members_of(module))

    def _members_of(self, module: ModuleType) -> list[Any]:
        """Return the steps that set the names of a module which are mentioned and not yet set."""
        names, sent, mentioned = vars(module), self._modules[module], self.frozen.names
        wanted = [name for name in list(names) if name in mentioned or name == "__getattr__"]
        if mentioned & _REACHES_ANY_NAME or "__getattr__" in names:
            wanted += _public_names(names)
        steps = []
        for name in wanted:
            if name not in sent and name not in _NEVER_COPIED:
                sent.add(name)
                label = f"{module.__name__}.{name}"
                steps.append(refusals.Variable(module, name, names[name], label))
        return steps

    def _class(self, kind: Any) -> Recipe:
        self._classes.append(kind)
        if "__subclasses__" in self.frozen.names:
            self._keep_alive(type.__subclasses__(kind))
        attributes = dict(vars(kind))
        header = {name: attributes.pop(name) for name in _CLASS_HEADER if name in attributes}
        header["__qualname__"] = kind.__qualname__
        if "__annotate_func__" in attributes:  # from Python 3.14 on, they are worked out late
            with suppress(NameError):
                attributes["__annotations__"] = kind.__annotations__
        has_fields = is_record(kind) or issubclass(kind, tuple)
        if has_fields and "__annotations__" in attributes:
            attributes["__annotations__"] = _looked_up(kind, attributes["__annotations__"])
        steps = []
        # Methods come first, as an attribute may be an object of this very class.
        for name, value in sorted(attributes.items(), key=_is_data):
            is_slot = isinstance(value, MemberDescriptorType | GetSetDescriptorType)
            if is_slot or name in _MADE_WITH_A_CLASS:
                continue
            if name == "__del__" and self.careful:  # it would close what the tasks share
                continue
            step = refusals.Variable(kind, name, value, f"{kind.__name__}.{name}")
            if name == "__init_subclass__":  # it has run already for each subclass
                self.put_off.append(step)
            else:
                steps.append(step)
        number = self.frozen.classes.number_of(kind)
        arguments = number, type(kind), kind.__name__, kind.__bases__, header
        return _made_by(Copy.new_class, arguments, steps)

    def _member(self, member: Any) -> Recipe:
        """An Enum's members are told apart by `is`, so they last as long as their class does."""
        kind = type(member)
        base = kind._member_type_
        is_built_in = base is not object and hasattr(builtins, base.__name__)
        maker = (base, base(member._value_)) if is_built_in else (object,)
        steps = [
            refusals.Variable(member, name, value, f"{kind.__name__}.{member._name_}")
            for name, value in vars(member).items()
        ]
        number = self.frozen.classes.number_of(member)
        return _made_by(Copy.new_member, (number, kind, member._name_, *maker), steps)

    def _bytecode(self, code: CodeType) -> Recipe:
        name = code.co_filename
        if name not in self.frozen.cells and is_student_file(name) and not Path(name).exists():
            self.frozen.cells[name] = linecache.getlines(name)
        return marshal.loads, (marshal.dumps(code),)


class _End:
    """Is pickled right after a variable's value."""


def _made_by(method: Any, arguments: tuple[Any, ...], steps: list[Any]) -> Recipe:
    """Return the recipe that calls a method of the Copy, and then takes some steps."""
    return method, (loader, *arguments), steps or None, None, None, _steps_are_taken


def _steps_are_taken(thing: Any, results: list[Any]) -> None:
    """Each step was taken as it was unpickled, so there is nothing left to do."""


def _looked_up(kind: type, annotations: dict[str, Any]) -> dict[str, Any]:
    """Replace each annotation of a field, if it is text, with the type that it names.

    They decide an object's bytes and hash, and another process has no notebook to look them up in.
    """
    if not any(isinstance(each, str | typing.ForwardRef) for each in annotations.values()):
        return annotations
    try:
        hints = typing.get_type_hints(kind)
    except Exception:  # an annotation may be any expression
        return annotations
    return {name: hints[name] for name in annotations}


def _is_data(attribute: tuple[str, Any]) -> bool:
    value = attribute[1]
    return not (type(value) in ATOMS or isinstance(value, CODE) or hasattr(type(value), "__get__"))


def _public_names(names: dict[str, Any]) -> list[str]:
    """Return all of a module's names, but for a notebook's history and IPython's own."""
    if "get_ipython" not in names:
        return [name for name in list(names) if not name.startswith("__")]
    return [name for name in list(names) if not (name.startswith("_") or name in _IPYTHONS_OWN)]
