"""The statements that define and describe tables: CREATE, DROP, MSCK, SHOW and DESCRIBE."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sqlglot import exp

from mrlab.hive import strings
from mrlab.hive.datatypes import COLUMN_TYPES, DOUBLE
from mrlab.hive.expressions import Column
from mrlab.hive.metastore import Change, Metastore, checked_name
from mrlab.hive.names import column_type
from mrlab.hive.result import Result
from mrlab.hive.syntax import HiveError, Tree, blaming, mistake, only, string, unsupported
from mrlab.hive.tables import Field, Table


def local_path(node: Tree) -> Path:
    """Return the file or folder that a string names, relative to the working folder."""
    text = string(node).removeprefix("file://")
    if "://" in text or "\0" in text or not text:
        raise mistake(
            node, "Give a path on this computer: mrlab's Hive has no HDFS or cloud store."
        )
    return Path(text).expanduser().resolve()


def new_table(store: Metastore, node: Tree, selected: Sequence[Column] | None) -> Table:
    """Return the table that a CREATE describes. `selected` holds the columns of its AS SELECT."""
    name = node.this.this if isinstance(node.this, exp.Schema) else node.this
    only(name, "this")
    options = _all_options(node.args.get("properties"))
    if isinstance(node.this, exp.Schema) == (selected is not None):
        raise mistake(name, "CREATE TABLE needs either a list of columns or AS SELECT.")
    with blaming(name):
        folder = store.folder / checked_name(name.name)
    fields = _fields(node.this) if selected is None else list(map(_field_like, selected))
    if "folder" in options and "is_external" not in options:
        raise mistake(
            name, "LOCATION needs CREATE EXTERNAL TABLE, or DROP would delete your files."
        )
    if selected is not None and options.keys() & {"is_external", "partitioned_by"}:
        raise mistake(name, "CREATE TABLE AS SELECT cannot make an external or partitioned table.")
    table = replace(Table(folder.name, folder, fields), **options)
    names = [field.name for field in table.all_fields]
    for twice in (each for at, each in enumerate(names) if each in names[:at]):
        raise mistake(name, f"{table.name} would have two columns called {twice}.")
    with blaming(name):
        _check_folder(table, store)
    return table


def _check_folder(table: Table, store: Metastore) -> None:
    for name in [table.folder.name, *(field.name for field in table.partitioned_by)]:
        if name.startswith(("_", ".")):
            raise HiveError(f"Hadoop skips a folder that starts with _ or a dot, as {name} would.")
    if table.folder == store.folder:
        raise HiveError("A table needs a folder of its own, not that of the whole warehouse.")
    if table.folder.exists() and not table.folder.is_dir():
        raise HiveError(
            f"A table is a folder, but {table.folder} is a file. "
            "To copy a file into a table, use LOAD DATA LOCAL INPATH."
        )
    if not table.is_external and table.folder.exists() and any(table.folder.iterdir()):
        raise HiveError(
            f"{table.folder} already holds files, which DROP TABLE would delete. "
            "Use CREATE EXTERNAL TABLE to read them, or choose another name."
        )


def _fields(schema: Tree) -> list[Field]:
    fields = []
    for column in schema.expressions or [schema]:
        if not isinstance(column, exp.ColumnDef) or not column.kind:
            raise mistake(column, "Expected a column's name and then its type, as in age INT.")
        only(column, "this", "kind", "constraints")
        comment = ""
        for constraint in column.constraints:
            if not isinstance(constraint.kind, exp.CommentColumnConstraint):
                raise unsupported(column, f"the constraint {constraint.sql()}")
            comment = string(constraint.kind.this)
        with blaming(column):
            fields.append(Field(checked_name(column.name), column_type(column.kind), comment))
    return fields


def _field_like(column: Column) -> Field:
    type_ = DOUBLE if column.type.is_decimal else column.type
    if type_.name not in COLUMN_TYPES:
        raise HiveError(
            f"A table cannot hold {column.name}, which is {type_}. Use CAST or explode."
        )
    return Field(checked_name(column.name), type_)


def _all_options(properties: Tree | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for each in properties.expressions if properties else ():
        found = _options(each)
        if found.keys() & options.keys():
            raise mistake(each, "This is the second time that the statement says this.")
        options |= found
    return options


def _options(node: Tree) -> dict[str, Any]:
    """Return the attributes of a Table that one clause of CREATE sets."""
    match node:
        case exp.ExternalProperty():
            return {"is_external": True}
        case exp.LocationProperty():
            return {"folder": local_path(node.this)}
        case exp.SchemaCommentProperty():
            return {"comment": string(node.this)}
        case exp.PartitionedByProperty():
            return {"partitioned_by": _fields(node.this), "partitions": ()}
        case exp.RowFormatDelimitedProperty():
            return _row_format(node)
        case exp.FileFormatProperty() if node.name.upper() == "TEXTFILE":
            return {}
        case exp.FileFormatProperty():
            raise unsupported(node, f"STORED AS {node.this.sql()}, only TEXTFILE")
    if type(node) is not exp.Property:
        raise unsupported(node)
    name, value = node.name, node.text("value")
    if name == "skip.header.line.count" and value in ("0", "1"):
        return {"has_header": value == "1"}
    if name == "serialization.null.format":
        return {"null": value}
    raise unsupported(node, f"the table property {name!r} = {value!r}")


def _row_format(node: Tree) -> dict[str, str]:
    only(node, "fields", "lines", "null")
    given = {name: string(part) for name, part in node.args.items() if part}
    if given.pop("lines", "\n") != "\n":
        raise mistake(node.args["lines"], r"Hive's lines can end only with '\n'.")
    if "fields" in given:
        delimiter = given["delimiter"] = given.pop("fields")
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in "\r\n0123456789":
            message = r"A delimiter is one ASCII character, such as ',' or '\t', and no digit."
            raise mistake(node.args["fields"], message)
    return given


def drop(store: Metastore, node: Tree, change: Change) -> None:
    """Forget a table. Its files go too, unless it is external."""
    only(node, "kind", "tables", "exists", "purge")  # there is no trash, so every DROP purges
    for name in node.args["tables"]:
        only(name, "this")
        if name.name.lower() in store.names() or not node.args.get("exists"):
            table = store.find(name)
            change.forget(table)
            if not table.is_external and table.folder.exists():
                change.remove(table.folder)


def repair(table: Table, change: Change) -> None:
    """Tell the metastore of the partition folders that were put there without it."""
    found = []
    pattern = "/".join(f"{field.name}=*" for field in table.partitioned_by)
    for folder in filter(Path.is_dir, table.folder.glob(pattern) if pattern else ()):
        path = folder.relative_to(table.folder)
        partition = tuple(unquote(part.partition("=")[2]) for part in path.parts)
        if table.path_of(partition) != path.as_posix():
            raise HiveError(
                f"Rename {folder} to {table.path_of(partition)}, as Hive would name it."
            )
        found.append(partition)
    change.add_partitions(table, found)


def show_tables(store: Metastore, pattern: Tree | None) -> Result:
    """List the tables. In Hive's patterns, * is anything and | is or."""
    choices = (string(pattern) if pattern else "*").lower().split("|")
    likes = [each.replace("%", r"\%").replace("_", r"\_").replace("*", "%") for each in choices]
    names = [name for name in store.names() if any(strings.like(name, each) for each in likes)]
    return Result(["tab_name"], [(name,) for name in names])


def show_partitions(table: Table) -> Result:
    if not table.partitioned_by:
        raise HiveError(f"{table.name} is not a partitioned table.")
    return Result(["partition"], sorted((table.path_of(each),) for each in table.partitions))


def describe(store: Metastore, node: Tree) -> Result:
    """List a table's columns. FORMATTED and EXTENDED go on to say how and where it is kept."""
    only(node, "this", "style")
    style = node.args.get("style")
    if not isinstance(node.this, exp.Table) or style not in (None, "FORMATTED", "EXTENDED"):
        raise unsupported(node, f"DESCRIBE {style or 'of anything but a table'}")
    only(node.this, "this")
    table = store.find(node.this)
    rows = [(field.name, str(field.type), field.comment) for field in table.all_fields]
    details = {
        "# Partition columns": ", ".join(field.name for field in table.partitioned_by),
        "# Table type": "EXTERNAL_TABLE" if table.is_external else "MANAGED_TABLE",
        "# Location": str(table.folder),
        "# Delimiter": repr(table.delimiter),
        "# NULL is written as": repr(table.null),
        "# Header lines": str(int(table.has_header)),
        "# Comment": table.comment,
    }
    rows += [(name, value, "") for name, value in details.items() if style and value]
    return Result(["col_name", "data_type", "comment"], rows)
