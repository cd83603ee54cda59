"""Two runs, compared."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from mrlab.errors import JobError, brief
from mrlab.inputs.base import Pair
from mrlab.job.run import Run
from mrlab.views.comparison import Contender, comparison_picture
from mrlab.views.picture import Picture


def compare(
    first: Run, second: Run, labels: Sequence[str] = ("First run", "Second run")
) -> Picture:
    """Draw two runs side by side, with their costs, and say whether their results agree.

    >>> import mrlab
    >>> job = mrlab.Job(mrlab.library.token_count, mrlab.library.total)
    >>> lines = ["a a a a b"]
    >>> mrlab.compare(job.run(lines), job.replace(combiner=job.reducer).run(lines))
    Same result: 2 pairs. “Second run” shuffles 55% fewer bytes.
    ...
    """
    for run in (first, second):
        if not isinstance(run, Run):
            raise JobError(f"compare needs two runs, such as job.run(source), not {brief(run)}.")
        run.need_result("compared")
    if not isinstance(labels, list | tuple) or len(labels) != 2:
        raise JobError(
            f"Give a label for each run, such as ('before', 'after'), not {brief(labels)}."
        )
    one, other = first.output, second.output
    marks = [list(map(_fingerprint, output)) for output in (one, other)]
    return comparison_picture(
        Contender(str(labels[0]), first.trace, one, _unmatched(one, marks[0], marks[1])),
        Contender(str(labels[1]), second.trace, other, _unmatched(other, marks[1], marks[0])),
    )


def _unmatched(pairs: list[Pair], marks: list[Hashable], others: list[Hashable]) -> list[Pair]:
    left = Counter(others)
    unmatched = []
    for pair, mark in zip(pairs, marks):
        left[mark] -= 1
        if left[mark] < 0:
            unmatched.append(pair)
    return unmatched


def _fingerprint(value: Any) -> Hashable:
    """Return something hashable that is equal for equal data. Rounding in a sum is no difference."""
    if isinstance(value, str | int | bytes | None):
        return value
    if isinstance(value, float):
        return float(f"{round(value, 9):.9g}") if value == value else ("nan",)
    if isinstance(value, list | tuple):
        return isinstance(value, list), *map(_fingerprint, value)
    if isinstance(value, set | frozenset | dict):
        return frozenset(map(_fingerprint, value.items() if isinstance(value, dict) else value))
    if dataclasses.is_dataclass(value):
        return _fingerprint([getattr(value, field.name) for field in dataclasses.fields(value)])
    return _fingerprint(
        value.tolist() if hasattr(value, "tolist") else getattr(value, "__dict__", repr(value))
    )
