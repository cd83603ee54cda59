"""A lecturer's hints and rules, each a sentence with a test, and the choice of a hint."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mrlab.classroom.exercises.cases import Case
from mrlab.classroom.exercises.faults import Obstacle
from mrlab.errors import JobError, UnavailableError, brief
from mrlab.trials.timeout import OutOfTime, TimeLimit

Test = Callable[[Any], object]
Tests = Mapping[str, Test]


def checked_tests(name: str, tests: Tests | None) -> Tests:
    """Refuse anything but a dict from a sentence to a function."""
    if tests is None:
        return {}
    if isinstance(tests, Mapping) and all(isinstance(k, str) and callable(tests[k]) for k in tests):
        return tests
    raise JobError(f'{name} is a dict, {{"A sentence.": function}}, not {brief(tests)}.')


def holds(test: Test, subject: Any, seconds: float) -> bool:
    """Run a test. A wrong answer may have any shape, so a test that fails on it does not hold.

    A misspelt name or a missing package would fail every answer, so those errors are raised.
    """
    try:
        with TimeLimit(seconds):
            return bool(test(subject))
    except (Obstacle, ImportError):
        raise
    except UnavailableError as error:
        raise Obstacle(error.problem) from None
    except (Exception, SystemExit) as error:
        is_missing_from_case = isinstance(error, AttributeError) and isinstance(error.obj, Case)
        if type(error) is NameError or is_missing_from_case:
            raise
        return False


def first_that_fits(hints: Tests, subject: Any, seconds: float) -> str:
    """Return the first hint whose test holds. No fault in a hint may cost a verdict."""
    for hint, test in hints.items():
        with suppress(Exception, OutOfTime):
            if holds(test, subject, seconds):
                return hint
    return ""


def hint_about(case: Case, hints: Tests, seconds: float) -> str:
    """Return the first hint that fits a case, or else an empty string."""
    has_wrong_result = not case.outcome.error and (case.expected is None or not case.is_right)
    if not has_wrong_result:
        hints = {hint: partial(_fits_without_wrong_result, test) for hint, test in hints.items()}
    return first_that_fits(hints, case, seconds)


def _fits_without_wrong_result(test: Test, case: Case) -> bool:
    """A test that asks only about `got` takes it for a wrong result. After a crash, it is empty."""
    asked = _Questions(case)
    if not test(asked):
        return False
    if "got" not in asked.names or asked.is_about_other_faults:
        return True
    if case.expected is None:
        return False
    # An `or` may have stopped at the empty result. With a right one, it goes on to the error.
    asked_again = _Questions(replace(case, got=case.expected))
    return bool(test(asked_again)) and asked_again.is_about_other_faults


_ABOUT_OTHER_FAULTS = {"error", "raised", "failed_in", "cause"}


class _Questions:
    """Stands for a case, and notes what it is asked."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self.names: set[str] = set()

    @property
    def is_about_other_faults(self) -> bool:
        return not self.names.isdisjoint(_ABOUT_OTHER_FAULTS)

    def __getattr__(self, name: str) -> Any:
        self.names.add(name)
        return getattr(self._case, name)
