"""The forms in which an RDD program reaches `explore`, `compare`, `diagnose` and marking."""

import ast
import inspect
import io
import os
import re
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab.arguments import check_keywords
from mrlab.engine.failures import student_lines
from mrlab.errors import InputError, JobError, MRLabError, TaskError, UnavailableError, plural
from mrlab.inputs.base import Input, Split
from mrlab.settings import Conf
from mrlab.spark.conf import PARALLELISM, SparkConf
from mrlab.spark.context import SparkContext
from mrlab.spark.core import Reader, Source
from mrlab.spark.driver import transformation
from mrlab.spark.frozen import Parcel
from mrlab.spark.groups import ResultIterable
from mrlab.spark.mistakes.state import adders
from mrlab.spark.rdd import RDD, PathName
from mrlab.spark.records import JobRecord, StageRecord, lineage
from mrlab.spark.rehearsal import Rehearsal
from mrlab.spark.scripts import run_script
from mrlab.spark.sizes import Collected
from mrlab.spark.sources import local_path
from mrlab.spark.trials import Reordering, plain
from mrlab.systems import Choices, Program, Summary

if TYPE_CHECKING:
    from mrlab.views.live import LiveView

_CONVENTION = (
    "To be marked, a script takes its input's path and then its output's as arguments, reads the "
    "one with textFile, and saves to the other its elements, or keys and values parted by a tab."
)


@dataclass(frozen=True)
class RDDSummary(Summary):
    """What an exercise's rules and hints get as `case.run`."""

    jobs: Sequence[JobRecord] = ()

    @property
    def adds_in_a_transformation(self) -> bool:
        """Whether an accumulator would count again if a partition were lost."""
        return bool(adders(self.jobs))

    @property
    def values_held(self) -> int:
        """The most values that groupByKey or cogroup gathered for one key."""
        readings = (reading for job in self.jobs for reading in job.readings())
        return max((_gathered(each) for read in readings for each in read.elements), default=0)


def _gathered(element: Any) -> int:
    if isinstance(element, ResultIterable):
        return len(element)
    return max(map(_gathered, element), default=0) if type(element) is tuple else 0


def summary_of(output: Sequence[Any], jobs: Sequence[JobRecord], collected: int = 0) -> RDDSummary:
    """Sum some jobs up. `collected` counts what the program itself brought to the driver."""
    stages = [stage for job in jobs for stage in job.stages]
    costs = {"pairs shuffled": sum(job.shuffled for job in jobs), "stages": len(stages)}
    if collected:
        costs["elements collected"] = collected
    remembered = [stage for job in jobs if not job.is_forgotten for stage in job.stages]
    steps = lineage(stage.last for stage in remembered[-1:])
    inputs = sum(step.partitions for step in steps if isinstance(step, Source))
    setup = f"RDD: {plural(inputs, 'input partition')}, {plural(len(stages), 'stage')}"
    return RDDSummary(plain(list(output)), setup, costs, _loads(remembered), jobs)


def _loads(stages: Sequence[StageRecord]) -> list[int]:
    """Return how many records each partition received from the last shuffle."""
    for stage in reversed(stages):
        if stage.shuffle:
            received: Counter[int] = Counter()
            for task in stage.tasks:
                received.update(task.sent)
            return [received[partition] for partition in range(stage.shuffle.partitions)]
    return []


class _SparkProgram(Program):
    """By default, a program has no one RDD to show."""

    what_is_tried = (
        "Other partitions, and other orders after a shuffle, on up to 5,000 elements of each "
        "input. Changes to the driver's variables, accumulators, groupByKey and reuse."
    )

    def explore(self, **options: Any) -> "LiveView":
        raise JobError("explore needs an RDD. To see what an action did, look at sc.jobs[-1].")

    def summary(self) -> Summary:
        raise JobError("compare needs an RDD, before any action such as collect().")


class RDDProgram(_SparkProgram):
    """An RDD, with its own input."""

    def __init__(self, rdd: RDD) -> None:
        self.rdd = rdd

    def explore(self, **options: Any) -> "LiveView":
        from mrlab.spark.explorer import RDDExplorer

        check_keywords("explore", RDDExplorer, options)
        return RDDExplorer(self.rdd, **options)

    def summary(self) -> Summary:
        rehearsal = Rehearsal(self.rdd.step, self.rdd.context.settings)
        job = rehearsal.collect()
        if rehearsal.failure:
            raise rehearsal.failure
        return summary_of(rehearsal.result, [job])


class ContextProgram(_SparkProgram):
    """All the actions that a context has run."""

    def __init__(self, context: SparkContext) -> None:
        self.context = context


class _Examiner(SparkContext):
    """A context whose inputs are an exercise's, cut as the exercise says."""

    def arrange(self, choices: Choices) -> None:
        if choices.reducers and PARALLELISM not in self.settings:
            self.settings = {**self.settings, PARALLELISM: str(choices.reducers)}
            self.defaultParallelism = choices.reducers
        if choices.value_order:
            self.scheduler = Reordering(choices.value_order)

    @transformation
    def input(self, partitions: Sequence[Sequence[Any]]) -> RDD:
        readers: list[Reader] = [Parcel(elements).open for elements in partitions]
        return self._source(lambda _: readers, 1)


class _Meter(_Examiner):
    """An examiner that also measures what comes to the driver."""

    def __init__(self) -> None:
        super().__init__(conf=SparkConf().setMaster("local[2]"))
        self.collected = Collected()

    def note_result(self, result: Any) -> None:
        self.collected.add(result)


def _inputs(splits: Sequence[Split]) -> list[list[list[Any]]]:
    """Return the partitions of each file, with each record's value for an element."""
    by_file: dict[Path | None, list[list[Any]]] = {}
    for split in splits:
        by_file.setdefault(split.path, []).append([value for _, value in split.read()])
    return list(by_file.values()) or [[[]]]


@contextmanager
def _as_task_errors(name: str) -> Iterator[None]:
    """Word an error in the driver's part of an answer as one in a task is."""
    try:
        yield
    except MRLabError:
        raise
    except Exception as error:
        said = traceback.format_exception_only(error)[-1].strip()[:500]
        lines = student_lines(traceback.walk_tb(error.__traceback__))
        raise TaskError("\n  ".join([f"`{name}` raised {said}", *lines])) from error


class FunctionProgram(_SparkProgram):
    """An exercise's answer: a function from an RDD for each input to an RDD or a plain value."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._name = getattr(function, "__name__", "The answer")

    def run_splits(self, splits: Sequence[Split], choices: Choices) -> Summary:
        context = _Meter()
        context.arrange(choices)
        files = _inputs(splits)
        result = self._call(context, [context.input(partitions) for partitions in files])
        inputs = [element for file in files for partition in file for element in partition]
        collected = context.collected.in_elements(inputs, result)  # before mrlab collects an RDD
        return summary_of(self._as_elements(context, result), context.jobs, collected)

    def context_after(self, source: Any) -> SparkContext:
        """Run the function on a list, a file, or a dict of those, and return its context."""
        context = SparkContext("local[2]")
        rdds = []
        for each in source.values() if isinstance(source, Mapping) else [source]:
            if isinstance(each, str | os.PathLike):
                rdds.append(context.textFile(each))
            elif isinstance(each, Input):
                splits = each.splits(1, Conf())
                rdds.append(context.parallelize(row for s in splits for _, row in s.read()))
            else:
                rdds.append(context.parallelize(each))
        self._as_elements(context, self._call(context, rdds))
        return context

    def _call(self, context: SparkContext, rdds: list[RDD]) -> Any:
        names = list(inspect.signature(self.function).parameters)
        wants_context = len(names) > len(rdds) and names[0] in ("sc", "context")
        with _as_task_errors(self._name):
            return self.function(context, *rdds) if wants_context else self.function(*rdds)

    def _as_elements(self, context: SparkContext, result: Any) -> list[Any]:
        """Return what the function gave as a list. An RDD is collected."""
        if isinstance(result, RDD):
            with _as_task_errors(self._name):
                return RDD(context, result.step).collect()
        if isinstance(result, Mapping):
            return list(result.items())
        return result if isinstance(result, list) else [result]


class ScriptProgram(_SparkProgram):
    """A whole script, run as `script.py INPUT... OUTPUT`."""

    def __init__(self, script: Path) -> None:
        self.script = script.resolve()

    def run_splits(self, splits: Sequence[Split], choices: Choices) -> Summary:
        with tempfile.TemporaryDirectory() as folder:
            inputs = {
                Path(folder, f"input-{number}.txt"): partitions
                for number, partitions in enumerate(_inputs(splits), 1)
            }
            for path, partitions in inputs.items():
                lines = [line for partition in partitions for line in partition]
                if not all(isinstance(line, str) for line in lines):
                    raise UnavailableError("This exercise's input is not lines, as a script's is.")
                path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            output = Path(folder, "output")
            jobs = self._run(inputs, output, choices)
            return summary_of(_read_back(output), jobs)

    def _run(
        self, inputs: Mapping[Path, list[list[Any]]], output: Path, choices: Choices
    ) -> list[JobRecord]:
        contexts: list[SparkContext] = []

        class Marked(_Examiner):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options)
                self.arrange(choices)
                contexts.append(self)

            def textFile(self, name: PathName, *args: Any, **options: Any) -> RDD:
                if partitions := inputs.get(local_path(name)):
                    return self.input(partitions)
                return super().textFile(name, *args, **options)

        arguments = [str(path) for path in [*inputs, output]]
        try:
            with _as_task_errors(self.script.name), redirect_stdout(io.StringIO()):
                run_script(self.script, arguments, Marked)
        except SystemExit as stop:
            if stop.code:
                raise UnavailableError(f"{self.script.name} stopped early. {_CONVENTION}") from None
        except InputError as error:
            raise UnavailableError(f"{error.problem}\n{_CONVENTION}") from None
        except TaskError as error:
            if not any(context.jobs for context in contexts):  # it may want other arguments
                raise UnavailableError(f"{error}\n{_CONVENTION}") from None
            raise
        return [job for context in contexts for job in context.jobs]


def _read_back(output: Path) -> list[Any]:
    """Return the elements that a script saved, as a folder of parts or as one file."""
    if not output.exists():
        raise UnavailableError(f"The script wrote nothing to its last argument. {_CONVENTION}")
    files = sorted(output.glob("part-*")) if output.is_dir() else [output]
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    return [_element(line) for text in texts for line in text.split("\n")[:-1]]


def _element(line: str) -> Any:
    if "\t" in line:
        key, value = line.split("\t", 1)
        return key, value
    if line.startswith(("(", "[")):
        try:
            element = ast.literal_eval(line)
        except (ValueError, SyntaxError):
            raise UnavailableError(f"Cannot read the line {line[:80]!r}. {_CONVENTION}") from None
        return tuple(element) if isinstance(element, list) else element
    if re.search(r"[,;:\s]", line):
        raise UnavailableError(f"Cannot read the line {line[:80]!r}. {_CONVENTION}")
    return line
