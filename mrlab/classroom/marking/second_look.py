"""Signs, in how an answer failed, that it may be right all the same. A person must mark those."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from mrlab.classroom.exercises.cases import Case
from mrlab.classroom.exercises.comparison import as_number
from mrlab.classroom.exercises.exercise import Exercise
from mrlab.classroom.exercises.grader import Grader
from mrlab.classroom.exercises.verdicts import Checked, Verdict
from mrlab.errors import brief
from mrlab.inputs.base import is_pair
from mrlab.job import Run
from mrlab.trials.trial import Conditions

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[^\W_]+")

_OPENS_FILE = re.compile(r"^[^#\n]*\b(open|textFile)\(", re.MULTILINE)
_OPENS_TO_WRITE = re.compile(r"""\bopen\(.*["'][wa][bt+]*["']""")
_TAKES_INPUT = re.compile(  # itself, or as a job that mrlab runs
    r"^[^#\n]*\b(stdin|fileinput|input\(|open\(0|argparse|argv(?!\[2)|mrlab)", re.MULTILINE
)

# Errors from code that Python 2 runs without any. In Python 3 they can also be plain mistakes.
_FINE_IN_PYTHON_2 = re.compile(
    r"object has no attribute 'next'|'str' object has no attribute 'decode'"
    r"|translate\(\) takes exactly one argument"
    r"|'(dict_keys|dict_values|dict_items|map|filter|zip)' (object|has no len)"
    r"|not supported between instances of .*'NoneType'"
    r"|for %: 'NoneType' and|'NoneType' object has no attribute 'format'"  # print("%s") % word
)
_RUNS_WITHOUT_MRLAB = re.compile(r"\bstdin\b|\bfileinput\b|\bMRJob\b")
_IS_PYTHON_3 = re.compile(r"""\A#!.*python3|(?<![%.'"\w])f["']|\bimport mrlab|\bfrom mrlab""")


def excuse_for(verdict: Verdict, exercise: Checked, answer: object, files: Sequence[Path]) -> str:
    """Say why an answer that failed on the input which its verdict shows may yet be right."""
    if not verdict.is_marked:
        return ""
    python = {
        file.name: file.read_text("utf-8-sig", "replace")
        for file in files
        if file.suffix.lower() in (".py", ".ipynb") and file.exists()
    }
    if error := dict(verdict.view.paragraphs).get("error"):
        if _FINE_IN_PYTHON_2.search(error) and _may_be_python_2(python.values()):
            return f"It may have been written for Python 2, which does not fail here. {error}"
        return ""
    if not (isinstance(exercise, Exercise) and verdict.view.records):
        return ""

    grader = Grader(exercise.specification, answer, exercise.seconds)
    if not grader.gives_text:  # so its pairs are compared as they are, and have no layout
        return ""
    case = grader.attempt(verdict.view.records, Conditions())
    if case.is_right or case.error or not case.expected:
        return ""
    for name, text in python.items():
        if _OPENS_FILE.search(text) and not _TAKES_INPUT.search(text):
            return f"{name} reads a file of its own, and not the input that it is given."
    if not case.got and _writes_other_files(case, python.values()):
        return "It emits nothing, but writes files of its own, which the exercise does not read."
    if _differs_only_in_layout(case, case.expected):
        missing, extra = case.comparison.unmatched(case.expected, case.got)
        return (
            "On a small input, its result has the right words and numbers in another layout: "
            f"{brief(extra[:1])} for {brief(missing[:1])}. Did the task state the layout?"
        )
    return ""


def _writes_other_files(case: Case, texts: Collection[str]) -> bool:
    has_named_outputs = isinstance(case.run, Run) and bool(case.run.named_outputs)
    return has_named_outputs or any(map(_OPENS_TO_WRITE.search, texts))


def _may_be_python_2(texts: Collection[str]) -> bool:
    return any(map(_RUNS_WITHOUT_MRLAB.search, texts)) and not any(map(_IS_PYTHON_3.search, texts))


def _differs_only_in_layout(case: Case, expected: Sequence[Any]) -> bool:
    """Say whether a result is right but for spaces and punctuation, as `cat: 2` is for (cat, 2)."""
    if _takes_other_keys_from_input(case, expected):
        return False
    return case.comparison.are_equal(list(map(_words, expected)), list(map(_words, case.got)))


def _takes_other_keys_from_input(case: Case, expected: Sequence[Any]) -> bool:
    """If the input has "cat,", then the comma in that key is no layout. It was not taken off."""
    keys = [item[0] for item in expected if isinstance(item, tuple) and item]
    if any(isinstance(key, tuple) for key in keys):  # which a line must join with something
        return False
    pairs = (item for item in case.got if is_pair(item))
    own_keys = {str(key).strip() for key, value in pairs if value not in ("", None)}
    text = "\n".join(map(str, case.data)).casefold()
    return any(key.casefold() in text for key in own_keys - set(map(str, keys)))


def _words(item: object) -> tuple[object, ...]:
    """Return the words and numbers in an item of a result.

    >>> _words(("San Jose ", [" -2.50", "a.txt"]))
    ('San', 'Jose', -2.5, 'a', 'txt')
    """
    if isinstance(item, Mapping):
        item = list(item.items())
    if isinstance(item, tuple | list):
        return tuple(word for part in item for word in _words(part))
    return () if item is None else tuple(map(as_number, _WORD.findall(str(item))))
