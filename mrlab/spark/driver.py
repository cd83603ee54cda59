"""The driver's side of a program: which of the student's calls is under way, and the jobs."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from mrlab.errors import JobError
from mrlab.spark.calls import Call
from mrlab.spark.conf import PARALLELISM, check_settings, cores_of
from mrlab.spark.core import Scheduler, Step
from mrlab.spark.frozen import own_random_numbers
from mrlab.spark.limits import JobLimits
from mrlab.spark.records import JobRecord

if TYPE_CHECKING:
    from mrlab.views.picture import Picture

Method = TypeVar("Method", bound=Callable[..., Any])

# Earlier jobs keep their elements until there are this many in all, or this many jobs.
_KEPT_ELEMENTS, _KEPT_JOBS = 5_000_000, 100


class Job(JobRecord):
    """What one action did: `stages` ran, `skipped` did not, and `shuffled` counts records."""

    def __init__(self, call: Call, limits: JobLimits, is_a_trial: bool) -> None:
        super().__init__(call, limits, is_a_trial)
        self.recorded = 0  # elements, of all steps

    def picture(self) -> "Picture":
        """Draw what ran, what was read from the cache and what was skipped."""
        from mrlab.spark.pictures import job_picture

        if self.is_forgotten:
            raise JobError("Only the latest jobs keep their elements. Run the action again.")
        return job_picture(self)

    def forget(self) -> None:
        """Keep the counts, and let go of the elements and of the RDDs, with their shuffle files."""
        for stage in [*self.skipped, *self.stages]:
            del stage.last, stage.shuffle
            for task in stage.tasks:
                task.readings.clear()
        del self.call
        self.is_forgotten = True

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {} if self.is_forgotten else self.picture()._repr_mimebundle_()


class Driver:
    """What a SparkContext does for its RDDs."""

    holds_code = True  # so that a function that uses it meets `__reduce__`, which refuses

    def __init__(self, settings: Mapping[str, str], trial: str = "") -> None:
        """A `trial` leaves the accumulators alone. Its name seeds the tasks' random numbers."""
        check_settings(settings)
        self.settings = settings
        cores = cores_of(settings["spark.master"])
        self.defaultParallelism = int(settings.get(PARALLELISM, cores))
        self.jobs: list[Job] = []
        self.scheduler = Scheduler()
        self._trial = trial
        self.is_stopped = False
        self._one_call_at_a_time = threading.RLock()
        self._call: Call | None = None
        self._job: Job | None = None
        self._kept: list[Job] = []

    @property
    def context(self) -> "Driver":
        """Itself, as an RDD's `context` is its driver."""
        return self

    @property
    def call(self) -> Call:
        """The student's own call that is under way, however many others it has led to."""
        assert self._call
        return self._call

    @contextmanager
    def calling(self, call: Call) -> Iterator[None]:
        """Note a call, unless it is made by another."""
        if self.is_stopped:
            raise JobError("This SparkContext has been stopped. Make a new one, and new RDDs.")
        with self._one_call_at_a_time:
            outer, self._call = self._call, self._call or call
            try:
                yield
            finally:
                self._call = outer

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Start the record of an action, unless it is part of another."""
        if self._job:
            yield
            return
        job = self._job = Job(self.call, JobLimits(self.settings), is_a_trial=bool(self._trial))
        self.jobs.append(job)
        try:
            yield
        finally:
            self._job = None
            self._keep(job)

    def run(self, step: Step, partitions: Iterable[int]) -> list[Any]:
        """Return the elements of some partitions of a step, for the action under way."""
        assert self._job
        with own_random_numbers(f"{self._trial} {len(self.jobs)} {len(self._job.stages)}"):
            return self.scheduler.run(self._job, step, partitions)

    def note_result(self, result: Any) -> None:
        """Hear what an action returns to the program. An exercise's context measures it."""

    def _keep(self, job: Job) -> None:
        job.recorded = sum(len(reading.elements) for reading in job.readings())
        kept = self._kept
        while len(kept) >= _KEPT_JOBS or sum(each.recorded for each in kept) > _KEPT_ELEMENTS:
            kept.pop(0).forget()
        kept.append(job)

    def __reduce__(self) -> tuple[Any, ...]:
        raise JobError(
            "It uses the SparkContext, which only the driver has. Make RDDs and broadcasts outside "
            "the function. If the function is a method, `self` may be what holds the context."
        )


class Handle:
    """An RDD, as far as the driver needs to know."""

    context: Driver
    step: Step


def transformation(method: Method) -> Method:
    """Mark a method that makes an RDD, so that its steps are named after the student's call."""

    @wraps(method)
    def noted(self: Handle | Driver, *args: Any, **keywords: Any) -> Any:
        with self.context.calling(_call_of(method, (self, *args), keywords)):
            return method(self, *args, **keywords)

    return cast(Method, noted)


def action(method: Method) -> Method:
    """Mark a method that runs tasks, so that they are recorded as one job."""

    @wraps(method)
    def noted(self: Handle | Driver, *args: Any, **keywords: Any) -> Any:
        call = _call_of(method, (self, *args), keywords)
        call.is_action = True
        with self.context.calling(call), self.context.acting():
            result = method(self, *args, **keywords)
            if self.context.call is call:  # not one that another method has called
                self.context.note_result(result)
            return result

    return cast(Method, noted)


_signature = cache(inspect.signature)


def _call_of(method: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
    try:
        given = _signature(method).bind(*args, **keywords).arguments
    except TypeError as error:
        raise TypeError(f"{method.__name__}(): {error}") from None
    rdds = {name: value for name, value in given.items() if _is_on_the_driver(value)}
    values = {name: value for name, value in given.items() if name not in rdds}
    if isinstance(args[0], Driver):
        values = {}  # a source keeps its own copy of its data
    return Call.at(sys._getframe(2), method, rdds, values)


def _is_on_the_driver(argument: object) -> bool:
    if isinstance(argument, list | tuple) and argument:
        return isinstance(argument[0], Handle)
    return isinstance(argument, Handle | Driver)
