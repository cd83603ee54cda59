"""Pairs as the lines that a script reads and prints. Mirrors TextInputWriter, TextOutputReader."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from operator import itemgetter
from typing import Any

from mrlab.errors import JobError
from mrlab.inputs.base import Pair
from mrlab.inputs.encoding import with_lf
from mrlab.settings import Conf
from mrlab.writables import to_text, utf8

_NOT_TAB_OR_LF = bytes(set(range(256)) - set(b"\t\n"))


@dataclass(frozen=True)
class Protocol:
    """The separators of one side of a job. A combiner uses the reduce side's."""

    input_separator: str = "\t"
    output_separator: str = "\t"
    key_fields: int = 1

    @classmethod
    def of(cls, conf: Conf, side: str) -> "Protocol":
        """Read the settings of the "map" or the "reduce" side."""
        fields = f"stream.num.{side}.output.key.fields"
        separator = f"stream.{side}.output.field.separator"
        if conf.get(separator) == "":
            raise JobError(f"The setting {separator!r} cannot be empty.")
        return cls(
            str(conf.get(f"stream.{side}.input.field.separator", "\t")),
            str(conf.get(separator, "\t")),
            conf.get_positive(fields, 1),
        )

    def record_lines(self, records: Iterable[Pair], with_keys: bool) -> Iterator[str]:
        """Yield a line for each record."""
        for key, value in records:
            text = value if type(value) is str else to_text(value)
            yield f"{to_text(key)}{self.input_separator}{text}\n" if with_keys else f"{text}\n"

    def group_lines(self, groups: Iterable[tuple[Any, list[Any]]]) -> Iterator[str]:
        """Yield each group as one line per value, so a script must find the groups again."""
        for key, values in groups:
            start = to_text(key) + self.input_separator
            try:
                rest = f"\n{start}".join(values)
            except TypeError:  # they came from a Python function, and are not all text
                rest = f"\n{start}".join(map(to_text, values))
            yield f"{start}{rest}\n"

    def pairs(self, text: str) -> Iterable[Pair]:
        """Cut each line after its key fields. A line with too few is all key.

        >>> list(Protocol(output_separator=".", key_fields=2).pairs("a.b.c.d\\na.b\\n"))
        [('a.b', 'c.d'), ('a.b', '')]
        """
        separator, count = self.output_separator, self.key_fields
        if count == 1 and separator == "\t" and _one_tab_each(text):  # the usual case, done quickly
            fields = iter(text.replace("\t", "\n").split("\n"))
            return zip(fields, fields)
        lines = lines_in(text)
        if count == 1:
            return map(itemgetter(0, 2), map(str.partition, lines, repeat(separator)))
        rows = map(str.split, lines, repeat(separator), repeat(count))
        return ((separator.join(row[:count]), "".join(row[count:])) for row in rows)


def lines_in(text: str) -> list[str]:
    """Return the lines of a text in which each ends with LF."""
    return text.split("\n")[:-1]


def _one_tab_each(text: str) -> bool:
    marks = utf8(text).translate(None, _NOT_TAB_OR_LF)
    return marks == b"\t\n" * (len(marks) // 2)


class LineCutter:
    """Turns bytes that arrive in pieces into whole lines, which end at LF, CR or CRLF.

    >>> cutter = LineCutter()
    >>> cutter.add(b"Cat\\r"), cutter.add(b"\\nDog\\nP"), cutter.add(b"ig"), cutter.add(b"")
    ('', 'Cat\\nDog\\n', '', 'Pig\\n')
    """

    def __init__(self) -> None:
        self._pending = bytearray()

    def add(self, data: bytes) -> str:
        """Return the lines that are now whole, each with LF. Empty `data` is the end."""
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if data and not end:
            self._pending += data
            return ""
        text = with_lf((self._pending + data[:end]).decode("utf-8", "surrogateescape"))
        self._pending = bytearray(data[end:])
        return text if not text or text.endswith("\n") else text + "\n"
