"""Copies of files as they were, and a quick way to tell which have changed since."""

import hashlib
import shutil
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from io import SEEK_END
from pathlib import Path
from typing import IO, NamedTuple

_CHUNK = 1 << 20


class Stamp(NamedTuple):
    """What tells, without reading a file, that it has been written to."""

    size: int
    permissions: int
    modified: int
    status_changed: int

    @classmethod
    def of(cls, file: Path) -> "Stamp | None":
        """Return a file's stamp, or None if it is gone or is no ordinary file."""
        try:
            facts = file.lstat()
        except OSError:
            return None
        if not stat.S_ISREG(facts.st_mode):
            return None
        return cls(facts.st_size, stat.S_IMODE(facts.st_mode), facts.st_mtime_ns, facts.st_ctime_ns)


@dataclass
class _Original:
    start: int  # in the store
    digest: bytes
    stamp: Stamp


class Originals:
    """The copies lie end to end in `store`, an open file that needs no name for others to find."""

    def __init__(self, store: IO[bytes]) -> None:
        self._store = store
        self._kept: dict[Path, _Original] = {}

    def keep(self, files: Iterable[Path]) -> None:
        """Copy these files as they are now."""
        for file in files:
            stamp, digest = Stamp.of(file), _digest(file)
            if stamp and digest and file not in self._kept:
                self._kept[file] = _Original(self._store.seek(0, SEEK_END), digest, stamp)
                with file.open("rb") as opened:
                    shutil.copyfileobj(opened, self._store)
        self._store.flush()  # or a forked process would inherit what is still to be written

    def changed(self, files: Iterable[Path]) -> list[Path]:
        """Return those of these files that were kept, and are no longer as they were."""
        return [file for file in files if file in self._kept and self._has_changed(file)]

    def write(self, file: Path, target: Path) -> None:
        """Write the original of a file to a path, which may be its own."""
        original = self._kept[file]
        size = original.stamp.size
        target.parent.mkdir(parents=True, exist_ok=True)
        self._store.seek(original.start)
        with target.open("wb") as written:
            for done in range(0, size, _CHUNK):
                written.write(self._store.read(min(_CHUNK, size - done)))
        target.chmod(original.stamp.permissions)

    def _has_changed(self, file: Path) -> bool:
        original, stamp = self._kept[file], Stamp.of(file)
        if stamp == original.stamp:
            return False
        if stamp is None or stamp.permissions != original.stamp.permissions:
            return True
        if _digest(file) != original.digest:
            return True
        original.stamp = stamp  # it was only touched, or has been put back
        return False


def _digest(file: Path) -> bytes | None:
    """Return None for a file that cannot be read."""
    if not file.is_file():
        return None
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").digest()
    except OSError:
        return None
