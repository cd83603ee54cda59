"""Mark a class: unpack each submission, try what may be an answer, and settle each mark.

No student's code runs in this process. Each candidate gets a process and a folder of its own.
"""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from mrlab.classroom.marking import archives
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.candidates import Contents, read_contents, write_notebook_files
from mrlab.classroom.marking.judging import Trial
from mrlab.classroom.marking.marks import Mark, Reading, not_attempted, not_marked, settle
from mrlab.classroom.marking.statements import Statement
from mrlab.classroom.marking.submissions import Submission
from mrlab.classroom.marking.workers import Workers
from mrlab.errors import brief

MOST_CANDIDATES = 12  # for one exercise, in one submission

Marks = dict[str, Mark]  # one student's, by exercise
Readings = dict[Trial, list[Reading]]

# Slow imports that many answers share. They are made once, before the first process is forked.
_SHARED_IMPORTS = {
    "mrjob": ["mrjob.job", "mrlab.streaming.mrjob_steps"],
    "numpy": ["numpy"],
    "pandas": ["pandas"],
}


def mark_class(submissions: Sequence[Submission], workers: Workers) -> dict[Submission, Marks]:
    """Return every student's marks."""
    from loky import cpu_count

    works = [
        _Work(submission, workers.scratch / str(number), workers.assignment)
        for number, submission in enumerate(submissions)
    ]
    # If those that may take longest go first, no core is idle at the end.
    slow_first = sorted(works, key=lambda work: (work.may_loop, work.starts_programs), reverse=True)
    trials = [trial for work in slow_first for own in work.trials.values() for trial in own]
    for folder in {trial.files for trial in trials}:
        workers.safe.keep_unpacked(folder)
    _import_what_is_shared(works)
    readings = dict(_with_progress(workers.run(trials, at_once=cpu_count()), len(trials)))
    # An answer that may have suffered from one beside it gets the computer to itself.
    again = [trial for trial, own in readings.items() if any(each.needs_rerun for each in own)]
    readings.update(workers.run(again, at_once=1))
    return {work.submission: work.marks(readings) for work in works}


class _Work:
    """One student's unpacked files, and the trials to make of them for each exercise."""

    def __init__(self, submission: Submission, folder: Path, assignment: Assignment) -> None:
        self.submission, self._assignment = submission, assignment
        self._files: list[str] = []
        try:
            self._problems = submission.unpack(folder) + write_notebook_files(folder)
            self._files = [
                each.relative_to(folder).as_posix() for each in archives.files_in(folder)
            ]
            self.contents = read_contents(folder, assignment)
        except Exception as error:  # whatever one submission holds, the others must be marked
            self._problems = [f"Reading the files failed with {type(error).__name__}: {error}."]
            self.contents = Contents()
        self._problems += self.contents.problems
        self.trials: dict[str, list[Trial]] = {}
        for name in assignment.exercises:
            candidates = self.contents.for_exercise(name, assignment)
            if len(candidates) > MOST_CANDIDATES:
                self._problems.append(f"Only {MOST_CANDIDATES} of its programs were tried.")
            numbers = map(self.contents.candidates.index, candidates[:MOST_CANDIDATES])
            self.trials[name] = [Trial(folder, name, number) for number in numbers]

    @property
    def statements(self) -> list[Statement]:
        """Those of all its Python files and notebooks."""
        sources = (source for each in self.contents.candidates for source in each.sources)
        return [statement for source in sources for statement in source.statements]

    @property
    def may_loop(self) -> bool:
        """Whether it has a `while`, and so may run until its time is up."""
        return any("while " in statement.text for statement in self.statements)

    @property
    def starts_programs(self) -> bool:
        """Whether an answer belongs to a system, and so may run outside Python."""
        return any(candidate.answer for candidate in self.contents.candidates)

    def marks(self, readings: Readings) -> Marks:
        """Settle the mark of each exercise."""
        return {name: self._mark(name, readings) for name in self.trials}

    def _mark(self, name: str, readings: Readings) -> Mark:
        own = [
            self._labelled(reading, trial)
            for trial in self.trials[name]
            for reading in readings[trial]
        ]
        if own:
            return settle(own, self._problems)
        if reason := " ".join(self._problems) or self.submission.doubt:
            return not_marked(reason)
        if self._files or self._has_clutter():
            lack = f"No answer to `{name}` was found among {brief(self._files)}."
            return not_marked(f"{lack} {self._assignment.answer_form(name)}")
        return not_attempted("Nothing was handed in.")

    def _labelled(self, reading: Reading, trial: Trial) -> Reading:
        """A process that stopped early has not said what it was trying."""
        label = reading.mark.answer or self.contents.candidates[trial.number].label
        return replace(reading, mark=replace(reading.mark, answer=label))

    def _has_clutter(self) -> bool:
        """A folder that holds only hidden files or links is not an empty one."""
        return any(not path.is_dir() or any(path.iterdir()) for _, path in self.submission.files)


def _import_what_is_shared(works: Sequence[_Work]) -> None:
    wanted = {name for work in works for each in work.statements for name in each.imports}
    for name in sorted(wanted & _SHARED_IMPORTS.keys()):
        with suppress(ImportError):  # each answer that needs it will say so
            for module in _SHARED_IMPORTS[name]:
                importlib.import_module(module)


def _with_progress(
    finishing: Iterator[tuple[Trial, list[Reading]]], total: int
) -> Iterator[tuple[Trial, list[Reading]]]:
    tqdm.monitor_interval = 0  # a thread must not be running when a process is forked
    yield from tqdm(finishing, total=total, unit="answer", leave=False, disable=None)
