"""The wording of a failed task: the stage, the record, what came, and a next step."""

import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from mrlab.engine.origins import is_mrlab_file, is_student_file
from mrlab.errors import LimitError, MRLabError, TaskError, brief
from mrlab.inputs.base import Pair

KEEP_VALUES = (
    "On Hadoop they stream past once, since they may not fit in memory. "
    "To keep them, start with: values = list(values)"
)

_FRAMES_SHOWN = 5
_HINTS = {  # for Python's own errors, where they speak of mrlab's classes
    "'Values'": f"The values are not a list or a number. {KEEP_VALUES}",
    "Context.write() missing": "To emit a pair, write: yield key, value",
    "'Conf' object does not support": "A task cannot change conf. To report back, use a counter.",
    "StopIteration": "Does it call next() when nothing is left? next(values, None) is safe.",
}


class Misuse(Exception):
    """A stage broke a rule. The first argument says what it did; the second, what to do."""


class Runaway(Misuse):
    """A stage went past a limit."""


def as_pair(thing: Any) -> Pair:
    """Accept a list or named tuple of two as a pair, and refuse anything else."""
    if isinstance(thing, tuple | list) and len(thing) == 2:
        return thing[0], thing[1]
    raise not_a_pair(thing)


def not_a_pair(thing: Any) -> Misuse:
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


def returned_instead(result: Any) -> tuple[str, str]:
    """Explain a `return` that should have been a `yield`."""
    return (
        f"returned {brief(result)}, but pairs are emitted with yield, not return.",
        "In place of return, write: yield key, value",
    )


def explain(error: BaseException, role: str, name: str, place: str) -> TaskError:
    """Turn whatever went wrong in a stage into an error that a student can act on."""
    who = f"{role if role.endswith('_key') else role.capitalize()} `{name}`"
    if not name:
        who = "The order that the key's class defines"
    if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
        error = error.__cause__  # Python wraps it as it leaves a generator, and drops the line
    frames = _student_lines(error)
    kind = TaskError
    if isinstance(error, Misuse):
        lines = [f"{who} {error.args[0]}", place, *error.args[1:]]
        kind = LimitError if isinstance(error, Runaway) else TaskError
    elif isinstance(error, MRLabError):
        lines = [f"{who} failed. {error}", place, *frames]
        kind = type(error) if isinstance(error, TaskError) else TaskError
    else:
        said = traceback.format_exception_only(error)[-1].strip()
        lines = [f"{who} raised {said[:500]}", place, *frames]
        lines += [hint for sign, hint in _HINTS.items() if sign in said]
    failure = kind("\n  ".join(lines))
    failure.stage = role
    failure.__suppress_context__ = True
    if not isinstance(error, Misuse):
        failure.__cause__ = error.with_traceback(_without_mrlab(error.__traceback__))
    return failure


def _student_lines(error: BaseException) -> list[str]:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_student_file(f.filename)]
    lines = []
    for frame in frames[-_FRAMES_SHOWN:]:
        file = Path(frame.filename)
        in_cell = file.stem.isdigit() or file.name.startswith("<")
        lines.append(f"In `{frame.name}`, {'' if in_cell else f'{file.name} '}line {frame.lineno}:")
        lines += [f"    {frame.line}"] if frame.line else []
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
