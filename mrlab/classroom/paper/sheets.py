"""Worksheets and exams: deal out the variants, and save the papers with their answer key."""

import os
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mrlab import atomic
from mrlab.arguments import check_whole
from mrlab.classroom.paper import printing
from mrlab.classroom.paper.questions import ExamQuestion
from mrlab.classroom.paper.variants import deal
from mrlab.errors import JobError, OutputError, brief, plural
from mrlab.job import Job, Run

MOST_STUDENTS, MOST_QUESTIONS = 2000, 12
SHEET_TITLE, EXAM_TITLE = "Trace this job by hand", "MapReduce by hand"


@dataclass(frozen=True, repr=False)
class Worksheets:
    """Each student's run, by name, and the two documents that are made from them."""

    title: str
    runs: dict[str, Run]

    def save(self, folder: str | os.PathLike[str]) -> tuple[Path, Path]:
        """Write `worksheets.html` and `answers.html`, a page for each student in both."""
        blank, key = (
            printing.worksheets(self.title, self.runs, solved) for solved in (False, True)
        )
        return _save(folder, "worksheets.html", blank, key)

    def __repr__(self) -> str:
        return f"<{plural(len(self.runs), 'worksheet')}: save(folder) writes them>"


@dataclass(frozen=True, repr=False)
class Exam:
    """Each student's runs, one for each question, and the two documents that are made from them."""

    title: str
    questions: Sequence[ExamQuestion]
    runs: dict[str, list[Run]]

    def save(self, folder: str | os.PathLike[str]) -> tuple[Path, Path]:
        """Write `exam.html` and `answers.html`, a page for each student and question in both."""
        blank, key = (
            printing.exam(self.title, self.questions, self.runs, solved) for solved in (False, True)
        )
        return _save(folder, "exam.html", blank, key)

    def __repr__(self) -> str:
        papers, questions = plural(len(self.runs), "paper"), plural(len(self.questions), "question")
        return f"<{papers} of {questions}: save(folder) writes them>"


def worksheets(
    job: Job,
    source: object | Callable[[random.Random], object],
    students: int | Sequence[str],
    *,
    records: int | None = None,
    mappers: int = 2,
    seed: int = 0,
    title: str = SHEET_TITLE,
) -> Worksheets:
    """Give each student `records` records of a source (4), or what a function makes from chance.

    >>> from mrlab.library import token_count, total
    >>> lines = ["a b", "b c", "c a", "a a", "b b"]
    >>> worksheets(Job(token_count, total), lines, ["Ann", "Bob"], records=2)
    <2 worksheets: save(folder) writes them>
    """
    check_whole("seed", seed, 0)
    question = ExamQuestion(title, job, source, records=records, mappers=mappers)
    runs = deal(question, _names(students, "Sheet"), str(seed), may_reuse=True)
    return Worksheets(title, runs)


def exam(
    questions: Sequence[ExamQuestion],
    students: int | Sequence[str],
    *,
    seed: int = 0,
    title: str = EXAM_TITLE,
) -> Exam:
    """Give each student a paper with these questions, on other inputs that are just as hard.

    >>> from mrlab.library import token_count, total
    >>> words = ExamQuestion("Words", Job(token_count, total), lambda rng: rng.choices("abcd", k=6))
    >>> exam([words], ["Ann", "Bob"])
    <2 papers of 1 question: save(folder) writes them>
    """
    is_list = isinstance(questions, list | tuple)
    if not (is_list and all(isinstance(each, ExamQuestion) for each in questions)):
        raise JobError(f"questions is a list of ExamQuestion, not {brief(questions)}.")
    check_whole("the number of questions", len(questions), 1, MOST_QUESTIONS)
    check_whole("seed", seed, 0)
    names = _names(students, "Paper")
    dealt = [
        deal(question, names, f"{seed} question {number}")
        for number, question in enumerate(questions, 1)
    ]
    return Exam(title, list(questions), {name: [runs[name] for runs in dealt] for name in names})


def _names(students: int | Sequence[str], unnamed: str) -> list[str]:
    if isinstance(students, int):
        check_whole("students", students, 1, MOST_STUDENTS)
        return [f"{unnamed} {number}" for number in range(1, students + 1)]
    if not (isinstance(students, list | tuple) and all(isinstance(n, str) for n in students)):
        raise JobError(f"students is a list of names, or a number, not {brief(students)}.")
    check_whole("the number of students", len(students), 1, MOST_STUDENTS)
    [(name, count)] = Counter(students).most_common(1)
    if count > 1:
        raise JobError(
            f"Two students are called {name!r}. Add something to tell them apart.\n"
            "From a class list, take a second column, as in --column Name --column ID."
        )
    return list(students)


def _save(folder: str | os.PathLike[str], name: str, blank: str, key: str) -> tuple[Path, Path]:
    root = Path(folder).expanduser()
    paths = root / name, root / "answers.html"
    for path in paths:
        if path.exists():  # it may be the only key to papers that were handed out
            raise OutputError(f"{path} already exists. Delete it, or name another folder.")
    atomic.write(paths[0], blank, parents=True)
    try:
        atomic.write(paths[1], key)
    except BaseException:  # papers without their answers would also block the next try
        paths[0].unlink()
        raise
    return paths
