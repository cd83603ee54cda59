"""The statements that put rows into tables: INSERT and LOAD DATA."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import InputError, plural
from mrlab.formats.listing import list_files
from mrlab.hive import plan
from mrlab.hive.analyser import Analyser, Relation
from mrlab.hive.datatypes import BOOLEAN, STRING, VOID
from mrlab.hive.definitions import local_path
from mrlab.hive.expressions import Column, Constant, Expr, Row, cast, evaluator, listed
from mrlab.hive.metastore import Change, Metastore
from mrlab.hive.names import Scope
from mrlab.hive.syntax import HiveError, Tree, blaming, mistake, only, unsupported
from mrlab.hive.tables import Field, Partition, Table, data_files
from mrlab.settings import Conf

MAX_PARTITIONS = 1000  # that one statement may write, as hive.exec.max.dynamic.partitions has it


@dataclass
class Target:
    """Where rows go. The partition columns without a `static` value take theirs from each row."""

    table: Table
    overwrite: bool = False
    static: list[Any] = field(default_factory=list)

    @property
    def dynamic(self) -> Sequence[Field]:
        return self.table.partitioned_by[len(self.static) :]

    def overlaps(self, other: "Target") -> bool:
        same_table = self.table.name == other.table.name
        return same_table and all(a == b for a, b in zip(self.static, other.static))

    def write(self, rows: Sequence[Row], change: Change) -> None:
        """Write one file into each partition that gets rows."""
        table, width = self.table, len(self.table.fields)
        parted: dict[Partition, list[Row]] = defaultdict(list)
        if not self.dynamic:
            parted[table.partition_for(self.static)] = list(rows)
        for row in rows if self.dynamic else ():
            parted[table.partition_for([*self.static, *row[width:]])].append(row)
        if len(parted) > MAX_PARTITIONS:
            raise HiveError(
                f"This would write {len(parted):,} partitions, and the limit is "
                f"{MAX_PARTITIONS:,}. Partition by a column that has fewer values."
            )
        files = {
            p: [("000000_0", table.file_text(own))] if own else [] for p, own in parted.items()
        }
        self.put(files, change)

    def put(self, files: dict[Partition, list[tuple[str, Any]]], change: Change) -> None:
        """Give partitions new files, each a name with its text or the path to copy."""
        for partition, contents in files.items():
            folder = self.table.folder_of(partition)
            change.make_folder(folder)
            _check_case(folder, len(partition))
            for old in data_files(folder) if self.overwrite else ():
                change.remove(old)
            for name, content in contents:
                change.write(_unused(folder / name), content)
        change.add_partitions(self.table, files)


def _check_case(folder: Path, depth: int) -> None:
    """Where file names ignore case, as on Windows, the partitions 'a' and 'A' would get mixed."""
    for level in [folder, *folder.parents][:depth]:
        if level.name not in {each.name for each in level.parent.iterdir()}:
            raise HiveError(f"This disk cannot tell {level.name} from a partition that exists.")


def _unused(file: Path) -> Path:
    stem, dot, suffixes = file.name.partition(".")
    copies = (file.with_name(f"{stem}_copy_{number}{dot}{suffixes}") for number in count(1))
    return next(each for each in copies if not each.exists()) if file.exists() else file


def _constant(node: Tree) -> Expr:
    with blaming(node):
        value = Scope().resolve(node)
        return value if value.type in (BOOLEAN, VOID) else cast(value, STRING)


def _target(store: Metastore, name: Tree, partition: Tree | None, overwrite: bool) -> Target:
    target = Target(store.find(name), overwrite)
    specs = partition.expressions if partition else []
    given = {(each.this if isinstance(each, exp.EQ) else each).name.lower(): each for each in specs}
    wanted = [column.name for column in target.table.partitioned_by]
    if sorted(given) != sorted(wanted) or len(specs) != len(wanted):
        example = listed([f"{column} = ..." for column in wanted])
        advice = f"needs PARTITION ({example})" if wanted else "has no partitions"
        raise mistake(partition or name, f"The table {target.table.name} {advice}.")
    for position, column in enumerate(target.table.partitioned_by):
        if isinstance(spec := given[column.name], exp.EQ):
            value = evaluator(cast(_constant(spec.expression), column.type), [])(())
            if value in (None, ""):
                raise mistake(spec, f"The partition column {column.name} must be {column.type}.")
            if position > len(target.static):
                raise mistake(spec, "Partition columns with a value must come before the others.")
            target.static.append(value)
        elif not isinstance(spec, exp.Column):
            raise mistake(spec, "Expected a partition column, or column = value.")
    return target


def insert(
    store: Metastore, analyser: Analyser, node: Tree, shared: Relation | None = None
) -> tuple[plan.Sink, Target]:
    """Return an INSERT's plan, whose rows have the columns and types of the table."""
    if not isinstance(node, exp.Insert) or not node.expression:
        raise mistake(
            node, "Expected INSERT INTO or INSERT OVERWRITE TABLE, then SELECT or VALUES."
        )
    only(node, "this", "expression", "overwrite")
    name = node.this.this if isinstance(node.this, exp.Schema) else node.this
    if not isinstance(name, exp.Table):
        raise unsupported(name)
    only(name, "this", "partition")
    target = _target(store, name, name.args.get("partition"), bool(node.args.get("overwrite")))
    stored = [*target.table.fields, *target.dynamic]
    given = _listed_fields(node.this, stored) if isinstance(node.this, exp.Schema) else stored
    if isinstance(node.expression, exp.Values) and not shared:
        rows = _values(node.expression, given)
    else:
        rows = analyser.query(node.expression, shared)
    _check_width(node.expression, len(rows.columns), given)
    sources: dict[Field, Expr] = dict(zip(given, rows.columns))
    with blaming(node.expression):
        values = [cast(sources.get(each, Constant(None, VOID)), each.type) for each in stored]
    outputs = {Column(each.name, each.type): value for each, value in zip(stored, values)}
    select = rows if values == list(rows.columns) else plan.Select(rows, outputs)
    return plan.Sink(select, target.table.name), target


def _listed_fields(schema: Tree, stored: Sequence[Field]) -> list[Field]:
    remaining, fields = {each.name: each for each in stored}, []
    for name in schema.expressions:
        if not isinstance(name, exp.Identifier) or name.name.lower() not in remaining:
            raise mistake(name, f"Expected one of the columns {listed(list(remaining))}.")
        fields.append(remaining.pop(name.name.lower()))
    return fields


def _check_width(node: Tree, width: int, fields: Sequence[Field]) -> None:
    if width != len(fields):
        names = listed([each.name for each in fields])
        raise mistake(node, f"This gives {plural(width, 'value')} for the columns {names}.")


def _values(node: Tree, fields: Sequence[Field]) -> plan.Operator:
    """As in Hive, each value goes by way of its text, so one that does not fit is NULL."""
    only(node, "expressions")
    rows = []
    for row in node.expressions:
        _check_width(row, len(row.expressions), fields)
        values = [cast(_constant(each), to.type) for each, to in zip(row.expressions, fields)]
        rows.append(tuple(evaluator(value, [])(()) for value in values))
    return plan.Values([Column(each.name, each.type) for each in fields], rows)


def load(store: Metastore, node: Tree, change: Change) -> None:
    """Put files into a table's folder, unread. With LOCAL they are copied, and without it moved."""
    only(node, "this", "local", "inpath", "overwrite", "partition")
    if not node.args.get("inpath"):
        raise HiveError("LOAD DATA needs a path in quotes, after INPATH.")
    only(node.this, "this")
    target = _target(store, node.this, node.args.get("partition"), bool(node.args["overwrite"]))
    if target.dynamic:
        raise mistake(node.args["partition"], "LOAD DATA needs a value for each partition column.")
    try:
        files = list_files([local_path(node.args["inpath"])], Conf())
    except InputError as error:
        raise mistake(node.args["inpath"], str(error)) from None
    partition = target.table.partition_for(target.static)
    if not files or target.table.folder_of(partition) in {file.parent for file in files}:
        problem = "are in the table already" if files else "are not there"
        raise mistake(node.args["inpath"], f"The files to load {problem}.")
    target.put({partition: [(file.name, file) for file in files]}, change)
    for file in () if node.args.get("local") else files:
        change.remove(file)
