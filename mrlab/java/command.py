"""Runs a driver as `hadoop jar` would: in the user's own folder, on the user's own files."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mrlab.errors import plural
from mrlab.java.driver import Console, Outcome, run_driver
from mrlab.java.failures import driver_error, job_error, refusal_error, shown_path
from mrlab.java.jvm import Jvm
from mrlab.java.program import Program, Project, names_driver, settings_in
from mrlab.java.recording import JobRecord
from mrlab.java.request import Request, extra_jars
from mrlab.java.signatures import remarks


@dataclass(frozen=True)
class Command:
    """What a user typed."""

    source: Path
    main: str | None
    args: Sequence[str]
    root: Path | None
    libraries: Sequence[Path]
    may_change: Sequence[Path] = ()

    def with_libjars(self) -> "Command":
        """Compile against the jars of Hadoop's own option -libjars too."""
        jars = filter(Path.is_file, extra_jars(self.args, Path.cwd()))
        return replace(self, libraries=(*self.libraries, *jars))

    def with_class_argument(self) -> "Command":
        """Take a first argument that names a driver for that, as in: hadoop jar wc.jar Count."""
        if self.main is None and self.args and names_driver(self.source, self.args[0]):
            return replace(self, main=self.args[0], args=self.args[1:])
        return self

    def run(self) -> Outcome:
        """Run the driver, and report each job as it finishes. Raise what stopped the driver."""
        project = Project.read(self.source, self.main, self.libraries, settings_in(self.args))
        jvm = Jvm(Path.cwd())
        try:
            program = Program(project, jvm)
            request = Request(args=self.args, root=self.root, may_change=self.may_change)
            outcome = run_driver(
                jvm, program, request, _Terminal(), lambda job: _report(job, program)
            )
        finally:
            jvm.stop()
        if outcome.refusals:
            raise refusal_error(outcome.refusals[0])
        has_been_told = any(job.failure for job in outcome.jobs)
        # The old API's runJob throws when a job has failed, and that says nothing new.
        if outcome.failure and not (has_been_told and outcome.failure[0].message == "Job failed!"):
            raise driver_error(outcome, program, self.args)
        if not (outcome.jobs or outcome.printed or outcome.status):
            print("The driver ran no job. Does it call job.waitForCompletion?", file=sys.stderr)
        return outcome


class _Terminal(Console):
    def read_line(self) -> str:
        return sys.stdin.readline()


def _report(job: JobRecord, program: Program) -> None:
    """Print what Hadoop prints at the end of a job and, like Hadoop, on stderr."""
    name = f"Job {job.name!r}" if job.name else "The job"
    if job.failure:
        is_refused = job.failure[-1].name == "Refusal"  # which is raised once the driver has ended
        lines = [f"{name} failed.", "" if is_refused else job_error(job, program).problem]
    else:
        tasks = plural(len(job.map_tasks), "map task"), plural(job.outline.reducers, "reducer")
        lines = [f"{name} completed successfully: {', '.join(tasks)}.", job.summary]
        if job.output:
            lines.append(f"Output directory: {shown_path(str(job.output))}")
        lines += (f"Warning: {remark}" for remark in remarks(program, job))
    print(*filter(None, lines), sep="\n", file=sys.stderr)
