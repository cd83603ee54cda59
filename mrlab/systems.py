"""The one interface between the systems (Streaming, Java, Spark) and the teaching tools.

The explorer, `diagnose`, exercises and marking know no system by name. They ask each `System`
about whatever a user hands in, and get back something of three kinds:

    Job, Chain, Loop   runs on mrlab's engine, as an mrjob class or a pair of scripts does
    SystemJob          a MapReduce job that the system runs itself, as Hadoop does a Java job
    Program            no MapReduce job at all, such as an RDD
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from mrlab.errors import JobError
from mrlab.inputs.base import Pair, Split
from mrlab.job import Chain, Job, Loop, Run

if TYPE_CHECKING:
    from mrlab.views.live import LiveView
    from mrlab.views.picture import Picture


class Reordering(Protocol):
    """Puts a key's values in another order. A system may go by its number instead of calling it."""

    @property
    def order(self) -> int:
        """1 reverses them, 2 rotates them, 3 joins equal ones, and any more stirs them."""

    def __call__(self, values: list[Any], /) -> list[Any]: ...


@dataclass(frozen=True)
class Choices:
    """What a cluster chooses, besides the splits. A right answer does not depend on any of it."""

    reducers: int = 0  # or shuffle partitions; 0 keeps the job's own number
    combiner_passes: int = 1
    value_order: Reordering | None = None  # None keeps them as they come


@dataclass(frozen=True)
class Mistake:
    """A mistake that only a system knows to look for, in the words that `diagnose` shows."""

    kind: str
    summary: str
    cause: str
    fix: str
    inputs: Sequence[Pair] = ()  # a few records that bring it out
    picture: "Picture | None" = None
    is_advice: bool = False  # whether the answer is right all the same


@dataclass(frozen=True)
class Trap:
    """A mistake that a SystemJob has made, or may have made. `diagnose` finds it a small input.

    `sides` are the job as its author imagines it to run, and as it really does. Unless the trap
    `is_certain`, it is a mistake only if those two give different answers.
    """

    kind: str
    summary: str
    cause: str
    fix: str
    is_certain: bool = True
    sides: tuple["SystemJob", "SystemJob"] | None = None
    titles: tuple[str, str] = ("", "")
    needs_splits: bool = False  # whether it shows only with several map tasks


@dataclass(frozen=True)
class Summary:
    """What a run gave and what it cost, in the terms that all systems share."""

    output: Sequence[Any]  # pairs, or an RDD's elements
    setup: str  # such as "2 map tasks, 3 reducers"
    costs: Mapping[str, int]  # by the names that `compare` shows, such as "pairs shuffled"
    loads: Sequence[int] = ()  # the pairs that each task after the last shuffle received

    @property
    def values_held(self) -> int:
        """The most values of one key that were gathered in memory."""
        return 0


@dataclass(frozen=True)
class Answer:
    """Some files that a student handed in, and how to make a job or program of them."""

    name: str  # of the driver class or the script
    files: Sequence[Path]
    # This may run or compile the student's code. An UnavailableError is no fault of theirs.
    load: Callable[[], object] = field(repr=False)
    # Why these files may not be meant this way, if there is a reason. Only full marks then count.
    doubt: str = ""


class SystemJob(ABC):
    """A MapReduce job that a system runs itself. It leaves an ordinary trace, as a Job does.

    Each stage is None, or has a `name` to show.
    """

    is_slow = False  # whether every run takes a tenth of a second or so, however small
    # By kind of finding: advice in the system's own language, in place of that for Python.
    fixes: ClassVar[Mapping[str, str]] = {}
    # A system's comparators cannot be called from Python. A run's plan has their names.
    sort_key: None = None
    group_key: None = None

    @property
    @abstractmethod
    def mapper(self) -> Any:
        """The mapper."""

    @property
    @abstractmethod
    def combiner(self) -> Any:
        """The combiner, or None."""

    @property
    @abstractmethod
    def partitioner(self) -> Any:
        """The partitioner."""

    @property
    @abstractmethod
    def reducer(self) -> Any:
        """The reducer."""

    @property
    @abstractmethod
    def reducers(self) -> int:
        """The number of reducers."""

    @property
    @abstractmethod
    def conf(self) -> Mapping[str, Any]:
        """The settings that the job is given."""

    @abstractmethod
    def prepare(self) -> None:
        """Do whatever only a first run would need, so that no time limit has to count it."""

    @abstractmethod
    def only(self, number: int) -> Self:
        """If this runs several jobs, return a copy that stops after one, and changes only that."""

    @abstractmethod
    def traps(self, splits: Sequence[Split]) -> list[Trap]:
        """Run the job once on these splits, and return the system's traps that it may be in."""

    @abstractmethod
    def counting_held_values(self, report: Callable[[int], None]) -> Self:
        """Return a copy whose `run_splits` reports the most values that a reducer held at once."""

    @abstractmethod
    def with_reversed_shuffle(self) -> Self:
        """Return a copy whose `run_splits` gives each reducer its pairs last first."""

    @abstractmethod
    def replace(self, **changes: Any) -> Self:
        """Return a copy with another combiner, partitioner, number of reducers or conf."""

    @abstractmethod
    def splits(self, source: Any, mappers: int | None = None) -> list[Split]:
        """Return the splits that `run` would give to the map tasks."""

    @abstractmethod
    def run(self, source: Any, *, mappers: int | None = None, combiner_passes: int = 1) -> Run:
        """Run the job. If a task fails, raise a TaskError whose `run` is the trace so far."""

    @abstractmethod
    def run_splits(self, splits: Sequence[Split], choices: Choices) -> Run:
        """Run the job with one map task for each of these splits, in this order."""

    @abstractmethod
    def partitioners(self) -> Mapping[str, Any]:
        """Return the stops of the explorer's Partitioner control by name, the job's own first."""

    @abstractmethod
    def version(self) -> Hashable:
        """Return something that changes whenever the job's code is edited."""


class Program(ABC):
    """Work that is no MapReduce job. It has its own pictures and its own mistakes."""

    what_is_tried = "Repeated runs."  # by its system's `mistakes`, as a sentence for the report

    @abstractmethod
    def explore(self, **options: Any) -> "LiveView":
        """Return the live view. The options are those that `mrlab.explore` was given."""

    @abstractmethod
    def summary(self) -> Summary:
        """Run the program on its own input, for `compare`."""

    def run_splits(self, splits: Sequence[Split], choices: Choices) -> Summary:
        """Run the program on an exercise's input, with one partition for each split."""
        raise JobError("This cannot be run on another input than its own.")


Runnable = Job | Chain | Loop | SystemJob  # what gives a Run


class System:
    """What a system can tell the teaching tools. By default, each answer is "not mine"."""

    def adopt(self, thing: object) -> Runnable | Program | None:
        """Return the job or program that an object of this system's stands for."""
        return None

    def adopt_answer(self, thing: object) -> Runnable | Program | None:
        """Like `adopt`, for what an exercise says is this system's, such as a plain function."""
        return self.adopt(thing)

    def answers_in(self, folder: Path, files: Sequence[Path]) -> list[Answer]:
        """Return each answer of this system's among a submission's files. This runs no code."""
        return []

    def stand_ins(self) -> AbstractContextManager[None]:
        """Return a context in which importing the real system's package gives mrlab's own."""
        return nullcontext()

    def limit_memory(self, megabytes: int) -> None:
        """Have a runaway answer fail in the system's own process, before that passes a limit."""

    def mistakes(self, subject: Runnable | Program, source: Any, seed: int) -> list[Mistake]:
        """Look for this system's own traps. `source` is None for a program that has its own."""
        return []

    def advice_on_loading(self, error: Exception, said: str) -> str:
        """Say what to do about a Python file that raised `error`, which printed as `said`."""
        return ""


def open_explorer(job: Runnable, source: Any, **options: Any) -> "LiveView":
    """Show a job that a system has made. This is the one call from a system up to the tools."""
    from mrlab.explorer import explore

    view: LiveView = explore(job, source, **options)
    return view
