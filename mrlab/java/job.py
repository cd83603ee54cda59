"""`from_java`: a student's driver as a job, to run, explore and compare as a Python job is."""

import dataclasses
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from mrlab.arguments import check_whole
from mrlab.atomic import refuse_existing
from mrlab.engine.plan import Plan
from mrlab.errors import JobError, MRLabError, brief, did_you_mean
from mrlab.formats.output import destination
from mrlab.inputs import as_input
from mrlab.inputs.base import Input, Split
from mrlab.inputs.files import Files
from mrlab.inputs.memory import BLOCK_SIZE
from mrlab.java.driver import SILENCE, Console
from mrlab.java.execution import Execution, Launcher
from mrlab.java.failures import CannotRun, JavaTaskError
from mrlab.java.held_values import most_held
from mrlab.java.program import Program, check_source, library_paths, settings_in
from mrlab.java.recording import Outline
from mrlab.java.request import Request
from mrlab.java.stages import JavaPartitioner, JavaStage, plan_of
from mrlab.java.traps import FIXES, find_traps, static_fields
from mrlab.java.values import short_name
from mrlab.java.workspace import INPUT, OUTPUT
from mrlab.job import Run
from mrlab.job.job import MAX_COMBINER_PASSES, MAX_MAPPERS, MAX_REDUCERS
from mrlab.partitioners import hadoop_hash
from mrlab.settings import Conf
from mrlab.systems import Choices, SystemJob, Trap

PathName = str | os.PathLike[str]

_CHANGES = ("reducers", "combiner", "partitioner", "conf", "args")
_PARTITIONERS = {
    False: "org.apache.hadoop.mapreduce.Partitioner",
    True: "org.apache.hadoop.mapred.Partitioner",
}


def from_java(
    source: PathName,
    main: str | None = None,
    args: Sequence[str] = (INPUT, OUTPUT),
    *,
    root: PathName | None = None,
    classpath: Sequence[PathName] = (),
) -> "JavaJob":
    """Return the job of a .java file, a folder or a jar. It is compiled when run, and after edits.

    `args` go to the driver, with the source of each run for "{input}" and a new folder for
    "{output}". `root` is a folder that stands for the root of HDFS. See docs/java.md.
    """
    if not isinstance(source, str | os.PathLike) or "\n" in str(source):
        raise JobError(
            f"from_java takes the name of a file, a folder or a jar, not {brief(source)}. "
            "In a notebook, start the cell of Java with: %%writefile WordCount.java"
        )
    check_source(Path(source))
    if root is not None and not Path(root).is_dir():
        raise JobError(f"root is the folder that stands for HDFS, and there is no folder {root}.")
    entries = str(classpath).split(os.pathsep) if isinstance(classpath, str | Path) else classpath
    launcher = Launcher(
        Path(source).absolute(),
        main,
        library_paths(list(map(Path, entries))),
        None if root is None else Path(root).absolute(),
        Path.cwd(),
        settings_in(_checked_args(args)),
    )
    return JavaJob(launcher, Request(args=_checked_args(args), record=True, scratch_only=True))


def _checked_args(args: Sequence[object]) -> tuple[str, ...]:
    if not isinstance(args, list | tuple):
        raise JobError(f'args is a list, such as ["{INPUT}", "{OUTPUT}", "3"], not {brief(args)}.')
    return tuple(map(str, args))


@dataclass(frozen=True, repr=False, eq=False)
class JavaJob(SystemJob):
    """A Java driver, and the changes to make to the jobs that it sets up."""

    is_slow = True
    fixes = FIXES

    launcher: Launcher
    request: Request
    settings: Mapping[str, Any] = field(default_factory=dict)
    report_held: Callable[[int], None] | None = None  # see counting_held_values

    def replace(self, **changes: Any) -> Self:
        """Return a copy with other `reducers`, `combiner`, `partitioner`, `conf` or `args`.

        A combiner or partitioner is the name of a class, or None.
        """
        for name in changes.keys() - _CHANGES:
            raise JobError(
                f"A Java job can replace only {', '.join(_CHANGES)}.{did_you_mean(name, _CHANGES)} "
                f"To change {name!r}, edit its driver."
            )
        settings, asked = dict(changes.pop("conf", self.settings) or {}), dict(changes)
        if "mapreduce.job.reduces" in settings:
            asked["reducers"] = Conf(settings).get_int("mapreduce.job.reduces")
            del settings["mapreduce.job.reduces"]
        if "reducers" in asked:
            check_whole("reducers", asked["reducers"], 0, MAX_REDUCERS)
            asked["reducers"] = int(asked["reducers"])
        if "args" in asked:
            asked["args"] = _checked_args(asked["args"])
        launcher = self.launcher
        for role in asked.keys() & {"combiner", "partitioner"}:
            if isinstance(asked[role], str):
                launcher = launcher.with_class(asked[role])
            asked[role] = _class_name(role, asked[role], launcher)
        request = dataclasses.replace(self.request, **asked)
        return dataclasses.replace(self, launcher=launcher, request=request, settings=settings)

    def varied(self, **changes: Any) -> Self:
        """Return a copy with some fields of its Request changed."""
        return dataclasses.replace(self, request=dataclasses.replace(self.request, **changes))

    def only(self, number: int) -> Self:
        return self.varied(only_job=number)

    def prepare(self) -> None:
        self.launcher.prepare()

    def run(
        self,
        source: Any,
        *,
        mappers: int | None = None,
        combiner_passes: int = 1,
        output: PathName | None = None,
    ) -> Run:
        """Run the driver on a file, a folder, a list of lines or an earlier run.

        If it runs several jobs, this is the run of the last, and its `history` has them all.
        """
        try:
            check_whole("combiner_passes", combiner_passes, 0, MAX_COMBINER_PASSES)
            if output is not None:
                refuse_existing(destination(output))
            given = as_input(source)
            execution = self.varied(combiner_passes=combiner_passes).execute(
                self.splits(given, mappers),
                _CappedConsole(),
                is_cut=mappers is not None or self._sets_splits(given),
                is_folder=isinstance(given, Files) and all(Path(p).is_dir() for p in given.paths),
            )
            run = execution.result(self)
            if output is not None:
                run.save(output)
            return run
        except MRLabError as error:  # its message says all: leave out the frames that led to it
            raise error.with_traceback(None) from None

    def _sets_splits(self, source: Input) -> bool:
        """Plain files are left for the driver's own input format and settings to cut."""
        is_plain = isinstance(source, Files) and source.split_size is None
        return not is_plain or BLOCK_SIZE in self.settings

    def splits(self, source: Any, mappers: int | None = None) -> list[Split]:
        if mappers is not None:
            check_whole("mappers", mappers, 1, MAX_MAPPERS)
        return as_input(source).splits(mappers, Conf(self.settings))

    def run_splits(self, splits: Sequence[Split], choices: Choices) -> Run:
        execution = self.chosen(choices).execute(splits, SILENCE)
        if self.report_held:
            if error := execution.error():
                raise CannotRun(f"mrlab could not watch the reducer's variables. {error}")
            self.report_held(max(map(most_held, execution.outcome.jobs)))
        try:
            return execution.result(self)
        except JavaTaskError as error:
            error.leave_trap_unexplained()  # whoever makes a trial asks for its traps too
            raise

    def counting_held_values(self, report: Callable[[int], None]) -> Self:
        watched = self.varied(watch_variables=True, statics=static_fields(self.launcher.program()))
        return dataclasses.replace(watched, report_held=report)

    def with_reversed_shuffle(self) -> Self:
        return self.varied(reversed_shuffle=True)

    def chosen(self, choices: Choices) -> Self:
        """Return this job as a cluster that makes these choices would run it."""
        order = choices.value_order.order if choices.value_order else self.request.value_order or 0
        job = self.varied(combiner_passes=choices.combiner_passes, value_order=order)
        if not choices.reducers or self.request.reducers in (0, 1):
            return job
        if self.request.reducers is None:  # a job with one reducer may need just one
            job = job.varied(least_reducers=2)
        return job.varied(reducers=choices.reducers)

    def execute(
        self,
        splits: Sequence[Split],
        console: Console,
        *,
        is_cut: bool = True,
        is_folder: bool = False,
    ) -> Execution:
        """Run the driver on these splits' records. Unless `is_cut`, Hadoop makes its own splits."""
        settings = Conf(self.settings)
        return self.launcher.launch(self.request, settings, splits, console, is_cut, is_folder)

    def traps(self, splits: Sequence[Split]) -> list[Trap]:
        statics = static_fields(self.launcher.program())
        watched = self.varied(check_writables=True, statics=statics)
        return find_traps(watched.execute(splits, SILENCE), self.varied)

    def version(self) -> Hashable:
        return self.launcher.project()

    # A driver sets its job up as it runs, so these are known from its last run.

    def _outlines(self) -> Sequence[Outline]:
        outlines = self.launcher.outlines(self.request, Conf(self.settings))
        number = self.request.only_job
        return (outlines[number - 1 : number] if number else outlines) or outlines[-1:]

    def _plan(self) -> Plan:
        """Describe the job. Of several, that is the first with a combiner, or the most reducers."""
        outlines = self._outlines()
        outline = max(outlines, key=lambda each: (bool(each.classes["combiner"]), each.reducers))
        classes, request = dict(outline.classes), self.request
        for role, chosen in ("combiner", request.combiner), ("partitioner", request.partitioner):
            if chosen is not None:
                classes[role] = chosen or None
        reducers = max(each.reducers for each in outlines)
        if request.reducers is not None:
            reducers = request.reducers
        changed = Outline(classes, reducers, outline.old_api)
        return plan_of(changed, self.launcher.program(), Conf(self.settings))

    @property
    def mapper(self) -> Any:
        """The mapper's class."""
        return self._plan().mapper

    @property
    def combiner(self) -> Any:
        """The combiner's class, or None."""
        return self._plan().combiner

    @property
    def partitioner(self) -> Any:
        """The partitioner."""
        return self._plan().partitioner

    @property
    def reducer(self) -> Any:
        """The reducer's class."""
        return self._plan().reducer

    @property
    def reducers(self) -> int:
        """The number of reducers."""
        return self._plan().reducers

    @property
    def conf(self) -> Mapping[str, Any]:
        """The settings that `replace` has added to the driver's own."""
        return self.settings

    def partitioners(self) -> Mapping[str, Any]:
        program, own = self.launcher.program(), self.partitioner
        others = _partitioner_classes(program, self._outlines()[-1].old_api)
        stops = [own, hadoop_hash, *(JavaPartitioner(name, program) for name in others)]
        named: dict[str, Any] = {}
        for stop in stops:
            named.setdefault(stop.name, stop)
        return named

    def __repr__(self) -> str:
        request, shown = self.request, [repr(self.launcher.source.name)]
        for name in ("combiner", "partitioner"):
            if (chosen := getattr(request, name)) is not None:
                shown.append(f"{name}={short_name(chosen) or None}")
        if request.reducers is not None:
            shown.append(f"reducers={request.reducers}")
        if self.settings:
            shown.append(f"conf={brief(dict(self.settings))}")
        return f"from_java({', '.join(shown)})"


def _class_name(role: str, chosen: object, launcher: Launcher) -> str:
    """Return the full name of a combiner or partitioner, or "" for Hadoop's default."""
    if chosen is None or chosen is hadoop_hash:
        return ""
    if isinstance(chosen, JavaStage | JavaPartitioner):
        return chosen.java_class or ""
    if not isinstance(chosen, str):
        raise JobError(f"A Java job's {role} is the name of a Java class, not {brief(chosen)}.")
    program = launcher.program()
    fitting = program.named(chosen)
    if len(fitting) > 1:
        raise JobError(f"Several classes are called {chosen}: {', '.join(fitting)}.")
    if not (fitting or chosen.startswith("org.apache.hadoop.")):
        near = did_you_mean(chosen, map(short_name, program.classes))
        raise JobError(f"The job has no class {chosen}.{near}")
    return fitting[0] if fitting else chosen


def _partitioner_classes(program: Program, old_api: bool) -> list[str]:
    def is_partitioner(name: str) -> bool:
        ancestry = program.ancestry(name)
        parents = [each for file in ancestry for each in (file.parent, *file.interfaces)]
        return _PARTITIONERS[old_api] in parents

    return sorted(filter(is_partitioner, program.classes))


class _CappedConsole(Console):
    """Passes on what a job prints, up to what a notebook can show."""

    room = 100_000  # characters

    def write(self, stream: str, text: str) -> None:
        if self.room > 0:
            super().write(stream, text[: self.room])
            self.room -= len(text)
            if self.room <= 0:
                super().write("stderr", "\nThe job prints more, which is left out.\n")
