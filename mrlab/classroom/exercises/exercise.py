"""An exercise: inputs, a plain statement of the result, and what to say when it is missed."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from mrlab.arguments import check_number, check_whole
from mrlab.classroom.exercises.budgets import Budget
from mrlab.classroom.exercises.cases import Data
from mrlab.classroom.exercises.comparison import Comparison
from mrlab.classroom.exercises.faults import Obstacle, exercise_failed
from mrlab.classroom.exercises.grader import Specification
from mrlab.classroom.exercises.hints import Tests, checked_tests
from mrlab.classroom.exercises.judging import Criteria, Inputs, judge
from mrlab.classroom.exercises.verdicts import Checked, Verdict, exercises
from mrlab.classroom.exercises.weights import Parts, Weights
from mrlab.errors import JobError, brief
from mrlab.loading import system_named
from mrlab.trials.sample import Origin, Record
from mrlab.trials.silence import silenced

SIZES = (3, 12, 6, 40, 25, 300)  # of the generated inputs
_FIXED = "A fixed result is right for one input only."


class Exercise(Checked):
    """Checks an answer on several inputs, under the conditions that a cluster may choose.

    >>> from collections import Counter
    >>> from mrlab import Job
    >>> from mrlab.library import token_count, total
    >>> words = Exercise("Words", [["a b", "b"]], lambda lines: Counter(" ".join(lines).split()))
    >>> words.judge(Job(token_count, total)).status, words.judge(Job(token_count)).status
    ('Correct', 'Not yet')
    """

    def __init__(
        self,
        title: str,
        inputs: Sequence[Any],
        expected: Any = None,
        *,
        generate: Callable[[random.Random, int], Any] | None = None,
        hidden: Sequence[Any] = (),
        seed: int = 0,
        hint: str = "",
        hints: Tests | None = None,
        rules: Tests | None = None,
        budget: Budget | None = None,
        weights: Mapping[str, Any] | None = None,
        system: str | None = None,
        job: Callable[[Any], Any] | None = None,
        run: Callable[[Any, Data], Any] | None = None,
        result: Callable[[Any], Any] | None = None,
        conf: Callable[[Data], Mapping[str, Any]] | None = None,
        ordered: bool = False,
        tolerance: float = 0,
        reducers: int | Sequence[int] = (),
        valid: Callable[[Data], object] | None = None,
        seconds: float = 5,
    ) -> None:
        self._arguments = {k: v for k, v in locals().items() if k not in ("self", "__class__")}
        _check_sources("inputs", inputs)
        _check_sources("hidden", hidden, may_be_empty=True)
        rules = checked_tests("rules", rules)
        if expected is None and not rules:
            raise JobError("expected is a function from an input to its result. Or give rules.")
        if generate is not None and not callable(generate):
            raise JobError(f"generate is a function of (rng, size), not {brief(generate)}.")
        if not isinstance(budget, Budget | None):
            raise JobError(f"budget is a Budget(source, shuffled=100), not {brief(budget)}.")
        if run and (job or reducers or conf or system):
            raise JobError(
                "With run=, your code runs the answer: leave out job, conf, reducers and system."
            )
        counts = [reducers] if isinstance(reducers, int) else list(reducers)
        for count in counts:
            check_whole("each of reducers", count)
        check_whole("seed", seed, 0)
        check_number("tolerance", tolerance, zero=True)

        self.system = system
        self.specification = Specification(
            expected=expected,
            job=job,
            run=run,
            result=result,
            comparison=Comparison(ordered, tolerance),
            reducers=counts,
            valid=valid,
            conf=conf,
            system=None if system is None else system_named(system),
        )
        self.inputs, self.generate, self.budget, self._seed = list(inputs), generate, budget, seed
        self._given = [self._records(source) for source in inputs]
        self._hidden = [self._records(source) for source in hidden]
        self._measured = self._records(budget.on) if budget else max(self._given, key=len)
        if expected is not None and not callable(expected) and not self._has_one_input():
            raise JobError(f"{_FIXED} Make expected a function from an input to its result.")

        super().__init__(title, seconds)
        parts = Parts(len(inputs), bool(generate), len(hidden), len(rules), bool(budget))
        self._criteria = Criteria(
            sentence=self.sentence,
            spec=self.specification,
            rules=rules,
            budget=budget,
            weights=Weights(weights or {}, parts),
            hints=checked_tests("hints", hints),
            general_hint=hint,
        )

    def _records(self, source: Any) -> list[Record]:
        if not (records := self.specification.read(source)):
            raise JobError(f"The input {brief(source)} has no records.")
        return records

    def _has_one_input(self) -> bool:
        if self.generate or self._hidden or len(self._given) > 1:
            return False
        return Data(self._measured) == Data(self._given[0])

    @property
    def example(self) -> Any:
        """The first input, for students to try their answer on."""
        first = self.inputs[0]
        return Data(self._given[0]).source if isinstance(first, dict) and not self.system else first

    @property
    def takes_job(self) -> bool:
        """Whether the answer is a job, and not something that `job`, `run` or `system` is given."""
        return not (self.specification.job or self.specification.run or self.specification.system)

    @property
    def origins(self) -> set[Origin]:
        """The files and lists that its inputs were read from."""
        inputs = [*self._given, *self._hidden, self._measured, *(self._generated or ())]
        return {record.origin for records in inputs for record in records}

    def replace(self, **changes: Any) -> "Exercise":
        """Return the same exercise with some arguments changed, as for a hidden test."""
        stated = self.specification.expected
        if "inputs" in changes and not (
            "expected" in changes or stated is None or callable(stated)
        ):
            raise JobError(f"{_FIXED} With other inputs, give another expected.")
        known = dict(exercises)  # a check of this title still means the original
        weights = dict(self._arguments["weights"] or {})
        for part in "inputs", "hidden":
            if part in changes and isinstance(weights.get(part), Sequence):
                weights[part] = sum(weights[part])
        arguments: dict[str, Any] = {**self._arguments, "weights": weights, **changes}
        twin = Exercise(**arguments)
        twin.handed_out = self.handed_out
        exercises.update(known)
        return twin

    def on(self, *inputs: Any) -> "Exercise":
        """Return the same exercise with only these inputs."""
        return self.replace(inputs=inputs, generate=None, hidden=())

    def prepare(self) -> None:
        """Generate the inputs, and let `expected` load its files and modules, before any fork.

        A failure of either is left for each verdict to report.
        """
        with suppress(Obstacle):
            _ = self._generated
        if callable(self.specification.expected):
            with suppress(Exception), silenced():
                self.specification.expected(Data(self._given[0]))

    @cached_property
    def _generated(self) -> list[list[Record]] | None:
        if self.generate is None:
            return None
        rng = random.Random(self._seed)
        try:
            made = [self.specification.read(self.generate(rng, size)) for size in SIZES]
        except Exception as error:
            raise exercise_failed("generate", error) from error
        return [records for records in made if records]

    def _judge(self, answer: Any) -> Verdict:
        inputs = Inputs(self._given, self._generated, self._hidden, self._measured)
        return judge(self._criteria, inputs, answer, self.seconds)


def _check_sources(name: str, sources: object, *, may_be_empty: bool = False) -> None:
    if not (isinstance(sources, list | tuple) and (sources or may_be_empty)):
        raise JobError(f"{name} is a list of sources, such as [lines, path], not {brief(sources)}.")
