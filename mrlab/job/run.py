"""A run: the result of a job, and everything that happened on the way to it."""

import os
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab.arguments import stage_named
from mrlab.engine.collector import building
from mrlab.engine.runner import write_files
from mrlab.errors import JobError, brief, did_you_mean, plural
from mrlab.formats.output import Output
from mrlab.inputs.base import Input, Pair
from mrlab.inputs.memory import Memory
from mrlab.job.lineage import Lineage
from mrlab.trace.counters import Counters
from mrlab.trace.lineage import backward_from_group, backward_from_key
from mrlab.trace.table import table
from mrlab.trace.trace import MapTask, ReduceTask, Trace

if TYPE_CHECKING:
    import pandas as pd

    from mrlab.views.picture import Picture

_NOT_GIVEN: Any = object()


class Run:
    """What `job.run` returns. At the end of a cell, it shows its picture.

    >>> import mrlab
    >>> run = mrlab.Job(mrlab.library.token_count, mrlab.library.total).run(["a b", "b"])
    >>> run.output, run.counters["MAP_OUTPUT_RECORDS"], run.lineage("a").inputs
    ([('a', 1), ('b', 2)], 3, [(0, 'a b')])
    """

    def __init__(self, job: Any, trace: Trace) -> None:
        self.job = job
        self.trace = trace
        self.follows: Run | None = None  # in a Loop, the last run of the round before
        self.chained: list[Run] = []  # the other runs of the Chain or Loop that returned this one

    @property
    def output(self) -> list[Pair]:
        """The result, as `(key, value)` pairs in part order."""
        return list(chain.from_iterable(self._parts))

    @property
    def parts(self) -> list[list[Pair]]:
        """The result, with one list for each part file."""
        return [part.copy() for part in self._parts]

    @cached_property
    def _parts(self) -> list[list[Pair]]:
        outputs = [task.output for task in self.trace.writers]
        with building(sum(map(len, outputs))):
            return [output.pairs() for output in outputs]

    @property
    def named_outputs(self) -> dict[str, list[Pair]]:
        """The pairs that went to each name through `context.write`."""
        outputs: dict[str, list[Pair]] = {}
        for task in self.trace.tasks:
            for name, written in task.named.items():
                outputs.setdefault(name, []).extend(written.pairs())
        return outputs

    @property
    def map_tasks(self) -> list[MapTask]:
        """The map tasks, in Hadoop's numbering. Each has a `number`, `split` and `counters`."""
        return list(self.trace.map_tasks)

    @property
    def reduce_tasks(self) -> list[ReduceTask]:
        """The reduce tasks. Each has a `number` and `counters`."""
        return list(self.trace.reduce_tasks)

    @property
    def counters(self) -> Counters:
        """Hadoop's counters by name, and your own by `[group, name]`."""
        return self.trace.counters

    def pairs(self, stage: str) -> "pd.DataFrame":
        """Return the pairs of "input", "map", "combine", "shuffle" or "reduce" as a table."""
        return table(self.trace, stage_named(stage))

    def lineage(self, key: Any = _NOT_GIVEN, *, group: Any = _NOT_GIVEN) -> Lineage:
        """Return all that lies behind an output key, or behind the shuffle key `group`."""
        if (key is _NOT_GIVEN) == (group is _NOT_GIVEN):
            raise JobError("Give one key: lineage(output_key) or lineage(group=shuffle_key).")
        if key is _NOT_GIVEN:
            trail = backward_from_group(self.trace, group)
            if not trail.groups:
                raise JobError(f"No reducer received the key {brief(group)}.")
            return Lineage(self, trail, brief(group))
        trail = backward_from_key(self.trace, key)
        if not trail.outputs:
            near = [k for k, _ in self.output[:5000] if isinstance(k, str)]
            raise JobError(
                f"The output has no key {brief(key)}.{did_you_mean(str(key), near)} "
                "To start from a key that a reducer received, write lineage(group=key)."
            )
        return Lineage(self, trail, brief(key))

    def save(
        self, folder: str | os.PathLike[str], format: str = "text", codec: str | None = None
    ) -> Path:
        """Write Hadoop's part files and `_SUCCESS` to a new folder, and return its path."""
        self.trace.need_result("saved")
        refuse_a_pictures_name(folder)
        with Output(folder, format, codec, self.trace.plan.conf) as output:
            write_run(self, output)
        return Path(folder)

    @cached_property
    def earlier(self) -> list["Run"]:
        """The runs whose output this one read."""
        upstream = (task.split.upstream for task in self.trace.map_tasks)
        return list(dict.fromkeys(run for run in upstream if run is not None))

    @property
    def history(self) -> list["Run"]:
        """Every run in the chain that ends with this one, each after those that it read."""
        ordered: dict[Run, None] = {}
        waiting = [self]
        while waiting:
            before = filter(None, [waiting[-1].follows, *waiting[-1].earlier])
            if missing := [run for run in before if run not in ordered]:
                waiting += reversed(missing)
            else:
                ordered[waiting.pop()] = None
        return list(ordered)

    def as_input(self) -> Input:
        """Return the output as the next job's input, with one split for each part."""
        self.trace.need_result("read by another job")
        outputs = [task.output for task in self.trace.writers]
        return Memory(
            keys=list(chain.from_iterable(output.keys for output in outputs)),
            values=list(chain.from_iterable(output.values for output in outputs)),
            noun="pair",
            bounds=list(accumulate(map(len, outputs), initial=0)),
            upstream=self,
        )

    def picture(self, **options: Any) -> "Picture":
        """Draw the run; see `mrlab.views.flow.flow_picture` for the options."""
        from mrlab.views.flow import flow_picture

        return flow_picture(self.trace, **options)

    def load_chart(self) -> "Picture":
        """Draw how many pairs each reducer received."""
        from mrlab.views.costs import load_chart

        return load_chart(self.trace)

    def spill_picture(self, task: int = 0) -> "Picture":
        """Draw the spills of one map task, and their merge."""
        from mrlab.views.spills import spill_picture

        return spill_picture(self.trace, task)

    def steps_picture(self) -> "Picture":
        """Draw the shuffle as three steps: partition, sort and group."""
        from mrlab.views.steps import steps_picture

        return steps_picture(self.trace)

    def chain_picture(self, follow: Any = _NOT_GIVEN) -> "Picture":
        """Draw the jobs that led to this run, with their results, or those behind one key."""
        from mrlab.views.chain import ROWS, Link, chain_picture

        history = self.history
        results: dict[object, list[Pair]]
        if follow is _NOT_GIVEN:
            results = {run: run.output for run in history}
        else:
            results = {each.run: each.outputs for each in self.lineage(follow).history}
        links = [
            Link(run.trace, list(map(history.index, run.earlier)), pairs[:ROWS], len(pairs))
            for run in history
            for pairs in [results.get(run, [])]
        ]
        return chain_picture(links, "Output" if follow is _NOT_GIVEN else "On the trail")

    def save_html(self, path: str | os.PathLike[str], title: str | None = None) -> None:
        """Write one web page that steps through the stages, with no kernel and no network."""
        from mrlab.views.flow.page import slides
        from mrlab.views.picture import write_file

        write_file(path, ".html", slides(self.trace, title))

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return self.picture()._repr_mimebundle_()

    def __repr__(self) -> str:
        trace = self.trace
        tasks = plural(len(trace.map_tasks), "map task"), plural(trace.plan.reducers, "reducer")
        pairs = plural(sum(len(task.output) for task in trace.writers), "pair")
        summary = f"<Run: {', '.join(tasks)}, {f'{pairs} out' if trace.complete else 'failed'}>"
        return "\n".join([summary, *trace.notes])


def refuse_a_pictures_name(folder: str | os.PathLike[str]) -> None:
    """Refuse a name that asks for one picture, since part files would make a folder of it."""
    name = os.fspath(folder) if isinstance(folder, str | os.PathLike) else ""
    suffix = Path(name).suffix.lower()
    if suffix in (".png", ".svg"):
        call = f"run.picture().save({name!r})"
    elif suffix in (".html", ".htm"):
        call = f"run.save_html({name!r})"
    elif suffix in (".jpg", ".jpeg", ".gif", ".pdf", ".webp"):
        call = f"run.picture().save({str(Path(name).with_suffix('.png'))!r})"
    else:
        return
    raise JobError(f"A result is saved as a folder of part files. For a picture, write: {call}")


def write_run(run: Run, output: Output) -> None:
    """Write a run's parts, and the named outputs of every job in its chain."""
    for task in run.trace.tasks:
        write_files(task, run.trace.plan, output)
    taken = 0  # task numbers, so that two jobs can write to one name
    for each in [run, *run.chained]:
        named = [task for task in each.trace.tasks if task.named]
        for task in named if each is not run else ():
            write_files(task, each.trace.plan, output, taken)
        taken += max((task.number + 1 for task in named), default=0)
