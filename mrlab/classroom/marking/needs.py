"""Which statements of a file one answer needs. A file of several answers often reuses its names."""

from collections.abc import Sequence

from mrlab.classroom.marking.source import Source
from mrlab.classroom.marking.statements import Statement, is_notebook


def needed_for(source: Source, name: str, title: str) -> list[Statement]:
    """Return the statements to run for the exercise with this variable's name and this title."""
    statements = [each for each in source.statements if not each.is_main]
    making = [each for each in statements if name in each.binds and each.builds_job]
    if cell := source.answer_cell(title):
        return _up_to_cell(statements, cell)
    if not making:
        return statements
    if is_notebook(source.file):
        return _up_to_cell(statements, making[-1].cell)
    return _without_later_answers(statements, statements.index(making[-1]) + 1, name)


def _up_to_cell(statements: Sequence[Statement], cell: int) -> list[Statement]:
    """Later cells may redefine an answer's helpers, but may also be the first to define one."""
    needed = [each for each in statements if each.cell <= cell]
    used = {name for each in needed for name in each.mentions}
    defined = {name for each in needed for name in each.binds}
    for later in statements[len(needed) :]:
        if later.binds & used - defined:
            needed.append(later)
            used |= later.mentions
            defined |= later.binds
    return needed


def _without_later_answers(statements: list[Statement], end: int, name: str) -> list[Statement]:
    """If another job follows this one, what is defined for a second time belongs to that job."""
    own, later = statements[:end], statements[end:]
    if not any(each.builds_job for each in later):
        return statements
    defined = {other for each in own for other in each.defines} - {name}
    return own + [each for each in later if not each.defines & defined]


def setting_up(source: Source, name: str, title: str) -> list[Statement]:
    """Return the statements that the student ran before their own last use of a name."""
    if source.answer_cell(title):  # its check comes straight after it
        return []
    if not is_notebook(source.file):
        return source.statements
    uses = (at for at, each in enumerate(source.statements) if name in each.reads)
    return source.statements[: max(uses, default=0)]
