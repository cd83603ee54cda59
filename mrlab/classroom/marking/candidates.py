"""Find what may be an answer among a submission's files. This reads code, and runs none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mrlab.classroom.marking import archives
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.doubts import doubt_in
from mrlab.classroom.marking.naming import meant_for
from mrlab.classroom.marking.source import STAGES, Source
from mrlab.classroom.marking.statements import is_notebook, read_cells, written_files
from mrlab.errors import InputError
from mrlab.loading import systems
from mrlab.systems import Answer

_PYTHON = (".py", ".ipynb")
_FEW_FILES = 3  # an answer with more is a project, whose files' names tell nothing
_NOT_ANSWERS = ("test_*.py", "*_test.py", "conftest.py", "setup.py")


@dataclass(eq=False)
class Candidate:
    """Files that may hold an answer: Python that is to be loaded, or else a system's answer."""

    label: str
    files: Sequence[Path]
    called: set[str]  # the exercises that the names of its files and folders spell out
    sources: Sequence[Source] = ()
    answer: Answer | None = None
    doubt: str = ""
    is_whole_submission: bool = False  # whether the student handed in no other file


@dataclass
class Contents:
    """The candidates in a submission, and why any of its files could not be read."""

    candidates: list[Candidate] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def for_exercise(self, name: str, assignment: Assignment) -> list[Candidate]:
        """Return those worth trying for an exercise, the likeliest first."""
        title = assignment.exercises[name].title
        named, others = [], []
        for each in self.candidates:
            defines = any(name in s.binds or s.answer_cell(title) for s in each.sources)
            may_fit = _may_fit(each, name, assignment)
            if defines or (may_fit and name in each.called):
                named.append(each)
            elif may_fit and not each.called:
                others.append(each)
        if len(assignment.exercises) == 1:
            return _without_parts(named + others)
        return _without_parts(named) + _without_parts(others)


def _may_fit(candidate: Candidate, name: str, assignment: Assignment) -> bool:
    """Say whether a candidate is of the kind that an exercise takes, whatever it is called."""
    if assignment.system(name):
        has_own = any(source.functions for source in candidate.sources)
    elif assignment.takes_job(name):
        has_own = any(source.makes_job or _has_stages(source) for source in candidate.sources)
    else:
        return False
    return has_own or candidate.answer is not None


def write_notebook_files(folder: Path) -> list[str]:
    """Make the files of each notebook's `%%writefile` cells. Return what that left in doubt."""
    problems = []
    for notebook in filter(is_notebook, archives.files_in(folder)):
        try:
            versions = written_files(read_cells(notebook))
        except InputError:
            continue  # `read_contents` reports it
        for name, texts in versions.items():
            path = PurePosixPath(name.replace("\\", "/"))
            if path.is_absolute() or ".." in path.parts or ":" in name:
                path = PurePosixPath(path.name)
            try:
                (notebook.parent / path).parent.mkdir(parents=True, exist_ok=True)
                (notebook.parent / path).write_text(texts[-1], encoding="utf-8")
            except (OSError, ValueError):
                problems.append(f"{notebook.name} writes {name}, which could not be made.")
            if len(set(texts)) > 1:
                problems.append(f"{notebook.name} writes {name} more than once.")
    return problems


def read_contents(folder: Path, assignment: Assignment) -> Contents:
    """Ask each system for its answers, and look for Python in the files that are left."""
    files = archives.files_in(folder)
    exercises = set(assignment.exercises)

    def candidate_of(own: Sequence[Path], name: str = "") -> Candidate:
        paths = [file.relative_to(folder) for file in own]
        listed = ", ".join(path.as_posix() for path in paths)
        label = name if name and len(paths) > _FEW_FILES else listed
        called = _called(name, paths, exercises)
        return Candidate(label, own, called, is_whole_submission=len(own) == len(files))

    candidates = []
    for system in systems():
        for answer in system.answers_in(folder, files):
            candidate = candidate_of(answer.files, answer.name)
            candidates.append(replace(candidate, answer=answer, doubt=answer.doubt))
    claimed = {file for candidate in candidates for file in candidate.files}

    readable, problems = _read_sources(files)
    sources = [each for each in readable if each.file not in claimed or each.functions & exercises]
    for group in _grouped(sources):
        candidate = replace(candidate_of([source.file for source in group]), sources=group)
        is_named = bool(candidate.called or group[0].binds & exercises)
        candidate.doubt = _doubt_about(candidate, is_named, sources, claimed)
        candidates.append(candidate)
    return Contents(candidates, [*problems, *_replaced_modules(files, assignment.side_files)])


def _read_sources(files: Sequence[Path]) -> tuple[list[Source], list[str]]:
    """Return the Python files and notebooks, and why any could not be read."""
    sources, problems = [], []
    for file in _python_files(files):
        try:
            sources.append(Source.read(file))
        except InputError as error:
            problems.append(str(error))
    return sources, problems


def _doubt_about(
    candidate: Candidate, is_named: bool, sources: Sequence[Source], claimed: set[Path]
) -> str:
    """Say why some Python may not be the answer as it stands. `claimed` files are a system's."""
    first = candidate.sources[0]
    if first.makes_job and not is_named and (user := _job_that_uses(first, sources)):
        return f"{candidate.label} may be only a part of {user.file.name}."
    if first.file in claimed:
        return f"{candidate.label} is also a whole program."
    if first.file.suffix.lower() not in _PYTHON:
        return f"{first.file.name} is not named as a Python file."
    return _doubt_in_helpers(candidate.sources, sources)


def _replaced_modules(files: Sequence[Path], side_files: Sequence[Path]) -> Iterator[str]:
    for side_file in side_files:
        own = [file for file in files if file.name == side_file.name and file.suffix == ".py"]
        if any(file.read_text("latin-1") != side_file.read_text("latin-1") for file in own):
            yield f"--file replaces the student's own {side_file.name}."


def _python_files(files: Sequence[Path]) -> list[Path]:
    """Return the files of Python. If there are none, a text file may be one that was renamed."""
    python = [file for file in files if file.suffix.lower() in _PYTHON]
    if python:
        return [file for file in python if not any(map(file.match, _NOT_ANSWERS))] or python
    texts = (file for file in files if file.suffix.lower() in ("", ".txt"))
    return [file for file in texts if _starts_with_code(file)]


def _starts_with_code(file: Path) -> bool:
    with file.open("rb") as opened:
        return bool(re.search(rb"(?m)^(def \w+\(|import \w|from \S+ import )", opened.read(4096)))


def _doubt_in_helpers(group: Sequence[Source], sources: Sequence[Source]) -> str:
    """Say how a module that these files import depends on its surroundings, if one does."""
    for helper in sources:
        if helper in group or not any(source.uses(helper.file) for source in group):
            continue
        for statement in helper.statements:
            doubt = doubt_in(statement, dict.fromkeys(helper.binds))
            if doubt and not statement.is_main:
                return f"{helper.file.name} {statement.place} {doubt}."
    return ""


def _job_that_uses(part: Source, sources: Sequence[Source]) -> Source | None:
    others = (each for each in sources if each is not part and each.makes_job)
    return next((each for each in others if each.uses(part.file)), None)


def _has_stages(source: Source) -> bool:
    guessed = (STAGES["mapper"] in name.lower() for name in source.functions)
    return bool(source.stages) or any(guessed)


def _grouped(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """Yield each source alone, but mapper.py and reducer.py together if each has one stage."""
    by_folder: dict[Path, list[Source]] = {}
    for source in sources:
        if source.stages and not source.makes_job:
            by_folder.setdefault(source.file.parent, []).append(source)
        else:
            yield [source]
    for group in by_folder.values():
        roles = [role for source in group for role in source.stages]
        if len(set(roles)) == len(roles):
            yield group
        else:
            yield from ([source] for source in group)


def _called(name: str, paths: Sequence[Path], exercises: set[str]) -> set[str]:
    """The nearest name counts: that of the class, then the files', then their folders'."""
    folders = [folder.name for folder in paths[0].parents] if paths else []
    stems = [path.stem for path in paths] if len(paths) <= _FEW_FILES else []
    for label in name, *stems, *folders:
        if called := meant_for(label, exercises):
            return called
    return set()


def _without_parts(candidates: list[Candidate]) -> list[Candidate]:
    """Leave out the functions, scripts and Java that another candidate is built from."""

    def is_part(part: Candidate) -> bool:
        if any(source.makes_job for source in part.sources):  # the other may only try it out
            return False
        users = (s for other in candidates if other is not part for s in other.sources)
        wholes = [s for s in users if s.file not in part.files and (s.makes_job or s.stages)]
        return any(whole.uses(file) for whole in wholes for file in part.files)

    return [each for each in candidates if not is_part(each)] or candidates
