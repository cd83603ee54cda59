"""Words javac's errors: each with the student's line, and a hint where students often stumble."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mrlab.errors import JobError, MRLabError, UnavailableError, plural
from mrlab.java.sources import UNREADABLE, SourceFile

_MOST_SHOWN = 3
_IMPORTED = re.compile(r"\s*import\s+(?:static\s+)?([\w.]+)")
_NO_PACKAGE = "compiler.err.doesnt.exist"
# Every job has these packages, so a name in them that javac cannot find is misspelt.
_ALWAYS_THERE = re.compile(r"java\.|org\.apache\.hadoop\.(conf|fs|io|mapred|mapreduce|util)\b")

_OLD_API, _NEW_API = "org.apache.hadoop.mapred.", "org.apache.hadoop.mapreduce."
_TWO_APIS = (
    "Hadoop has two APIs, with classes of the same names. A Job needs those under "
    "org.apache.hadoop.mapreduce, and a JobConf those in org.apache.hadoop.mapred. "
    "Check the imports."
)
_NO_OVERRIDE = (
    "The parameters must have the types that stand after `extends`. A reducer's are "
    "(key, Iterable<value>, Context): Iterable, not Iterator."
)
_HINTS = {  # by javac's own name for the error
    "compiler.err.method.does.not.override.superclass": _NO_OVERRIDE,
    "compiler.err.unreported.exception.need.to.catch.or.throw": (
        "A method that calls context.write needs: throws IOException, InterruptedException"
    ),
    "compiler.err.cant.resolve.location": "Check its spelling, and that a class has its import.",
    "compiler.err.illegal.char": "Code from a slide or a PDF often has curly quotes. Retype them.",
}


class CompileError(JobError):
    """A student's Java does not compile."""


class LibraryMissing(UnavailableError):
    """A student's Java imports a library that is not on the classpath."""


def compile_error(
    errors: Sequence[Mapping[str, Any]], files: Mapping[str, SourceFile]
) -> MRLabError | None:
    """Return the error to raise for what javac said, or None if the files are sound."""
    for file in files.values():
        if UNREADABLE in file.code:
            line = file.code[: file.code.index(UNREADABLE)].count("\n") + 1
            return UnavailableError(
                f"{file.path.name} line {line} has a character that is not in UTF-8, so it could "
                f"be read in several ways. Save the file as UTF-8.\n    {file.line(line).strip()}"
            )
    if not errors:
        return None
    missing = [error for error in errors if _imports_missing_library(error, files)]
    shown = [_describe(error, files) for error in (missing or errors)[:_MOST_SHOWN]]
    if missing:
        return LibraryMissing(
            "\n".join(["The job imports a library that is not on the classpath.", *shown])
            + "\nName its jar with --classpath.",
            python_advice=' In Python, write classpath=["library.jar"].',
        )
    if len(errors) > _MOST_SHOWN:
        shown.append(f"And {plural(len(errors) - _MOST_SHOWN, 'more error')}.")
    return CompileError("\n".join(["The Java does not compile.", *shown]))


def _imports_missing_library(error: Mapping[str, Any], files: Mapping[str, SourceFile]) -> bool:
    if error["code"] != _NO_PACKAGE or error["file"] not in files:
        return False
    imported = _IMPORTED.match(files[error["file"]].line(error["line"]))
    return imported is not None and not _ALWAYS_THERE.match(imported[1])


def _describe(error: Mapping[str, Any], files: Mapping[str, SourceFile]) -> str:
    first, *rest = _without_packages(error["message"]).splitlines()
    if error["file"] not in files or error["line"] < 1:
        return first
    file = files[error["file"]]
    code = file.line(error["line"]).expandtabs(8).rstrip()  # as javac counts columns
    indent = len(code) - len(code.lstrip())
    lines = [
        f"{file.path.name} line {error['line']}: {first}",
        f"    {code.lstrip()}",
        f"    {' ' * (error['column'] - 1 - indent)}^",
        *(f"  {line.strip()}" for line in rest[:4]),
    ]
    if _OLD_API in error["message"] and _NEW_API in error["message"]:
        lines.append(f"  {_TWO_APIS}")
    elif error["code"] in _HINTS:
        lines.append(f"  {_HINTS[error['code']]}")
    return "\n".join(lines)


def _without_packages(message: str) -> str:
    return re.sub(r"\b(?:java\.\w+|org\.apache\.hadoop\.io)\.(?=[A-Z])", "", message)
