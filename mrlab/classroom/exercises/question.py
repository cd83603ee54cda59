"""A question whose answer is a value, such as a number, and not a job."""

import hashlib
from collections.abc import Callable
from numbers import Real
from typing import Any

from mrlab.classroom.exercises.comparison import as_number
from mrlab.classroom.exercises.hints import Tests, checked_tests, first_that_fits, holds
from mrlab.classroom.exercises.verdicts import CORRECT, NOT_YET, Checked, Mistake, Verdict
from mrlab.errors import JobError, brief

_SEALED = "sealed:"


def seal(answer: Any) -> str:
    """Return a digest of an answer, to paste into a Question in its place.

    Numbers count to nine digits; text counts without its case or outer spaces.

    >>> seal(3072) == seal(3072.0) != seal(3071)
    True
    """
    return _SEALED + hashlib.sha256(ascii(_plain(answer)).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    if isinstance(value, Real):
        return ascii(round(value)) if value % 1 == 0 else f"{float(value):.9g}"
    if isinstance(value, str):
        return (value.strip().casefold(),)
    if isinstance(value, dict | set | frozenset):
        members = value.items() if isinstance(value, dict) else value
        return {"unordered": sorted(map(ascii, map(_plain, members)))}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _may_be_thousands(answer: Any) -> bool:
    """Say whether it is what Python makes of a number such as 1,200."""
    if not isinstance(answer, tuple) or len(answer) < 2:
        return False
    return all(isinstance(group, int) and 0 <= group < 1000 for group in answer)


def _without_commas(groups: tuple[int, ...]) -> int:
    return int("".join(f"{group:03}" for group in groups))


class Question(Checked):
    """An exercise that is checked against a `seal`, or by a function of the answer.

    >>> Question("Map tasks", "sealed:7bca5ccac501652e").check(3072)
    Correct: Map tasks.
    """

    def __init__(
        self,
        title: str,
        answer: str | Callable[[Any], object],
        *,
        hint: str = "",
        hints: Tests | None = None,
        seconds: float = 5,
    ) -> None:
        self._hint, self._hints = hint, checked_tests("hints", hints)
        if not (callable(answer) or (isinstance(answer, str) and answer.startswith(_SEALED))):
            raise JobError(
                "Students can read this cell, so do not write the answer in it. Run "
                f"mrlab.classroom.seal({brief(answer)}) and paste what it gives."
            )
        self._answer = answer
        super().__init__(title, seconds)

    def _judge(self, answer: Any) -> Verdict:
        if self._accepts(answer):
            return Verdict.of(CORRECT, self.sentence)
        if isinstance(answer, str) and self._accepts(as_number(answer.strip())):
            hint = "In quotes, a number is text. Leave the quotes out."
        elif _may_be_thousands(answer) and self._accepts(_without_commas(answer)):
            hint = "In Python, commas make a tuple. Write the number without them."
        else:
            hint = first_that_fits(self._hints, answer, self.seconds) or self._hint
        given = "That" if callable(answer) else brief(answer)
        headline = f"{given} is not the answer."
        return Verdict.of(NOT_YET, headline, ("hint", hint), mistake=Mistake.WRONG_RESULT)

    def _accepts(self, given: Any) -> bool:
        if callable(self._answer):
            return holds(self._answer, given, self.seconds)
        return holds(lambda given: seal(given) == self._answer, given, self.seconds)
