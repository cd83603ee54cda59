"""Linux's Landlock: a process gives up the right to write, for itself and for its children."""

import ctypes
import os
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. The calls have the same numbers on every processor.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _REMOVE_OR_MAKE, _MOVE, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000

_FIRST_TO_ALLOW_MOVES, _FIRST_TO_STOP_TRUNCATION = 2, 3  # versions


def version() -> int:
    """Return the version of Landlock on this computer, or 0 if there is none."""
    if sys.platform != "linux":
        return 0
    number: int = ctypes.CDLL(None).syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION)
    return max(number, 0)


def is_complete() -> bool:
    """Say whether `write_only_in` stops every way of changing what a file holds."""
    return version() >= _FIRST_TO_STOP_TRUNCATION


def write_only_in(folders: Sequence[Path]) -> None:
    """Let this process, and all that it starts, write only under these folders, if Landlock can."""
    if version() < _FIRST_TO_ALLOW_MOVES:
        return
    rights = _WRITE_FILE | _REMOVE_OR_MAKE | _MOVE
    if is_complete():
        rights |= _TRUNCATE
    libc = ctypes.CDLL(None)
    handled = struct.pack("=Q", rights)
    rules = libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)
    for folder in folders:
        descriptor = os.open(folder, os.O_RDONLY)
        libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(_RESTRICT_SELF, rules, 0)
    os.close(rules)
