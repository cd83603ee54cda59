"""Checks a command that a driver is about to start, such as `rm -r out` or a script of its own.

It reads the plain shell that coursework has. Where it cannot tell what would be removed, it
refuses.
"""

import glob
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrlab.java.guard import Guard, Refusal

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_HADOOP_COMMANDS = ("hadoop", "hdfs", "mapred", "yarn")
_FILE_SYSTEM_SHELLS = (("hadoop", "fs"), ("hadoop", "dfs"), ("hdfs", "dfs"))
# These stand before the real command.
_PREFIXES = ("sudo", "env", "exec", "time", "nohup", "if", "then", "else", "do", "!", "{")
_OPERATORS = "();&|\n"
_ASSIGNMENT = re.compile(r"(?:export )?(\w+)=(.*)")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_UNKNOWN = "\0"  # in a word, where only a run would tell what stands
_MOST_SCRIPTS = 10  # within one another


def check_command(guard: Guard, words: Sequence[str], folder: str) -> list[str] | None:
    """Check a command. If it is `hadoop fs`, return the arguments for Hadoop's own FsShell."""
    if (arguments := _for_file_system_shell(words)) is not None:
        return arguments
    if words and (script := _inline_script(words)):
        commands = list(_commands(script))
        is_plain = len(commands) == 1 and not re.search("[<>$`]", script)
        if is_plain and (arguments := _for_file_system_shell(commands[0])) is not None:
            return arguments
    _Shell(guard, guard.home / folder, " ".join(words)).check(words)
    return None


def _for_file_system_shell(words: Sequence[str]) -> list[str] | None:
    if len(words) > 1 and (Path(words[0]).name, words[1]) in _FILE_SYSTEM_SHELLS:
        return list(words[2:])
    return None


def _inline_script(words: Sequence[str]) -> str | None:
    """Return the script of a command such as: sh -c 'rm -r out'."""
    if len(words) > 2 and Path(words[0]).name in _SHELLS and re.fullmatch(r"-\w*c", words[1]):
        return words[2]
    return None


def _commands(script: str) -> Iterator[list[str]]:
    """Yield the words of each simple command.

    >>> list(_commands("rm -r 'my out'  # old\\nls>list; cat `ls`"))
    [['rm', '-r', 'my out'], ['ls', '>', 'list'], ['cat', '\\x00']]
    """
    script = re.sub(r"(?m)(^|\s)#.*", "", script.replace("\\\n", " "))
    script = re.sub(r"\$\([^)]*\)|`[^`]*`", _UNKNOWN, script)
    lexer = shlex.shlex(script, posix=True, punctuation_chars=_OPERATORS + "<>")
    lexer.whitespace, lexer.commenters, lexer.whitespace_split = " \t\r", "", True
    command: list[str] = []
    for word in lexer:
        if not word or word.strip(_OPERATORS):
            command.append(word)
        elif command:
            yield command
            command = []
    if command:
        yield command


class _Shell:
    """Follows a command's working folder and variables, and checks what it would do to files."""

    def __init__(self, guard: Guard, folder: Path, shown: str, depth: int = 0) -> None:
        self._guard, self._folder, self._shown, self._depth = guard, folder, shown, depth
        self._variables = dict(os.environ)

    def check(self, words: Sequence[str]) -> None:
        while words and (words[0] in _PREFIXES or _ASSIGNMENT.fullmatch(words[0])):
            words = words[1:]
        if not words:
            return
        program, arguments = Path(words[0]).name, words[1:]
        operands = [word for word in arguments if word and not word.startswith("-")]
        if program in _HADOOP_COMMANDS:
            raise Refusal("hadoop", self._shown)
        if program == "cd":
            self._folder /= operands[0] if operands else Path.home()
        elif program in ("rm", "unlink"):
            self._remove(operands)
        elif program == "find" and {"-delete", "rm"} & set(arguments):
            self._remove(["." if arguments[0].startswith("-") else arguments[0]])
        elif program == "xargs" and "rm" in arguments:
            self._remove([_UNKNOWN])
        elif program in ("cp", "mv") and operands:
            self._copy(operands[:-1], operands[-1], is_move=program == "mv")
        elif script := _inline_script(words):
            self._check_script(script, words[3:])
        elif program in _SHELLS and operands:
            self._check_file(operands)
        elif program.endswith(".sh"):
            self._check_file(words)

    def _check_file(self, words: Sequence[str]) -> None:
        file = self._paths(words[0])[0]
        if file.is_file():
            self._check_script(file.read_text(encoding="utf-8", errors="replace"), words)

    def _check_script(self, script: str, arguments: Sequence[str]) -> None:
        if self._depth == _MOST_SCRIPTS:
            raise Refusal("command", self._shown)
        shell = _Shell(self._guard, self._folder, self._shown, self._depth + 1)
        shell._variables |= {str(number): word for number, word in enumerate(arguments)}
        for command in _commands(script):
            words = shell._check_redirections(list(map(shell._expanded, command)))
            if assignment := _ASSIGNMENT.fullmatch(" ".join(words)):
                shell._variables[assignment[1]] = assignment[2]
            shell.check(words)

    def _expanded(self, word: str) -> str:
        word = _VARIABLE.sub(lambda name: self._variables.get(name[1], _UNKNOWN), word)
        return re.sub("^~(?=/|$)", lambda _: str(Path.home()), word.replace("$", _UNKNOWN))

    def _check_redirections(self, words: Sequence[str]) -> list[str]:
        """Check each file that output is sent to, and return the other words."""
        others = []
        unread = iter(words)
        for word in unread:
            if word in (">", "&>", ">|"):
                self._guard.check_write(self._paths(next(unread, ""))[0])
            elif word in (">>", "&>>"):
                self._guard.check_append(self._paths(next(unread, ""))[0])
            else:
                others.append(word)
        return others

    def _remove(self, operands: Sequence[str]) -> None:
        for operand in operands:
            for path in self._paths(operand):
                self._guard.check_destroy(path.resolve() if operand.endswith("/") else path)

    def _copy(self, sources: Sequence[str], last: str, is_move: bool) -> None:
        target = self._paths(last)[0]
        for source in (path for word in sources for path in self._paths(word)):
            if is_move:
                self._guard.check_change(source)
            self._guard.check_copy(source, target / source.name if target.is_dir() else target)

    def _paths(self, word: str) -> list[Path]:
        """Return the files that a word matches, or else the one that it names."""
        if _UNKNOWN in str(self._folder / word):
            raise Refusal("command", self._shown)
        matches = glob.glob(word, root_dir=self._folder)  # noqa: PTH207, as it may be absolute
        return [self._folder / name for name in matches or [word]]
