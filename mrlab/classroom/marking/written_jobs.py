"""Find the jobs that a file makes inside its functions, where no global variable holds them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from mrlab.classroom.marking.source import Source
from mrlab.classroom.marking.statements import Statement

VARIABLE = "written_job"

_KINDS = ("Job", "Chain", "Loop")
_SETTINGS = ("conf", "reducers")  # which `main` may take from its arguments


class WrittenJob(NamedTuple):
    """The making of a job, taken out of the code around it."""

    statement: Statement  # which puts it in `VARIABLE`
    function: str  # that it stood in, if any


def written_jobs(source: Source) -> list[WrittenJob]:
    """Return each different `Job(...)`, `Chain(...)` and `Loop(...)` in a file."""
    found: dict[str, WrittenJob] = {}
    for statement in source.statements:
        if isinstance(statement.node, SyntaxError):
            continue
        function = statement.node.name if isinstance(statement.node, ast.FunctionDef) else ""
        for call in _outermost_jobs(statement.node):
            keywords = [each for each in call.keywords if not _is_local_setting(each, source)]
            text = f"{VARIABLE} = {ast.unparse(ast.Call(call.func, call.args, keywords))}"
            [node] = ast.increment_lineno(ast.parse(text), call.lineno - 1).body
            found[text] = WrittenJob(Statement(text, node, statement.cell), function)
    return list(found.values())


def _outermost_jobs(node: ast.AST) -> Iterator[ast.Call]:
    if isinstance(node, ast.Call) and _makes_job(node):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _outermost_jobs(child)


def _makes_job(call: ast.Call) -> bool:
    match call.func:
        case ast.Attribute(ast.Call() as inner, "replace"):
            return _makes_job(inner)
        case ast.Attribute(attr=name) | ast.Name(name):
            return name in _KINDS
    return False


def _is_local_setting(keyword: ast.keyword, source: Source) -> bool:
    names = {node.id for node in ast.walk(keyword.value) if isinstance(node, ast.Name)}
    return keyword.arg in _SETTINGS and not names <= source.binds
