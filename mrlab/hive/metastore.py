"""The metastore: what tables there are, kept in SQLite beside their folders."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from mrlab.datasets import shipped
from mrlab.errors import did_you_mean
from mrlab.hive.datatypes import COLUMN_TYPES
from mrlab.hive.syntax import HiveError, Tree, mistake
from mrlab.hive.tables import Field, Partition, Table

VERSION = 1  # of the layout below, kept in SQLite's user_version
_LAYOUT = """
CREATE TABLE tables (
    name TEXT PRIMARY KEY,
    location TEXT,  -- of an external table; relative if it is inside the warehouse
    delimiter TEXT NOT NULL, null_text TEXT NOT NULL, has_header INTEGER NOT NULL,
    comment TEXT NOT NULL);
CREATE TABLE columns (
    table_name TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
    position INTEGER NOT NULL, name TEXT NOT NULL, type TEXT NOT NULL, comment TEXT NOT NULL,
    is_partition INTEGER NOT NULL,
    PRIMARY KEY (table_name, position));
CREATE TABLE partitions (
    table_name TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
    value_list TEXT NOT NULL,  -- in JSON
    PRIMARY KEY (table_name, value_list))
"""
_NAME = re.compile(r"[a-z0-9_]{1,128}")


def checked_name(name: str) -> str:
    """Return the name of a table or a column. Either may become a folder's."""
    if not _NAME.fullmatch(name.lower()):
        raise HiveError(f"{name[:140]!r} is not a name. Use up to 128 of a to z, 0 to 9 and _.")
    return name.lower()


class Metastore:
    """Opens the database for each use, so that several warehouses can share one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "metastore.db"
        with self._connect() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.executescript(f"BEGIN; {_LAYOUT}; PRAGMA user_version = {VERSION}; COMMIT")
            (version,) = db.execute("PRAGMA user_version").fetchone()
        if version != VERSION:
            raise HiveError(
                f"{self.path} has format {version}, and this mrlab reads format {VERSION}. "
                "Upgrade mrlab, or choose another folder."
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
                db.execute("PRAGMA foreign_keys = ON")
                yield db
        except sqlite3.Error as error:
            raise HiveError(f"Cannot use the metastore {self.path}: {error}.") from None

    def names(self) -> list[str]:
        with self._connect() as db:
            return [name for (name,) in db.execute("SELECT name FROM tables ORDER BY name")]

    def find(self, node: Tree) -> Table:
        """Return the table that a statement names."""
        if node.name.lower() not in (names := self.names()):
            hint = did_you_mean(node.name.lower(), names) or " SHOW TABLES lists those there are."
            raise mistake(node, f"There is no table {node.name}.{hint}")
        return self._load(checked_name(node.name))

    def _load(self, name: str) -> Table:
        with self._connect() as db:
            row = db.execute("SELECT * FROM tables WHERE name = ?", [name]).fetchone()
            query = "SELECT * FROM columns WHERE table_name = ? ORDER BY position"
            columns = db.execute(query, [name]).fetchall()
            query = "SELECT value_list FROM partitions WHERE table_name = ?"
            partitions = sorted(tuple(json.loads(text)) for (text,) in db.execute(query, [name]))
        fields: tuple[list[Field], list[Field]] = ([], [])
        for _, _, column, type_, comment, is_partition in columns:
            fields[is_partition].append(Field(checked_name(column), COLUMN_TYPES[type_], comment))
        _, location, delimiter, null, header, comment = row
        folder, is_external = self.folder / (location or name), location is not None
        return Table(
            name, folder, *fields, partitions, is_external, delimiter, null, bool(header), comment
        )

    @contextmanager
    def change(self) -> Iterator["Change"]:
        """Give a block the right to alter tables and files. If it fails, nothing is altered."""
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            scratch = Path(tempfile.mkdtemp(prefix=".change-", dir=self.folder))
            with ExitStack() as undo:
                undo.callback(_remove_if_empty, scratch)
                yield Change(self.folder, db, scratch, undo)
                db.execute("COMMIT")
                undo.pop_all()
            shutil.rmtree(scratch, ignore_errors=True)


def _remove_if_empty(folder: Path) -> None:
    """What is still in the scratch folder after undoing is someone's data, which must stay."""
    if not any(folder.iterdir()):
        folder.rmdir()


def _protect_datasets(path: Path) -> None:
    if path.is_relative_to(shipped("datasets")):
        raise HiveError(
            f"This would change mrlab's own datasets, at {path.name}. "
            "To work on a copy, use LOAD DATA LOCAL INPATH."
        )


class Change:
    """One statement's alterations. Each file operation first notes how it can be undone."""

    def __init__(self, root: Path, db: sqlite3.Connection, scratch: Path, undo: ExitStack) -> None:
        self._root, self._db, self._scratch, self._undo = root, db, scratch, undo
        self._removed = 0

    def create(self, table: Table) -> None:
        self.make_folder(table.folder)
        inside = table.folder.is_relative_to(self._root)
        place = (table.folder.relative_to(self._root) if inside else table.folder).as_posix()
        row = (table.delimiter, table.null, table.has_header, table.comment)
        insert = "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?)"
        self._db.execute(insert, (table.name, place if table.is_external else None, *row))
        for position, field in enumerate(table.all_fields):
            column = (field.name, field.type.name, field.comment, position >= len(table.fields))
            insert = "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?)"
            self._db.execute(insert, (table.name, position, *column))
        self.add_partitions(table, table.partitions)

    def add_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        rows = [(table.name, json.dumps(each)) for each in partitions]
        self._db.executemany("INSERT OR IGNORE INTO partitions VALUES (?, ?)", rows)

    def forget(self, table: Table) -> None:
        self._db.execute("DELETE FROM tables WHERE name = ?", [table.name])

    def make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self.make_folder(folder.parent)
            folder.mkdir()
            self._undo.callback(folder.rmdir)

    def write(self, file: Path, content: str | Path) -> None:
        """Make a new file from some text, or as a copy of another file."""
        _protect_datasets(file)
        with file.open("xb") as target:
            self._undo.callback(file.unlink)
            if isinstance(content, str):
                target.write(content.encode())
            else:
                with content.open("rb") as source:
                    shutil.copyfileobj(source, target)

    def remove(self, path: Path) -> None:
        """Put a file or folder aside. It is deleted only once the whole statement has worked."""
        _protect_datasets(path)
        self._removed += 1
        aside = shutil.move(path, self._scratch / f"{self._removed}-{path.name[:200]}")
        self._undo.callback(shutil.move, aside, path)
