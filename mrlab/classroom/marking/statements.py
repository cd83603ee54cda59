"""A student's Python file or notebook as top-level statements, so that a fault spoils only one."""

import ast
import builtins
import json
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from itertools import pairwise
from pathlib import Path

from mrlab.errors import InputError

MOST_BYTES = 2**20  # of Python in one file

# A line at the margin starts a statement, unless it carries on the one before.
_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LONGEST = 100  # lines at the margin that one statement may span, as a long string does
_DEFINES = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *(?::[^=\n]*)?=)")
_MAIN = re.compile(r"""__name__ == ['"]__main__['"]|['"]__main__['"] == __name__""")
_WRITEFILE = re.compile(r"\s*%%(?:write)?file +(-a +)?(.+)\n")
_BUILDS_JOB = re.compile(r"\b(Job|Chain|Loop)\b|\.replace\(")
_FILLING_METHODS = ("add", "append", "extend", "insert", "setdefault", "update")
_RUNS_ITS_BODY = ("%%time", "%%capture", "%%prun")


@dataclass(frozen=True)
class Statement:
    """One top-level statement, or some lines that could not be read as one."""

    text: str
    node: ast.stmt | SyntaxError
    cell: int = 0  # in a notebook, counted from 1
    is_main: bool = False  # whether it stands under `if __name__ == "__main__":`

    @property
    def place(self) -> str:
        """Where a person would find it."""
        line = f"line {self.node.lineno or 1}"
        return f"cell {self.cell}, {line}" if self.cell else line

    @property
    def hides_its_names(self) -> bool:
        """Whether it defines names that its text does not show, as `import *` and `%run` do."""
        return "*" in self.imports or "run_line_magic('run'" in self.text

    @property
    def builds_job(self) -> bool:
        """Whether it seems to make a job, or a changed copy of one."""
        return bool(_BUILDS_JOB.search(self.text))

    @cached_property
    def binds(self) -> set[str]:
        """The global names that it assigns, defines or imports."""
        if self._scope is None:
            return {name for names in _DEFINES.findall(self.text) for name in names if name}
        symbols = self._scope.get_symbols()
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @property
    def defines(self) -> set[str]:
        """The names that it binds, unless it is an import, which many files repeat."""
        return set() if isinstance(self.node, ast.Import | ast.ImportFrom) else self.binds

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it looks up as it runs. Those in a function's body come later."""
        symbols = self._scope.get_symbols() if self._scope else []
        return {each.get_name() for each in symbols if each.is_referenced()}

    @cached_property
    def mentions(self) -> set[str]:
        """The global names that it may use, now or when a function of its own is called."""
        names = _globals_in(self._scope) if self._scope else set()
        return names - vars(builtins).keys()

    @cached_property
    def fills(self) -> set[str]:
        """The global names whose data it may set, now or when a function of its own is called."""
        names: set[str] = set()
        for node in [] if isinstance(self.node, SyntaxError) else ast.walk(self.node):
            match node:
                case ast.Global():
                    names.update(node.names)
                case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                    names.add(name)
                case ast.Attribute(ast.Name(name), attribute, context):
                    if isinstance(context, ast.Store) or attribute in _FILLING_METHODS:
                        names.add(name)
        return names & self.mentions

    @cached_property
    def imports(self) -> set[str]:
        """The modules that it imports at any depth, each with the packages above it."""
        names: set[str] = set()
        for node in [] if isinstance(self.node, SyntaxError) else ast.walk(self.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                paths = [getattr(node, "module", None) or "", *(each.name for each in node.names)]
                names.update(part for path in paths for part in path.split("."))
        return names

    @cached_property
    def _scope(self) -> symtable.SymbolTable | None:
        if isinstance(self.node, SyntaxError):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                return symtable.symtable(ast.unparse(self.node), "", "exec")
        except SyntaxError:  # such as a `yield` outside a function
            return None


def _globals_in(scope: symtable.SymbolTable) -> set[str]:
    own = {each.get_name() for each in scope.get_symbols() if each.is_global()}
    return own.union(*map(_globals_in, scope.get_children()))


def read_cells(file: Path) -> list[str]:
    """Return a notebook's code cells, or a Python file as one cell."""
    try:
        if is_notebook(file):
            cells = json.loads(file.read_bytes())["cells"]
            found = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        else:
            found = [decode_source(file.read_bytes())]
    except (ValueError, LookupError, TypeError, SyntaxError, RecursionError):
        kind = "a notebook" if is_notebook(file) else "UTF-8 text"
        raise InputError(f"{file.name} cannot be read as {kind}.") from None
    if sum(map(len, found)) > MOST_BYTES:
        raise InputError(f"{file.name} has more than {MOST_BYTES // 2**20} MB of code.")
    return found


def is_notebook(file: Path) -> bool:
    """Say whether a file is named as a Jupyter notebook."""
    return file.suffix.lower() == ".ipynb"


def written_files(cells: list[str]) -> dict[str, list[str]]:
    """Return each text that a notebook's `%%writefile` cells give to each file, in order."""
    files: dict[str, list[str]] = {}
    for cell in cells:
        if match := _WRITEFILE.match(cell):
            texts = files.setdefault(match[2].strip().strip("\"'"), [])
            before = texts.pop() if match[1] and texts else ""
            texts.append(before + cell[match.end() :].removesuffix("\n") + "\n")
    return files


def statements_of(file: Path, cells: list[str]) -> list[Statement]:
    """Cut a file into its statements. IPython's own commands are left out."""
    if not is_notebook(file):
        return list(_statements(cells[0], file.name, 0))
    return [
        statement
        for number, cell in enumerate(cells, 1)
        for statement in _statements(_as_python(cell), file.name, number)
        if "get_ipython" not in statement.reads or statement.binds or statement.hides_its_names
    ]


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    if cell.lstrip().startswith(_RUNS_ITS_BODY):
        cell = "\n" + cell.lstrip().partition("\n")[2]
    cell = re.sub(r"(?m)^(\s*)%time ", r"\1", cell)
    return str(TransformerManager().transform_cell(cell))  # type: ignore[no-untyped-call]


def _statements(source: str, filename: str, cell: int) -> Iterator[Statement]:
    lines = source.split("\n")
    for first, last, parsed in _pieces(lines, filename):
        if isinstance(parsed, SyntaxError):
            yield Statement("\n".join(lines[first:last]), parsed, cell)
            continue
        for node in parsed:
            if isinstance(node, ast.If) and _MAIN.fullmatch(ast.unparse(node.test)):
                # In a notebook, __name__ really is "__main__".
                inner = [(each, not cell) for each in node.body]
            else:
                inner = [(node, False)]
            for each, is_main in inner:
                text = "\n".join(lines[each.lineno - 1 : each.end_lineno])
                yield Statement(text, each, cell, is_main)


def _pieces(
    lines: list[str], filename: str
) -> Iterator[tuple[int, int, list[ast.stmt] | SyntaxError]]:
    """Yield runs of lines, each with its statements or with its error."""
    whole = _parse(lines, 0, len(lines), filename)
    if not isinstance(whole, SyntaxError):
        yield 0, len(lines), whole
        return
    starts = [0] + [
        number
        for number, (before, line) in enumerate(pairwise(lines), 1)
        if _START.match(line) and not before.startswith("@")
    ]
    first = 0
    while first < len(lines):
        ends = [*(start for start in starts if start > first), len(lines)][:_LONGEST]
        last, parsed = _shortest_piece(lines, first, ends, filename)
        yield first, last, parsed
        first = last


def _shortest_piece(
    lines: list[str], first: int, ends: list[int], filename: str
) -> tuple[int, list[ast.stmt] | SyntaxError]:
    for last in ends:
        parsed = _parse(lines, first, last, filename)
        if not isinstance(parsed, SyntaxError):
            return last, parsed
    error = _parse(lines, first, ends[0], filename)
    if isinstance(error, IndentationError) and error.lineno and error.lineno - 1 > first:
        # A line that is indented by mistake is no part of a one-line statement above it.
        above = _parse(lines, first, error.lineno - 1, filename)
        if isinstance(above, list) and above and not hasattr(above[-1], "body"):
            return error.lineno - 1, above
    return ends[0], error


def _parse(lines: list[str], first: int, last: int, filename: str) -> list[ast.stmt] | SyntaxError:
    source = "\n" * first + "\n".join(lines[first:last])  # so that the lines keep their numbers
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, filename).body
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{filename} cannot be read as Python.") from None
