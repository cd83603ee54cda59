"""One input of an exercise as plain Python data, and what an answer made of it."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from mrlab.classroom.exercises.budgets import costs_of, solved_in_driver, uses_one_key
from mrlab.classroom.exercises.comparison import Comparison, as_items, from_text
from mrlab.classroom.exercises.probes import LiveValues, ProbedReducer
from mrlab.errors import LimitError, TaskError, UnavailableError
from mrlab.inputs import as_input
from mrlab.inputs.base import Input, Pair, Split, is_pair
from mrlab.inputs.memory import MemorySplit
from mrlab.job import Job, Run
from mrlab.job.chains import with_each_job
from mrlab.settings import Conf
from mrlab.systems import Program, Summary, SystemJob
from mrlab.trials.sample import Cut, Elements, Record, read_records
from mrlab.trials.trial import Conditions, Outcome, attempt
from mrlab.writables.copies import snapshot


class Data(list[Any]):
    """An input as a list: of lines, of a table's rows, or of pairs, whichever it was given as."""

    def __init__(self, records: Sequence[Record]) -> None:
        super().__init__(snapshot(record.content) for record in records)
        self._records = records

    @property
    def pairs(self) -> list[Pair]:
        """The records as a mapper gets them, with their offsets."""
        return [(record.key, snapshot(record.value)) for record in self._records]

    @property
    def files(self) -> dict[str, "Data"]:
        """The same records by file name. A file that has been shrunk away reads as empty."""
        by_name = defaultdict(list)
        for record in self._records:
            by_name[record.file.name if record.file else ""].append(record)
        return defaultdict(lambda: Data([]), {name: Data(own) for name, own in by_name.items()})

    @property
    def source(self) -> Input:
        """A source for `job.run`, in which records keep their offsets and files."""
        return Cut(self._records)


@dataclass(frozen=True)
class _Named(Input):
    """Lists that pass for files."""

    files: Mapping[str, Any]

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        return [
            dataclasses.replace(split, path=Path(name))
            for name, source in self.files.items()
            for split in as_input(source).splits(None, conf)
        ]


@dataclass(frozen=True)
class _OfElements(Input):
    """A list of things that are neither lines nor pairs."""

    elements: Sequence[Any]

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        return [MemorySplit(length=len(self.elements), records=Elements(self.elements), first=0)]


def with_any_elements(source: Any) -> Any:
    """Let a list hold anything, as an RDD's input may."""
    if isinstance(source, Mapping):
        return {name: with_any_elements(each) for name, each in source.items()}
    if not isinstance(source, list | range):
        return source
    are_lines = all(isinstance(element, str) for element in source)
    are_pairs = all(is_pair(element) for element in source)
    return list(source) if are_lines or are_pairs else _OfElements(list(source))


def read_all(source: Any) -> list[Record]:
    """Read any source, or a dict from file names to sources."""
    if not isinstance(source, Mapping):
        return read_records(as_input(source), Conf())
    records = read_records(_Named(source), Conf())
    for origin in {record.origin for record in records}:
        origin.all_files = [Path(name) for name in source]
    return records


class Judge(Protocol):
    """What a case needs of the grader that made it, to run the answer again."""

    samples: Sequence[Sequence[Record]]  # a few of the exercise's inputs, none of them hidden
    gives_text: bool

    def attempt(self, records: Sequence[Record], conditions: Conditions) -> "Case":
        """Run the answer once."""

    def read(self, source: Any) -> list[Record]:
        """Read a source as the exercise reads its own."""


@dataclass
class Case:
    """What a hint or a rule is asked about: an answer, one input, and the two results."""

    answer: Any
    data: Data
    expected: list[Any] | None
    outcome: Outcome
    comparison: Comparison
    judge: Judge = field(repr=False)
    got: list[Any] = field(default_factory=list)
    cause: str = ""  # the kind of mistake, as `diagnose` names it, if a plainer run was right
    driver: Any = None  # the job, chain or loop that was run
    conf: Mapping[str, Any] = field(default_factory=dict)  # what the exercise set
    is_parsed: bool = False  # whether numbers were read out of both results' text, as for a script

    @property
    def run(self) -> Run | Summary | None:
        """The answer's run, as far as it got, or the summary of a program on RDDs."""
        return self.outcome.summary or self.outcome.run

    @property
    def costs(self) -> Mapping[str, int]:
        """What the run spent, by the names in a verdict's `costs`."""
        return costs_of(self.run) if self.run else {}

    @property
    def combiner_passes(self) -> int:
        """How often the combiner was run."""
        return self.outcome.conditions.passes

    @property
    def error(self) -> str:
        """The message of the error that the answer raised, or else an empty string."""
        return str(self.outcome.error or "")

    def raised(self, kind: type[BaseException]) -> bool:
        """Say whether the answer failed with this kind of error, such as KeyError."""
        return any(isinstance(error, kind) for error in causes(self.outcome.error))

    @property
    def failed_in(self) -> str:
        """The stage that failed, such as "mapper", or else an empty string."""
        error = self.outcome.error
        return error.stage if isinstance(error, TaskError) else ""

    @property
    def ran_away(self) -> bool:
        """Whether a task was stopped at a limit, which would take as long in any other run."""
        return isinstance(self.outcome.error, LimitError) and bool(self.failed_in)

    def gives(self, result: Iterable[Any] | Any) -> bool:
        """Say whether the answer gave this result, compared as the expected one is."""
        if self.outcome.error:
            return False
        items = as_items(result)
        return self.comparison.are_equal(from_text(items) if self.is_parsed else items, self.got)

    def acts_like(self, mistake: Callable[[Data], Any]) -> bool:
        """Say whether the answer gives `mistake(data)`, on this input and on several others.

        On one small input, many different mistakes give the same result.
        """
        others = (self.judge.attempt(each, self.outcome.conditions) for each in self.judge.samples)
        return all(case.gives(mistake(case.data)) for case in chain([self], others))

    def on(self, source: Any) -> "Case":
        """Run the answer on another input, in the plainest way."""
        if self.ran_away:  # so the hint that asks is passed over
            raise LimitError("An answer that ran away is not run again.")
        return self.judge.attempt(self.judge.read(source), Conditions())

    @property
    def is_right(self) -> bool:
        """Whether the answer ran, and gave the expected result if one is stated."""
        if self.outcome.error:
            return False
        return self.expected is None or self.comparison.are_equal(self.expected, self.got)

    @property
    def uses_one_key(self) -> bool:
        """Whether the answer sent the bulk of the input to one reduce call, and solved it there."""
        if isinstance(self.run, Summary):
            return solved_in_driver(self.run, self.outcome.records)
        return self.run is not None and uses_one_key(self.run, self.outcome.records)

    @property
    def values_held(self) -> int:
        """The most values that a reducer still held when it was given another."""
        if isinstance(self.run, Summary):
            return self.run.values_held
        live = LiveValues()
        self._probed(live)
        return live.most

    @property
    def ignores_sort_order(self) -> bool:
        """Whether the output is the same if the shuffle sorts the other way round."""
        outcome = self._probed(None)
        return not outcome.error and self.comparison.are_equal(outcome.pairs, self.outcome.pairs)

    def _probed(self, live: LiveValues | None) -> Outcome:
        def probed(job: Job | SystemJob | Program) -> Job | SystemJob:
            if isinstance(job, Program):
                raise UnavailableError(
                    "A rule of this exercise asks about the shuffle's sort, and Spark has none."
                )
            if isinstance(job, SystemJob):
                return job.counting_held_values(live.note) if live else job.with_reversed_shuffle()
            return job.replace(reducer=ProbedReducer(job, live)) if job.reducers else job

        driver = with_each_job(self.driver, probed)
        outcome = attempt(driver, self.outcome.records, self.outcome.conditions)
        if isinstance(outcome.error, UnavailableError):
            raise outcome.error
        return outcome


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error, then the one that it was raised from, and so on."""
    while error is not None:
        yield error
        error = error.__cause__
