"""The driver: it takes each statement through the parser, analyser, optimiser, planner and jobs."""

import os
import re
import shutil
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import InputError, MRLabError, brief, did_you_mean
from mrlab.hive import definitions, plan, writes
from mrlab.hive.analyser import Analyser, Relation
from mrlab.hive.jobs import Execution, Settings
from mrlab.hive.metastore import Change, Metastore
from mrlab.hive.optimiser import optimise
from mrlab.hive.result import Compiled, Result
from mrlab.hive.stages import JobPlan
from mrlab.hive.syntax import HiveError, Tree, blaming, mistake, only, parse, unsupported
from mrlab.hive.writes import Target
from mrlab.job.job import MAX_REDUCERS
from mrlab.settings import OLD_NAMES

_FILES = "A table reads only the files in its own folder, and they must be saved as UTF-8 text."
_SETTINGS = {
    "hive.map.aggr": "map_side",
    "mapreduce.job.reduces": "reducers",
    "mapreduce.job.maps": "mappers",
}
_SETTINGS |= {old: _SETTINGS[new] for old, new in OLD_NAMES.items() if new in _SETTINGS}
_FIXED = {"hive.exec.dynamic.partition": "true", "hive.exec.dynamic.partition.mode": "nonstrict"}


class Warehouse:
    """Tables in a folder, to query in HiveQL. With no folder, they last as long as this object.

    >>> Warehouse().sql("SELECT 7 / 2, -7 % 2, upper('cat')").rows
    [(3.5, -1, 'CAT')]
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(folder, str | os.PathLike | None):
            raise HiveError(f"A warehouse needs the name of a folder, not {brief(folder)}.")
        self._is_temporary = folder is None
        if folder is None:
            folder = tempfile.mkdtemp(prefix="mrlab-warehouse-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.folder = Path(folder).expanduser().resolve()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HiveError(f"Cannot keep a warehouse in {folder}: {error.strerror}.") from None
        self._store, self._settings = Metastore(self.folder), Settings()

    def sql(self, text: str) -> Result:
        """Run statements, parted by semicolons, and return the result of the last one.

        >>> Warehouse().sql('''
        ...     CREATE TABLE pets (kind STRING);
        ...     INSERT INTO pets VALUES ('cat'), ('dog'), ('cat');
        ...     SELECT kind, count(*) FROM pets GROUP BY kind''').rows
        [('cat', 2), ('dog', 1)]
        """
        if not isinstance(text, str):
            raise HiveError(f"sql takes HiveQL in a string, not {brief(text)}.")
        result = Result()
        try:
            for statement in parse(text):
                with blaming(statement):
                    result = self._run(statement)
        except RecursionError:
            raise HiveError("The statement is nested too deeply. Split it into several.") from None
        except (OSError, UnicodeError) as error:
            raise HiveError(f"The statement failed, and changed nothing: {error}.") from None
        except InputError as error:  # its advice is about a reader's options, which a table lacks
            cause = re.sub(r"(\n|Read it with).*", "", str(error)).strip()
            raise HiveError(f"{cause}\n{_FILES}") from None
        except MRLabError as error:  # its message says all: leave out the frames that led to it
            raise error.with_traceback(None) from error.__cause__
        result.warehouse = self
        return result

    def _run(self, node: Tree) -> Result:
        match node:
            case exp.Command(this="EXPLAIN"):
                return Result.explaining(self._compile(node.expression)[0])
            case exp.Command(this="SHOW TABLES" | "SHOW TABLES LIKE"):
                return definitions.show_tables(self._store, node.expression)
            case exp.Command(this="SHOW PARTITIONS"):
                return definitions.show_partitions(self._store.find(_named(node)))
            case exp.Describe():
                return definitions.describe(self._store, node)
            case exp.Set():
                return self._set(node)
            case exp.Query():
                compiled, _ = self._compile(node)
                return Result.fetching(compiled, Execution(compiled.jobs, self._settings))
            case exp.Create() | exp.Drop() if node.kind != "TABLE":
                raise unsupported(node, f"{node.key.upper()} {node.kind}")
        with self._store.change() as change:
            return self._alter(node, change)

    def _alter(self, node: Tree, change: Change) -> Result:
        match node:
            case exp.Drop():
                definitions.drop(self._store, node, change)
            case exp.Command(this="MSCK REPAIR TABLE"):
                definitions.repair(self._store.find(_named(node)), change)
            case exp.LoadData() if self._is_temporary and not node.args.get("local"):
                raise HiveError(
                    "Without LOCAL, Hive moves the file, and it would be lost with this "
                    "temporary warehouse. Write LOAD DATA LOCAL INPATH to copy it."
                )
            case exp.LoadData():
                writes.load(self._store, node, change)
            case exp.Create() if self._exists(node):
                pass
            case exp.Create() if not node.expression:
                change.create(definitions.new_table(self._store, node, None))
            case _:
                compiled, targets = self._compile(node)
                execution = Execution(compiled.jobs, self._settings)
                if isinstance(node, exp.Create):
                    change.create(targets[0].table)
                for sink, target in zip(compiled.plan.sinks, targets):
                    target.write(execution.rows(sink), change)
                return Result(compiled=compiled, execution=execution)
        return Result()

    def _exists(self, node: exp.Create) -> bool:
        """Say whether IF NOT EXISTS leaves a CREATE with nothing to do."""
        only(node, "this", "kind", "exists", "properties", "expression")
        name = node.this.find(exp.Table)
        exists = name.name.lower() in self._store.names()
        if exists and not node.args.get("exists"):
            raise mistake(name, f"There is already a table {name.name}. DROP it first.")
        return exists

    def _compile(self, node: Tree) -> tuple[Compiled, list[Target]]:
        analyser = Analyser(self._store.find)
        logical, targets = self._analyse(node, analyser)
        optimise(logical)
        return Compiled(node, analyser.resolved, logical, JobPlan(logical), self._settings), targets

    def _analyse(self, node: Tree, analyser: Analyser) -> tuple[plan.Plan, list[Target]]:
        match node:
            case exp.Query():
                return plan.Plan([plan.Sink(analyser.query(node))]), []
            case exp.Insert():
                sink, target = writes.insert(self._store, analyser, node)
                return plan.Plan([sink]), [target]
            case exp.Create() if node.expression:
                only(node, "this", "kind", "exists", "properties", "expression")
                rows = analyser.query(node.expression)
                table = definitions.new_table(self._store, node, rows.columns)
                return plan.Plan([plan.Sink(rows, table.name)]), [Target(table)]
            case exp.MultitableInserts():
                return self._multi_insert(node, analyser)
        raise unsupported(node, "EXPLAIN of a statement that runs no job" if node.parent else None)

    def _multi_insert(self, node: Tree, analyser: Analyser) -> tuple[plan.Plan, list[Target]]:
        only(node, "source", "expressions")
        source = analyser.source(node.args["source"])
        whole, targets = plan.Plan([], source.rows), list[Target]()
        for each in node.expressions:
            shared = Relation(plan.Shared(source.rows.columns), source.names)
            sink, target = writes.insert(self._store, analyser, each, shared)
            if any(target.overlaps(other) for other in targets):
                raise mistake(
                    each.this, "Two INSERTs of one statement may write to the same place."
                )
            whole.sinks.append(sink)
            targets.append(target)
        return whole, targets

    def _set(self, node: exp.Set) -> Result:
        only(node, "expressions")
        if len(node.expressions) != 1 or not isinstance(node.expressions[0].this, exp.EQ):
            raise HiveError("Write SET name = value.")
        only(node.expressions[0], "this")
        assignment = node.expressions[0].this
        name, value = assignment.this.sql(), assignment.expression.sql().strip("'").lower()
        if name in _SETTINGS:
            changed = {_SETTINGS[name]: _setting(_SETTINGS[name], value)}
            self._settings = replace(self._settings, **changed)
        elif _FIXED.get(name) != value:
            hint = did_you_mean(name, _SETTINGS) or f" It has {', '.join(_SETTINGS)}."
            raise HiveError(f"mrlab's Hive does not support SET {name} = {value}.{hint}")
        return Result()

    def __repr__(self) -> str:
        return f"<Warehouse: {', '.join(self._store.names()) or 'no tables'}>"


def _named(command: exp.Command) -> Tree:
    if not command.expression:
        raise HiveError(f"{command.this} needs the name of a table.")
    name: Tree = command.expression
    only(name, "this")
    return name


def _setting(name: str, value: str) -> Any:
    if name == "map_side":
        if value not in ("true", "false"):
            raise HiveError(f"Expected true or false, not {value}.")
        return value == "true"
    if value == "-1":  # let Hive choose
        return getattr(Settings(), name)
    if not (value.isdecimal() and len(value) < 9 and 1 <= int(value) <= MAX_REDUCERS):
        raise HiveError(f"Expected a number from 1 to {MAX_REDUCERS:,}, or -1 for the default.")
    return int(value)
