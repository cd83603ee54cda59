"""A student's Python file or notebook, and what can be told of it without running it."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mrlab.classroom.exercises.cells import ANSWER
from mrlab.classroom.marking.statements import Statement, is_notebook, read_cells, statements_of

# The role of a function that is not called exactly `mapper`, say, is guessed from these stems.
STAGES = {"mapper": "map", "reducer": "red", "combiner": "combin", "partitioner": "partition"}

_MAKES_JOB = re.compile(r"(?m)^[^#\n]*(\b(Job|Chain|Loop|from_mrjob|from_java)\(|\(.*\bMRJob\b)")


@dataclass(eq=False)
class Source:
    """A Python file or a notebook."""

    file: Path
    cells: list[str]
    statements: list[Statement]

    @classmethod
    def read(cls, file: Path) -> "Source":
        """Read a file, or raise an `InputError` that says why it cannot be read."""
        cells = read_cells(file)
        return cls(file, cells, statements_of(file, cells))

    @cached_property
    def binds(self) -> set[str]:
        """The global names that it defines itself."""
        own = (each for each in self.statements if not isinstance(each.node, ast.Import))
        return {name for statement in own for name in statement.binds}

    @cached_property
    def functions(self) -> set[str]:
        """The names of its functions and classes, even of those that cannot be read."""
        kinds = ast.FunctionDef, ast.ClassDef, SyntaxError
        defining = (each for each in self.statements if isinstance(each.node, kinds))
        return {name for statement in defining for name in statement.binds}

    @cached_property
    def makes_job(self) -> bool:
        """Whether it seems to make a whole job, and not only functions."""
        return any(
            _MAKES_JOB.search(each.text) or ("job" in each.binds and not each.imports)
            for each in self.statements
        )

    @cached_property
    def stages(self) -> set[str]:
        """The roles for which it has a function of just that name."""
        return self.binds & STAGES.keys()

    @property
    def main(self) -> list[Statement]:
        """The statements under `if __name__ == "__main__":`."""
        return [each for each in self.statements if each.is_main]

    def redefines(self, name: str) -> bool:
        """Say whether more than one statement defines a name."""
        return len([each for each in self.statements if name in each.binds]) > 1

    def last_definition(self, name: str) -> str:
        """Return the text of the last statement that defines a name."""
        defining = [each for each in self.statements if name in each.binds]
        return defining[-1].text.strip()

    def answer_cell(self, title: str) -> int:
        """Return the number of the last cell that is marked as the answer to a title, or 0."""
        numbers = (n for n, cell in enumerate(self.cells, 1) if title in ANSWER.findall(cell))
        return max(numbers, default=0) if is_notebook(self.file) else 0

    def uses(self, file: Path) -> bool:
        """Say whether it imports another file, or names it in a string, as `Script` takes it."""
        if any(file.stem in statement.imports for statement in self.statements):
            return True
        quoted = re.compile(rf"""\w\(.*["'/ ]{re.escape(file.name)}["']""")
        return self.makes_job and any(quoted.search(each.text) for each in self.statements)
