"""What happens in an answer's own process: copy its files, load it, judge it, and report."""

import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.candidates import Candidate, read_contents
from mrlab.classroom.marking.guard import Guard
from mrlab.classroom.marking.home import Home
from mrlab.classroom.marking.marks import Mark, Reading, failed, not_attempted, not_marked
from mrlab.classroom.marking.private_inputs import PrivateInputs
from mrlab.classroom.marking.python_answers import PythonAnswers
from mrlab.classroom.marking.second_look import excuse_for
from mrlab.classroom.marking.student_code import Found
from mrlab.errors import JobError, MRLabError
from mrlab.loading import systems

_FAIR_SHARE = 0.7  # of a core, which an answer must have had before its time counts as up


@dataclass(frozen=True)
class Limits:
    """What one answer may use."""

    seconds: float = 60  # to load, and as many again for all its runs
    megabytes: int = 1024


@dataclass(frozen=True)
class Trial:
    """One candidate in a student's unpacked files, to be tried for one exercise."""

    files: Path
    exercise: str
    number: int  # among the submission's candidates


def work(assignment: Assignment, trial: Trial, limits: Limits, home: Home) -> NoReturn:
    """Mark one candidate, and end the process."""
    try:
        _stand_apart(home, limits)
        for system in systems():
            system.limit_memory(limits.megabytes)
        home.write_report(list(_Judge(assignment, trial, limits, home).readings()))
    except BaseException as error:
        reason = f"Marking failed with {type(error).__name__}"
        # Once an answer has seen the inputs, an error's words may hold a hidden one.
        reason += "." if home.read_begun() else f": {error}"
        home.write_report([Reading(not_marked(reason))])
    finally:
        os._exit(0)  # without waiting for the student's threads


def _stand_apart(home: Home, limits: Limits) -> None:
    """Give this process its own streams, temporary folder and process group."""
    for descriptor in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    home.temporary.mkdir()
    tempfile.tempdir = str(home.temporary)
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP"], tempfile.tempdir))
    for name in "PWD", "OLDPWD":  # a shell has set them to the lecturer's folders
        os.environ[name] = str(home.work)
    os.environ["MPLBACKEND"] = "agg"  # so that plt.show() opens no window
    tqdm.set_lock(threading.RLock())  # its usual lock would outlive a process that is killed
    if sys.platform != "win32":
        import resource

        os.setpgid(0, 0)
        largest_file = limits.megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))


class _Judge:
    def __init__(self, assignment: Assignment, trial: Trial, limits: Limits, home: Home) -> None:
        self._assignment, self._name = assignment, trial.exercise
        self._limits, self._home = limits, home
        shutil.copytree(trial.files, home.work)
        self._candidate: Candidate = read_contents(home.work, assignment).candidates[trial.number]
        self._folder = self._candidate.files[0].parent
        self._inputs = PrivateInputs(assignment.origins(trial.exercise), home.inputs)
        assignment.modules.enter_answers_process()
        above = [each for each in self._folder.parents if each.is_relative_to(home.work)]
        sys.path[:0] = map(str, [self._folder, *above])
        sys.argv = [str(self._candidate.files[0]), "input", "output"]
        self._guard = Guard(home.folder, assignment)

    def readings(self) -> Iterator[Reading]:
        """Load the candidate, and judge each thing in it that may be the answer."""
        system = self._assignment.system(self._name)
        with system.stand_ins() if system else nullcontext():
            yield from self._readings()

    def _readings(self) -> Iterator[Reading]:
        self._enter_folder()
        found = self._load()
        self._enter_folder()
        for each in found:
            reading = self._before_judging(each)
            self._home.write_begun(reading)
            mark, needs_rerun = (each.mark, False) if each.mark else self._judge(each)
            yield replace(
                reading,
                mark=replace(mark, answer=each.label),
                is_answer=each.is_answer,
                needs_rerun=needs_rerun,
            )

    def _before_judging(self, found: Found) -> Reading:
        is_named = found.is_named or self._name in self._candidate.called
        doubt = found.doubt or self._candidate.doubt
        if not is_named and len(self._assignment.exercises) > 1:
            doubt = f"No file, folder or variable is called `{self._name}`."
        return Reading(
            replace(not_marked(""), answer=found.label), is_named, doubt, found.has_rivals
        )

    def _enter_folder(self) -> None:
        """Loading may leave the folder, or write over a side file, so this is done again after."""
        os.chdir(self._folder)
        for file in self._assignment.side_files:
            shutil.copyfile(file, file.name)

    def _load(self) -> list[Found]:
        candidate = self._candidate
        if candidate.answer is None:
            seconds = self._limits.seconds / 4
            return PythonAnswers(
                candidate, self._name, self._assignment, self._guard, seconds
            ).find()
        try:
            return [Found(candidate.label, candidate.answer.load())]
        except JobError as error:  # such as a compile error
            mark = failed("Your program cannot be loaded.", "cannot load", ("error", str(error)))
        except MRLabError as error:
            mark = not_marked(str(error))
        return [Found(candidate.label, mark=mark)]

    def _judge(self, found: Found) -> tuple[Mark, bool]:
        """Return the mark, and whether a busy computer may have caused it."""
        self._guard.obstacles.clear()
        began, worked = time.monotonic(), _processor_seconds()
        exercise = self._assignment.exercises[self._name]
        verdict = exercise.judge(found.answer)
        share = (_processor_seconds() - worked) / max(time.monotonic() - began, 0.001)
        if self._inputs.are_changed:
            return not_marked("It writes to its input file, which marking does not allow."), False
        mark = Mark.of(verdict)
        if mark.is_correct:
            return mark, False
        if mark.is_blank:  # whose own words are about a notebook's cells
            mark = not_attempted("Your answer is still blank.")
        faults = [fault.mark for fault in found.faults]
        if outside := [each for each in faults if each.score is None]:
            return outside[0], False
        if self._guard.obstacles:
            return not_marked(self._guard.obstacles[0]), False
        if faults and mark.score == 0:  # the slip explains more than its consequence does
            return faults[0], False
        if excuse := excuse_for(verdict, exercise, found.answer, self._candidate.files):
            return not_marked(excuse), False
        return mark, verdict.timed_out and share < _FAIR_SHARE


def _processor_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
