"""Follow a notebook's cells as they run, so that a check knows its own answer cell.

Two comments mark cells. They are part of the source, so they work in any front end and under any
autograder, whether or not it tells the kernel a cell's id.

`# Your answer to "Title"` marks an answer, with `//` in Java. What the cell defined, and whether it
failed, is kept.

`# mrlab: setup` marks the lecturer's code. It runs in a namespace of its own and then shares its
names with the notebook, so a student can use them, but cannot change what a check means by them.
"""

import builtins
import hashlib
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, NamedTuple

from mrlab.classroom.exercises.names import assigned_names, defined_functions, used_names

ANSWER = re.compile(r'^(?:#|//) Your answer to "(.+)"', re.MULTILINE)
SETUP = re.compile(r"^# mrlab: setup\b", re.MULTILINE)

_UNSET: Any = object()


def fingerprint(source: str) -> str:
    """Return a short name for a cell's text, which any edit changes."""
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:10]


class Borrowed(NamedTuple):
    """A function, or a value of its own earlier run, that an answer cell uses but does not set."""

    value: Any  # None if nothing has defined it
    is_from_same_cell: bool


@dataclass
class CellRun:
    """One run of a cell. The fields with defaults are kept only for an answer cell."""

    fingerprint: str
    cell_id: str | None
    error: BaseException | None
    values: dict[str, Any] = field(default_factory=dict)  # what it defined
    in_doubt: set[str] = field(default_factory=set)  # what a cell with no id has assigned since
    unused: list[str] = field(default_factory=list)  # the functions that it defines and never uses
    borrowed: dict[str, Borrowed] = field(default_factory=dict)


class Notebook:
    """The cells that have run in this kernel since `mrlab.classroom` was imported."""

    def __init__(self, shell: Any) -> None:
        self.answers: dict[str, CellRun] = {}  # the last run of each answer cell, by title
        self.recent: deque[CellRun] = deque(maxlen=60)  # but for the cells that check
        self.seen: set[str] = set()  # the fingerprint of every cell that has run
        self.setup_files: set[str] = set()  # what tracebacks call the setup cells
        self._answer_that_set: dict[str, str | None] = {}  # by name; None for any other cell
        self._shell = shell
        self._before: dict[str, Any] = {}
        self._setup: dict[str, Any] = {"__name__": "__main__"}
        shell.events.register("pre_run_cell", self._starting)
        shell.events.register("post_run_cell", self._finished)
        shell.register_magic_function(self._run_setup, "cell", "mrlab_setup")
        shell.input_transformers_cleanup.append(_divert_setup)

    @property
    def names(self) -> dict[str, Any]:
        """The student's variables."""
        return self._shell.user_ns  # type: ignore[no-any-return]

    @contextmanager
    def rebound(self, values: Mapping[str, Any]) -> Iterator[None]:
        """Give these names these values within the block, whatever later cells made of them."""
        now = {name: self.names.get(name, _UNSET) for name in values}
        self.names.update(values)
        try:
            yield
        finally:
            self.names.update(now)
            for name in (name for name in now if now[name] is _UNSET):
                del self.names[name]

    def _starting(self, info: Any) -> None:
        self._before = dict(self.names)
        if marked := ANSWER.search(info.raw_cell):
            self.answers.pop(marked[1], None)

    def _finished(self, result: Any) -> None:
        before, self._before = self._before, {}
        if result is None:  # the front end sent an empty cell
            return
        source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
        run = CellRun(fingerprint(source), getattr(result.info, "cell_id", None), error)
        self.seen.add(run.fingerprint)
        if ".check(" not in source:
            self.recent.append(run)
        for title, earlier in list(self.answers.items()):
            if run.cell_id and run.cell_id == earlier.cell_id:
                del self.answers[title]  # the cell may have lost its mark

        assigned = assigned_names(source)
        values = {name: self.names[name] for name in assigned if name in self.names}
        if error:  # the cell may not have reached an assignment
            values = {n: value for n, value in values.items() if value is not before.get(n, _UNSET)}
        marked = ANSWER.search(source)
        if marked:
            run.values = values
            self._note_answer(marked[1], source, run)
        elif "from mrlab.classroom import" in source and error is None:  # the cell of imports
            self._setup.update(values)
        elif not (run.cell_id or SETUP.search(source)):
            for earlier in self.answers.values():
                earlier.in_doubt |= assigned
        self._answer_that_set.update(dict.fromkeys(values, marked[1] if marked else None))

    def _note_answer(self, title: str, source: str, run: CellRun) -> None:
        if source.startswith("%%"):
            # A magic such as %%capture runs the rest as a cell of its own, and hides its error.
            if inner := self.answers.get(title):
                run = replace(inner, fingerprint=run.fingerprint, cell_id=run.cell_id)
        else:
            code = self._shell.transform_cell(source)  # which makes Python of any line magic
            used = used_names(code)
            run.unused = [name for name in defined_functions(code) if name not in used]
            for name in sorted(used - assigned_names(code) - set(vars(builtins))):
                if borrowed := self._borrowed(name, title):
                    run.borrowed[name] = borrowed
        self.answers[title] = run

    def _borrowed(self, name: str, title: str) -> Borrowed | None:
        """Describe a name that an answer uses but does not define, unless it is surely meant."""
        is_from_same_cell = self._answer_that_set.get(name) == title
        if name not in self.names:
            return Borrowed(None, is_from_same_cell)
        value = self.names[name]
        is_given = name in self._setup and self._setup[name] is value
        if is_given or isinstance(value, ModuleType):
            return None
        return Borrowed(value, is_from_same_cell) if callable(value) or is_from_same_cell else None

    def _run_setup(self, line: str, cell: str) -> None:
        __tracebackhide__ = True
        file = self._shell.compile.cache(cell)
        self.setup_files.add(file)
        exec(compile(cell, file, "exec"), self._setup)
        self.names.update({n: self._setup[n] for n in assigned_names(cell) if n in self._setup})


def _divert_setup(lines: list[str]) -> list[str]:
    return ["%%mrlab_setup\n", *lines] if any(map(SETUP.match, lines)) else lines


_shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
notebook = Notebook(_shell) if _shell else None
