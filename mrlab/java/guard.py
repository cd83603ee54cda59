"""Says where a driver's paths lead, and keeps its mistakes away from the user's own files.

A driver may destroy only what some job has written, and nobody has changed since. This is against
accidents, and is no sandbox.
"""

import hashlib
import os
import re
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from mrlab.java.places import Place

_WORTHLESS = re.compile(r"_SUCCESS|\..*\.crc|\.DS_Store")
_PART = re.compile(r"part-([mr]-)?\d+.*")
_UNFINISHED = re.compile(r"/_temporary/\d+/(_temporary/attempt|task)_\w+/")  # as Ctrl-C leaves them
_CLOCK_SECONDS = 2  # some file systems keep times no finer than this
_CHECKSUMS_MAGIC = b"crc\0"


@dataclass
class Refusal(Exception):
    """Something that a job may not do. `failures.refusal_error` words each kind."""

    kind: str
    path: str
    detail: str = ""


@dataclass
class Guard:
    """Watches one run of a driver. Each check raises a Refusal, or else lets it go on."""

    home: Path  # its working folder
    scratch: Path  # where it may do anything
    places: Sequence[Place]
    root: Path | None
    scratch_only: bool
    may_change: Sequence[Path]  # files and folders that the user has given up to it
    _started: float = field(default_factory=time.time)
    _disposable: set[Path] = field(default_factory=set)  # these have been checked
    _added_to: set[Path] = field(default_factory=set)  # these are the user's, although they are new
    _written: set[Path] = field(default_factory=set)

    def locate(self, name: str, address: str) -> Path:
        """Return the file on this computer that a path of Hadoop's stands for."""
        file = self.home / name
        place = next((each for each in self.places if str(file).startswith(each.prefix)), None)
        if place and place.is_local:
            return file
        # Hadoop also looks at the folders above a path, to follow a glob or make what is missing.
        if any(each.is_local and each.prefix.startswith(f"{file}/") for each in self.places):
            return file
        if self.root:
            return self.root / file.relative_to(file.anchor)
        if file == file.parent:
            return file
        raise Refusal("path", address)

    def check_change(self, file: Path) -> None:
        """Check any change at all, such as a new folder."""
        file = self._real(file)
        if self.scratch_only and not file.is_relative_to(self.scratch) and not self._is_own(file):
            raise Refusal("outside", str(file))

    def check_write(self, file: Path) -> None:
        """Check that a file may be made, or written anew."""
        file = (self.home / file).resolve()
        if file.is_file():
            self.check_destroy(file)
        if not file.is_relative_to(self.scratch):
            self._written.add(file)

    def check_append(self, file: Path) -> None:
        """Adding to a file loses nothing. One of the user's own stays theirs."""
        file = (self.home / file).resolve()
        if not file.is_file() or self._is_own(file):
            self.check_write(file)
        else:
            self.check_change(file)
            if not self._is_disposable(file):
                self._added_to.add(file)

    def check_destroy(self, file: Path) -> None:
        """Check that a file, or a folder with all that it holds, may go."""
        file = self._real(file)
        if not file.exists() or file.is_relative_to(self.scratch):
            return
        self.check_change(file)
        for each in _files_in(file):
            if not self._is_disposable(each):
                raise Refusal("destroy", str(file), str(each))
            self._disposable.add(each)  # its .crc may go first

    def check_delete(self, file: Path) -> None:
        """Check a way of deleting that takes a folder only if it is empty."""
        file = self._real(file)
        # A driver that deletes file by file may begin with those that vouch for the others.
        if _WORTHLESS.fullmatch(file.name) and file.exists():
            neighbours = filter(Path.is_file, file.parent.iterdir())
            self._disposable.update(filter(self._is_disposable, neighbours))
        if not file.is_dir():
            self.check_destroy(file)

    def check_copy(self, source: Path, target: Path) -> None:
        """Check a copy of a file, or of a folder's files, that is to have this name."""
        source = self.home / source
        if not source.is_dir():
            self.check_write(target)
            return
        for each in _files_in(source.resolve()):
            self.check_write(target / each.relative_to(source.resolve()))

    def finish(self) -> None:
        """Note what the driver wrote without Hadoop, so that its next run may write that again."""
        for file in self._written:
            if file.is_file() and self._is_own(file) and not _checksums_of(file).exists():
                with suppress(OSError):
                    _note_of(file).parent.mkdir(parents=True, exist_ok=True)
                    _note_of(file).write_text(_stamp(file), encoding="utf-8")

    def _real(self, file: Path) -> Path:
        """Follow every link but the file itself, which is all that deleting it would take."""
        file = self.home / file
        return file.parent.resolve() / file.name if file.is_symlink() else file.resolve()

    def _is_own(self, file: Path) -> bool:
        """Say whether this run wrote a file, or an earlier run that left a note of it."""
        with suppress(OSError):
            # A file that was only renamed has kept its time.
            if file in self._written and file.stat().st_mtime >= self._started - _CLOCK_SECONDS:
                return True
            return _note_of(file).read_text("utf-8") == _stamp(file)
        return False

    def _is_disposable(self, file: Path) -> bool:
        if file in self._disposable or _WORTHLESS.fullmatch(file.name) or self._is_own(file):
            return True
        if any(file.is_relative_to(given) for given in self.may_change):
            return True
        if _UNFINISHED.search(file.as_posix()):
            return True
        if file in self._added_to:
            return False
        changed = file.lstat().st_mtime
        if self._started <= changed <= time.time():  # by a library, or by a child process
            return True
        if _checksums_of(file).is_file():
            return _matches_checksums(file)
        success = file.with_name("_SUCCESS")
        is_part = bool(_PART.fullmatch(file.name)) and success.exists()
        return is_part and changed <= success.stat().st_mtime


def _files_in(path: Path) -> Iterator[Path]:
    """Yield a file, or all those in a folder. A link counts as a file."""
    if path.is_symlink() or not path.is_dir():
        yield path
        return
    for entry in path.iterdir():
        yield from _files_in(entry)


def _checksums_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.crc")


def _matches_checksums(file: Path) -> bool:
    """Check a file as ChecksumFileSystem does: after a header, a CRC-32 for each chunk."""
    with file.open("rb") as data, _checksums_of(file).open("rb") as checksums:
        if checksums.read(4) != _CHECKSUMS_MAGIC:
            return False
        chunk_size = int.from_bytes(checksums.read(4))
        while chunk := data.read(chunk_size):
            if zlib.crc32(chunk).to_bytes(4) != checksums.read(4):
                return False
        return chunk_size > 0 and not checksums.read(1)


def notes_folder() -> Path:
    """Return where the size and time of each file that a driver wrote are kept."""
    return platformdirs.user_cache_path("mrlab") / "written-by-java"


def _note_of(file: Path) -> Path:
    name = hashlib.sha256(os.fsencode(file)).hexdigest()[:32]
    return notes_folder() / name


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}"
