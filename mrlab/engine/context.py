"""What a function sees of its task when it has a parameter named `context`."""

import operator
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mrlab.engine.limits import Limits, WriteLimits
from mrlab.errors import InputError, JobError, brief, did_you_mean
from mrlab.inputs.base import Split
from mrlab.settings import Conf
from mrlab.trace.counters import check_counter_limits
from mrlab.trace.pairs import OutputPairs
from mrlab.trace.trace import MapTask, Task
from mrlab.writables.copies import snapshot

SIDE_FILES = "mapreduce.job.cache.files"


@dataclass(eq=False, repr=False)
class Context:
    """Counters, settings, side files and named outputs, after Hadoop's TaskInputOutputContext.

    >>> import mrlab
    >>> def mapper(offset, line, context):
    ...     context.count("lines", "blank" if not line else "full")
    >>> mrlab.Job(mapper).run(["a", "", "b"]).counters["lines", "full"]
    2
    """

    _task: Task
    _conf: Conf
    _reducers: int
    _limits: Limits

    @property
    def task(self) -> int:
        """The number of this map or reduce task."""
        return self._task.number

    @property
    def is_map(self) -> bool:
        """Whether this is a map task, as it also is for a combiner or partitioner."""
        return self._task.kind == "map"

    @property
    def reducers(self) -> int:
        """The job's number of reducers."""
        self._task.read_reducers = True
        return self._reducers

    @property
    def split(self) -> Split | None:
        """The map task's share of the input; None in a reducer."""
        return self._task.split if isinstance(self._task, MapTask) else None

    @property
    def input_file(self) -> Path | None:
        """The file that the mapper's record came from; None for a list, and in a reducer."""
        task = self._task
        if not isinstance(task, MapTask):
            return None
        return task.split.path or task.records.file(max(task.emitted.calls - 1, 0))

    @cached_property
    def conf(self) -> Conf:
        """This task's own copy of the job's settings."""
        return Conf(snapshot(dict(self._conf)))

    def count(self, group: str, name: str, amount: int = 1) -> None:
        """Add to a counter, which the driver reads as `run.counters[group, name]`."""
        counts = self._task.counts
        if type(amount) is not int:
            amount = _whole(amount)
        if (group, name) not in counts:
            if not (isinstance(group, str) and isinstance(name, str)):
                raise JobError(
                    f"A counter has a group and a name, both strings, not {brief(group)} and "
                    f'{brief(name)}. Write: context.count("records", "missing")'
                )
            check_counter_limits([*counts, (group, name)])
        counts[group, name] = counts.get((group, name), 0) + amount

    def side_file(self, name: str) -> Path:
        """Return the path of one of the files that `conf["mapreduce.job.cache.files"]` lists."""
        if name not in self.side_files:
            raise JobError(
                f"The job has no side file {name!r}.{did_you_mean(name, self.side_files)} "
                f"List side files in conf={{{SIDE_FILES!r}: [path]}}."
            )
        return self.side_files[name]

    @cached_property
    def side_files(self) -> dict[str, Path]:
        """Every side file, by name."""
        return side_files(self._conf)

    def write(self, name: str, key: Any, value: Any) -> None:
        """Put a pair into the named output `run.named_outputs[name]`, as MultipleOutputs does."""
        named = self._task.named
        if name not in named:
            if not (isinstance(name, str) and name.isascii() and name.isalnum()) or name == "part":
                raise JobError(
                    f"{brief(name)} cannot name an output. Use letters and digits, but not 'part'."
                )
            named[name] = OutputPairs()
        key, value = snapshot(key), snapshot(value)
        named[name].keys.append(key)
        named[name].values.append(value)
        self._write_limits.count(_running_call(self._task))

    @cached_property
    def _write_limits(self) -> WriteLimits:
        return WriteLimits(self._limits)

    def __repr__(self) -> str:
        return f"<context of {self._task.kind} task {self.task}>"


def _running_call(task: Task) -> tuple[int, int]:
    """Return which of a task's passes over its pairs is running, and which call in that pass."""
    if not isinstance(task, MapTask):
        return 0, task.output.calls
    if task.combines:
        return len(task.combines), task.combines[-1].output.calls
    return 0, task.emitted.calls


def _whole(amount: Any) -> int:
    try:
        return int(operator.index(amount))
    except TypeError:
        raise JobError(f"A counter counts in whole numbers, not {brief(amount)}.") from None


def side_files(conf: Conf) -> dict[str, Path]:
    """Read the list of side files: paths, or text as `-files` takes it, "a.csv,b.csv#other"."""
    listed = conf.get(SIDE_FILES, [])
    if isinstance(listed, os.PathLike):
        listed = [listed]
    files: dict[str, Path] = {}
    for entry in listed.split(",") if isinstance(listed, str) else listed:
        path, name = Path(entry), ""
        if not path.exists():
            stem, _, name = str(entry).partition("#")
            path = Path(stem)
        if not path.exists():
            raise InputError(f"The side file {str(path)!r} does not exist.")
        if files.setdefault(name or path.name, path.resolve()) != path.resolve():
            raise JobError(f"Two side files are called {name or path.name!r}. Add #name to one.")
    return files
