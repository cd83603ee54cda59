"""Jobs that feed one another: one after the next, or round and round until a counter says stop."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from mrlab.arguments import check_whole
from mrlab.errors import JobError, LimitError, brief, plural
from mrlab.formats.output import Output
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.settings import Conf


class _Driver(ABC):
    """Runs several jobs as if they were one."""

    steps: tuple["Job | _Driver", ...]

    def run(
        self,
        source: Any,
        *,
        mappers: int | None = None,
        combiner_passes: int = 1,
        output: str | os.PathLike[str] | None = None,
        runner: str = "kernel",
    ) -> Run:
        """Return the last job's run, whose `history` lists them all.

        `mappers` cuts the source; each later job gets one map task for each part before it.
        """
        folder = None if output is None else Output(output, conf=Conf(self._last_job().conf))
        with folder or nullcontext():
            run = self._run(source, mappers, combiner_passes=combiner_passes, runner=runner)
            if folder:
                run.write_to(folder)
        return run

    @abstractmethod
    def _run(self, source: Any, mappers: int | None, **options: Any) -> Run: ...

    def _last_job(self) -> Job:
        last = self.steps[-1]
        return last if isinstance(last, Job) else last._last_job()

    def _take(self, *steps: "Job | _Driver") -> None:
        if not steps or not all(isinstance(step, Job | _Driver) for step in steps):
            raise JobError(
                f"A {type(self).__name__} is made of jobs, chains and loops, not {brief(steps)}."
            )
        self.steps = steps


class Chain(_Driver):
    """Jobs in a row, each reading the output of the one before.

    >>> from mrlab.library import inverse, token_count, total
    >>> Chain(Job(token_count, total), Job(inverse)).run(["b a b"]).output
    [(1, 'a'), (2, 'b')]
    """

    def __init__(self, *steps: Job | _Driver) -> None:
        self._take(*steps)

    def _run(self, source: Any, mappers: int | None, **options: Any) -> Run:
        run = self.steps[0].run(source, mappers=mappers, **options)
        for step in self.steps[1:]:
            run = step.run(run, **options)
        return run

    def __repr__(self) -> str:
        return f"Chain({', '.join(map(repr, self.steps))})"


class Loop(_Driver):
    """Feeds a job its own output until the counter `(group, name)` is 0, or `until(run)` is true.

    >>> def halve(name, n, context):
    ...     context.count("loop", "large", int(n > 3))
    ...     yield name, n // 2
    >>> run = Loop(Job(halve), until=("loop", "large")).run([("n", 20)])
    >>> run.output, len(run.history)
    ([('n', 1)], 4)
    """

    def __init__(
        self,
        step: Job | _Driver,
        *,
        until: tuple[str, str] | Callable[[Run], object],
        max_rounds: int = 100,
    ) -> None:
        self._take(step)
        check_whole("max_rounds", max_rounds)
        if not (callable(until) or (isinstance(until, tuple) and len(until) == 2)):
            raise JobError(
                f"until is a counter, (group, name), or a function of the run, not {brief(until)}."
            )
        self.until, self.max_rounds = until, max_rounds

    def _run(self, source: Any, mappers: int | None, **options: Any) -> Run:
        for number in range(self.max_rounds):
            run = self.steps[0].run(source, mappers=mappers, **options)
            if self._is_done(run, source, is_first=number == 0):
                return run
            source, mappers = run, None
        error = LimitError(
            f"The loop had not finished after {plural(self.max_rounds, 'round')}. If it only needs "
            "longer, raise max_rounds. This error's .run is the last round."
        )
        error.run = run
        raise error

    def _is_done(self, run: Run, source: Any, is_first: bool) -> bool:
        if callable(self.until):
            return bool(self.until(run))
        earlier = source.history if isinstance(source, Run) else []
        this_round = run.history[len(earlier) :]
        counted = {name for each in this_round for name in each.counters if isinstance(name, tuple)}
        if is_first and counted and self.until not in counted:  # a misspelt name would read as 0
            raise JobError(
                f"No task counted {self.until} in the first round, only {brief(sorted(counted))}. "
                "Check the name. If it is right, have a task count it, with an amount of 0 if "
                "nothing changed."
            )
        return not any(job_run.counters[self.until] for job_run in this_round)

    def __repr__(self) -> str:
        return f"Loop({self.steps[0]!r}, until={getattr(self.until, '__name__', self.until)})"
