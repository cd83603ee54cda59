"""The first mistakes that everybody makes, which any exercise knows without being told.

Each is found by running the answer again on its smallest failing input: once to watch its
functions, and once with the slip put right. So what is said of an answer has been seen in it.
"""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from mrlab.classroom.exercises.cases import Case
from mrlab.classroom.exercises.comparison import as_number
from mrlab.classroom.exercises.traps import hint_on, traps_behind
from mrlab.engine.stages import METHODS
from mrlab.errors import LimitError, MRLabError, brief
from mrlab.inputs.base import is_pair
from mrlab.job import Chain, Job, Loop, Run
from mrlab.job.chains import jobs_in
from mrlab.student_code import is_student_file
from mrlab.systems import Program, SystemJob
from mrlab.trials.key_history import identity
from mrlab.trials.timeout import OutOfTime, TimeLimit

_TRAP_SECONDS = 20  # for all the runs that look for a system's traps

# mrlab calls these methods of a student's class for what they return.
_METHODS_WITH_RESULTS = {"partition", "sort_key", "hash_code", "read"}


@dataclass(frozen=True)
class Slip:
    """A common mistake, and what to say of it."""

    mistake: str
    hint: str


def find_slip(case: Case, *, may_quote: bool) -> Slip | None:
    """Return the slip behind a wrong case. Only if `may_quote` can the hint hold any data."""
    if case.ran_away:
        return None
    if isinstance(case.driver, SystemJob):  # its functions are not Python's
        return _trap(case, case.driver, may_quote)
    with suppress(OutOfTime):
        functions = _watch(case)
        return (
            _missing_yield(case, functions)
            or _missing_return(case, functions)
            or _printed_result(case, functions)
            or _text_in_result(case, may_quote)
            or _text_in_shuffle(case, may_quote)
            or _early_yield(case)
        )
    return None


def _trap(case: Case, job: SystemJob, may_quote: bool) -> Slip | None:
    if isinstance(case.outcome.error, LimitError):  # it would only run away again
        return None
    with suppress(OutOfTime, MRLabError), TimeLimit(_TRAP_SECONDS):
        if traps := traps_behind(case, job):
            hints = (hint_on(trap, case, may_quote=may_quote) for trap in traps)
            return Slip(traps[0].kind, " ".join(hints))
    return None


@dataclass
class _Function:
    """What one of the student's functions did in a run. Generators are not watched."""

    code: CodeType
    printed: bool = False
    returned_something: bool = False
    returned_none: bool = False
    callers: set[CodeType] = field(default_factory=set)  # those that are not mrlab's


def _watch(case: Case) -> dict[CodeType, _Function]:
    """Run a case again under Python's profiling hook, which hears of every call and return."""
    functions: dict[CodeType, _Function] = {}

    def hook(frame: FrameType, event: str, argument: Any) -> None:
        code = frame.f_code
        if code.co_flags & inspect.CO_GENERATOR or not is_student_file(code.co_filename):
            return
        function = functions.setdefault(code, _Function(code))
        if event == "c_call" and argument is print:
            function.printed = True
        elif event == "return" and argument is None:
            function.returned_none = True
            if frame.f_back and is_student_file(frame.f_back.f_code.co_filename):
                function.callers.add(frame.f_back.f_code)
        elif event == "return":
            function.returned_something = True

    earlier_hook = sys.getprofile()
    sys.setprofile(hook)
    try:
        case.judge.attempt(case.outcome.records, case.outcome.conditions)
    finally:
        sys.setprofile(earlier_hook)
    return functions


def _missing_yield(case: Case, functions: dict[CodeType, _Function]) -> Slip | None:
    """Look for a stage that emitted nothing, as it has no `yield` at all."""
    if case.outcome.run is None or case.outcome.error:
        return None
    for run in case.outcome.run.history:
        for role, stage in _stages_that_emitted_nothing(run):
            codes = _codes_of(stage, role)
            called = [functions[code] for code in codes if code in functions]
            printing = [function for function in called if function.printed]
            has_yield = any(code.co_flags & inspect.CO_GENERATOR for code in codes)
            if has_yield or any(function.returned_something for function in called):
                continue
            if printing:
                return Slip(
                    "print in place of yield",
                    f"Your {role} uses `print`, which shows a pair but hands nothing on. "
                    "In its place, write: yield key, value",
                )
            if called and not run.named_outputs:
                return Slip(
                    "missing yield",
                    f"Your {role} has no `yield`, so it hands nothing on. "
                    "To emit a pair, write: yield key, value",
                )
    return None


def _stages_that_emitted_nothing(run: Run) -> Iterator[tuple[str, Any]]:
    for role, counter in ("mapper", "MAP"), ("combiner", "COMBINE"), ("reducer", "REDUCE"):
        got, emitted = (run.counters.get(f"{counter}_{way}_RECORDS") for way in ("INPUT", "OUTPUT"))
        if got and not emitted:
            yield role, getattr(run.job, role)


def _codes_of(stage: Any, role: str) -> list[CodeType]:
    """Return the code of a stage's function, or of the methods with which its class can emit."""
    if inspect.isclass(stage):
        parts = [getattr(stage, name, None) for name in ("setup", METHODS[role], "cleanup")]
    else:
        parts = [stage]
    return [part.__code__ for part in parts if inspect.isfunction(part)]


def _missing_return(case: Case, functions: dict[CodeType, _Function]) -> Slip | None:
    """Look for a function that has no `return`, although something uses its result."""
    asked_by_job = _functions_that_jobs_ask(case)
    for function in functions.values():
        if not function.returned_none or function.returned_something:
            continue
        if not _has_no_return(function.code):
            continue
        name = function.code.co_name
        is_method = "." in function.code.co_qualname.rpartition("<locals>.")[2]
        if (
            function.code in asked_by_job
            or (is_method and name in _METHODS_WITH_RESULTS)
            or any(_uses_result(caller, function.code, case.answer) for caller in function.callers)
        ):
            hint = f"`{name}` has no `return`, so whatever calls it gets None."
            if function.printed:
                hint += " It uses `print`, which only shows a value: `return` it, or `yield` it."
            return Slip("missing return", hint)
    return None


def _functions_that_jobs_ask(case: Case) -> list[CodeType]:
    jobs = [job for job in jobs_in(case.driver) if isinstance(job, Job)]
    asked = [each for job in jobs for each in (job.partitioner, job.sort_key, job.group_key)]
    if isinstance(case.driver, Loop):
        asked += case.driver.until, case.driver.conf
    if isinstance(case.driver, Program):
        asked.append(case.answer)
    return [function.__code__ for function in asked if inspect.isfunction(function)]


def _syntax_of(code: CodeType) -> list[ast.AST]:
    """Return every node of a function's source, or none if that cannot be had."""
    try:
        return list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(code)))))
    except (OSError, SyntaxError):  # such as a lambda in the middle of a longer statement
        return []


def _has_no_return(code: CodeType) -> bool:
    if code.co_name.startswith(("<", "__")):  # a lambda, a comprehension, or such as __init__
        return False
    nodes = _syntax_of(code)
    return bool(nodes) and not any(isinstance(node, ast.Return) and node.value for node in nodes)


def _uses_result(caller: CodeType, called: CodeType, answer: Any) -> bool:
    """Say whether a caller uses a result. A call that is a statement of its own does not."""
    if inspect.isfunction(answer) and called == answer.__code__:  # the exercise calls it
        return True
    nodes = _syntax_of(caller)
    statements = [node.value for node in nodes if isinstance(node, ast.Expr)]
    called_alone = [node.func for node in statements if isinstance(node, ast.Call)]
    return any(_name_in(node) == called.co_name and node not in called_alone for node in nodes)


def _name_in(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


def _printed_result(case: Case, functions: dict[CodeType, _Function]) -> Slip | None:
    """Look for `print` in an answer that is no job, such as a bolt, and that gives nothing."""
    if case.driver is not None or case.outcome.error or case.got:
        return None
    for function in functions.values():
        if function.printed and not function.returned_something and not function.callers:
            return Slip(
                "print in place of yield",
                f"`{function.code.co_name}` uses `print`, which shows a value but hands nothing "
                "on. Should that be `yield`?",
            )
    return None


def _text_in_result(case: Case, may_quote: bool) -> Slip | None:
    """Look for a result that would be right if its text were read as numbers."""
    if case.outcome.error or case.expected is None:
        return None
    # Compared as numbers: where "7" is wanted, the fault in "7.0" is not that it is text.
    wanted_as_text = set(map(_with_numbers, _texts_of_numbers(case.expected)))
    given_as_text = _texts_of_numbers(case.got)
    texts = [text for text in given_as_text if _with_numbers(text) not in wanted_as_text]
    expected, got = _with_numbers(case.expected), _with_numbers(case.got)
    if not (texts and case.comparison.are_equal(expected, got)):
        return None
    example = f": {brief(texts[0])} in place of {texts[0]}" if may_quote else ""
    return Slip(
        "number as text",
        f"Your result has text where a number should be{example}. "
        "Where is it made into text, or left as text?",
    )


def _text_in_shuffle(case: Case, may_quote: bool) -> Slip | None:
    """Look for an answer that would be right if its mapper's values were numbers."""
    if not isinstance(case.driver, Job | Chain | Loop) or case.judge.gives_text:
        return None
    texts: list[str] = []

    def with_numbers_as_values(pairs: Iterable[Any]) -> Iterator[Any]:
        for pair in pairs:
            if is_pair(pair):
                texts.extend(_texts_of_numbers(pair[1]))
                yield pair[0], _with_numbers(pair[1])
            else:
                yield pair

    conditions = case.outcome.conditions.but(through=with_numbers_as_values)
    mended = case.judge.attempt(case.outcome.records, conditions)
    stops_failing = case.raised(TypeError) and not mended.outcome.error
    if not (texts and (mended.is_right or stops_failing)):
        return None
    example = f", such as {brief(texts[0])}" if may_quote else ""
    who = "Your mapper yields" if isinstance(case.driver, Job) else "One of your jobs shuffles"
    return Slip(
        "number as text",
        f"{who} text{example}, where the next stage needs a number. "
        "Leave out any quotes round it, or read it with `int` or `float`.",
    )


def _early_yield(case: Case) -> Slip | None:
    """Look for a reducer that yields once for each value, and is right only the last time."""
    run = case.outcome.run
    if run is None or case.outcome.error or case.expected is None or not run.job.reducers:
        return None
    if not all(is_pair(item) for item in case.got):
        return None
    last_of_each_key = list({identity(pair[0]): pair for pair in case.got}.values())
    values, emitted = (run.counters.get(f"REDUCE_{way}_RECORDS") for way in ("INPUT", "OUTPUT"))
    keys = run.counters.get("REDUCE_INPUT_GROUPS")
    if run.job.reducer is None or emitted != values or emitted == keys:
        return None
    if not case.comparison.are_equal(case.expected, last_of_each_key):
        return None
    return Slip(
        "yield inside the loop",
        "Your reducer yields a pair for each value, and here only a key's last pair is wanted. "
        "Is its `yield` inside the loop, when it should come after it?",
    )


def _with_numbers(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_with_numbers, value))
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    return as_number(value.strip()) if isinstance(value, str) and _is_number(value) else value


def _texts_of_numbers(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_of_numbers(item)
    elif isinstance(value, str) and _is_number(value):
        yield value


def _is_number(text: str) -> bool:
    return not isinstance(as_number(text.strip()), str)
