"""One answer to one exercise: run it on any records, and find the fewest on which it is wrong."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mrlab.classroom.exercises.cases import Case, Data, read_all, with_any_elements
from mrlab.classroom.exercises.comparison import (
    Comparison,
    as_items,
    as_text,
    cut_like,
    from_text,
    is_text,
    objects_as_text,
)
from mrlab.classroom.exercises.faults import blame, exercise_failed, is_blank, obstacle_in
from mrlab.errors import JobError, MRLabError, brief
from mrlab.job import Job, Run
from mrlab.job.chains import jobs_in, with_each_job
from mrlab.loading import as_job
from mrlab.systems import Program, Runnable, System, SystemJob
from mrlab.trials.driver import Driver
from mrlab.trials.sample import Record
from mrlab.trials.scenarios import BRIEF, USUAL, Cause, Scenario, Scenarios
from mrlab.trials.stages import INTERLEAVED, REVERSED
from mrlab.trials.timeout import TimeLimit
from mrlab.trials.trial import Conditions, Outcome, attempt, is_slow

_MANY_RECORDS, _MANY_GENERATED = 300, 20  # a larger input gets fewer scenarios
_PARTITIONS = (1, 0, 3)  # after a program's shuffles; 0 is its own number


@dataclass(frozen=True)
class Specification:
    """How an exercise runs an answer and reads its result. See Exercise for each part."""

    expected: Any  # a function of an input's data, or the result itself, or None
    job: Callable[[Any], Any] | None
    run: Callable[[Any, Data], Any] | None
    result: Callable[[Any], Any] | None
    comparison: Comparison
    reducers: Sequence[int]
    valid: Callable[[Data], object] | None
    conf: Callable[[Data], Mapping[str, Any]] | None
    system: System | None

    def read(self, source: Any) -> list[Record]:
        """Read one of the exercise's inputs."""
        return read_all(with_any_elements(source) if self.system else source)


class NotAJob(JobError):
    """An answer is not of the kind that its exercise takes."""


class Grader(Driver[Case]):
    """An answer being checked. `subject` is its job or program, unless `run` runs it."""

    def __init__(
        self,
        spec: Specification,
        answer: Any,
        seconds: float,
        samples: Sequence[Sequence[Record]] = (),
    ) -> None:
        self._spec, self._answer, self.seconds, self.samples = spec, answer, seconds, samples
        self.read = spec.read
        self._last: tuple[Sequence[Record], Data, list[Any] | None] | None = None
        self.subject = None if spec.run else self._adopted(answer)

        jobs = jobs_in(self.subject) if isinstance(self.subject, Runnable) else []
        if isinstance(self.subject, SystemJob):
            self.subject.prepare()  # which may compile it, and start a JVM
        # A Java driver has to run before these are known.
        self._reducer_counts: list[int] = self._call(lambda: [job.reducers for job in jobs])
        self._has_combiner = any(job.combiner is not None and job.reducers for job in jobs)
        starts_processes = any(map(is_slow, jobs))
        self.is_slow = starts_processes or self.subject is None
        # Scripts, Java jobs and programs that are handed in whole write their results as text.
        self.gives_text = starts_processes or isinstance(answer, Program)

    def _adopted(self, answer: Any) -> Runnable | Program:
        spec = self._spec
        made = self._call(spec.job, answer) if spec.job else answer
        if spec.system:
            made = spec.system.adopt_answer(made) or made
        made = self._call(as_job, made)
        if isinstance(made, Runnable | Program):
            return made
        kind = "a function or a program" if spec.system else "a job, as from mrlab.Job(...)"
        raise NotAJob(f"The check takes {kind}, not {brief(answer)}.")

    def scenarios(self, records: Sequence[Record], is_generated: bool) -> Iterator[Scenario]:
        """Yield the conditions to try on an input, the plainest first."""
        fewest, *other_counts = self._counts_to_try()
        base = Conditions(reducers=fewest)
        yield Scenario(base)
        if self.subject is None:
            return

        is_large = len(records) > (_MANY_GENERATED if is_generated else _MANY_RECORDS)
        effort = BRIEF if self.is_slow or is_large else USUAL
        changes = Scenarios(records, effort, random.Random(0))
        halved = base.but(cuts=changes.cuts[0]) if changes.cuts else base
        combined = halved.but(passes=1) if self._has_combiner else halved
        if self.is_slow and is_generated:  # to save time, make the changes all at once
            reducers = other_counts[-1] if other_counts else fewest
            yield Scenario(halved.but(passes=2, order=INTERLEAVED, reducers=reducers))
            return

        yield from changes.splits(base, changes.cuts)
        if any(self._reducer_counts) or isinstance(self.subject, Program):
            yield from changes.value_orders(base, *([halved] if effort is USUAL else []))
        if self._has_combiner:
            yield from changes.combiner(base)
            if effort is USUAL:
                yield Scenario(combined.but(order=REVERSED), combined, Cause.VALUE_ORDER)
        yield from changes.reducers(combined, other_counts)
        if effort is USUAL:
            yield from changes.processes(combined, 1)

    def _counts_to_try(self) -> Sequence[int]:
        """Return some numbers of reducers. A job that asks for 0 or 1 keeps that count."""
        if self._spec.reducers:
            return self._spec.reducers
        if isinstance(self.subject, Program):
            return _PARTITIONS
        most = max(self._reducer_counts, default=0)
        own = most if isinstance(self.subject, Job) else 0  # the jobs of a chain may differ
        return [1, own, most + 1] if most > 1 else [1]

    def may_refuse(self, case: Case) -> bool:
        """A partitioner need not work with a number of reducers that nobody asked it to."""
        asked = {0, 1, *self._spec.reducers, *self._reducer_counts}
        return case.outcome.rejected and case.outcome.conditions.reducers not in asked

    def attempt(self, records: Sequence[Record], conditions: Conditions) -> Case:
        data, expected = self._stated(records)
        outcome = Outcome(records, conditions)
        case = Case(self._answer, data, expected, outcome, self._spec.comparison, judge=self)
        try:
            self._run(case)
        except MRLabError as error:
            case.outcome.error = error
        if case.outcome.error and is_blank(case.outcome.error.__cause__):
            raise NotImplementedError
        if obstacle := obstacle_in(case.outcome.error):
            raise obstacle
        return case

    def outcome_of(self, trial: Case) -> Outcome:
        return trial.outcome

    def _run(self, case: Case) -> None:
        """Fill in a case's outcome, and what it got."""
        spec, records, conditions = self._spec, case.outcome.records, case.outcome.conditions
        if spec.run:
            result = self._call(spec.run, self._answer, Data(records))
            case.outcome.run = result if isinstance(result, Run) else None
        else:
            case.conf = _ask("conf", spec.conf, case.data) if spec.conf else {}
            case.driver = self._prepared(conditions, case.conf)
            case.outcome = self._call(attempt, case.driver, records, conditions)
            if case.outcome.error:
                return
            result = case.run
        if spec.result:
            result = self._call(spec.result, result)
        case.got = self._call(as_items, result)
        if not case.expected:
            return
        if self.gives_text:
            case.got = cut_like(case.got, case.expected)
        if is_text(case.expected):
            if isinstance(self.subject, SystemJob):
                case.got = as_text(case.got)
        elif self.gives_text:
            if isinstance(self.subject, SystemJob):
                case.got = objects_as_text(case.got, case.expected[0])
            case.expected, case.got = from_text(case.expected), from_text(case.got)
            case.is_parsed = True

    def smallest(self, case: Case, scenario: Scenario) -> tuple[Case, Case | None]:
        """Shrink a wrong case. Return it with the run, one change away, that is still right."""
        if case.ran_away:
            return case, None
        cases: Sequence[Case] = [case]
        scenario = self._with_simpler(scenario)
        if scenario.simpler:
            other = self.attempt(case.outcome.records, scenario.simpler)
            if other.is_right:
                cases = [case, other]

        def shows_fault(wrong: Case, right: Case | None = None) -> bool:
            return not wrong.is_right and (right is None or right.is_right)

        if not self._is_fixed(case):
            cases = self.shrunk(cases, shows_fault, kept=self._header(case))
        if len(cases) == 1:
            return cases[0], None
        cases[0].cause = str(scenario.cause)
        return cases[0], cases[1]

    def _with_simpler(self, scenario: Scenario) -> Scenario:
        """The plainest run may itself differ from the one that the student has tried."""
        tried = scenario.conditions
        if scenario.simpler:
            return scenario
        if self._gets_more_reducers(tried):
            return Scenario(tried, tried.but(reducers=1), Cause.REDUCERS)
        if self._has_combiner:
            return Scenario(tried, tried.but(passes=1), Cause.COMBINER)
        return scenario

    def _is_fixed(self, case: Case) -> bool:
        """Say whether the expected result ignores the input, and so is false of any part of it."""
        records, stated = case.outcome.records, self._spec.expected
        if not callable(stated):
            return stated is not None
        with suppress(Exception):
            same = [self._stated(some)[1] == self._stated(records)[1] for some in (records[:1], [])]
            return all(same) and bool(case.expected)
        return False

    def _header(self, case: Case) -> list[Record]:
        """Return the first line, if the statement takes it for a header. Shrinking must keep it."""
        first, *rest = case.outcome.records
        if first.among.are_lines and rest and rest[-1].origin is first.origin:
            with suppress(Exception):
                if self._stated([first])[1] == [] and self._stated(rest)[1] != case.expected:
                    return [first]
        return []

    def _stated(self, records: Sequence[Record]) -> tuple[Data, list[Any] | None]:
        """Return an input's data and expected result, which many runs in a row ask for."""
        if self._last is None or self._last[0] is not records:
            stated = self._spec.expected
            result = _ask("expected", stated, Data(records)) if callable(stated) else stated
            is_one_value = stated is not None and isinstance(result, int | float | str | None)
            if is_one_value and not (self._spec.run or self._spec.result or self._spec.system):
                raise JobError(
                    f"expected must give a dict or a list of pairs, not {brief(result)}."
                )
            self._last = records, Data(records), None if stated is None else as_items(result)
        return self._last[1:]

    def is_fair(self, records: Sequence[Record]) -> bool:
        """A part of an input is fair only if the exercise's own statement can read it."""
        with suppress(Exception):
            data, _ = self._stated(records)
            return self._spec.valid is None or bool(self._spec.valid(data))
        return False

    def _prepared(self, conditions: Conditions, conf: Mapping[str, Any]) -> Any:
        """Add the exercise's settings. A job that asks for one reducer gets the stated number."""
        driver: Any = self.subject
        if conf and not isinstance(driver, Program):
            driver = with_each_job(
                driver, lambda job: job.replace(conf={**(job.conf or {}), **conf})
            )
        if self._gets_more_reducers(conditions):
            return driver.replace(reducers=conditions.reducers)
        return driver

    def _gets_more_reducers(self, conditions: Conditions) -> bool:
        is_one_job = isinstance(self.subject, Job | SystemJob)
        return is_one_job and self._reducer_counts == [1] and conditions.reducers > 1

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call code that runs the answer, whose faults may come out as any error."""
        try:
            with TimeLimit(self.seconds):
                return function(*arguments)
        except (Exception, SystemExit) as error:
            if isinstance(error, MRLabError) or is_blank(error):
                raise
            spec = self._spec
            raise blame(error, self._answer, [spec.job, spec.run, spec.result]) from error


def _ask(argument: str, function: Callable[..., Any], data: Data) -> Any:
    """Call one of the exercise's own functions, whose failure is no fault of the answer."""
    try:
        return function(data)
    except Exception as error:
        raise exercise_failed(argument, error) from error
