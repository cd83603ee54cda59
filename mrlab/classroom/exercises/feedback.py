"""Word a wrong result: what was expected, what came, and how the answer got there."""

from typing import Any

from mrlab.classroom.exercises.cases import Case
from mrlab.errors import brief, plural
from mrlab.inputs.base import is_pair
from mrlab.trials.key_history import (
    RESULT,
    KeyHistory,
    TaskLine,
    disputed,
    groups_behind,
    history_of,
    identity,
    key_of,
    result_lines,
)
from mrlab.views.labels import label, listed


def difference(case: Case) -> str:
    """Return one sentence on the first thing that is wrong."""
    if case.outcome.error:
        return f"Your {case.failed_in or 'answer'} fails on this input."
    expected = case.expected or []
    missing, extra = case.comparison.unmatched(expected, case.got)
    if not missing and not extra:
        at = _first_out_of_order(case)
        return f"{label(case.got[at])} comes where {label(expected[at])} should."
    key = key_of((missing or extra)[0])
    wanted, given = (_with_key(items, key) for items in (expected, case.got))
    if not all(is_pair(item) for item in missing + extra):
        return f"Expected {_some(missing)}, got {_some(extra)}."
    if not case.got:
        return "Your answer emits nothing for this input."
    if not given:
        instead = f" It has {brief(key_of(extra[0]))}, which is not expected." if extra else ""
        return f"The key {brief(key)} is missing from your result.{instead}"
    if not wanted:
        return f"The key {brief(key)} should not be in the result."
    if len(wanted) != len(given):
        return f"Key {brief(key)}: expected {plural(len(wanted), 'pair')}, got {len(given):,}."
    one, other = missing[0][1], _with_key(extra, key)[0][1]
    write = brief if label(one) == label(other) else label
    tolerance = case.comparison.tolerance
    within = f" (to within {tolerance:g})" if tolerance else ""
    return f"Key {brief(key)}: expected {write(one)}{within}, got {write(other)}."


def hidden_difference(case: Case) -> str:
    """Say what went wrong on a hidden input, with nothing of that input or of its results."""
    if case.outcome.error:
        return f"Your {case.failed_in or 'answer'} fails on a hidden input."
    return "Your result is wrong on a hidden input."


def _some(items: list[Any]) -> str:
    return listed(map(label, items[:2])) or "nothing more"


def _with_key(items: list[Any], key: Any) -> list[Any]:
    return [item for item in items if identity(key_of(item)) == identity(key)]


def _first_out_of_order(case: Case) -> int:
    both = enumerate(zip(case.expected or [], case.got))
    return next(at for at, (one, other) in both if not case.comparison.are_same_item(one, other))


def columns(case: Case) -> tuple[KeyHistory, KeyHistory]:
    """Set the expected result beside the answer's. Its earlier stages are told above them."""
    expected = case.expected or []
    keys = None
    if len(expected) + len(case.got) > 8 and not case.outcome.error:
        keys = disputed(*case.comparison.unmatched(expected, case.got)) or None
    yours = KeyHistory("yours")
    run = case.outcome.run
    has_history = run is not None and run.trace.has_pairs and not run.earlier
    if has_history and not case.ran_away:  # whose millions of pairs would take a minute to label
        groups = [*groups_behind(case.outcome, keys or []), *(keys or [])]
        yours = history_of(case.outcome, "yours", groups, None)
    failed = [TaskLine("", [], "It fails.")]
    yours.stages[RESULT] = failed if case.outcome.error else _result(case.got, keys)
    wanted = [TaskLine("", [], "a result")] if case.expected is None else _result(expected, keys)
    return KeyHistory("expected", yours.stages | {RESULT: wanted}), yours


def _result(items: list[Any], keys: list[Any] | None) -> list[TaskLine]:
    """Show the items that have these keys, and say how many others there are."""
    [line] = result_lines(items, keys)
    if others := len(items) - len(line.chips):
        said = f"and {others:,} more" if line.chips else f"{others:,} with other keys"
        return [line._replace(remark=said)]
    return [line]
