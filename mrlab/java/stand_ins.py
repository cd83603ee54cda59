"""Writes the Java that stands in for a student's call of a method that can destroy a file.

A stand-in has the call checked, and then makes it. For `file.delete()` it is:

    public static boolean delete0(java.io.File a0) throws Throwable {
        Guard.before(null, "java.io.File.delete", String.valueOf(a0));
        return a0.delete();
    }
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mrlab.java.file_calls import CHECKS, CONSTRUCTOR

_CLASS = "mrlab.StandIns"
_STRING, _FILE, _PATH = "java.lang.String", "java.io.File", "java.nio.file.Path"
_BUILDER, _RUNTIME = "java.lang.ProcessBuilder", "java.lang.Runtime"
_WITH_OBJECTS = (_FILE, _BUILDER, _RUNTIME)  # the other classes' methods are static
_PRIMITIVES = {
    "B": "byte",
    "C": "char",
    "D": "double",
    "F": "float",
    "I": "int",
    "J": "long",
    "S": "short",
    "V": "void",
    "Z": "boolean",
}

_START = """\
var words = a0.command();
try {
    return a0.command(Guard.command(words.toArray(new String[0]), a0.directory())).start();
} finally {
    a0.command(words);
}"""


class Call(NamedTuple):
    """A method, as a class file refers to it."""

    owner: str
    name: str
    descriptor: str

    @property
    def types(self) -> list[str]:
        """The types of its parameters and then of its result, as source has them.

        >>> Call("A", "f", "([Ljava/lang/String;I)V").types
        ['java.lang.String[]', 'int', 'void']
        """
        found = re.findall(r"(\[*)(?:L([^;]+);|(\w))", self.descriptor)
        return [
            (re.sub("[/$]", ".", name) or _PRIMITIVES[letter]) + "[]" * len(brackets)
            for brackets, name, letter in found
        ]

    @property
    def parameters(self) -> list[str]:
        """The types that its stand-in takes: first that of the object, if it is called on one."""
        own = self.types[:-1]
        return [self.owner, *own] if self.owner in _WITH_OBJECTS else own


_EXIT = Call("mrlab.Guard", "exit", "(I)V")


class StandIns:
    """The stand-ins that some calls need. `source` is empty if there is nothing to compile."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self.for_call = {Call("java.lang.System", "exit", "(I)V"): _EXIT}
        self._members: list[str] = []
        used = sorted(set(calls))
        for call in used:
            if call.name != CONSTRUCTOR and (body := _body(call)):
                self._add_method(call, body)
        constructors = [call for call in used if call.name == CONSTRUCTOR]
        for owner in sorted({call.owner for call in constructors if _is_checked(call)}):
            self._add_subclass(owner, [call for call in constructors if call.owner == owner])

    @property
    def source(self) -> str:
        """The text of StandIns.java."""
        members = "\n".join(self._members)
        return members and f"package mrlab;\npublic class StandIns {{\n{members}\n}}"

    def _add_method(self, call: Call, body: str) -> None:
        name, descriptor = f"{call.name}{len(self._members)}", call.descriptor
        if call.owner in _WITH_OBJECTS:
            descriptor = f"(L{call.owner.replace('.', '/')};{descriptor[1:]}"
        self.for_call[call] = Call(_CLASS, name, descriptor)
        self._members.append(f"public static {call.types[-1]} {name}{_heading(call)} {{ {body} }}")

    def _add_subclass(self, owner: str, constructors: list[Call]) -> None:
        name = owner.rpartition(".")[2]
        self._members.append(f"public static class {name} extends {owner} {{")
        for call in constructors:
            arguments = _names(call)
            if _is_checked(call):
                arguments[0] = _check(call, arguments[0])
            self._members.append(
                f"public {name}{_heading(call)} {{ super({', '.join(arguments)}); }}"
            )
            self.for_call[call] = call._replace(owner=f"{_CLASS}${name}")
        self._members.append("}")


def _is_checked(call: Call) -> bool:
    """Some overloads take a stream, and name no file."""
    if call.name not in CHECKS.get(call.owner, {}):
        return False
    if call.name.startswith("copy"):
        return call.parameters[1] in (_FILE, _PATH)
    return not {_STRING, _FILE, _PATH}.isdisjoint(call.types[:1] + call.parameters[:1])


def _body(call: Call) -> str | None:
    """Return the statements of a method's stand-in, if it needs one."""
    if call.owner == _RUNTIME and call.name in ("exit", "halt"):
        return "Guard.exit(a1);"
    if call.owner == _RUNTIME and call.name == "exec":
        words = r'a1.trim().split("\\s+")' if call.types[0] == _STRING else "a1"
        environment, folder, *_ = [*_names(call)[2:], "null", "null"]
        return f"return a0.exec(Guard.command({words}, {folder}), {environment}, {folder});"
    if call.owner == _BUILDER and call.name == "start":
        return _START
    if not _is_checked(call):
        return None
    names = _names(call)
    target = names.pop(0) if call.owner in _WITH_OBJECTS else call.owner
    keyword = "" if call.types[-1] == "void" else "return "
    return f"{_check(call, 'null')}; {keyword}{target}.{call.name}({', '.join(names)});"


def _check(call: Call, result: str) -> str:
    texts = map(_as_text, call.parameters, _names(call))
    return f'Guard.before({result}, "{call.owner}.{call.name}", {", ".join(texts)})'


def _as_text(java_type: str, name: str) -> str:
    """Leave out what may be the file's whole content."""
    if java_type.endswith("Option[]"):
        return f"java.util.Arrays.toString({name})"
    if java_type == _STRING and name != "a0":
        return f'{name} != null && {name}.startsWith("rw") ? "rw" : ""'
    if java_type in (_STRING, _FILE, _PATH, "boolean", "java.util.Set"):
        return f"String.valueOf({name})"
    return '""'


def _names(call: Call) -> list[str]:
    return [f"a{number}" for number in range(len(call.parameters))]


def _heading(call: Call) -> str:
    declared = map(" ".join, zip(call.parameters, _names(call)))
    return f"({', '.join(declared)}) throws Throwable"
