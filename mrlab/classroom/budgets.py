"""Limits on what a right answer may cost."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from mrlab.arguments import check_whole
from mrlab.errors import JobError
from mrlab.job import Run


class Cost(NamedTuple):
    """One thing that a budget limits."""

    what: str
    spent: int
    limit: int
    hint: str

    def __str__(self) -> str:
        return f"{self.spent:,} {self.what}, and the budget is {self.limit:,}"


@dataclass(frozen=True)
class Budget:
    """The most pairs or bytes that a job, or all of a chain, may move on the input `on`.

    >>> Budget(["a b", "b"], shuffled=2, mappers=1).shuffled
    2
    """

    on: Any
    _: KW_ONLY
    mapped: int | None = None
    shuffled: int | None = None
    shuffled_bytes: int | None = None
    load: int | None = None  # the pairs that any one reducer gets
    mappers: int = 4  # for each file
    reducers: int | None = None  # by default, the exercise's last count, or the answer's own

    def __post_init__(self) -> None:
        limits = ("mapped", "shuffled", "shuffled_bytes", "load")
        if all(getattr(self, name) is None for name in limits):
            raise JobError(f"A budget needs at least one of {', '.join(limits)}.")
        for name in (*limits, "mappers", "reducers"):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), 0 if name in limits else 1)

    def costs(self, run: Run) -> Iterator[Cost]:
        """Yield what the run spent on each thing that has a limit."""
        reducers = [task.counters for job in run.history for task in job.reduce_tasks]
        loads = [counters["REDUCE_INPUT_RECORDS"] for counters in reducers]
        if self.mapped is not None:
            mapped = sum(job.counters["MAP_OUTPUT_RECORDS"] for job in run.history)
            hint = "Could one pair from a mapper stand for several?"
            yield Cost("pairs mapped", mapped, self.mapped, hint)
        if self.shuffled is not None:
            hint = "What could a map task merge, or leave out, before the shuffle?"
            yield Cost("pairs shuffled", sum(loads), self.shuffled, hint)
        if self.shuffled_bytes is not None:
            size = sum(counters["REDUCE_SHUFFLE_BYTES"] for counters in reducers)
            hint = "Does the reducer need all that the pairs carry?"
            yield Cost("bytes shuffled", size, self.shuffled_bytes, hint)
        if self.load is not None:
            hint = "Which keys go to that reducer? Could they be spread over the others?"
            yield Cost("pairs at the busiest reducer", max(loads, default=0), self.load, hint)
