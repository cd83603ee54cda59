"""Runs a driver for `from_java`: compiles it, gives it a scratch folder, and records it."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, TaskError
from mrlab.inputs.base import Split
from mrlab.java.driver import SILENCE, Console, Outcome, run_driver
from mrlab.java.failures import (
    PAIRS_SETTING,
    CannotRun,
    driver_error,
    job_error,
    reads_lines,
    refusal_error,
)
from mrlab.java.jvm import shared_jvm
from mrlab.java.program import Program, Project
from mrlab.java.recording import JobRecord, Outline
from mrlab.java.request import PAIR_LIMIT, Request
from mrlab.java.runs import JavaRun, KeptFiles, RunMaker
from mrlab.java.stages import plan_of
from mrlab.java.values import short_name
from mrlab.java.workspace import INPUT, OUTPUT, StagedInput, Workspace
from mrlab.settings import Conf


@dataclass(eq=False)
class Launcher:
    """A source, and what is known of it as it was last read. A job's copies share one."""

    source: Path
    main: str | None
    libraries: Sequence[Path]
    root: Path | None
    folder: Path  # what relative names in the arguments and the source mean
    also: str  # names classes to compile, although the driver does not mention them
    _program: Program | None = field(default=None, init=False)
    _outlines: dict[Sequence[str], list[Outline]] = field(default_factory=dict, init=False)

    def project(self) -> Project:
        """Return the files as they are now."""
        return Project.read(self.source, self.main, self.libraries, self.also)

    def with_class(self, name: str) -> "Launcher":
        """Return a launcher that compiles a class of this name too, if some file has one."""
        if self.program().named(name):
            return self
        return dataclasses.replace(self, also=f"{self.also} {name}")

    def program(self) -> Program:
        """Return the classes, and compile them first if they have been edited."""
        project = self.project()
        if self._program is None or self._program.project != project:
            with shared_jvm() as jvm:
                self._program, self._outlines = Program(project, jvm), {}
        return self._program

    def prepare(self) -> None:
        """Compile, and have a JVM ready."""
        self.program()
        with shared_jvm() as jvm:
            jvm.wait_for_hadoop()

    def outlines(self, request: Request, settings: Conf) -> Sequence[Outline]:
        """Return how the driver sets its jobs up. If it has not run yet, it runs on no records."""
        self.program()
        if request.args not in self._outlines:
            first_job = Request(args=request.args, scratch_only=True, only_job=1)
            execution = self.launch(first_job, settings, [], SILENCE, is_cut=False, is_folder=False)
            if not execution.outcome.jobs:
                raise execution.error() or AssertionError
        return self._outlines[request.args]

    def launch(
        self,
        request: Request,
        settings: Conf,
        splits: Sequence[Split],
        console: Console,
        is_cut: bool,
        is_folder: bool,
    ) -> "Execution":
        """Run the driver once."""
        with shared_jvm() as jvm:
            program = self.program()
            workspace = Workspace(jvm.home, jvm.scratch)
            staged = workspace.stage(splits, request.args, is_folder)
            beside = self.source if self.source.is_dir() else self.source.parent
            workspace.copy_named(request.args, program.strings, [self.folder, beside])
            root = self.root and workspace.copy_root(self.root, request.args, program.strings)
            takes_input = any(INPUT in arg for arg in request.args)
            is_fixed = not takes_input or program.ignores_arguments
            sent = dataclasses.replace(
                request,
                args=[_filled(arg, staged, workspace) for arg in request.args],
                root=root,
                old_results=workspace.results,
                input=staged.path if is_fixed else None,
                pieces=staged.pieces if is_cut else [],
                given=list(staged.files),
                conf={name: _java_text(value) for name, value in settings.items()},
                pair_limit=settings.get_positive(PAIRS_SETTING, PAIR_LIMIT),
            )
            outcome = run_driver(jvm, program, sent, console)
            self._remember(request, outcome)
            execution = Execution(program, request, settings, staged, workspace.copies, outcome)
            execution.keep_files(workspace.output, jvm.scratch)
            if outcome.ran_out_of_memory or outcome.is_crowded:  # the next run gets a new one
                jvm.stop()
            return execution

    def _remember(self, request: Request, outcome: Outcome) -> None:
        if len(outcome.jobs) > len(self._outlines.get(request.args, ())):
            self._outlines[request.args] = [job.own_outline for job in outcome.jobs]


def _filled(arg: str, staged: StagedInput, workspace: Workspace) -> str:
    return arg.replace(OUTPUT, str(workspace.output)).replace(INPUT, staged.path)


def _java_text(value: object) -> str:
    """Write a setting as Hadoop reads it."""
    if isinstance(value, list | tuple):
        return ",".join(map(_java_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass
class Execution:
    """One run of a driver, and what to make of it."""

    program: Program
    request: Request
    settings: Conf
    staged: StagedInput
    copies: Sequence[Path]  # of the user's files that the driver names
    outcome: Outcome
    files: KeptFiles | None = None

    def keep_files(self, output: Path, scratch: Path) -> None:
        """Take the driver's output out of the workspace, before the next run empties that."""
        last = self.outcome.jobs[-1].output if self.outcome.jobs else None
        for folder in filter(None, [output, last]):
            if self.files is None and folder.is_dir() and folder.is_relative_to(scratch):
                self.files = KeptFiles(folder)

    def result(self, job: Any) -> JavaRun:
        """Return the run of the last job, or raise what went wrong."""
        error = self.error()
        if error and not isinstance(error, TaskError):
            raise error
        maker, run = RunMaker(job, self.program, self.staged), None
        for record in self.outcome.jobs:
            passes = record.combiner_passes
            run = maker.add(record, plan_of(record.outline, self.program, self.settings, passes))
            if record.failure:
                break
        if isinstance(error, TaskError):
            error.run = run
            if run:
                run.trace.complete = False
            raise error
        assert run
        if self.files:
            run.keep(self.files)
        return run

    def error(self) -> MRLabError | None:
        """Return the first thing that went wrong, if anything did."""
        outcome, jobs = self.outcome, self.outcome.jobs
        if outcome.refusals:
            return refusal_error(outcome.refusals[0])
        if unread := self._reads_other_input():
            return unread
        for job in jobs:
            if job.failure:
                return job_error(job, self.program, self._place(job))
        if outcome.failure:
            return driver_error(outcome, self.program, self.request.args)
        return None if jobs else self._no_job()

    def _place(self, job: JobRecord) -> str | None:
        """Say where the failed record is in the user's own input."""
        task = job.tasks[-1] if job.tasks else None
        split = task and task.split and self.staged.split_for(task.split)
        if task and split and task.calls.inputs and reads_lines(job):
            with suppress(MRLabError, IndexError):
                return split.read().locate(task.calls.inputs - 1)
        return None

    def _reads_other_input(self) -> CannotRun | None:
        """A driver that reads a file of its own would give one answer for every source."""
        jobs = self.outcome.jobs
        read = [task.split.path for job in jobs for task in job.map_tasks if task.split]
        is_whole_driver = not self.request.only_job and not any(job.failure for job in jobs)
        if not (is_whole_driver and self.staged.files and self.staged.files.isdisjoint(read)):
            return None
        own = [path for path in read if path and any(map(path.is_relative_to, self.copies))]
        if not own:
            return None
        return CannotRun(
            f"The driver reads {own[0].name}, which it names itself, and not this run's source.",
            python_advice=f" To put the source in its place, leave {INPUT} out of args: args=[].",
        )

    def _no_job(self) -> CannotRun:
        outcome, driver = self.outcome, short_name(self.program.project.main)
        lines = [f"The driver `{driver}` ran no job. Its exit status was {outcome.status}."]
        if outcome.printed.strip():
            lines.append(f"It printed: {outcome.printed.strip()}")
        lines.append(
            f"Does it need other arguments than {list(self.request.args)}, or does it never call "
            "job.waitForCompletion?"
        )
        return CannotRun("\n  ".join(lines))
