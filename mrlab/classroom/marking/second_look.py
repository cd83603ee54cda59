"""Signs, in how an answer failed, that it may be right all the same. A person must mark those."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrlab.classroom.exercises.cases import Case
from mrlab.classroom.exercises.comparison import as_number
from mrlab.classroom.exercises.exercise import Exercise
from mrlab.classroom.exercises.grader import Grader
from mrlab.classroom.exercises.verdicts import Checked, Verdict
from mrlab.errors import brief
from mrlab.job import Run
from mrlab.trials.trial import Conditions

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[^\W_]+")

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
    if error := dict(verdict.view.paragraphs).get("error"):
        if _FINE_IN_PYTHON_2.search(error) and _may_be_python_2(files):
            return f"It may have been written for Python 2, which does not fail here. {error}"
        return ""
    if not (isinstance(exercise, Exercise) and verdict.view.records):
        return ""

    grader = Grader(exercise._spec, answer, exercise.seconds)
    if not grader.gives_text:  # so its pairs are compared as they are, and have no layout
        return ""
    case = grader.attempt(verdict.view.records, Conditions())
    if case.is_right or case.error or not case.expected:
        return ""
    if not case.got and isinstance(case.run, Run) and case.run.named_outputs:
        return "It writes its result only to named outputs, which the exercise does not read."
    if _differs_only_in_layout(case, case.expected):
        missing, extra = case.comparison.unmatched(case.expected, case.got)
        return (
            "On a small input, its result has the right words and numbers in another layout: "
            f"{brief(extra[:1])} for {brief(missing[:1])}. Did the task state the layout?"
        )
    return ""


def _may_be_python_2(files: Sequence[Path]) -> bool:
    texts = [file.read_text("utf-8-sig", "replace") for file in files]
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
    pairs = (item for item in case.got if isinstance(item, tuple) and len(item) == 2)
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
