"""Run a job again while watching its reducer, for rules about what a job does on the way."""

import copy
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from mrlab.engine.context import Context
from mrlab.engine.stages import Stage, stage_of
from mrlab.inputs.base import Pair
from mrlab.job import Job

_WITHOUT_WEAK_REFERENCES = (int, float, str, bytes, tuple, list, dict, set)


class LiveValues:
    """Counts the values that a reducer has been given, and to which something still refers."""

    def __init__(self) -> None:
        self.now = 0
        self.most = 0  # at the moment when the reducer was given another

    def note(self, held: int) -> None:
        """Take a count that a system has made for itself."""
        self.most = max(self.most, held)

    def follow(self, value: Any) -> Any:
        """Return a copy of a value, which is counted until nothing refers to it."""
        self.most = max(self.most, self.now)
        kind = type(value)
        if kind in _WITHOUT_WEAK_REFERENCES:
            counted = type(kind.__name__, (kind,), {"__del__": lambda _: self._release()})
            self.now += 1
            return counted(value)
        with suppress(TypeError):  # None, for one, can be neither copied nor followed
            value = copy.copy(value)
            weakref.finalize(value, self._release)
            self.now += 1
        return value

    def _release(self) -> None:
        self.now -= 1


class ProbedReducer(Stage):
    """A job's reducer, which has its values counted in `live`, or else gets them in reverse."""

    def __init__(self, job: Job, live: LiveValues | None) -> None:
        self._stage, self._live = stage_of(job.reducer or _identity, "reducer"), live
        self.role, self.name, self.code = "reducer", self._stage.name, self._stage.code

    def __call__(self, records: Iterable[Pair], context: Context) -> Iterator[Iterable[Any]]:
        groups = [list(values.with_keys()) for _, values in records]
        if self._live is None:
            groups = [pairs[::-1] for pairs in reversed(groups)]
        calls = ((pairs[0][0], _Values(self._stream(pairs))) for pairs in groups)
        for pairs in self._stage(calls, context):
            # While counting, drop the output: it would keep the values in it alive.
            yield [pair for pair in pairs if self._live is None]

    def _stream(self, pairs: list[Pair]) -> Iterator[Pair]:
        for key, value in pairs:
            yield key, value if self._live is None else self._live.follow(value)


def _identity(key: Any, values: "_Values") -> Iterator[Pair]:
    return values.with_keys()


class _Values(Iterator[Any]):
    def __init__(self, pairs: Iterator[Pair]) -> None:
        self._pairs = pairs

    def __next__(self) -> Any:
        return next(self._pairs)[1]

    def with_keys(self) -> Iterator[Pair]:
        return self._pairs
