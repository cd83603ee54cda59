"""Turns what went wrong in the JVM into an error that names the task, the record and the line."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, takewhile
from pathlib import Path

from mrlab.errors import (
    JobError,
    LimitError,
    MRLabError,
    OutputError,
    TaskError,
    UnavailableError,
    brief,
)
from mrlab.inputs import text
from mrlab.java.compile_errors import LibraryMissing
from mrlab.java.driver import Outcome
from mrlab.java.explanations import Evidence, Explanation, explanation
from mrlab.java.guard import Refusal
from mrlab.java.program import Program
from mrlab.java.recording import Calls, JobRecord, SplitRecord, TaskRecord, Thrown
from mrlab.java.values import short_name
from mrlab.settings import Conf

PAIRS_SETTING = "mrlab.limit.pairs"

_FRAMES_SHOWN = 4
_MAPREDUCE = ("org.apache.hadoop.mapred.", "org.apache.hadoop.mapreduce.")
_LINE_FORMATS = (None, "TextInputFormat", "KeyValueTextInputFormat")
_RUNAWAYS = ("OutOfMemoryError", "TooManyPairs")
_MISSING_FILE = ("FileNotFoundException", "NoSuchFileException")
# Hadoop takes the drive of "D:\data" or "D:/data" for the scheme of an address.
_DRIVE = re.compile(r'(?:absolute URI: |FileSystem for scheme ")([A-Za-z])[:"]')


class CannotRun(UnavailableError, JobError):
    """A driver needs other arguments or paths than it was given. Its job may well be right."""


class JavaTaskError(TaskError):
    """A task or a driver threw an exception. `explanation` says why, if mrlab knows."""

    explanation: Explanation | None = None
    what_happened = ""  # the message without its explanation

    def leave_trap_unexplained(self) -> None:
        """If the explanation is that of a Trap, take it out of the message."""
        if self.explanation and self.explanation.kind:
            self.problem = self.what_happened
            self.args = (self.what_happened,)


class JavaLimitError(JavaTaskError, LimitError):
    """A task used up the heap, or emitted more pairs than can be recorded."""


def refusal_error(refusal: Refusal) -> MRLabError:
    """Word something that the guard would not let a job do."""
    path = shown_path(refusal.path)
    if refusal.kind == "path":
        address = refusal.path.removeprefix("file:")
        return CannotRun(
            f"The job uses {address}, which is a place on a cluster or on another computer.\n"
            "Name a folder that stands for that file system's root, so that /user/ann/in is "
            "FOLDER/user/ann/in. Use --root FOLDER, before the source.",
            python_advice=' In Python, write root="FOLDER".',
        )
    if refusal.kind == "destroy":
        held = (
            "" if refusal.detail == refusal.path else f", which holds {shown_path(refusal.detail)}"
        )
        return OutputError(
            f"The driver was stopped as it went to delete or overwrite {path}{held}.\n"
            "No job wrote that file, or it has been changed since. Are the arguments in the right "
            "order? If it really should go, delete it yourself. For a driver that is meant to "
            "rewrite one of your files, there is the option --may-change."
        )
    if refusal.kind == "outside":
        return CannotRun(
            f"The driver was stopped as it went to change {path}. A job from from_java works in a "
            "scratch folder, and leaves all else alone.\n"
            "Have it write under {output}, or run it with: mrlab java"
        )
    if refusal.kind == "hadoop":
        return CannotRun(
            f"The driver was stopped as it went to start: {refusal.path}\n"
            "An installed Hadoop would take that to its cluster. mrlab runs a plain `hadoop fs` "
            "itself, but not one in a script or a pipe. Use FileSystem's methods instead."
        )
    if refusal.kind == "command":
        return CannotRun(
            f"The driver was stopped as it went to start: {refusal.path}\n"
            "mrlab cannot tell which files that would delete or overwrite. Name them outright, "
            "or use FileSystem's methods."
        )
    if refusal.kind == "error":
        return CannotRun(f"The driver was stopped, as mrlab cannot follow it: {refusal.detail}")
    return CannotRun(
        f"The cache file {refusal.detail} needs the name {refusal.path!r} in the working folder, "
        "where another file has that name. Move that file, or run the job from another folder."
    )


def shown_path(path: str) -> str:
    """Write a path briefly, if it is in the working folder."""
    with suppress(ValueError):
        return str(Path(path).relative_to(Path.cwd()))
    return path


def driver_error(outcome: Outcome, program: Program, args: Sequence[str]) -> MRLabError:
    """Explain what a driver's main method threw."""
    thrown = outcome.failure[-1]
    frames = student_lines(thrown, program)
    if unavailable := _missing_class(outcome.failure) or _windows_path(thrown, frames):
        return unavailable
    if thrown.name == "FileAlreadyExistsException":
        folder = shown_path(
            re.sub(r"^Output directory (file:)?| already exists$", "", thrown.message)
        )
        return OutputError(
            f"The output {folder} already exists, and Hadoop never overwrites a result.\n"
            "Choose another name, or delete it first."
        )
    if thrown.name == "InvalidInputException" or thrown.message.startswith("Input path does not"):
        problem = thrown.message.splitlines()[0].replace("file:", "")
        lines = [problem, *frames, f"Its arguments were {list(args)}."]
        if Path(problem).name.startswith("-D"):
            lines.append("Only a driver with ToolRunner or GenericOptionsParser understands -D.")
        return CannotRun("\n  ".join(lines))
    lines = [f"The driver `{short_name(program.project.main)}` threw {_said(thrown)}", *frames]
    in_driver = any(frame.method in ("main", "run") for frame in thrown.frames[:1])
    if thrown.name == "ArrayIndexOutOfBoundsException" and in_driver:
        return CannotRun("\n  ".join([*lines, f"Does it need more arguments than {list(args)}?"]))
    error = _task_error(lines, Evidence(thrown, program, None), "driver")
    # Until its first job, a driver mostly reads its arguments and settings. They may be at fault.
    is_jobs_fault = any(frame.owner.startswith(_MAPREDUCE) for frame in thrown.frames)
    if not (outcome.jobs or is_jobs_fault or error.explanation):
        question = f"It had not started a job. Does it need other arguments than {list(args)}?"
        return CannotRun("\n  ".join([*lines, question]))
    return error


def _windows_path(thrown: Thrown, frames: list[str]) -> CannotRun | None:
    found = _DRIVE.search(thrown.message)
    if not found:
        return None
    problem = f"The job uses a path on drive {found[1]}: of a Windows computer."
    return CannotRun("\n  ".join([problem, *frames, "Take the path from args instead."]))


def job_error(job: JobRecord, program: Program, place: str | None = None) -> MRLabError:
    """Explain why a job failed. `place` says where the mapper's record is, if the caller knows."""
    if unavailable := _missing_class(job.failure):
        return unavailable
    thrown = job.failure[-1]
    evidence = Evidence(thrown, program, job.outline)
    frames = student_lines(thrown, program)
    if unavailable := _windows_path(thrown, frames):
        return unavailable
    if not job.tasks:
        return _task_error(
            [f"The job failed to start: {_said(thrown)}", *frames], evidence, "driver"
        )

    task, role = job.tasks[-1], failed_role(job)
    calls = task.combines[-1] if role == "combiner" and task.combines else task.calls
    kind, number = ("Map", len(job.map_tasks)) if task.split else ("Reduce", len(job.reduce_tasks))
    lines = [
        f"{_who(role, job, task)} {_what(thrown)}",
        f"{kind} task {number - 1}{_progress(job, task, calls, role, place)}",
        *frames,
    ]
    if calls.refused:
        lines.append(f"It was writing the pair {brief(tuple(calls.refused))}.")
    error = _task_error(lines, evidence, role)
    error.task = number - 1
    return error


def _task_error(lines: list[str], evidence: Evidence, role: str) -> JavaTaskError:
    thrown, explained = evidence.thrown, explanation(evidence)
    if thrown.name == "TooManyPairs":
        explained = Explanation(
            "Does it have a loop that never ends? If the input is just large, use the command "
            f"`mrlab java`, which records nothing, or raise conf[{PAIRS_SETTING!r}]."
        )
    what_happened = "\n  ".join(lines)
    if explained:
        lines = [*lines, *filter(None, [explained.cause, explained.fix])]
    error = (JavaLimitError if thrown.name in _RUNAWAYS else JavaTaskError)("\n  ".join(lines))
    error.stage, error.explanation, error.what_happened = role, explained, what_happened
    if thrown.name in _MISSING_FILE:  # an exercise then knows that the answer may be right
        error.__cause__ = FileNotFoundError(thrown.message)
    return error


def failed_role(job: JobRecord) -> str:
    """Say which of the student's parts was at work, by the stack from the inside out."""
    task, thrown = job.tasks[-1], job.failure[-1]
    if thrown.message.startswith("Illegal partition"):
        return "partitioner"
    for frame in thrown.frames:
        if frame.method == "getPartition":
            return "partitioner"
        if frame.method == "combine" and frame.owner.startswith("org.apache.hadoop.mapred."):
            return "combiner"
        if frame.owner.endswith(("QuickSort", "Merger$MergeQueue")):
            return "sort_key"
    return "mapper" if task.split else "reducer"


def _who(role: str, job: JobRecord, task: TaskRecord) -> str:
    if role == "sort_key":
        return "Sorting the keys"
    chosen = job.outline.classes[role]
    if role == "mapper" and task.split and task.split.mapper:
        chosen = task.split.mapper
    return f"{role.capitalize()} `{short_name(chosen)}`" if chosen else f"Hadoop's own {role}"


def _what(thrown: Thrown) -> str:
    if thrown.name == "TooManyPairs":
        return "was stopped when the job had made more pairs than mrlab records."
    if thrown.name == "ExitInTask":
        return "called System.exit."
    return f"threw {_said(thrown)}"


def _said(thrown: Thrown) -> str:
    message = re.sub(r" \([^()]* (is|are) in (unnamed )?module .*", "", thrown.message)
    return f"{thrown.name}: {message[:500]}" if message else thrown.name


def _progress(job: JobRecord, task: TaskRecord, calls: Calls, role: str, place: str | None) -> str:
    """Say which record or group a task had reached."""
    if calls.complete:
        return ""
    if calls.failed_on is None:
        if calls.in_cleanup:
            return ", in cleanup"
        return "" if calls.inputs else ", before its first call"
    if task.split is None or role == "combiner":
        return f", key {brief(calls.failed_on[0])}"
    key, value = calls.failed_on
    shown = value if isinstance(key, int) and isinstance(value, str) else (key, value)
    return f", {place or _locate(job, task.split, calls.inputs - 1)}: {brief(shown)}"


def reads_lines(job: JobRecord) -> bool:
    """Say whether each of a job's records is one line."""
    chosen = job.outline.classes["input"]
    return (chosen and short_name(chosen)) in (*_LINE_FORMATS, "DelegatingInputFormat")


def _locate(job: JobRecord, split: SplitRecord, index: int) -> str:
    if split.path is None:
        return f"record {index + 1}"
    if reads_lines(job):
        with suppress(MRLabError, OSError, IndexError):  # a driver may have deleted the file by now
            whole = text(split.path, errors="replace").splits(1, Conf())[0]
            return replace(whole, start=split.start, length=split.length).read().locate(index)
    return f"{split.path.name} record {index + 1}"


def student_lines(thrown: Thrown, program: Program) -> list[str]:
    """Show the student's own frames, from the outside in."""
    # Tasks run inside the driver's call, but on a cluster its frames would not be there.
    frames = takewhile(
        lambda frame: frame.owner != "mrlab.TaskRecord" or frame.method != "run", thrown.frames
    )
    own = [frame for frame in frames if frame.owner in program.classes]
    # javac adds a bridge to each overriding method, which shows as a second call of it.
    calls = [next(same) for _, same in groupby(own, lambda frame: (frame.owner, frame.method))]
    lines = []
    for frame in reversed(calls[:_FRAMES_SHOWN]):
        where = f", {frame.file} line {frame.line}" if frame.line > 0 else ""
        code = program.line(frame.owner, frame.file, frame.line)
        lines.append(f"In `{short_name(frame.owner)}.{frame.method}`{where}{':' if code else ''}")
        lines += [f"    {code}"] if code else []
    return lines


def _missing_class(failure: Sequence[Thrown]) -> UnavailableError | None:
    for thrown in failure:
        if thrown.name == "UnsupportedClassVersionError":
            return UnavailableError(
                "The jar was compiled for a newer Java than this computer's. Install a newer JDK, "
                f"or run the source.\n  {thrown.message}"
            )
        if thrown.name == "NoClassDefFoundError" and failure[-1].name == "ClassNotFoundException":
            return LibraryMissing(
                f"The job needs the class {failure[-1].message}, which is not on the classpath.\n"
                "Name its jar with --classpath.",
                python_advice=' In Python, write classpath=["library.jar"].',
            )
    return None
