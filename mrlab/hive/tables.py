"""A table is a folder of delimited text, and a description of how to read it (Hive's SerDe)."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrlab.errors import brief
from mrlab.formats.listing import list_files
from mrlab.hive.datatypes import Type, reader, writer
from mrlab.hive.expressions import Row
from mrlab.hive.syntax import HiveError
from mrlab.settings import Conf

Partition = tuple[str, ...]  # a value for each partition column, as text
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"  # for NULL or ''; a STRING column reads it back as it is

# What Hive escapes in a folder's name, and what Windows would refuse or trim.
_UNSAFE = re.compile(r"""[\x00-\x1f\x7f"#%'*/:=?\\{\[\]^<>|]|[. ]\Z""")


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    comment: str = ""


@dataclass(frozen=True)
class Table:
    """What the metastore knows of a table. One with no partition columns has the partition ()."""

    name: str
    folder: Path
    fields: Sequence[Field]
    partitioned_by: Sequence[Field] = ()
    partitions: Sequence[Partition] = ((),)
    is_external: bool = False
    delimiter: str = "\x01"
    null: str = "\\N"
    has_header: bool = False
    comment: str = ""

    @property
    def all_fields(self) -> list[Field]:
        return [*self.fields, *self.partitioned_by]

    def path_of(self, partition: Partition) -> str:
        """Return a partition's path within the table. No value can make it lead anywhere else."""
        escaped = (_UNSAFE.sub(lambda bad: f"%{ord(bad[0]):02X}", value) for value in partition)
        return "/".join(f"{f.name}={value}" for f, value in zip(self.partitioned_by, escaped))

    def folder_of(self, partition: Partition) -> Path:
        return self.folder / self.path_of(partition)

    def values_of(self, partition: Partition) -> list[Any]:
        return [reader(field.type)(text) for field, text in zip(self.partitioned_by, partition)]

    def partition_for(self, values: Row) -> Partition:
        pairs = zip(self.partitioned_by, values)
        return tuple(
            NO_VALUE if value in (None, "") else writer(f.type)(value) for f, value in pairs
        )

    def line_reader(self, names: Sequence[str], partition: Partition) -> Callable[[str], Row]:
        """Return the function from a line to the named fields. Those that it lacks are NULL."""
        wanted = tuple(
            (place, _Parsed(reader(field.type), self.null).__getitem__)
            for place, field in enumerate(self.fields)
            if field.name in names
        )
        pairs = zip(self.partitioned_by, self.values_of(partition))
        constants = tuple(value for field, value in pairs if field.name in names)
        delimiter, width = self.delimiter, wanted[-1][0] + 1 if wanted else 0
        padding = (self.null,) * width

        def read(line: str) -> Row:
            texts = line.split(delimiter, width)
            if len(texts) < width:
                texts += padding
            row = []
            for place, parse in wanted:
                row.append(parse(texts[place]))
            row += constants
            return row

        return read

    def file_text(self, rows: Iterable[Row]) -> str:
        """Return the contents of a file that holds these rows."""
        writers = [writer(field.type) for field in self.fields]
        lines = [[field.name for field in self.fields]] if self.has_header else []
        for row in rows:
            lines.append([self.null if v is None else write(v) for write, v in zip(writers, row)])
        breaks = re.compile(f"[\r\n{re.escape(self.delimiter)}]")
        for text in filter(breaks.search, (text for line in lines for text in line)):
            raise HiveError(
                f"{brief(text)} holds a line break or the delimiter of {self.name}, "
                f"{self.delimiter!r}, so it would be read back wrongly. "
                "Choose another delimiter, or remove it with regexp_replace."
            )
        return "".join(self.delimiter.join(line) + "\n" for line in lines)


class _Parsed(dict[str, Any]):
    """Remembers the values of a column's first few thousand texts, since most columns repeat."""

    def __init__(self, parse: Callable[[str], Any], null: str) -> None:
        super().__init__({null: None})
        self.parse = parse

    def __missing__(self, text: str) -> Any:
        value = self.parse(text)
        if len(self) < 5000:
            self[text] = value
        return value


def data_files(folder: Path) -> list[Path]:
    """Return the files of a table or a partition. A missing folder has none."""
    return list_files([folder], Conf()) if folder.exists() else []
