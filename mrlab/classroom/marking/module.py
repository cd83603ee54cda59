"""Run a student's file one statement at a time, carrying on after a fault.

A trial run on a missing file, or a typo in another answer, then costs only what depends on it.
"""

import ast
import linecache
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from types import FunctionType, ModuleType

from mrlab.classroom.marking.doubts import doubt_in, gives_conf
from mrlab.classroom.marking.guard import Guard
from mrlab.classroom.marking.marks import Mark, failed, not_attempted, not_marked
from mrlab.classroom.marking.source import Source
from mrlab.classroom.marking.statements import Statement
from mrlab.errors import InputError, JobError
from mrlab.loading import systems
from mrlab.systems import Runnable
from mrlab.trials.timeout import OutOfTime, TimeLimit

# Names that a notebook or a cluster's shell supplies, so their absence is no slip.
_SUPPLIED = {"dbutils", "display", "get_ipython", "sc", "spark"}
_STARTS_MRJOB = re.compile(r"\w+\.run\(\)")
# An f-string that reuses its own quotes, a `type` statement, or a generic function.
_PYTHON_3_12 = re.compile(r"""\bf(["']).*\{[^}]*[\[(]\1|^type \w+|^(def|class) \w+\[""", re.M)


@dataclass(frozen=True)
class Fault:
    """A statement that did not run as its author meant, and what that earns an answer it spoils."""

    statement: Statement
    mark: Mark


class Module:
    """A student's file as it is being run. `names` are its globals."""

    def __init__(self, source: Source, guard: Guard, seconds: float) -> None:
        self.source, self._guard, self._seconds = source, guard, seconds
        name = f"mrlab_answer_{re.sub(r'[^a-zA-Z0-9]', '_', source.file.stem)}"
        module = self._module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(source.file), _package_of(source.file)
        self.names: dict[str, object] = vars(module)
        self.faults: list[Fault] = []
        self.spoilt: dict[str, Fault] = {}  # names whose last definition failed, or used such a one
        self._ran: list[Statement] = []
        self._lacks_import: Fault | None = None
        self._faults_in_helpers: list[Fault] = []  # which may lie behind any name

    def run(self, statement: Statement) -> None:
        """Run one statement, and note any fault."""
        if _STARTS_MRJOB.fullmatch(statement.text.strip()):  # it would start mrjob's own runner
            return
        self._ran.append(statement)
        inherited = [self.spoilt[name] for name in sorted(statement.reads & self.spoilt.keys())]
        obstacles = len(self._guard.obstacles)
        try:
            self._execute(statement)
        except (Exception, SystemExit, OutOfTime) as error:
            fault = inherited[0] if inherited else self._fault(statement, error)
            self.faults.append(Fault(statement, fault.mark))
            if not self._import_past_faults(statement, fault, error):
                self.spoilt |= dict.fromkeys(self._spoilt_by(statement, error), fault)
                return
        if met := self._guard.obstacles[obstacles:]:  # the student caught the error, and went on
            self.faults.append(Fault(statement, not_marked(met[0])))
        for name in statement.binds:
            self.spoilt.pop(name, None)
        if inherited:
            self.spoilt |= dict.fromkeys(statement.binds, inherited[0])

    def _import_past_faults(self, statement: Statement, fault: Fault, error: BaseException) -> bool:
        """If a statement imports the student's own file, try again with that run as this one is.

        That file may end with a trial run. Return whether the import now worked.
        """
        is_slip = fault.mark.score is not None
        if is_slip or isinstance(error, OutOfTime):
            return False
        match statement.node:
            case ast.Import([ast.alias(name)]) | ast.ImportFrom(str(name), level=0):
                file = self.source.file.with_name(f"{name}.py")
            case _:
                return False
        if name in sys.modules or not file.is_file():
            return False
        self._faults_in_helpers.append(fault)
        try:
            helper = Module(Source.read(file), self._guard, self._seconds)
            sys.modules[name] = helper._module
            for each in helper.source.statements:
                if not each.is_main:
                    helper.run(each)
            for spoilt in helper.spoilt:
                helper.names.pop(spoilt, None)
            self._execute(statement)
        except (Exception, OutOfTime):
            return False
        return True

    def _spoilt_by(self, statement: Statement, error: BaseException) -> set[str]:
        """A statement may make a job, and fail only in trying it on a file that is not there."""
        if not isinstance(error, InputError):
            return statement.binds
        return {name for name in statement.binds if not isinstance(self.names.get(name), Runnable)}

    def faults_behind(self, names: Iterable[str]) -> list[Fault]:
        """Return the faults of statements that define, or may fill, what these names depend on."""
        needed = self._reach(names, through_jobs=True)
        faults = [fault for fault in self.faults if needed & self._may_change(fault.statement)]
        if self._lacks_import and needed - self.names.keys():
            faults.append(self._lacks_import)
        return faults + self._faults_in_helpers

    def doubt_about(self, name: str, left_out: Iterable[Statement]) -> str:
        """Say why a name may not mean here what it meant to the student, or else nothing."""
        needed = self._reach([name], through_jobs=True)
        for statement in self._ran:
            is_behind = needed & (statement.binds | statement.fills)
            if is_behind and (doubt := doubt_in(statement, self.names)):
                return f"{self._where(statement)} {doubt}."
        for statement in self.source.statements:
            if name in statement.mentions - statement.binds and gives_conf(statement, name):
                return f"{self._where(statement)} gives `{name}` another `conf`."
        not_run = [statement for statement in left_out if statement not in self._ran]
        data = set(filter(self._is_data, needed - {name} - self.spoilt.keys()))
        for statement in not_run:
            if unset := sorted(data & self._sets(statement)):
                return f"{self._where(statement)} sets `{unset[0]}`, and was not run."
        return self._doubt_about_helpers(name, needed, not_run)

    def _doubt_about_helpers(self, name: str, needed: set[str], not_run: list[Statement]) -> str:
        """The student may have meant another definition of a helper, or of a stage.

        Code looks a helper up as it runs, and a notebook's cells can be run in any order.
        """
        places = [at for at, statement in enumerate(self._ran) if name in statement.binds]
        value = self.names.get(name)
        if not (places and (isinstance(value, Runnable) or callable(value))):
            return ""
        made = places[-1]
        defined = {other for statement in self._ran[:made] for other in statement.defines}
        helpers = (needed & defined) - {name}
        later = [*self._ran[made + 1 :], *not_run]
        if any(statement.builds_job for statement in later):  # new stages are for that job
            helpers -= self._ran[made].reads
        for statement in later:
            if again := sorted(statement.defines & helpers):
                return f"{self._where(statement)} defines `{again[0]}` again, after `{name}`."
        return ""

    def _sets(self, statement: Statement) -> set[str]:
        """Return what a statement assigns or fills, itself or through the functions it calls."""
        reached = self._reach(statement.mentions, through_jobs=False)
        functions = (each for each in self._ran if each.binds & reached & self.source.functions)
        return statement.binds.union(statement.fills, *(each.fills for each in functions))

    def _where(self, statement: Statement) -> str:
        return f"{self.source.file.name} {statement.place}"

    def _execute(self, statement: Statement) -> None:
        if isinstance(statement.node, SyntaxError):
            raise statement.node
        filename = str(self.source.file)
        if statement.cell:
            filename += f" cell {statement.cell}"
            lines = self.source.cells[statement.cell - 1].splitlines(keepends=True)
            linecache.cache[filename] = (0, None, lines, filename)
        # Every statement gets the file's `from __future__ import annotations`, if it has one.
        futures = [each.node for each in self._ran if "__future__" in each.imports]
        body = [node for node in futures if isinstance(node, ast.ImportFrom)] + [statement.node]
        code = compile(ast.Module(body, []), filename, "exec")
        with TimeLimit(self._seconds):
            exec(code, self.names)

    def _fault(self, statement: Statement, error: BaseException) -> Fault:
        """Only a slip in the code itself is surely the student's. All else may be this computer."""
        where = self._where(statement)
        said = "".join(traceback.format_exception_only(error)).strip()
        advice = "".join(
            system.advice_on_loading(error, said)
            for system in systems()
            if isinstance(error, Exception)
        )
        if isinstance(error, OutOfTime):
            mark = not_marked(f"{where} was still running after {self._seconds:g} seconds.")
        elif type(error) is NotImplementedError:
            mark = not_attempted("Your answer is still blank.")
        elif isinstance(error, NameError) and self._lacks_import:
            return self._lacks_import
        elif advice or not _is_a_slip(statement, error):
            mark = not_marked(f"{where} could not be run: {said.splitlines()[-1]} {advice}")
        else:
            shown = said if isinstance(error, SyntaxError) else f"  {statement.text}\n{said}"
            mark = failed(
                f"Your file cannot be loaded: see {where}.", "cannot load", ("error", shown)
            )
        fault = Fault(statement, mark)
        if statement.hides_its_names:
            self._lacks_import = fault
        return fault

    def _may_change(self, statement: Statement) -> set[str]:
        """A statement changes what it assigns, and perhaps any data that it can reach."""
        reached = self._reach(statement.mentions, through_jobs=False)
        return statement.binds | set(filter(self._is_data, reached))

    def _reach(self, names: Iterable[str], *, through_jobs: bool) -> set[str]:
        """Return these names, with all those that their definitions mention."""
        reached, waiting = set(), set(names)
        while waiting:
            name = waiting.pop()
            reached.add(name)
            if through_jobs or not isinstance(self.names.get(name), Runnable):
                defining = (each for each in self._ran if name in each.binds)
                waiting |= {other for each in defining for other in each.mentions} - reached
        return reached

    def _is_data(self, name: str) -> bool:
        fixed = FunctionType | type | ModuleType | Runnable
        return not isinstance(self.names.get(name), fixed)


def _package_of(file: Path) -> str | None:
    """Return the package that a file lies in, for its relative imports."""
    folders = takewhile(lambda folder: (folder / "__init__.py").exists(), file.parents)
    return ".".join(reversed([folder.name for folder in folders])) or None


def _is_a_slip(statement: Statement, error: BaseException) -> bool:
    if isinstance(error, SyntaxError):
        return sys.version_info >= (3, 12) or not _PYTHON_3_12.search(statement.text)
    if isinstance(error, NameError):  # in a notebook, the cells may have run in another order
        return error.name not in _SUPPLIED and not statement.cell
    return isinstance(error, JobError)
