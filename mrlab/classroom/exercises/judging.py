"""The course of one check: the inputs first, then the rules, and then the budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from mrlab.classroom.exercises import causes, feedback
from mrlab.classroom.exercises.budgets import Budget, costs_of
from mrlab.classroom.exercises.cases import Case, Data
from mrlab.classroom.exercises.faults import Obstacle, obstacle_in
from mrlab.classroom.exercises.grader import Grader, NotAJob, Specification
from mrlab.classroom.exercises.hints import Tests, hint_about, holds
from mrlab.classroom.exercises.slips import find_slip
from mrlab.classroom.exercises.verdicts import (
    CORRECT,
    NOT_YET,
    Mistake,
    Paragraph,
    Verdict,
    out_of_time,
)
from mrlab.classroom.exercises.weights import Weights
from mrlab.errors import JobError, MRLabError, plural
from mrlab.job import Run
from mrlab.systems import Program
from mrlab.trials.sample import Record, even_cuts
from mrlab.trials.scenarios import Cause, Scenario
from mrlab.trials.timeout import OutOfTime
from mrlab.trials.trial import Conditions

Records = Sequence[Record]

_MOST_SAMPLED = 100  # records, in an input on which a hint may try the answer


@dataclass(frozen=True)
class Criteria:
    """What an exercise asks of an answer, and what it says to one that falls short."""

    sentence: str  # its title
    spec: Specification
    rules: Tests
    budget: Budget | None
    weights: Weights
    hints: Tests
    general_hint: str


class Kind(Enum):
    """Where an input comes from."""

    GIVEN = auto()
    GENERATED = auto()
    HIDDEN = auto()


class Inputs(NamedTuple):
    """The records of an exercise's inputs."""

    given: Sequence[Records]
    generated: Sequence[Records] | None
    hidden: Sequence[Records]
    measured: Records  # on which the costs count

    def parts(self) -> Iterator[tuple[Kind, Sequence[Records]]]:
        """Yield the inputs that earn points together, in the order of the weights."""
        for records in self.given:
            yield Kind.GIVEN, [records]
        if self.generated is not None:
            yield Kind.GENERATED, self.generated
        for records in self.hidden:
            yield Kind.HIDDEN, [records]


def judge(criteria: Criteria, inputs: Inputs, answer: Any, seconds: float) -> Verdict:
    """Return the verdict on an answer."""
    shown = [*inputs.given, *(inputs.generated or ())]
    samples = [records for records in shown if len(records) <= _MOST_SAMPLED]
    try:
        grader = Grader(criteria.spec, answer, seconds, samples)
    except MRLabError as error:
        if obstacle := obstacle_in(error):
            raise obstacle from None
        said = "error", str(error)
        verdict = Verdict.of(NOT_YET, "Your answer cannot be run.", said, mistake=Mistake.ERROR)
        return verdict.but(obstacle=str(error)) if isinstance(error, NotAJob) else verdict
    return _Check(criteria, inputs, grader).verdict()


class _Check:
    """One answer's way through an exercise. Each step gives a fault, or None if it is passed."""

    def __init__(self, criteria: Criteria, inputs: Inputs, grader: Grader) -> None:
        self._criteria, self._inputs, self._grader = criteria, inputs, grader
        self._right_cases: list[Case] = []
        self._timed_out = False
        self._is_program = isinstance(grader.subject, Program)

    def verdict(self) -> Verdict:
        return self._verdict().but(timed_out=self._timed_out)

    def _verdict(self) -> Verdict:
        criteria = self._criteria
        faults = self._try_inputs()
        measured = None
        if all(fault is None for fault in faults):  # a fault in these counts against the last part
            measured, faults[-1] = self._measure()
            if faults[-1] is None:
                faults[-1] = self._try_another_process()
        right = [fault is None for fault in faults]

        if criteria.spec.expected is None:  # then the rules say what is right, so they come first
            broken = _first(self._try_rules())
            if broken is not None:
                return broken
        wrong = _first(faults)
        if wrong is not None:
            return wrong.scored(criteria.weights.score(right), {})

        others = self._try_rules()
        run = measured.run if measured else None
        bill = ""
        if criteria.budget:
            if run:
                bill = criteria.budget.describe(run, len(self._inputs.measured))
            others.append(self._try_budget(criteria.budget, measured, bill))
        score = criteria.weights.score(right, [fault is None for fault in others])
        verdict = _first(others)
        if verdict is None:
            verdict = Verdict.of(CORRECT, self._praise(), ("cost", bill))
        return verdict.scored(score, costs_of(run) if run else {})

    def _praise(self) -> str:
        runs = plural(len(self._right_cases), "run")
        inputs = plural(sum(len(part) for _, part in self._inputs.parts()), "input")
        return f"{self._criteria.sentence} Right in {runs} on {inputs}."

    # The result

    def _try_inputs(self) -> list[Verdict | None]:
        """Try each part of the inputs, for as long as there are points to be earned."""
        faults: list[Verdict | None] = []
        for kind, part in self._inputs.parts():
            try:
                faults.append(self._try_part(kind, part))
            except OutOfTime:
                return [*faults, self._stopped()]
            except Obstacle as obstacle:
                if kind is Kind.HIDDEN:
                    raise obstacle.on_hidden_input() from None
                raise
            if faults[-1] is not None and not self._criteria.weights.is_by_input:
                break
        return faults

    def _try_part(self, kind: Kind, part: Sequence[Records]) -> Verdict | None:
        grader = self._grader
        for records in part:
            for scenario in grader.scenarios(records, is_generated=kind is Kind.GENERATED):
                case = grader.attempt(records, scenario.conditions)
                if case.is_right:
                    self._right_cases.append(case)
                elif not grader.may_refuse(case):
                    return self._wrong(case, scenario, is_hidden=kind is Kind.HIDDEN)
        return None

    def _stopped(self) -> Verdict:
        self._timed_out = True
        return out_of_time(self._grader.seconds)

    def _wrong(self, case: Case, scenario: Scenario, *, is_hidden: bool) -> Verdict:
        """Return the verdict on a wrong result or a crash, with the smallest input that has it."""
        case, right = self._grader.smallest(case, scenario)
        mistake, hints = self._explain(case, may_quote=not is_hidden)
        headline = feedback.hidden_difference(case) if is_hidden else feedback.difference(case)
        if right:
            good = causes.describe(right.outcome, case.cause, is_program=self._is_program)
            bad = causes.describe(case.outcome, case.cause, is_program=self._is_program)
            headline = f"Right {good}, but not {bad}. {headline}"
        if is_hidden:
            verdict = Verdict.of(NOT_YET, headline, *hints, mistake=mistake)
        else:
            verdict = Verdict.of(
                NOT_YET,
                headline,
                ("conf", "\n".join(f"{name} = {value!r}" for name, value in case.conf.items())),
                ("error", case.error),
                *hints,
                mistake=mistake,
                records=case.outcome.records,
                columns=feedback.columns(case),
            )
        lacks_file = case.raised(FileNotFoundError) or case.raised(PermissionError)
        is_foreseen = verdict.hint in self._criteria.hints
        if lacks_file and not is_foreseen:
            return verdict.but(obstacle="Your answer needs a file that it cannot open here.")
        return verdict

    def _explain(self, case: Case, *, may_quote: bool) -> tuple[str, list[Paragraph]]:
        """Return the kind of mistake, and the hints. A slip that is found is always told."""
        own, slip = self._own_hint(case), find_slip(case, may_quote=may_quote)
        if slip and own:
            return slip.mistake, [("hint", own), ("also", slip.hint)]
        if slip:
            return slip.mistake, [("hint", slip.hint)]
        if case.cause and case.outcome.rejected:  # the partitioner's own error says enough
            return case.cause, [("hint", own)]
        if case.cause:
            return case.cause, [
                ("hint", own or causes.hint_on(case.cause, is_program=self._is_program))
            ]
        if case.outcome.error:
            return Mistake.ERROR, [("hint", own)]
        return Mistake.WRONG_RESULT, [("hint", own or self._criteria.general_hint)]

    def _own_hint(self, case: Case) -> str:
        return hint_about(case, self._criteria.hints, self._grader.seconds)

    def _try_another_process(self) -> Verdict | None:
        """Within one process, a partitioner built on `hash` looks as good as any."""
        for case in self._right_cases:
            if not (case.outcome.calls_hash and case.outcome.run and self._grader.subject):
                continue
            elsewhere = case.outcome.conditions.but(process=2)
            other = self._grader.attempt(case.outcome.records, elsewhere).outcome.run
            if other is None or _loads(other) != _loads(case.outcome.run):
                case.cause = Cause.NONDETERMINISTIC.value
                headline = "In another process, your answer sends keys to other reducers."
                hint = self._own_hint(case) or causes.hint_on(
                    case.cause, is_program=self._is_program
                )
                return Verdict.of(NOT_YET, headline, ("hint", hint), mistake=case.cause)
        return None

    # The rules

    def _try_rules(self) -> list[Verdict | None]:
        return [self._try_rule(rule) for rule in self._criteria.rules]

    def _try_rule(self, rule: str) -> Verdict | None:
        criteria = self._criteria
        for case in self._right_cases:
            if holds(criteria.rules[rule], case, self._grader.seconds):
                continue
            if criteria.spec.expected is None:  # so the result itself is wrong
                _, hints = self._explain(case, may_quote=False)
            else:
                hints = [("hint", self._own_hint(case))]
            return Verdict.of(NOT_YET, rule, *hints, mistake=rule)
        return None

    # The budget

    def _measure(self) -> tuple[Case | None, Verdict | None]:
        """Make the run whose costs count: on the budget's input, or else on the largest.

        There is no case if the answer is too slow for that input.
        """
        budget, records = self._criteria.budget, self._inputs.measured
        reducers = self._criteria.spec.reducers[-1] if self._criteria.spec.reducers else 0
        if budget and budget.reducers:
            reducers = budget.reducers
        cuts = even_cuts(records, budget.mappers if budget else 4)
        conditions = Conditions(cuts, reducers, passes=1)
        try:
            case = self._grader.attempt(records, conditions)
        except OutOfTime:
            stopped = self._stopped()
            return None, None if budget else stopped
        if not case.is_right:
            simpler = conditions.but(reducers=1) if reducers > 1 else None
            is_hidden = any(Data(each) == Data(records) for each in self._inputs.hidden)
            scenario = Scenario(conditions, simpler, Cause.REDUCERS)
            return case, self._wrong(case, scenario, is_hidden=is_hidden)
        if budget and case.run is None:
            raise JobError("A budget is measured on a Run, so the run= function must return one.")
        return case, None

    def _try_budget(self, budget: Budget, case: Case | None, bill: str) -> Verdict | None:
        if case is None or case.run is None:
            records = plural(len(self._inputs.measured), "record")
            headline = (
                "The result is right on the other inputs, but your answer was stopped after "
                f"{self._grader.seconds:g} seconds on the budget's {records}."
            )
            return Verdict.of(NOT_YET, headline, mistake=Mistake.BUDGET)
        costs = costs_of(case.run)
        if passed := budget.first_passed(costs):
            case.cause = Mistake.BUDGET.value
            fault = f"there are too many {passed.cost}"
            hint = self._own_hint(case) or passed.question
        elif budget.one_key or not case.uses_one_key:
            return None
        elif self._is_program:
            fault = "it brings much of its input to the driver"
            hint = "The driver is one machine. Which transformations would share the work?"
        else:
            fault = f"one call uses nearly all of the {costs['bytes shuffled']:,} bytes shuffled"
            hint = "It solves the whole input. Which keys would share the work?"
        headline = f"The result is right, but {fault}."
        return Verdict.of(NOT_YET, headline, ("cost", bill), ("hint", hint), mistake=Mistake.BUDGET)


def _first(faults: Sequence[Verdict | None]) -> Verdict | None:
    return next((fault for fault in faults if fault is not None), None)


def _loads(run: Run) -> list[list[int]]:
    return [task.sent for job in run.history if job.job.reducers for task in job.map_tasks]
