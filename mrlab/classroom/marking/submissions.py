"""Who handed in what: a download from Canvas, Moodle or Blackboard, or a plain folder."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.classroom.marking import archives
from mrlab.classroom.marking.archives import Allowance
from mrlab.errors import InputError, plural

DOWNLOAD_MEGABYTES, DOWNLOAD_FILES = 10_000, 500_000
SUBMISSION_MEGABYTES, SUBMISSION_FILES = 500, 10_000

# Mirrors Canvas's ContentZipper: lee_LATE_104_5004_mapper.py, or lee_104_text.html.
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>(^|_)(LATE|late))?(_(?P<id>[1-9]\d*)|(^|_)anon_(?P<anonymous>[^\W_]+))"
    r"_((?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<typed>(text|link)\.html))"
)
# Mirrors Moodle's mod_assign\downloader: a folder for each plugin, or a prefix on each file.
_MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# Blackboard: Week 1_alee_attempt_2026-10-05-14-30-00_wc.py. The receipt's name ends at the time.
_BLACKBOARD = re.compile(r"(?P<who>.+)_attempt_(?P<time>\d{4}(-\d\d){5})(\.txt|_(?P<file>.+))")
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<id>[^()\n]+)\)")
_RECEIPT_FILE = re.compile(r"Original filename: (.+)\n\s*Filename: (.+)")
_NO_TEXT = "There is no student submission text data"

_COPY_NUMBER = re.compile(r"(-\d\d?| ?\(\d\d?\))$")  # added by Canvas, or by a browser
_STRAY_NAME = re.compile(r"(read.?me|index|manifest|licen[cs]e)$|.*receipt", re.IGNORECASE)
_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".json", ".xml", ".yml", ".yaml", ".log")
_NOTES = (".txt", ".md", ".html", ".htm")
_TYPED = ("onlinetext.html", "text.html")  # what was typed into Moodle's form, or Canvas's
_PROGRAMS = (".py", ".ipynb", ".java", ".jar")
_CODE = re.compile(
    rb"(?m)(^|>)\s*(def \w+\(|import \w|from \S+ import |public class )|>(def|import)<"
)


@dataclass(eq=False)
class Submission:
    """All that one student handed in."""

    name: str
    id: str = ""  # the student's number or user name in the system that it came from
    files: list[tuple[str, Path]] = field(default_factory=list)  # by the student's own names
    note: str = ""  # what a lecturer should know, such as that it was late
    doubt: str = ""  # why there may be work of this student's that is not among the files

    @property
    def label(self) -> str:
        """The name, with the ID that tells it from another's."""
        return f"{self.name} ({self.id})" if self.id not in ("", self.name) else self.name

    def unpack(self, folder: Path) -> list[str]:
        """Put a copy of the files in a new folder. Return why any could not be read."""
        folder.mkdir(parents=True)
        allowance = Allowance(SUBMISSION_MEGABYTES, SUBMISSION_FILES)
        try:
            for name, path in self.files:
                archives.copy(path, folder / name, allowance)
        except InputError as error:
            return [str(error)]
        problems = list(archives.unpack_all(folder, allowance))
        typed = (folder / name for name in _TYPED)
        if any(file.is_file() and _CODE.search(file.read_bytes()) for file in typed):
            problems.append("Code was typed into the form, and was not run.")
        return problems


@dataclass
class Download:
    """The submissions of a class, and the files beside them that are nobody's."""

    source: str  # such as "Canvas", or "" for a plain folder
    submissions: list[Submission]
    strays: list[Path]


def read_download(path: Path, scratch: Path, own_files: Collection[Path] = ()) -> Download:
    """Sort a folder, or an archive of one, by student. `own_files` are the lecturer's."""
    found = [each for each in _top_entries(path, scratch) if each.resolve() not in own_files]
    for source, read in ("Moodle", _moodle), ("Blackboard", _blackboard), ("Canvas", _canvas):
        submissions, others = read(found)
        if submissions:
            # Work that came by email is often dropped into the same folder.
            opened = _opened_by_hand(submissions)
            added = [each for each in others if _is_program(each) and each not in opened]
            strays = [each for each in others if each not in added]
            return Download(source, submissions + _plain(added), strays)
    strays = list(filter(_is_stray, found))
    if len(strays) == len(found):
        raise InputError(f"There are no submissions in {path}.")
    return Download("", _plain([each for each in found if each not in strays]), strays)


def _opened_by_hand(submissions: Sequence[Submission]) -> set[Path]:
    """Return the folders that a double click on each student's archive would leave beside it."""
    paths = (path for student in submissions for _, path in student.files)
    return {path.with_name(archives.bare_name(path)) for path in paths if archives.is_archive(path)}


def _top_entries(path: Path, scratch: Path, is_wrapped: bool = False) -> list[Path]:
    """Return a download's entries, looking through an archive or a folder that only wraps them."""
    if path.is_file():
        folder = archives.unused(scratch / "download")
        folder.mkdir()
        archives.unpack(path, folder, Allowance(DOWNLOAD_MEGABYTES, DOWNLOAD_FILES))
        return _top_entries(folder, scratch, is_wrapped=True)
    found = archives.entries(path)
    work = [each for each in found if not _is_stray(each)]
    if (
        len(work) != 1
        or _from_a_system(work)
        or not (work[0].is_dir() or archives.is_archive(work[0]))
    ):
        return found
    # One entry is a class of one, unless it is a system's download or a zipped folder.
    if is_wrapped and work[0].is_dir():
        return archives.entries(work[0])
    try:
        inside = archives.entries(work[0]) if work[0].is_dir() else _top_entries(work[0], scratch)
    except InputError:
        return found
    return inside if _from_a_system(inside) else found


def _from_a_system(paths: Sequence[Path]) -> bool:
    return any(read(paths)[0] for read in (_moodle, _blackboard, _canvas))


def _canvas(paths: Sequence[Path]) -> tuple[list[Submission], list[Path]]:
    matches = {
        path: match for path in paths if path.is_file() and (match := _CANVAS.fullmatch(path.name))
    }
    uploads = [match["upload"] for match in matches.values() if match["upload"]]
    if len(set(uploads)) < len(uploads):  # Canvas numbers every upload, so these only look like it
        return [], list(paths)
    students: dict[tuple[str, str], Submission] = {}
    for path, match in matches.items():
        number = match["id"] or match["anonymous"]
        name = match["name"] or "anonymous"
        student = students.setdefault((name, number), Submission(name, number))
        student.files.append((match["file"] or match["typed"], path))
        if match["late"]:
            student.note = "late"
    for student in students.values():
        student.files = _without_copy_numbers(student.files)
    return list(students.values()), [path for path in paths if path not in matches]


def _without_copy_numbers(files: list[tuple[str, Path]]) -> list[tuple[str, Path]]:
    """Canvas renames a second upload of `utils.py` to `utils-1.py`, which nothing can import."""
    plain = [_COPY_NUMBER.sub("", Path(name).stem) + Path(name).suffix for name, _ in files]
    counts = Counter(plain)
    return [(new if counts[new] == 1 else old, path) for new, (old, path) in zip(plain, files)]


def _moodle(paths: Sequence[Path]) -> tuple[list[Submission], list[Path]]:
    students: dict[tuple[str, str], Submission] = {}
    others = []
    for path in paths:
        if match := _MOODLE.fullmatch(path.name):
            who = match["name"], match["id"] or ""
            students.setdefault(who, Submission(*who)).files.append((match["file"], path))
        else:
            others.append(path)
    return list(students.values()), others


def _blackboard(paths: Sequence[Path]) -> tuple[list[Submission], list[Path]]:
    attempts: dict[str, dict[str, dict[str, Path]]] = defaultdict(lambda: defaultdict(dict))
    others = []
    for path in paths:
        if match := _BLACKBOARD.fullmatch(path.name):
            attempts[match["who"]][match["time"]][match["file"] or ""] = path
        else:
            others.append(path)
    # Each name starts with the assignment's title, and both that and a user name may hold a "_".
    shared = os.path.commonprefix(list(attempts))  # noqa: RUF071 (these are not paths)
    title = shared.rpartition("_")[0]
    users = {who: who.removeprefix(f"{title}_") for who in attempts}
    return [_last_attempt(users[who], own) for who, own in attempts.items()], others


def _last_attempt(user: str, attempts: dict[str, dict[str, Path]]) -> Submission:
    """Take the last attempt that has files. Its receipt, under "", has the student's name."""
    with_files = [time for time, files in attempts.items() if any(files)]
    time = max(with_files or attempts)
    files = dict(attempts[time])
    receipt = files.pop("").read_text("utf-8-sig", "replace") if "" in files else ""
    who = _RECEIPT_NAME.match(receipt)
    student = Submission(who["name"], who["id"]) if who else Submission(user, user)
    originals = {stored: Path(name).name for name, stored in _RECEIPT_FILE.findall(receipt)}
    student.files = [(originals.get(path.name, name), path) for name, path in files.items()]
    if len(attempts) > 1:
        student.note = f"{plural(len(attempts), 'attempt')}; marked that of {time}"
    if not files and _NO_TEXT not in receipt:
        student.doubt = "No file was attached, but the receipt may hold a typed answer."
    return student


def _plain(paths: Sequence[Path]) -> list[Submission]:
    """Each entry is a student. Names that would clash keep their suffixes."""
    names = [archives.bare_name(path) for path in paths]
    counts = Counter(name.casefold() for name in names)
    return [
        Submission(
            name if counts[name.casefold()] == 1 else path.name,
            files=[("" if path.is_dir() else path.name, path)],
        )
        for name, path in zip(names, paths)
    ]


def _is_program(path: Path) -> bool:
    if path.is_dir() or archives.is_archive(path):
        return True
    return archives.real_name(path).lower().endswith(_PROGRAMS)


def _is_stray(path: Path) -> bool:
    """Say whether a file in a plain folder is a note or a table, and not a student's work."""
    if _is_program(path) or _from_a_system([path]):
        return False
    suffix = path.suffix.lower()
    if suffix in _TABLES or _STRAY_NAME.match(path.stem) or not path.is_file():
        return True
    return suffix in _NOTES and not _CODE.search(path.read_bytes())
