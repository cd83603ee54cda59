"""What every reader of a file shares: its bytes, the words for damage, and the inflation limit."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.errors import InputError, JobError
from mrlab.settings import Conf

Buffer = bytes | bytearray | mmap.mmap

LIMIT_SETTING = "mrlab.limit.inflate.mb"
_DEFAULT_LIMIT_MB = 512


class Damage(Exception):
    """Bytes are not what their format says. `opened` adds the file's name and a next step."""


class Inflation(Exception):
    """Compressed bytes would grow past the limit."""


def inflation_limit(conf: Conf) -> int:
    """Return the number of bytes that one split may decompress to."""
    megabytes = conf.get_float(LIMIT_SETTING, _DEFAULT_LIMIT_MB)
    if not 0 < megabytes < 2**40:
        raise JobError(f"The setting {LIMIT_SETTING!r} must be above 0, not {megabytes}.")
    return int(megabytes * 2**20)


@contextmanager
def opened(path: Path) -> Iterator[Buffer]:
    """Give a file's bytes without loading them, and name the file in whatever goes wrong."""
    try:
        with path.open("rb") as file:
            if not path.stat().st_size:
                yield b""  # an empty file cannot be mapped
                return
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                yield data
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except Damage as damage:
        raise InputError(
            f"Cannot read {path}: {damage}.\n"
            "The file is damaged, or is not what it is read as. Copy or write it again."
        ) from None
    except Inflation:
        raise InputError(
            f"{path} inflates past the limit for one split ({_DEFAULT_LIMIT_MB} MB by default).\n"
            f"If you trust the file and have the memory, raise {LIMIT_SETTING!r} in conf."
        ) from None


class Cursor:
    """A position in bytes that nobody vouches for: no length field is believed unchecked."""

    def __init__(self, data: Buffer, position: int = 0) -> None:
        self.data, self.position = data, position

    @property
    def left(self) -> int:
        """The number of bytes not yet taken."""
        return len(self.data) - self.position

    def take(self, count: int) -> bytes:
        """Return the next `count` bytes."""
        if not 0 <= count <= self.left:
            raise Damage(
                f"it is cut short or has a false length ({count:,} bytes are wanted "
                f"at byte {self.position:,}, where {self.left:,} are left)"
            )
        self.position += count
        return bytes(self.data[self.position - count : self.position])

    def int32(self) -> int:
        """Return the next four bytes as Java's int."""
        return int.from_bytes(self.take(4), signed=True)
