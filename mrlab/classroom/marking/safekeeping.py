"""Undo what an answer writes outside its folder, on a computer that cannot prevent it.

Without Landlock, a script or a Java program can write wherever the lecturer can. It is given no
path that leads there, but it may hold one. So the files are copied before any answer runs.

- What marking reads is looked at before and after each answer, and put back at once.
- The download is put back at the end. No mark depends on it once it has been unpacked.
- Other files near the lecturer's are left as they are, since someone may be editing them.

The version that does not end up in its place is saved, so that neither is lost.
"""

import os
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from mrlab.classroom.marking import archives, landlock
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.originals import Originals, Stamp

# Of the other files near the lecturer's, which may lie in a home folder.
NEARBY_DEPTH, NEARBY_FILES, NEARBY_MEGABYTES = 3, 2000, 200


class Safekeeping:
    """Watches nothing until it is told to. `notices` say what became of each changed file."""

    def __init__(self, originals: Originals, saved: Path) -> None:
        self._originals, self._saved = originals, saved
        self._is_needed = not landlock.is_complete()
        self._used: list[Path] = []
        self._download: list[Path] = []
        self._nearby: list[Path] = []
        self._unpacked: dict[Path, list[Path]] = {}
        self.notices: dict[Path, str] = {}

    def keep_lecturers(self, assignment: Assignment, download: Path) -> None:
        """Copy the lecturer's files and the download."""
        if not self._is_needed:
            return
        nearest = islice(_files_near(assignment.file, but=download), NEARBY_FILES)
        nearby = list(_while_they_fit(nearest))
        used = {*assignment.files, *_mentioned(nearby, assignment)}
        self._used = sorted({file.resolve() for file in used})
        self._download = archives.files_in(download) if download.is_dir() else [download]
        self._nearby = [file for file in nearby if file not in used]
        self._originals.keep([*self._used, *self._download, *self._nearby])

    def keep_unpacked(self, folder: Path) -> None:
        """Copy one student's unpacked files."""
        if self._is_needed:
            self._unpacked[folder] = archives.files_in(folder)
            self._originals.keep(self._unpacked[folder])

    def restore_for(self, folder: Path) -> list[Path]:
        """Put back, and return, whatever has changed of all that one student's mark depends on."""
        unpacked = self._originals.changed(self._unpacked.get(folder, []))
        for file in unpacked:
            _remove(file)
            self._originals.write(file, file)
        return self._restore(self._used) + unpacked

    def finish(self) -> None:
        """Look at every file, now that no answer is running."""
        self._restore([*self._used, *self._download])
        for file in self._originals.changed(self._nearby):
            copy = self._place_for(file)
            self._originals.write(file, copy)
            self.notices[file] = (
                f"{file} changed during marking. If you did not change it, an answer did. "
                f"The earlier version is {copy}"
            )

    def _restore(self, files: Iterable[Path]) -> list[Path]:
        changed = self._originals.changed(files)
        for file in changed:
            notice = f"{file} was changed during marking, and has been put back as it was."
            if os.path.lexists(file):
                copy = self._place_for(file)
                shutil.move(file, copy)
                notice += f" The changed version is {copy}"
            self._originals.write(file, file)
            self.notices.setdefault(file, notice)
        return changed

    def _place_for(self, file: Path) -> Path:
        self._saved.mkdir(parents=True, exist_ok=True)
        return archives.unused(self._saved / file.name)


@contextmanager
def safekeeping(assignment: Assignment, download: Path, saved: Path) -> Iterator[Safekeeping]:
    """Keep the files safe in this block, however it ends. The folder `saved` is made if needed."""
    with tempfile.TemporaryFile() as store:
        safe = Safekeeping(Originals(store), saved)
        safe.keep_lecturers(assignment, download)
        try:
            yield safe
        finally:
            safe.finish()


def _files_near(file: Path, but: Path) -> Iterator[Path]:
    """Yield the files beside and below a file, the nearest first."""
    folders = deque([(file.parent, 1)])
    while folders:
        folder, depth = folders.popleft()
        with suppress(OSError):  # a folder that is closed to the lecturer is closed to an answer
            for path in archives.entries(folder):
                if path == but or path.is_symlink():
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and depth < NEARBY_DEPTH:
                    folders.append((path, depth + 1))


def _mentioned(files: Iterable[Path], assignment: Assignment) -> Iterator[Path]:
    """Yield the files that the lecturer's code names, or whose folder it does. It may open them."""
    code = "\n".join(file.read_text("utf-8", "replace") for file in assignment.modules.files)
    quoted = set(re.findall(r"""(?<=["'/\\])[^"'/\\\n]+(?=["'/\\])""", code))
    for file in files:
        if not quoted.isdisjoint(file.relative_to(assignment.file.parent).parts):
            yield file


def _while_they_fit(files: Iterable[Path]) -> Iterator[Path]:
    """An empty file has nothing to lose, and may be the one that this command prints to."""
    room = NEARBY_MEGABYTES * 2**20
    for file in files:
        stamp = Stamp.of(file)
        if stamp and 0 < stamp.size <= room:
            room -= stamp.size
            yield file


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
