"""The scratch folder in which one run of `from_java` works, and the input files that it reads.

The explorer and `diagnose` run a driver many times, so it must leave nothing behind and destroy
nothing. It gets a copy of each file that it names, and may change only its own folder.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mrlab.errors import InputError, JobError, brief
from mrlab.formats.codecs import codec_of
from mrlab.inputs.base import Records, Split
from mrlab.inputs.files import FileSplit
from mrlab.inputs.lines import LineReader
from mrlab.java.places import fixed_path, words_of
from mrlab.java.recording import SplitRecord
from mrlab.java.request import Piece
from mrlab.writables import to_text

INPUT, OUTPUT = "{input}", "{output}"

_GLOB_SIGNS = re.compile(r"[\[\]{}*?,:\\]")  # Hadoop gives these a meaning in a path
_NAMED_INPUT = re.compile(re.escape(INPUT) + r"/([^,#*?{]+)(?:$|[,#])")


@dataclass(frozen=True)
class StagedInput:
    """An input as Hadoop is to find it."""

    path: str  # what {input} stands for
    files: set[Path]
    pieces: list[Piece]
    splits: list[Split]  # the one that each piece stands for

    def split_for(self, made: SplitRecord) -> Split | None:
        """Return the split that has the same records as one of Hadoop's, if there is one."""
        if made.asked is not None:
            return self.splits[made.asked]
        return self._by_range.get((str(made.path), made.start, made.length))

    @cached_property
    def _by_range(self) -> dict[tuple[str, int, int], Split]:
        ranges = ((piece["path"], piece["start"], piece["length"]) for piece in self.pieces)
        return dict(zip(ranges, self.splits))


class Workspace:
    """A JVM's working folder, emptied, with places for the input, the output and the root."""

    def __init__(self, home: Path, scratch: Path) -> None:
        self.home, self._own = home, scratch / "run"
        for entry in home.iterdir():  # the folder itself must stay, since the JVM is in it
            _remove(entry)
        _remove(self._own)
        self._own.mkdir()
        self.output = self._own / "output"
        self.copies: list[Path] = []
        self.results: list[Path] = []  # the copies of folders that earlier jobs wrote

    def copy_root(self, root: Path, args: Sequence[str], literals: Iterable[str]) -> Path:
        """Return a copy of the folder that stands for a cluster's file system."""
        copy = self._own / "root"
        self._copy(root, copy)
        for path in filter(None, map(fixed_path, words_of([*args, *literals]))):
            self._copy_name(path.lstrip("/"), root, copy)
        return copy

    def copy_named(
        self, args: Sequence[str], literals: Iterable[str], folders: Sequence[Path]
    ) -> None:
        """Copy in each file or folder that has a relative name in the arguments or the source."""
        for word in sorted(set(words_of([*args, *literals]))):
            for folder in folders:
                self._copy_name(word, folder, self.home)

    def _copy_name(self, word: str, folder: Path, copy: Path) -> None:
        name = Path(word.replace("\0", ""))
        is_inside = bool(name.parts) and not name.is_absolute() and ".." not in name.parts
        if (
            is_inside
            and len(word) < 200
            and (folder / name).exists()
            and not (copy / name).exists()
        ):
            self._copy(folder / name, copy / name)

    def _copy(self, source: Path, target: Path) -> None:
        if _is_result(source if source.is_dir() else source.parent):
            self.results.append(target if source.is_dir() else target.parent)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, ignore=_left_out, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, target)
        self.copies.append(target)

    def stage(self, splits: Sequence[Split], args: Sequence[str], is_folder: bool) -> StagedInput:
        """Use the splits' own files if Hadoop can read them, or else write their records."""
        if any(split.mapper for split in splits):
            raise JobError("A Java driver chooses its own mappers, with MultipleInputs.")
        needs_folder = is_folder or any(f"{INPUT}/" in arg for arg in args)
        if splits and all(map(_is_plain_file, splits)):
            staged = _in_place(splits, needs_folder)
            if staged:
                return staged
        named = [name for arg in args for name in _NAMED_INPUT.findall(arg)]
        return self._write(splits, named, needs_folder)

    def _write(self, splits: Sequence[Split], named: list[str], needs_folder: bool) -> StagedInput:
        folder = self._own / "input"
        folder.mkdir()
        files: dict[Path | None, Path] = {}
        pieces: list[Piece] = []
        kept: list[Split] = []
        for split in splits:
            if split.path not in files:
                files[split.path] = folder / _free_name(split.path, files.values())
            with files[split.path].open("ab") as file:
                first = file.tell()
                stop = first + file.write(
                    "".join(_lines(split.read())).encode(errors="surrogateescape")
                )
            # A split takes the lines that start after its first byte, and up to its last.
            path, start = str(files[split.path]), max(first - 1, 0)
            if first == 1:  # Hadoop would take a split at byte 0 for the file's first
                earlier = next(piece for piece in pieces if piece["path"] == path)
                earlier["length"] = stop - 1
            elif stop > first:
                pieces.append(Piece(path=path, start=start, length=stop - 1 - start))
                kept.append(split)
        for piece in {piece["path"]: piece for piece in pieces}.values():
            piece["length"] += 1  # a file's last split runs to its end
        for name in named:  # a sample may have no record of some file
            if not (folder / name).exists() and (folder / name).parent == folder:
                (folder / name).touch()
        is_one_file = len(files) == 1 and not needs_folder
        path = str(next(iter(files.values())) if is_one_file else folder)
        return StagedInput(path, set(folder.iterdir()), pieces, kept)


def _is_plain_file(split: Split) -> bool:
    if not (isinstance(split, FileSplit) and type(split.reader) is LineReader):
        return False
    return split.reader.encoding.name == "utf-8" and not _GLOB_SIGNS.search(
        str(split.path.absolute())
    )


def _in_place(splits: Sequence[Split], needs_folder: bool) -> StagedInput | None:
    paths = [Path(split.path or "").resolve() for split in splits]
    files, folder = set(paths), paths[0].parent
    listed = {each for each in folder.iterdir() if not each.name.startswith(("_", "."))}
    if len(files) == 1 and not needs_folder:
        path = str(paths[0])
    elif files == listed or (needs_folder and files <= listed):
        path = str(folder)
    elif needs_folder:
        return None
    else:  # as one glob, since a driver takes one path
        path = "/{" + ",".join(sorted(str(file).lstrip("/") for file in files)) + "}"
    pieces = [
        Piece(path=str(file), start=split.start, length=split.length)
        for file, split in zip(paths, splits)
    ]
    return StagedInput(path, files, pieces, list(splits))


def _lines(records: Records) -> Iterator[str]:
    """Write lines as they are, and pairs as a job's part file would have them."""
    for key, value in records:
        if isinstance(value, dict):
            raise InputError(
                f"A Java job reads files, and cannot be given a row such as {brief(value)}. "
                "Give it the file's name, or a list of lines."
            )
        sides = (
            [value] if records.are_lines else [each for each in (key, value) if each is not None]
        )
        yield "\t".join(map(to_text, sides)) + "\n"


def _free_name(origin: Path | None, taken: Iterable[Path]) -> str:
    """Keep a file's name, which a mapper may look at, but not a suffix that means compression."""
    name = "input.txt"
    if origin:
        name = _GLOB_SIGNS.sub("-", origin.stem if codec_of(origin) else origin.name)
    names = {path.name for path in taken}
    return f"{len(names)}-{name}" if name in names else name


def _is_result(path: Path) -> bool:
    return (path / "_SUCCESS").exists()


def _left_out(folder: str, names: list[str]) -> list[str]:
    """An earlier job's output is copied only if it is named itself."""
    return [name for name in names if name.startswith(".") or _is_result(Path(folder, name))]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
