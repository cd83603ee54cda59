"""Copy and unpack what was handed in, within limits, and never to a place outside its folder."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from mrlab.errors import InputError

# What editors, version control and operating systems leave beside a student's own files.
_CLUTTER = (
    ".*",
    "__MACOSX",
    "__pycache__",
    "desktop.ini",
    "node_modules",
    "site-packages",
    "Thumbs.db",
    "venv",
)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar(-\d+| \(\d+\))?\.(gz|bz2|xz)|7z|rar)$", re.IGNORECASE)
# Added to get a file past an upload form, or by a browser that saved it.
_ADDED_SUFFIX = re.compile(r"((?<=\.py)|(?<=\.java)|(?<=\.ipynb))\.(txt|json)$", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_DEEPEST = 3  # archives inside archives
_MOST_FOLDERS = 50  # in one path
_MOST_SKIPPED = 10  # times the allowance: a tar file's clutter must be unpacked to be passed
_CHUNK = 1 << 20

# A file's path in its archive or folder, and a function that opens it.
Member = tuple[str, Callable[[], IO[bytes]]]


@dataclass
class Allowance:
    """How much may be unpacked. Bytes are counted as they come, since an archive may lie."""

    megabytes: int
    files: int
    _bytes_used: int = 0
    _files_used: int = 0

    def use(self, *, files: int = 0, size: int = 0) -> None:
        """Count some files or bytes, and refuse to go past a limit."""
        self._files_used += files
        self._bytes_used += size
        if self._files_used > self.files:
            raise InputError(f"there are more than {self.files:,} files")
        if self._bytes_used > self.megabytes * 2**20:
            raise InputError(f"there is more than {self.megabytes:,} MB")


def is_clutter(name: str) -> bool:
    """Say whether a file or folder of this name is never part of an answer."""
    return any(fnmatch(name, pattern) for pattern in _CLUTTER)


def is_archive(path: Path) -> bool:
    """Say whether a file is named as an archive, even of a kind that cannot be opened."""
    return path.is_file() and bool(_ARCHIVE.search(path.name))


def bare_name(path: Path) -> str:
    """Return a name without its suffix, which in `ann.tar.gz` has two parts."""
    if path.is_dir():
        return path.name
    return _ARCHIVE.sub("", path.name) if is_archive(path) else path.stem


def real_name(path: Path) -> str:
    """Return a file's name as its author meant it: `wc.py` for `wc.py.txt`."""
    return _ADDED_SUFFIX.sub("", path.name)


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, without clutter."""
    found = (path for path in folder.iterdir() if not is_clutter(path.name))
    return sorted(found, key=lambda path: (path.name.casefold(), path.name))


def files_in(folder: Path) -> list[Path]:
    """Return the files at any depth. A link to a folder is not followed."""
    found = []
    for path in entries(folder):
        if path.is_file():
            found.append(path)
        elif path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            found += files_in(path)
    return found


def copy(source: Path, target: Path, allowance: Allowance) -> None:
    """Copy a file to the path `target`, or a folder's files into the folder `target`."""
    try:
        if source.is_dir():
            for file in files_in(source):
                _write(partial(_open, file), target / file.relative_to(source), allowance)
        else:
            _write(partial(_open, source), target, allowance)
    except (InputError, OSError) as error:
        raise InputError(f"{source.name} cannot be read: {_reason(error)}.") from None


def unpack(archive: Path, folder: Path, allowance: Allowance) -> None:
    """Write an archive's files into a folder. Links and devices are left out."""
    try:
        for name, opener in _members(archive, allowance.megabytes * _MOST_SKIPPED):
            parts = _safe_parts(name)
            if parts and not any(map(is_clutter, parts)):
                _write(opener, folder.joinpath(*parts), allowance)
    except (InputError, OSError, ValueError, NotImplementedError, *_DAMAGE) as error:
        raise InputError(f"{archive.name} cannot be opened: {_reason(error)}.") from None


def unpack_all(folder: Path, allowance: Allowance, depth: int = 1) -> Iterator[str]:
    """Unpack each archive in a folder into a new folder beside it. Yield why any could not be."""
    for archive in filter(is_archive, files_in(folder)):
        if depth > _DEEPEST:
            yield f"{archive.name} lies inside {_DEEPEST} other archives, and was not opened."
            continue
        target = unused(archive.with_name(bare_name(archive)))
        target.mkdir()
        try:
            unpack(archive, target, allowance)
        except InputError as error:
            yield str(error)
        else:
            yield from unpack_all(target, allowance, depth + 1)


def unused(path: Path) -> Path:
    """Return this path, or else the first like it that does not exist."""
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_name(f"{path.stem} ({number}){path.suffix}")
    return free


def _members(archive: Path, megabytes: int) -> Iterator[Member]:
    """Tell an archive's kind by its content, as a tar file is often renamed to be accepted."""
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                if entry.offset_data + entry.size > megabytes * 2**20:
                    raise InputError(f"there is more than {megabytes:,} MB")
                if entry.isfile():
                    yield entry.name, cast(Callable[[], IO[bytes]], partial(tar.extractfile, entry))
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for member in zipped.infolist():
                if member.flag_bits & 0x1:
                    raise InputError("it needs a password")
                if not member.filename.endswith(("/", "\\")):
                    yield member.filename, partial(zipped.open, member)
    else:
        raise InputError("it is damaged, or is neither a zip file nor a tar file")


def _safe_parts(name: str) -> list[str]:
    r"""Cut a path into its names, without a root or a drive. PowerShell writes backslashes.

    >>> _safe_parts(r"C:\week 1\wc.py"), _safe_parts("/home/./wc.py")
    (['week 1', 'wc.py'], ['home', 'wc.py'])
    """
    relative = re.sub(r"^([A-Za-z]:)?/+", "", name.replace("\\", "/"))
    parts = PurePosixPath(relative).parts
    if ".." in parts:
        raise InputError(f"the path {name!r} leads out of it")
    if len(parts) > _MOST_FOLDERS:
        raise InputError(f"a file lies more than {_MOST_FOLDERS} folders deep")
    return [part.replace(":", "_") for part in parts]  # on Windows, a colon would name a drive


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _write(opener: Callable[[], IO[bytes]], target: Path, allowance: Allowance) -> None:
    allowance.use(files=1)
    target.parent.mkdir(parents=True, exist_ok=True)
    target = unused(target.with_name(real_name(target)))
    with opener() as source, target.open("xb") as written:
        while chunk := source.read(_CHUNK):
            allowance.use(size=len(chunk))
            written.write(chunk)
    target.chmod(0o755)  # a script must be free to run, and a zip file often forgets that it was


def _reason(error: Exception) -> str:
    if isinstance(error, _DAMAGE):
        return "it is damaged"
    return getattr(error, "strerror", None) or str(error)
