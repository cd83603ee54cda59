"""Step 1, the parser: HiveQL text to sqlglot's trees, and errors that point back at the text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.hive import Hive
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.hive import HiveParser
from sqlglot.tokenizer_core import Token, TokenType

from mrlab.errors import MRLabError

Tree = exp.Expr

_COMMANDS = ("SHOW TABLES LIKE", "SHOW TABLES", "SHOW PARTITIONS", "MSCK REPAIR TABLE")
_STARTS = {"(", "CREATE", "DESC", "DESCRIBE", "DROP", "FROM", "INSERT", "LOAD", "SELECT", "SET"}
_SPELLINGS = {  # where sqlglot's name for a thing is not the one that a user typed
    "Window": "a window function (OVER)",
    "Subquery": "a subquery outside FROM",
    "query": "a subquery outside FROM",
    "db": "a database name",
    "sample": "TABLESAMPLE",
    "escaped": "ESCAPED BY",
    "Directory": "INSERT OVERWRITE DIRECTORY",
    "method": "NATURAL JOIN",
    "NullSafeNEQ": "IS DISTINCT FROM",
    "offset": "LIMIT with an OFFSET",
    "QueryTransform": "TRANSFORM",
    "ClusteredByProperty": "CLUSTERED BY (buckets)",
}


class HiveError(MRLabError):
    """A HiveQL statement is wrong, or asks for something that mrlab's Hive does not do."""

    line: int | None = None
    column: int | None = None

    def at(self, text: str, start: int, end: int) -> "HiveError":
        """Add to the message the line of `text` that is to blame, with carets under the place."""
        first = text.rfind("\n", 0, start) + 1
        self.line, self.column = text.count("\n", 0, start) + 1, start - first + 1
        before = text[first:start][-60:]
        shown = before + text[start : start + 80].partition("\n")[0]
        carets = " " * len(before) + "^" * max(1, min(end + 1 - start, len(shown) - len(before)))
        place = f"Line {self.line}, column {self.column}:"
        self.args = ("\n".join([str(self), place, f"  {shown.expandtabs(1)}", f"  {carets}"]),)
        return self


def mistake(node: Tree, message: str) -> HiveError:
    """Return an error that points at a node."""
    return HiveError(message).at(node.root().meta["text"], *span(node))


@contextmanager
def blaming(node: Tree) -> Iterator[None]:
    """Point at `node` for any error that does not yet have a place."""
    try:
        yield
    except HiveError as error:
        if error.line is None:
            error.at(node.root().meta["text"], *span(node))
        raise


def span(node: Tree) -> tuple[int, int]:
    """Return a node's first and last character. Only names and literals know theirs."""
    places = [(n.meta["start"], n.meta["end"]) for n in node.walk() if "start" in n.meta]
    if not places and node.parent:
        return span(node.parent)
    return min(places)[0], max(end for _, end in places)


def unsupported(node: Tree, what: str | None = None) -> HiveError:
    """Return the error that refuses a node by name."""
    what = what or _spell(type(node).__name__)
    return mistake(
        node, f"mrlab's Hive does not support {what}. help(mrlab.hive) says what it has."
    )


def _spell(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name.removesuffix("Property"))
    return _SPELLINGS.get(name, words.upper().strip())


def only(node: Tree, *handled: str) -> None:
    """Refuse every part of a node but the `handled` ones, so that nothing is dropped unseen."""
    for name, part in node.args.items():
        if part and name not in handled:
            first = part[0] if isinstance(part, list) else part
            raise unsupported(first if isinstance(first, Tree) else node, _spell(name))


def string(node: Tree) -> str:
    """Return the value of what must be a quoted string."""
    if not node.is_string:
        raise mistake(node, "Expected a string in quotes here.")
    return node.name


class _Tokenizer(Hive.Tokenizer):
    COMMANDS: ClassVar[set[TokenType]] = set()  # otherwise all that follows EXPLAIN is one token


class _Parser(HiveParser):
    """Keeps each call as it was written. sqlglot would translate it, and forget its place."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CAST": HiveParser.FUNCTION_PARSERS["CAST"]}
    NO_PAREN_FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {
        name: HiveParser.NO_PAREN_FUNCTION_PARSERS[name] for name in ("CASE", "TRANSFORM")
    }
    ARRAY_CONSTRUCTORS: ClassVar[dict[str, Any]] = {}

    def _parse_as_command(self, start: Token, *_: Any, **__: Any) -> Any:
        self.raise_error(f"mrlab's Hive does not support this form of {start.text.upper()}")

    def _parse_types(self, *args: Any, **options: Any) -> Any:
        """Never read `array(1)` as a type, nor VARCHAR(3) as STRING."""
        if self._curr and self._curr.token_type == TokenType.ARRAY and options.get("check_func"):
            return None
        return super(HiveParser, self)._parse_types(*args, **options)


def parse(text: str) -> list[Tree]:
    """Return a tree for each statement in `text`."""
    try:
        tokens = _Tokenizer(Hive()).tokenize(text)
    except TokenError:
        start = re.match(_CLOSED, text, re.DOTALL).end()  # type: ignore[union-attr]
        message = "A quote or comment is never closed, or a number is malformed."
        raise HiveError(message).at(text, min(start, len(text) - 1), start) from None
    runs = groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON)
    return [_statement(list(run), text) for is_semicolon, run in runs if not is_semicolon]


_CLOSED = (
    r"""(?:--[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*`|(?!/\*)[^'"`])*+"""
)


def _statement(tokens: list[Token], text: str) -> Tree:
    """Parse one statement. sqlglot leaves EXPLAIN, SHOW and MSCK to us."""
    words = " ".join(token.text.upper() for token in tokens[:4]).split()
    command = next((c for c in _COMMANDS if words[: len(c.split())] == c.split()), None)
    tree: Tree
    if words[:1] == ["EXPLAIN"] and len(tokens) > 1:
        tree = exp.Command(this="EXPLAIN", expression=_statement(tokens[1:], text))
    elif command:
        rest = tokens[len(command.split()) - command.startswith("MSCK") :]  # MSCK REPAIR is 1 token
        into = None if command.startswith("SHOW TABLES") else exp.Table
        tree = exp.Command(this=command, expression=_parse(rest, text, into) if rest else None)
    elif words and words[0] in _STARTS:
        tree = _parse(tokens, text)
    else:
        raise HiveError(
            f"mrlab's Hive does not support a statement that starts {' '.join(words[:2])[:60]}. "
            "It has SELECT, CREATE, LOAD, INSERT, DROP, SHOW TABLES, SHOW PARTITIONS, DESCRIBE, "
            "EXPLAIN, SET and MSCK REPAIR TABLE."
        ).at(text, tokens[0].start, tokens[0].end)
    tree.meta.update(text=text, start=tokens[0].start, end=tokens[-1].end)
    return tree


def _parse(tokens: list[Token], text: str, into: type[Tree] | None = None) -> Tree:
    _check_commas(tokens, text)
    _check_quotes(tokens, text)
    parser = _Parser(dialect=Hive())
    try:
        tree = (parser.parse_into(into, tokens, text) if into else parser.parse(tokens, text))[0]
    except ParseError as error:
        detail = error.errors[0]
        place = (detail["line"], detail["col"])
        token = next((t for t in tokens if (t.line, t.col) == place), tokens[-1])
        reason = re.sub(r" but got .*|Required keyword.*|^Invalid.*", "", detail["description"])
        message = f"Cannot read the statement at {token.text[:40]!r}. {reason}".rstrip(". ") + "."
        raise HiveError(message).at(text, token.start, token.end) from None
    assert tree is not None
    return tree


def _check_quotes(tokens: list[Token], text: str) -> None:
    """A query copied from slides often has typographic quotes, which sqlglot takes as letters."""
    for token in tokens:
        if token.token_type == TokenType.VAR and token.text[0] in "\u2018\u2019\u201c\u201d":
            message = "This is a curly quote, as slides have them. Type a straight one: '"
            raise HiveError(message).at(text, token.start, token.start)


def _check_commas(tokens: list[Token], text: str) -> None:
    """sqlglot forgives a comma with nothing after it. Hive does not."""
    ends = {"COMMA", "R_PAREN", "FROM", "WHERE", "GROUP_BY", "HAVING", "ORDER_BY", "LIMIT"}
    for token, after in zip(tokens, [*tokens[1:], None]):
        if token.token_type == TokenType.COMMA and (not after or after.token_type.name in ends):
            raise HiveError("Nothing follows this comma.").at(text, token.start, token.end)
