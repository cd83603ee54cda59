"""The methods of Java and its libraries that can destroy a file, and how each is checked.

`redirects.py` has a student's call of one send its arguments here first, each as text.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mrlab.java.guard import Guard

Arguments = Sequence[str]  # the first of a method of an object is that object
Check = Callable[[Guard, Arguments], None]


def _delete(guard: Guard, arguments: Arguments) -> None:
    guard.check_delete(Path(arguments[0]))


def _delete_all(guard: Guard, arguments: Arguments) -> None:
    """Some of these follow a link to a folder."""
    guard.check_destroy((guard.home / arguments[0]).resolve())


def _write(guard: Guard, arguments: Arguments) -> None:
    file, *options = arguments
    if "true" in options or _has_option(options, "APPEND"):
        guard.check_append(Path(file))
    elif not (_has_option(options, "CREATE_NEW") and (guard.home / file).exists()):
        guard.check_write(Path(file))


def _open_for_any_use(guard: Guard, arguments: Arguments) -> None:
    mode = arguments[1]
    if mode.startswith("rw") or _has_option([mode], "WRITE") or _has_option([mode], "APPEND"):
        _write(guard, arguments)


def _write_second(guard: Guard, arguments: Arguments) -> None:
    guard.check_write(Path(arguments[1]))


def _copy(guard: Guard, arguments: Arguments) -> None:
    guard.check_copy(Path(arguments[0]), Path(arguments[1]))


def _copy_into(guard: Guard, arguments: Arguments) -> None:
    source = Path(arguments[0])
    guard.check_copy(source, Path(arguments[1], source.name))


def _copy_with_options(guard: Guard, arguments: Arguments) -> None:
    """Unless it is told to replace a file, Java itself refuses to."""
    _, target, *options = arguments
    if _has_option(options, "REPLACE_EXISTING") or not (guard.home / target).exists():
        _write_second(guard, arguments)


def _move_with_options(guard: Guard, arguments: Arguments) -> None:
    if _has_option(arguments[2:], "ATOMIC_MOVE"):  # which replaces a file without being told to
        _write_second(guard, arguments)
    _copy_with_options(guard, arguments)
    guard.check_change(Path(arguments[0]))


def _rename(guard: Guard, arguments: Arguments) -> None:
    guard.check_change(Path(arguments[0]))
    _write_second(guard, arguments)


def _has_option(arguments: Arguments, option: str) -> bool:
    """Options come as Java prints a list: [CREATE, APPEND]."""
    return any(option in argument.strip("[]").split(", ") for argument in arguments)


CONSTRUCTOR = "<init>"

# By class and method. Every overload is checked.
CHECKS: Mapping[str, Mapping[str, Check]] = {
    "java.io.File": {"delete": _delete, "renameTo": _rename},
    "java.io.FileOutputStream": {CONSTRUCTOR: _write},
    "java.io.FileWriter": {CONSTRUCTOR: _write},
    "java.io.PrintStream": {CONSTRUCTOR: _write},
    "java.io.PrintWriter": {CONSTRUCTOR: _write},
    "java.io.RandomAccessFile": {CONSTRUCTOR: _open_for_any_use},
    "java.lang.ProcessBuilder": {"redirectOutput": _write_second, "redirectError": _write_second},
    "java.nio.channels.FileChannel": {"open": _open_for_any_use},
    "java.nio.file.Files": {
        "copy": _copy_with_options,
        "delete": _delete,
        "deleteIfExists": _delete,
        "move": _move_with_options,
        "newBufferedWriter": _write,
        "newByteChannel": _open_for_any_use,
        "newOutputStream": _write,
        "write": _write,
        "writeString": _write,
    },
    "org.apache.hadoop.fs.FileUtil": {
        "fullyDelete": _delete_all,
        "fullyDeleteContents": _delete_all,
    },
    "org.apache.commons.io.FileUtils": {
        "cleanDirectory": _delete_all,
        "copyDirectory": _copy,
        "copyDirectoryToDirectory": _copy_into,
        "copyFile": _copy,
        "copyFileToDirectory": _copy_into,
        "copyInputStreamToFile": _write_second,
        "delete": _delete,
        "deleteDirectory": _delete_all,
        "deleteQuietly": _delete_all,
        "forceDelete": _delete_all,
        "openOutputStream": _write,
        "write": _write,
        "writeByteArrayToFile": _write,
        "writeLines": _write,
        "writeStringToFile": _write,
    },
    "org.apache.commons.io.file.PathUtils": {
        "cleanDirectory": _delete_all,
        "delete": _delete_all,
        "deleteDirectory": _delete_all,
        "deleteFile": _delete,
    },
    "com.google.common.io.MoreFiles": {
        "deleteDirectoryContents": _delete_all,
        "deleteRecursively": _delete_all,
    },
}


def check_call(guard: Guard, method: str, arguments: Arguments) -> None:
    """Check a call of a method such as "java.io.File.delete"."""
    owner, _, name = method.rpartition(".")
    CHECKS[owner][name](guard, arguments)
