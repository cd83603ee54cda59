"""Give each trial a process of its own, and stop one that goes past the limits."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import wait
from pathlib import Path

import psutil

from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.home import Home
from mrlab.classroom.marking.judging import Limits, Trial, work
from mrlab.classroom.marking.marks import Mark, Reading, failed, not_marked
from mrlab.classroom.marking.safekeeping import Safekeeping

_POLL_SECONDS = 0.1
_SEARCH_SECONDS = 0.5  # between searches for children, each of which reads the whole process table

# A forked process starts with the exercises as the lecturer's file left them, in a few ms.
if sys.platform == "win32":
    _CONTEXT = multiprocessing.get_context("spawn")
else:
    _CONTEXT = multiprocessing.get_context("fork")


@dataclass
class Workers:
    """Runs the trials of one assignment. `scratch` is a folder to work in."""

    assignment: Assignment
    limits: Limits
    scratch: Path
    safe: Safekeeping
    _running: list["_Worker"] = field(default_factory=list)

    def run(self, trials: Iterable[Trial], at_once: int) -> Iterator[tuple[Trial, list[Reading]]]:
        """Yield each trial with its readings, in the order in which they finish."""
        waiting = deque(trials)
        try:
            while waiting or self._running:
                while waiting and len(self._running) < at_once:
                    self._start(waiting.popleft())
                ended = wait([worker.process.sentinel for worker in self._running], _POLL_SECONDS)
                for worker in list(self._running):
                    if worker.process.sentinel in ended or worker.must_stop():
                        yield worker.trial, self._finish(worker)
        finally:
            while self._running:
                self._running.pop().finish()

    def _start(self, trial: Trial) -> None:
        self._restore_for(trial)
        # These two count all objects among the oldest, so the new process seldom searches them.
        gc.freeze()
        gc.unfreeze()
        self._running.append(_Worker(self.assignment, trial, self.limits, self.scratch))

    def _finish(self, worker: "_Worker") -> list[Reading]:
        self._running.remove(worker)
        readings = worker.finish()
        changed = worker.changed_meanwhile + self._restore_for(worker.trial)
        if not changed:
            return readings
        # If it does this again when it is run alone, it is the one that did it.
        mark = not_marked(f"It changes {changed[0].name}, which is outside its own folder.")
        return [
            replace(each, mark=replace(mark, answer=each.mark.answer), needs_rerun=True)
            for each in readings
        ]

    def _restore_for(self, trial: Trial) -> list[Path]:
        """Any answer that is running may have made a change, or have read the changed file."""
        changed = self.safe.restore_for(trial.files)
        for worker in self._running:
            worker.changed_meanwhile += changed
        return changed


class _Worker:
    """One trial's process, with all the processes that it starts."""

    def __init__(self, assignment: Assignment, trial: Trial, limits: Limits, scratch: Path) -> None:
        self.trial, self._limits = trial, limits
        self.changed_meanwhile: list[Path] = []
        self._home = Home(Path(tempfile.mkdtemp(dir=scratch)))
        self._inherited = _megabytes_of(os.getpid())  # which is not the answer's doing
        self._family: set[psutil.Process] = set()
        self._is_loaded = False
        self._stopped: Mark | None = None  # what passing a limit has earned it
        self.process = _CONTEXT.Process(target=work, args=(assignment, trial, limits, self._home))
        self.process.start()
        self._began = self._last_check = self._last_search = time.monotonic()

    def must_stop(self) -> bool:
        """Say whether the process has ended, or has passed a limit."""
        now = time.monotonic()
        if now - self._last_check < _POLL_SECONDS:
            return False
        self._last_check = now
        if now - self._last_search >= _SEARCH_SECONDS:
            self._last_search = now
            self._find_family()
        if not self._is_loaded and self._home.read_begun():
            self._is_loaded, self._began = True, now
        self._stopped = self._passed_limit(now - self._began)
        return self._stopped is not None or not self.process.is_alive()

    def _passed_limit(self, seconds: float) -> Mark | None:
        limits = self._limits
        if seconds > limits.seconds:  # no one run passed the exercise's limit: it may just be slow
            advice = "To wait longer, use --seconds."
            return not_marked(f"It was stopped after {limits.seconds:g} seconds. {advice}")
        own, children = self._megabytes()
        if own > limits.megabytes:
            return failed(f"Your answer used more than {limits.megabytes:,} MB.", "memory")
        if own + children > limits.megabytes:  # Java, for one, holds more than it needs
            advice = "To allow more, use --megabytes."
            return not_marked(f"Its programs used more than {limits.megabytes:,} MB. {advice}")
        return None

    def finish(self) -> list[Reading]:
        """End all that is still running, and return what was found."""
        if self.process.is_alive():  # otherwise its children are no longer its own
            self._find_family()
        for member in self._family:
            with suppress(psutil.Error):
                member.kill()
        if sys.platform != "win32" and self.process.pid:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        readings = self._home.read_report() or [self._unfinished()]
        self.process.close()
        shutil.rmtree(self._home.folder, ignore_errors=True)
        return readings

    def _find_family(self) -> None:
        self._family = {member for member in self._family if member.is_running()}
        with suppress(psutil.Error):
            self._family.update(psutil.Process(self.process.pid).children(recursive=True))

    def _megabytes(self) -> tuple[float, float]:
        """Return the memory that the process has added, and that which its children hold."""
        own = _megabytes_of(self.process.pid) - self._inherited
        return own, sum(_megabytes_of(member.pid) for member in self._family)

    def _unfinished(self) -> Reading:
        """Only an answer that was seen to bring down its own process gets 0."""
        status = self.process.exitcode
        if self._stopped:
            mark = self._stopped
        elif status == -9:
            mark = not_marked("Something else killed its process, perhaps for want of memory.")
        else:
            mark = failed(f"Your answer ended its process, with the exit status {status}.", "crash")
        if begun := self._home.read_begun():
            return replace(begun, mark=replace(mark, answer=begun.mark.answer))
        return Reading(not_marked(f"It stopped while loading, before any check. {mark.headline}"))


def _megabytes_of(pid: int | None) -> float:
    try:
        return psutil.Process(pid).memory_info().rss / 2**20
    except psutil.Error:  # it has just ended
        return 0
