"""A table's cells as numbers, text or None: decided once for each column, and never guessed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mrlab.errors import InputError, brief

_WHOLE = re.compile(r"[-+]?[0-9]+")
_NUMBER = re.compile(
    r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[Ii]nf|Infinity)"
)
_CODE = re.compile(r"0[0-9]+|\+[0-9]{8,}|[-+]?[0-9]{20,}")  # digits that a number would change
_REGIONAL = re.compile(  # 1,5 or 1,234.5 or 1.234,5 or 1 234 or 1,23,456
    r"[-+−]?(?:[0-9]*+[.,]?[0-9]++|[0-9]{1,3}(?:[,.'’ \xa0\u202f][0-9]{2,3})*"
    r"[,.'’ \xa0\u202f][0-9]{3}(?:[.,][0-9]++)?)(?:[eE][-+]?[0-9]++)?"
)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WITH_UNIT = re.compile(r"[-+(]?[$€£¥₹] ?-?[0-9][0-9.,]*\)?|[-+]?[0-9][0-9.,]*\s?[%$€£¥₹]")
_NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "\\n"})


@dataclass
class Column:
    """The cells under one name in one file. Equal cells share one string."""

    path: Path
    lines: Sequence[int]
    delimiter: str
    cells: list[str] = field(default_factory=list)
    distinct: dict[str, str] = field(default_factory=dict)

    def extend(self, cells: Sequence[str]) -> None:
        """Add cells at the bottom."""
        self.cells.extend(map(self.distinct.setdefault, cells, cells))


def is_number(text: str) -> bool:
    """Say whether text is a number as Python or Java would print one."""
    return bool(_NUMBER.fullmatch(text))


class _Unfit(Exception):
    """A cell, what is wrong with it, and what to do."""


@dataclass(frozen=True)
class Spelling:
    """How a file writes numbers and missing values, as far as the user has said."""

    decimal: str | None
    thousands: str | None
    missing: frozenset[str]

    def values(self, name: str, columns: Sequence[Column], stated: Any) -> dict[str, Any]:
        """Return the value of each distinct cell, looking at the column in every file at once."""
        cells = {cell: cell.strip() for column in columns for cell in column.distinct}
        texts = [text for text in dict.fromkeys(cells.values()) if text not in self.missing]
        try:
            if stated is None:
                commas = all(column.delimiter == "," for column in columns)
                values = self._inferred(texts, point_is_sure=commas)
            else:
                values = dict(zip(texts, map(self._parser(stated), texts)))
        except _Unfit as unfit:
            text, fault, fix = unfit.args
            raise InputError(
                f"{_find(text, columns)}: {brief(text)} in column {name!r} {fault}.\n"
                f"{fix} To keep the column as text, pass types={{{name!r}: str}}."
            ) from None
        return dict(zip(cells, map(values.get, cells.values())))

    def _inferred(self, texts: list[str], point_is_sure: bool) -> dict[str, Any]:
        plain = {text: self._plain(text) for text in texts if text.lower() not in _NO_NUMBER}
        others = [text for text, digits in plain.items() if not _NUMBER.fullmatch(digits)]
        if not plain or any(map(_CODE.fullmatch, plain)):
            return dict(zip(texts, texts))
        if others:
            _check_is_text(others, len(plain))
            return dict(zip(texts, texts))
        if all(map(_WHOLE.fullmatch, plain.values())):
            return dict(zip(plain, map(int, plain.values())))
        if not (point_is_sure or self.decimal or self.thousands):
            pointed = [text for text in plain if "." in text]
            if pointed and all(map(_MAYBE_THOUSANDS.fullmatch, pointed)):
                fix = (
                    "Pass decimal='.' for the first, or decimal=',', thousands='.' for the second."
                )
                raise _Unfit(pointed[0], "could be a fraction or some thousands", fix)
        return dict(zip(plain, map(float, plain.values())))

    def _plain(self, text: str) -> str:
        """Respell a number as Python reads it. What breaks the stated rules comes back empty."""
        if not (self.decimal or self.thousands):
            return text
        whole, point, fraction = text.partition(self.decimal or ".")
        if self.thousands:
            groups = whole.replace("\xa0", " ").replace("\u202f", " ").split(self.thousands)
            if len(groups) > 1 and (len(groups[-1]) != 3 or min(map(len, groups[1:])) < 2):
                return ""
            whole = "".join(groups)
        return "" if "." in whole else whole + "." * len(point) + fraction

    def _parser(self, stated: Callable[[str], Any]) -> Callable[[str], Any]:
        def parse(text: str) -> Any:
            try:
                if stated in (int, float):
                    return None if text.lower() in _NO_NUMBER else stated(self._plain(text))
                return _TRUTHS[text.lower()] if stated is bool else stated(text)
            except Exception as error:  # the user's function may raise anything
                wanted = getattr(stated, "__name__", "its type")
                fix = f"If it marks a missing value, pass missing=[{brief(text)}]."
                raise _Unfit(text, f"cannot be read by {wanted} ({error!r})", fix) from None

        return parse


_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _check_is_text(others: list[str], count: int) -> None:
    """A column that is mostly numbers must not turn into text unnoticed: "9" > "10"."""
    regional = [text for text in others if _REGIONAL.fullmatch(text)]
    with_unit = [text for text in others if _WITH_UNIT.fullmatch(text)]
    if 2 * (len(others) - len(regional) - len(with_unit)) > count:
        return
    if with_unit:
        fix = "To read it, give `types` a function, such as lambda text: float(text.strip('$%'))."
        raise _Unfit(with_unit[0], "is a number with a unit", fix)
    if regional:
        fix = "Say how numbers are written, as in decimal=',' or thousands=','."
        raise _Unfit(regional[0], "means different numbers in different countries", fix)
    fix = f"Correct it, or if it marks a missing value, pass missing=[{brief(others[0])}]."
    raise _Unfit(others[0], "is not a number, though most of that column's values are", fix)


def _find(text: str, columns: Iterable[Column]) -> str:
    return next(
        f"{column.path.name} line {line}"
        for column in columns
        for line, cell in zip(column.lines, column.cells)
        if cell.strip() == text
    )
