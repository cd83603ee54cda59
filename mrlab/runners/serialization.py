"""A job and its pairs as bytes, for another process that cannot import the student's code."""

import dataclasses
import io
import linecache
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from mrlab.engine.collector import building
from mrlab.engine.plan import Plan
from mrlab.engine.runner import Runner
from mrlab.errors import JobError
from mrlab.formats.output import Output
from mrlab.inputs.base import Split
from mrlab.isolation import Frozen, Seeds, TaskClasses
from mrlab.isolation.pickling import Pickler, kept, load, loader, pickled

AnyRunner = TypeVar("AnyRunner", bound=Runner)


@dataclass(eq=False)
class SerializedJob:
    """All that a task needs but its input. The driver has one, and each task gets a copy."""

    output: Output | None = None
    store: Path | None = None  # where results wait, if they are not sent back at once
    folder: Path = field(default_factory=Path.cwd)
    code: Frozen = field(default_factory=lambda: Frozen(TaskClasses()))
    seeds: Seeds | None = None

    def pack(self, runner: Runner) -> bytes:
        """Take the code and the seeds of the driver's runner, and return all of this as bytes."""
        assert runner.code
        self.code, self.seeds = runner.code, runner.seeds
        code = dataclasses.replace(self.code, classes=TaskClasses())  # a worker makes its own
        return pickle.dumps(dataclasses.replace(self, code=code))

    def pack_split(self, split: Split) -> bytes:
        """Return a split as bytes. If it has a mapper of its own, that goes with the code."""
        return self.dumps(dataclasses.replace(split, mapper=None), "The input")

    @staticmethod
    def unpack(payload: bytes) -> "SerializedJob":
        """Undo `pack`, in a worker."""
        job: SerializedJob = pickle.loads(payload)
        for name, lines in job.code.cells.items():
            linecache.cache[name] = (0, None, lines, name)
        return job

    def prepare(self, make_runner: Callable[[Plan, Output | None], AnyRunner]) -> AnyRunner:
        """Return a runner for a worker, which starts from the driver's code and seeds."""
        copy = self.code.thaw()
        runner = make_runner(copy.value.plan, self.output)
        runner.code, runner.seeds, runner.spare = self.code, self.seeds, copy
        return runner

    def dumps(self, data: Any, what: str = "A pair") -> bytes:
        """Pickle data. A class that came with the code is named by number, and not sent again."""
        try:
            pickler = pickled(data, lambda careful: _DataPickler(self, careful))
        except Exception as error:  # a class decides for itself what pickling it raises
            raise JobError(
                f"{what} cannot be sent to another process: {error}. "
                "Use plain data, such as numbers, strings, tuples, lists and dataclasses."
            ) from None
        return bytes(pickler.file.getvalue())

    def loads(self, data: bytes) -> Any:
        """Undo `dumps`. Objects are then of this process's own classes."""
        classes = self.code.classes
        with building(len(data)):
            return load(data, classes.originals or classes.copies, self)


class _DataPickler(Pickler):
    is_local = False

    def __init__(self, job: SerializedJob, careful: bool) -> None:
        super().__init__(io.BytesIO(), careful)
        self._job, self._numbers = job, job.code.classes.numbers

    def reduce_code(self, code: Any) -> Any:
        if id(code) in self._numbers:
            return kept, (self._numbers[id(code)],)
        return cloudpickle.Pickler.reducer_override(self, code)

    def reduce_object(self, thing: Any) -> Any:
        if id(thing) in self._numbers:  # a member of an Enum
            return kept, (self._numbers[id(thing)],)
        if thing is self._job:
            return _itself, (loader,)
        return super().reduce_object(thing)


def _itself(thing: Any) -> Any:
    return thing
