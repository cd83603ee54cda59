"""One interface for whatever a student hands in as a stage: records in, pairs out."""

import dis
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise, repeat, starmap
from typing import Any

from mrlab.engine.context import Context
from mrlab.engine.failures import Misuse, returned_instead
from mrlab.engine.values import Values
from mrlab.errors import JobError, brief, plural
from mrlab.inputs.base import Pair

Placer = Callable[[Sequence[Any], Iterable[Any], int], Iterable[Any]]  # keys, values, reducers

_METHODS = {"mapper": "map", "combiner": "reduce", "reducer": "reduce", "partitioner": "partition"}
_PARAMETERS = {
    "mapper": ["key", "value"],
    "combiner": ["key", "values"],
    "reducer": ["key", "values"],
    "partitioner": ["key", "value", "reducers"],
    "sort_key": ["key"],
    "group_key": ["key"],
}


class Stage(ABC):
    """A mapper, combiner or reducer, as a task sees it."""

    role: str
    name: str
    code: Any = None  # the student's function or class, whose state each task gets a copy of
    per_record = True

    @abstractmethod
    def __call__(self, records: Iterable[Pair], context: Context) -> Iterator[Iterable[Any]]:
        """Yield the pairs of `setup`, then those of each record, and then those of `cleanup`.

        A stage that is not `per_record` yields its pairs in batches of any size.
        """

    def in_role(self, role: str) -> "Stage":
        """Return the stage that does this one's work as a mapper, combiner or reducer."""
        return self


def stage_of(code: Any, role: str) -> Stage:
    """Wrap a function or class as a stage. None is the identity."""
    if isinstance(code, Stage):
        return code.in_role(role)
    return Identity(role) if code is None else PythonStage(code, role)


class Identity(Stage):
    """Passes each pair on unchanged."""

    name = "identity"

    def __init__(self, role: str) -> None:
        self.role = role

    def __call__(self, records: Iterable[Pair], context: Context) -> Iterator[Iterable[Any]]:
        if self.role == "mapper":
            return chain([()], zip(records), [()])
        return chain([()], (Values.with_keys(values) for _, values in records), [()])


class _Python:
    """A function, or a class that gets a fresh instance each time that it is started."""

    def __init__(self, code: Any, role: str) -> None:
        self.code, self.role, self.name = code, role, name_of(code)
        method = _METHODS[role]
        if not inspect.isclass(code):
            if not callable(code) and hasattr(code, method):
                raise JobError(
                    f"Pass the class `{type(code).__name__}` itself as the {role}, without (): "
                    "each task makes its own instance."
                )
            if isinstance(code, partial) and inspect.isclass(code.func):
                raise JobError(
                    f"Pass the class `{self.name}` itself as the {role}. Put its arguments in "
                    "conf, and read context.conf in setup(self, context)."
                )
            check_function(code, role)
            return
        if not hasattr(code, method):
            raise JobError(f"The {role} class `{self.name}` needs a method called `{method}`.")
        for name in dir(code):
            meant = name.lower().replace("_", "")
            if meant in ("setup", "cleanup") and name[0] != "_" and not hasattr(code, meant):
                raise JobError(f"`{self.name}.{name}` would never be called. Name it `{meant}`.")
        _check_parameters(code, f"The class `{self.name}`", [], "__init__(self", False)
        for name, wanted in {method: _PARAMETERS[role], "setup": [], "cleanup": []}.items():
            if hasattr(code, name):
                own = ["self"] if inspect.isfunction(inspect.getattr_static(code, name)) else []
                what = f"The method `{self.name}.{name}`"
                _check_parameters(getattr(code, name), what, own + wanted, f"{name}(")

    def _start(self) -> tuple[Any, Any, Any]:
        """Return `setup`, the function to call for each record, and `cleanup`."""
        if not inspect.isclass(self.code):
            return None, self.code, None
        instance = self.code()
        each = getattr(instance, _METHODS[self.role])
        return getattr(instance, "setup", None), each, getattr(instance, "cleanup", None)


class PythonStage(_Python, Stage):
    """A mapper, combiner or reducer written in Python."""

    def __call__(self, records: Iterable[Pair], context: Context) -> Iterator[Iterable[Any]]:
        return chain.from_iterable(self._calls(records, context))

    def _calls(self, records: Iterable[Pair], context: Context) -> Iterator[Iterable[Any]]:
        setup, each, cleanup = self._start()
        yield _call_each(setup, [()], context)
        yield _call_each(each, records, context)
        yield _call_each(cleanup, [()], context)


class UserPartitioner(_Python):
    """A partitioner written by a student: a function, or a class with `partition` and `setup`."""

    def start(self, context: Context) -> Placer:
        """Return the function that places a run of pairs."""
        setup, partition, _ = self._start()
        if setup:
            _with_context(setup, context)()
        each = _with_context(partition, context)
        return lambda keys, values, reducers: map(each, keys, values, repeat(reducers))


def name_of(code: Any) -> str:
    """Return what to call a function or class in pictures and messages."""
    if isinstance(code, partial):
        return name_of(code.func)
    return str(getattr(code, "__name__", type(code).__name__))


def shown_name(code: Any) -> str:
    """Like `name_of`, for what may instead be a stage, a script or a built-in partitioner."""
    return getattr(code, "name", None) or name_of(code)


def _call_each(
    function: Any, arguments: Iterable[tuple[Any, ...]], context: Context
) -> Iterable[Iterable[Any]]:
    if function is None:
        return [()]
    call = _with_context(function, context)
    if not inspect.isgeneratorfunction(function):
        return (_returned_pairs(call(*each)) for each in arguments)
    calls = starmap(call, arguments)
    return map(_refuse_return, calls) if _may_return_value(function) else calls


def _with_context(function: Any, context: Context) -> Any:
    parameters = _parameters(function) or {}
    if "context" not in parameters:
        return function
    place = list(parameters).index("context")
    if place == len(parameters) - 1 or parameters["context"].kind is inspect.Parameter.KEYWORD_ONLY:
        return partial(function, context=context)
    return lambda *given: (
        function(*given[:place], context, *given[place:])
        if place <= len(given)
        else function(*given, context=context)
    )


def _returned_pairs(result: Any) -> Iterable[Any]:
    """A function that never yields may return nothing, or a list or iterator of pairs."""
    if result is None:
        return ()
    if isinstance(result, tuple | str | bytes | Mapping) or not isinstance(result, Iterable):
        raise Misuse(*returned_instead(result))
    return result


def _may_return_value(generator: Any) -> bool:
    """Python drops what a generator returns. Watching for that is slow, so look first."""
    code = getattr(inspect.unwrap(generator), "__code__", None)
    if code is None:
        return True
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname == "RETURN_CONST" and step.argval is not None:
            return True
        if step.opname == "RETURN_VALUE" and (before.opname, before.argval) != ("LOAD_CONST", None):
            return True
    return False


def _refuse_return(pairs: Any) -> Iterator[Any]:
    result = yield from pairs
    if result is not None:
        raise Misuse(*returned_instead(result))


def check_function(code: Any, role: str) -> None:
    """Refuse anything but a function with the parameters that this role is called with."""
    if isinstance(code, int) and role in ("mapper", "reducer"):
        meant = f"reducers={code}" if role == "reducer" else f"job.run(source, mappers={code})"
        raise JobError(f"{role}={code} is not a function. For {plural(code, role)}, write {meant}.")
    if inspect.isgenerator(code):
        raise JobError(f"Pass the function `{name_of(code)}` itself as the {role}, without (...).")
    if not callable(code):
        raise JobError(f"The {role} must be a function, not {brief(code)}.")
    name = name_of(code)
    start = f"{name if name.isidentifier() else role}("
    _check_parameters(code, f"The {role} `{name}`", _PARAMETERS[role], start, role in _METHODS)


def _check_parameters(
    function: Any, what: str, wanted: list[str], start: str, gets_context: bool = True
) -> None:
    parameters = _parameters(function)
    if parameters is None:
        return
    others = [p for name, p in parameters.items() if name != "context" or not gets_context]
    try:
        inspect.Signature(others).bind(*wanted)
    except TypeError:
        meant_context = gets_context and parameters.keys() & {"ctx", "output", "reporter"}
        raise JobError(
            f"{what} takes {plural(len(others), 'parameter')} ({', '.join(p.name for p in others)})"
            f", but is called with {len(wanted)}. Write: def {start}{', '.join(wanted)}):"
            + (" For counters and conf, add a parameter named `context`." if meant_context else "")
        ) from None


def _parameters(function: Any) -> Mapping[str, inspect.Parameter] | None:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # some functions written in C, such as cmp_to_key's, do not say
        return None
