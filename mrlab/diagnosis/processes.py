"""Stand in for another Python process, where `hash` gives other numbers for the same text."""

import builtins
import dataclasses
import datetime
import hashlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from mrlab.engine.origins import is_student_file


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def in_process(number: int) -> Iterator[list[Any]]:
    """Salt the student's own calls of `hash`, and yield a list that notes one which it changed.

    What the block prints is dropped: a `print` in a mapper would be heard hundreds of times.
    """
    real, salted = builtins.hash, list[Any]()

    def stand_in(value: Any, /) -> int:
        caller = sys._getframe(1).f_code
        code = real(value)
        # A dict that was filled earlier must still find its keys, so `__hash__` is left alone.
        if caller.co_name == "__hash__" or not is_student_file(caller.co_filename):
            return code
        if not _holds_text(value):
            return code
        salted[:] = [value]
        digest = hashlib.blake2b(ascii((number, _plain(value))).encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    builtins.hash = stand_in
    try:
        with redirect_stdout(_Nowhere()), redirect_stderr(_Nowhere()):
            yield salted
    finally:
        builtins.hash = real


def _plain(value: Any) -> Any:
    """Return a form that prints the same for values that are equal."""
    if dataclasses.is_dataclass(value):
        value = tuple(getattr(value, f.name) for f in dataclasses.fields(value) if f.compare)
    if isinstance(value, frozenset):
        return tuple(sorted(map(ascii, map(_plain, value))))
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


def _holds_text(value: Any) -> bool:
    """Python salts the hashes of text, bytes and dates, and so of whatever holds one."""
    if dataclasses.is_dataclass(value):
        value = _plain(value)
    if isinstance(value, tuple | frozenset):
        return any(map(_holds_text, value))
    return isinstance(value, str | bytes | datetime.date)
