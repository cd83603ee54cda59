"""A job's output folder, which appears whole or not at all. Mirrors FileOutputCommitter."""

import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from mrlab.errors import OutputError, brief
from mrlab.formats import text
from mrlab.formats.codecs import codec_named
from mrlab.settings import Conf

_FORMAT = "mapreduce.job.outputformat.class"
_SEPARATOR = "mapreduce.output.textoutputformat.separator"
_COMPRESS = "mapreduce.output.fileoutputformat.compress"
_CODEC = _COMPRESS + ".codec"

_FORMATS = ("text",)


class Output:
    """Part files, written out of sight by any process, then published with `_SUCCESS`."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        format: str = "text",
        codec: str | None = None,
        conf: Conf | None = None,
    ) -> None:
        if not isinstance(folder, str | os.PathLike):
            raise OutputError(f"An output folder is a str or a Path, not {brief(folder)}.")
        self.folder = Path(folder).expanduser().absolute()
        self._conf = conf or Conf()
        self.format = format
        self._codec = codec_named(codec) if codec else None
        self._hidden = hidden_beside(self.folder)

    def __enter__(self) -> Self:
        refuse_existing(self.folder)
        with writing(self.folder):
            self._hidden.mkdir()
        return self

    def write(self, name: str, keys: Sequence[Any], values: Sequence[Any]) -> Path:
        """Write one part, and return the path that it will have once it is published."""
        data = text.encode(keys, values, str(self._conf.get(_SEPARATOR, "\t")))
        if self._codec:
            name, data = name + self._codec.suffix, self._codec.compress(data)
        with writing(self.folder):
            (self._hidden / name).write_bytes(data)
        return self.folder / name

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                with writing(self.folder):
                    (self._hidden / "_SUCCESS").touch()
                    publish(self._hidden, self.folder)
        finally:
            shutil.rmtree(self._hidden, ignore_errors=True)


def hidden_beside(target: Path) -> Path:
    """Return an unused name that no job lists, on the same disk as `target`."""
    home = next((folder for folder in target.parents if os.path.lexists(folder)), target)
    return home / f"_temporary-{uuid.uuid4().hex}"


def publish(hidden: Path, target: Path) -> None:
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
