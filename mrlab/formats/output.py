"""A job's output folder, which appears whole or not at all. Mirrors FileOutputCommitter."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from mrlab.errors import OutputError, WritableError, brief
from mrlab.formats.listing import PathName
from mrlab.formats.parts import PartFormat
from mrlab.settings import Conf


class Output:
    """Part files, written out of sight by any process, then published with `_SUCCESS`."""

    def __init__(
        self,
        folder: PathName,
        format: str = "text",
        codec: str | None = None,
        conf: Conf | None = None,
    ) -> None:
        self.folder = destination(folder)
        self.format = PartFormat.of(format, codec, conf or Conf())
        self._hidden = hidden_beside(self.folder)

    def __enter__(self) -> Self:
        refuse_existing(self.folder)
        with writing(self.folder):
            self._hidden.mkdir()
        return self

    def write(self, name: str, keys: Sequence[Any], values: Sequence[Any]) -> Path:
        """Write one part, and return the path that it will have once it is published."""
        if name.startswith(("_", ".")) or not set(name).isdisjoint("/\\:\0"):
            raise OutputError(f"A part cannot be called {brief(name)}. Use letters and digits.")
        name += self.format.suffix
        try:
            data = self.format.encode(keys, values)
        except WritableError as error:
            raise OutputError(f"Cannot write {self.folder / name}: {error}") from None
        with writing(self.folder):
            (self._hidden / name).write_bytes(data)
        return self.folder / name

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                with writing(self.folder):
                    (self._hidden / "_SUCCESS").touch()
                    _publish(self._hidden, self.folder)
        finally:
            shutil.rmtree(self._hidden, ignore_errors=True)


def destination(name: PathName) -> Path:
    """Return a path that means the same in every process."""
    if not isinstance(name, str | os.PathLike) or name == "" or "\0" in os.fspath(name):
        raise OutputError(f"An output is named by a str or a Path, not by {brief(name)}.")
    if "://" in os.fspath(name):
        raise OutputError(
            f"mrlab writes to local folders, not to {brief(name)}. Give a plain path."
        )
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (pathlib's raises for ~draft)


def hidden_beside(target: Path) -> Path:
    """Return an unused name that no job lists, on the same disk as `target`."""
    home = next((folder for folder in target.parents if os.path.lexists(folder)), target)
    return home / f"_temporary-{uuid.uuid4().hex}"


def write_whole(target: Path, chunks: Iterable[bytes]) -> None:
    """Write one new file, which appears whole or not at all."""
    hidden = hidden_beside(target)
    try:
        with writing(target):
            with hidden.open("wb") as file:
                file.writelines(chunks)
            _publish(hidden, target)
    finally:
        if hidden.exists():
            hidden.unlink()


def _publish(hidden: Path, target: Path) -> None:
    """Give a finished file or folder its name, in one step."""
    refuse_existing(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    hidden.rename(target)


def refuse_existing(target: Path) -> None:
    """Protect earlier results, as Hadoop does."""
    if os.path.lexists(target):
        raise OutputError(
            f"The output {target} already exists. Like Hadoop, mrlab never overwrites a result.\n"
            "Choose another name, or delete it first."
        )


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Name the output in whatever the disk objects to."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write {target}: {error.strerror}.") from None
