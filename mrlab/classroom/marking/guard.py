"""Keep an answer's writing inside its own folder, and notice what it could not reach.

An audit hook refuses Python's own writes, on every system. On Linux, Landlock does the same for
the programs that the answer starts, such as scripts and Java. Elsewhere, `safekeeping.py` undoes
what those write. All of this is against accidents.
"""

import errno
import linecache
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

from mrlab.classroom.marking import landlock
from mrlab.classroom.marking.assignment import Assignment
from mrlab.student_code import is_student_file

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each audit event that changes a file: which of its arguments are paths.
_CHANGES = {
    "os.chmod": (0,),
    "os.link": (0, 1),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
}
_OPENERS = ("pathlib", "codecs", "gzip", "fileinput", "pandas", "numpy")  # they open for a caller


class Guard:
    """Guards this process from now on. `obstacles` are what stood in the student's way."""

    def __init__(self, home: Path, assignment: Assignment) -> None:
        self._home, self._assignment = home, assignment
        self.obstacles: list[str] = []
        landlock.write_only_in([home, Path("/dev")])
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            name, _, flags = arguments
            if isinstance(flags, int) and flags & _WRITING:
                self._check_change(name, sys._getframe(1))
            else:
                self._check_reading(name, sys._getframe(1))
        elif event in _CHANGES:
            for position in _CHANGES[event]:
                self._check_change(arguments[position], sys._getframe(1))

    def _check_change(self, name: object, frame: FrameType) -> None:
        if not isinstance(name, str | bytes | os.PathLike):  # a file that is open already
            return
        path = Path(os.path.realpath(os.fsdecode(name)))
        if path.is_relative_to(self._home) or path.is_relative_to("/dev") or name == os.devnull:
            return
        if caller := _students_frame(frame, through=(*_OPENERS, "os", "shutil")):
            self._note(caller, "writes outside its own folder, which marking does not allow")
        raise PermissionError(errno.EACCES, "An answer may write only in its own folder", name)

    def _check_reading(self, name: object, frame: FrameType) -> None:
        caller = _students_frame(frame, through=_OPENERS)
        if caller is None or not isinstance(name, str | bytes | os.PathLike):
            return
        path = Path(os.fsdecode(name))
        if self._assignment.modules.wrote(caller.f_globals):
            self._refuse_stand_in(path)
        elif not os.path.lexists(path):
            self._note(caller, "opens a file that is not there (to supply one, use --file)")

    def _note(self, frame: FrameType, what: str) -> None:
        """Quote the student's line and not the path, which may come from a hidden input."""
        file, number = frame.f_code.co_filename, frame.f_lineno
        line = linecache.getline(file, number).strip()
        self.obstacles.append(f"{Path(file).name} line {number} {what}: {line[:120]}")

    def _refuse_stand_in(self, path: Path) -> None:
        """A student's file must not take the place of one that `expected` opens by a bare name."""
        own = self._assignment.file.parent / path
        is_supplied = any(file.name == str(path) for file in self._assignment.side_files)
        if own.is_file() and not (path.is_absolute() or is_supplied):
            self.obstacles.append(f"The exercise opens {path} by a bare name. Pass --file {path}.")
            raise FileNotFoundError(self.obstacles[-1])


def _students_frame(frame: FrameType | None, through: Sequence[str]) -> FrameType | None:
    """Return the frame that asked for a file, unless it is mrlab's or a library's."""
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in through:
        frame = frame.f_back
    return frame if frame and is_student_file(frame.f_code.co_filename) else None
