"""The wording of a failed task: the stage, the record, what came, and a next step."""

import dis
import inspect
import traceback
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from types import FrameType, GeneratorType, TracebackType
from typing import Any

from mrlab.errors import LimitError, MRLabError, TaskError, brief, plural
from mrlab.student_code import is_mrlab_file, is_student_file
from mrlab.trace.pairs import NotAPair
from mrlab.trace.segments import NoOrder
from mrlab.trace.values import KEEP_VALUES

_FRAMES_SHOWN = 5
_EMPTY_TEXT = (
    "The text is empty. If the mapper is a script, a line that it prints with no tab is all key, "
    "and its value is ''."
)
_HINTS = {  # for Python's own errors, where they speak of mrlab's classes
    "'Values'": f"The values are not a list or a number. {KEEP_VALUES}",
    "Context.write() missing": "To emit a pair, write: yield key, value",
    "'Conf' object does not support": "A task cannot change conf. To report back, use a counter.",
    "StopIteration": "Does it call next() when nothing is left? next(values, None) is safe.",
    "'sys' has no attribute 'maxint'": "That is Python 2. Write sys.maxsize.",
    "with base 10: ''": _EMPTY_TEXT,
    "to float: ''": _EMPTY_TEXT,
    "not the same object as": "A task has its own copy of your class, which this pickle cannot "
    "find by name. Emit the object itself, or pickle its fields.",
}


class Misuse(Exception):
    """A stage broke a rule. The first argument says what it did; the second, what to do."""


class Runaway(Misuse):
    """A stage went past a limit."""


def _not_a_pair(thing: Any) -> Misuse:
    """Explain why what a stage yielded is not a pair."""
    if isinstance(thing, tuple) and len(thing) > 2:
        advice = (
            f"Put the extra items inside the value: yield {brief(thing[0])}, {brief(thing[1:])}"
        )
        return Misuse(
            f"yielded {len(thing)} items, {brief(thing)}, not a (key, value) pair.", advice
        )
    if isinstance(thing, str):
        advice = "A string is not a pair. To count each one, write something like: yield word, 1"
    elif hasattr(thing, "__next__"):
        advice = "To pass on every pair of another generator, write: yield from ..."
    else:
        advice = "Write: yield key, value"
    return Misuse(f"yielded {brief(thing)}, not a (key, value) pair.", advice)


def _no_order(key: Any, next_key: Any, rank: Any, next_rank: Any) -> Misuse:
    """Explain ranks that would scatter a key's values over several calls of the reducer."""
    return Misuse(
        f"gave {brief(rank)} for the key {brief(key)} and {brief(next_rank)} for the key "
        f"{brief(next_key)}, which are neither equal nor in order.",
        "That happens with NaN, with sets, and with a class that has no __eq__. Return numbers, "
        "text or tuples of them, and put something else in place of NaN.",
    )


def illegal_partition(key: Any, answer: Any, reducers: int, function: Any) -> Misuse:
    """Explain a partitioner's answer that is no reducer's number, and show where it came from."""
    advice = f"With {plural(reducers, 'reducer')}, it must return an int from 0 to {reducers - 1}."
    if answer is None:
        advice += " It gave None. Does it lack its `return`?"
    elif isinstance(answer, int):
        advice += " End with `% reducers`" + (", or add reducers." if answer > 0 else ".")
    elif isinstance(answer, Generator):
        advice += " Write return in place of yield."
    problem = f"chose an illegal partition, {brief(answer)}, for the key {brief(key)}."
    return Misuse(problem, *_return_line(function, answer), advice)


def _return_line(function: Any, answer: Any) -> list[str]:
    """Show a function's only `return`, or else its first line."""
    function = inspect.unwrap(getattr(function, "func", function))
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    if code is None:
        return []
    steps = [step for step in dis.get_instructions(code) if step.opname.startswith("RETURN_")]
    lines = {step.positions.lineno for step in steps if step.positions}
    line = lines.pop() if len(lines) == 1 and answer is not None else code.co_firstlineno
    return _shown([traceback.FrameSummary(code.co_filename, line, code.co_name)])


def returned_instead(result: Any) -> tuple[str, str]:
    """Explain a `return` that should have been a `yield`."""
    return (
        f"returned {brief(result)}, but pairs are emitted with yield, not return.",
        "In place of return, write: yield key, value",
    )


def explain(
    error: BaseException, role: str, name: str, place: str, more: Sequence[str] = ()
) -> TaskError:
    """Turn whatever went wrong in a stage into an error that a student can act on."""
    who = _who(role, name)
    if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
        error = error.__cause__  # Python wraps it as it leaves a generator, and drops the line
    frames = student_lines(traceback.walk_tb(error.__traceback__))
    if isinstance(error, NotAPair | NoOrder):
        error = (_not_a_pair if isinstance(error, NotAPair) else _no_order)(*error.args)
    kind = TaskError
    if isinstance(error, Misuse):
        lines = [f"{who} {error.args[0]}", place, *error.args[1:]]
        if isinstance(error, Runaway):
            kind, lines[2:2] = LimitError, frames
    elif isinstance(error, MRLabError):
        lines = [f"{who} failed. {error}", place, *frames]
        kind = type(error) if isinstance(error, TaskError) else TaskError
    else:
        said = last_line_of(error)
        lines = [f"{who} raised {said[:500]}", place, *frames, *more]
        lines += getattr(error, "__notes__", [])
        lines += [hint for sign, hint in _HINTS.items() if sign in said]
        if role == "sort_key" and "of 'NoneType' and 'NoneType'" in said:
            lines.append("It gave None. Does it lack its `return`?")
    failure = kind("\n  ".join(lines))
    failure.stage = role
    failure.__suppress_context__ = True
    if isinstance(error, Misuse):
        failure.__cause__ = error.__cause__
    else:
        failure.__cause__ = error.with_traceback(_without_mrlab(error.__traceback__))
    return failure


def last_line_of(error: BaseException) -> str:
    """Return an error's kind and message, as a traceback ends with them, without its notes."""
    summary = traceback.TracebackException(type(error), error, None, compact=True)
    summary.__notes__ = []
    return list(summary.format_exception_only())[-1].strip()


def explain_interrupt(interrupt: KeyboardInterrupt, role: str, name: str, place: str) -> None:
    """Have an interruption show the student's line, and none of mrlab's."""
    frames = student_lines(traceback.walk_tb(interrupt.__traceback__))
    text = "\n  ".join([f"{_who(role, name)} was interrupted.", place, *frames])
    interrupt.add_note(text)
    interrupt._render_traceback_ = f"KeyboardInterrupt: {text}".splitlines  # type: ignore[attr-defined]


def _who(role: str, name: str) -> str:
    if not name:
        return "The order that the key's class defines"
    return f"{role if role.endswith('_key') else role.capitalize()} `{name}`"


def student_lines(stack: Iterable[tuple[FrameType, int]]) -> list[str]:
    """Show the student's own lines in a stack, which is given from the outside in."""
    frames: list[tuple[FrameType, int]] = []
    paused: list[tuple[FrameType, int]] = []
    for frame, number in stack:
        if is_student_file(frame.f_code.co_filename):
            frames.append((frame, number))
        elif frame.f_code.co_name == "collect":  # one collector may have handed over to another
            pairs = frame.f_locals.get("pairs")  # the student's generator may be paused at a yield
            if isinstance(pairs, GeneratorType) and pairs.gi_suspended and pairs.gi_frame:
                paused = [(pairs.gi_frame, pairs.gi_frame.f_lineno)]
            frames = paused.copy()
    return _shown(traceback.StackSummary.extract(iter(frames[-_FRAMES_SHOWN:])))


def _shown(entries: Iterable[traceback.FrameSummary]) -> list[str]:
    lines = []
    for entry in entries:
        if is_student_file(entry.filename):
            file = Path(entry.filename)
            where = "" if file.stem.isdigit() or file.name.startswith("<") else f"{file.name} "
            lines.append(f"In `{entry.name}`, {where}line {entry.lineno}:")
            lines += [f"    {entry.line}"] if entry.line else []
    return lines


def _without_mrlab(entry: TracebackType | None) -> TracebackType | None:
    entries = []
    while entry:
        if not is_mrlab_file(entry.tb_frame.f_code.co_filename):
            entries.append(entry)
        entry = entry.tb_next
    for kept in reversed(entries):
        entry = TracebackType(entry, kept.tb_frame, kept.tb_lasti, kept.tb_lineno)
    return entry
