"""Reads a compiled class, by chapter 4 of the Java Virtual Machine Specification.

A jar has no source, so this is how mrlab learns what a student's classes declare.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

# The tags of constants, and how many bytes follow each. Text has its own length.
UTF8, LONG, DOUBLE, CLASS, STRING, FIELD, METHOD = 1, 5, 6, 7, 8, 9, 10
NAME_AND_TYPE, METHOD_HANDLE = 12, 15
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_CONSTANT_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}

_STATIC = 0x8
MAIN = "main", "([Ljava/lang/String;)V"
TOOLS_RUN = "run", "([Ljava/lang/String;)I"
STATIC_INITIALISER = "<clinit>"

GETSTATIC, PUTSTATIC = 178, 179
_ALOAD_0, _ASTORE_0 = 42, 75  # each is followed by those for the next three variables
_IINC, _TABLESWITCH, _LOOKUPSWITCH, _WIDE = 132, 170, 171, 196
_OPERAND_SIZES = {
    **dict.fromkeys([16, 18, *range(21, 26), *range(54, 59), 169, 188], 1),
    **dict.fromkeys([17, 19, 20, _IINC, *range(153, 169), *range(178, 185)], 2),
    **dict.fromkeys([187, 189, 192, 193, 198, 199], 2),
    197: 3,
    **dict.fromkeys([185, 186, 200, 201], 4),
}


@dataclass(frozen=True)
class Constant:
    """An entry of the constant pool. Its content follows its tag, at `offset` in the file."""

    tag: int
    offset: int


@dataclass(frozen=True)
class Member:
    """A field or a method."""

    flags: int
    name: str
    descriptor: str  # its type, such as "(I)V" for a method that takes an int
    code: range  # where a method's instructions are in the file

    @property
    def is_static(self) -> bool:
        """Whether it belongs to the class, and not to each object."""
        return bool(self.flags & _STATIC)


class ClassFile:
    """One class. Names are as Java's own messages have them: "org.example.WordCount$Adder"."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._position = 8  # past the magic number and the version
        self.constant_count = self._take(2)
        self.constants = dict(self._read_constants())
        self.pool_end = self._position
        self._take(2)  # its flags
        self.name = self.class_name(self._take(2))
        parent = self._take(2)
        self.parent = self.class_name(parent) if parent else ""
        self.interfaces = [self.class_name(self._take(2)) for _ in range(self._take(2))]
        self.fields = [self._read_member() for _ in range(self._take(2))]
        self.methods = [self._read_member() for _ in range(self._take(2))]

    def _take(self, size: int) -> int:
        self._position += size
        return self.number(self._position - size, size)

    def _read_constants(self) -> Iterator[tuple[int, Constant]]:
        index = 1
        while index < self.constant_count:
            tag = self._take(1)
            yield index, Constant(tag, self._position)
            size = self._take(2) if tag == UTF8 else _CONSTANT_SIZES[tag]
            self._position += size
            index += 2 if tag in (LONG, DOUBLE) else 1

    def _read_member(self) -> Member:
        flags, name, descriptor = self._take(2), self.text(self._take(2)), self.text(self._take(2))
        code = range(0)
        for _ in range(self._take(2)):
            attribute, size = self.text(self._take(2)), self._take(4)
            if attribute == "Code":  # two sizes of two bytes, the code's length, and the code
                start = self._position + 8
                code = range(start, start + self.number(start - 4, 4))
            self._position += size
        return Member(flags, name, descriptor, code)

    def number(self, offset: int, size: int = 2) -> int:
        """Return the number that stands at a place in the file."""
        return int.from_bytes(self.data[offset : offset + size])

    def text(self, index: int) -> str:
        """Return a constant that is text."""
        start = self.constants[index].offset + 2
        return self.data[start : start + self.number(start - 2)].decode(errors="replace")

    def class_name(self, index: int) -> str:
        """Return a constant that names a class."""
        return self.text(self.number(self.constants[index].offset)).replace("/", ".")

    def reference(self, index: int) -> tuple[str, str, str]:
        """Return the class, the name and the descriptor of a field or method that is used."""
        offset = self.constants[index].offset
        name_and_type = self.constants[self.number(offset + 2)].offset
        name, descriptor = (self.text(self.number(name_and_type + step)) for step in (0, 2))
        return self.class_name(self.number(offset)), name, descriptor

    @cached_property
    def strings(self) -> list[str]:
        """The string literals. In one that is joined to variables, "\\x01" stands for each."""
        literals = (each for each in self.constants.values() if each.tag == STRING)
        return [self.text(self.number(each.offset)) for each in literals]

    def instructions(self, method: Member) -> Iterator[int]:
        """Yield where each of a method's instructions is in the file."""
        at = method.code.start
        while at < method.code.stop:
            yield at
            opcode = self.data[at]
            table = at + 4 - (at - method.code.start) % 4  # a switch's table is aligned
            if opcode == _TABLESWITCH:
                _, low, high = struct.unpack_from(">3i", self.data, table)
                at = table + 12 + 4 * (high - low + 1)
            elif opcode == _LOOKUPSWITCH:
                at = table + 8 + 8 * self.number(table + 4, 4)
            elif opcode == _WIDE:
                at += 6 if self.data[at + 1] == _IINC else 4
            else:
                at += 1 + _OPERAND_SIZES.get(opcode, 0)

    def used_statics(self, opcode: int) -> Iterator[tuple[str, str]]:
        """Yield the class and name of each field that a method uses by GETSTATIC, or PUTSTATIC."""
        for method in self.methods:
            if method.name != STATIC_INITIALISER:
                yield from self.statics_in(method, opcode)

    def statics_in(self, method: Member, opcode: int) -> Iterator[tuple[str, str]]:
        """Yield those that one method uses."""
        for at in self.instructions(method):
            if self.data[at] == opcode:
                yield self.reference(self.number(at + 1))[:2]

    @cached_property
    def called(self) -> set[tuple[str, str]]:
        """The class and name of each method that this class calls."""
        references = (at for at, each in self.constants.items() if each.tag == METHOD)
        return {self.reference(index)[:2] for index in references}

    def uses_of_parameter(self, name: str, descriptor: str) -> int:
        """Count how often a method reads its first parameter, before it assigns to that."""
        [method] = [
            each for each in self.methods if (each.name, each.descriptor) == (name, descriptor)
        ]
        variable = 0 if method.is_static else 1  # after `this`
        opcodes = (self.data[at] for at in self.instructions(method))
        before = takewhile(lambda opcode: opcode != _ASTORE_0 + variable, opcodes)
        return list(before).count(_ALOAD_0 + variable)

    def declares(self, name: str, descriptor: str) -> bool:
        """Say whether the class itself has this method."""
        return any((each.name, each.descriptor) == (name, descriptor) for each in self.methods)

    @property
    def has_main(self) -> bool:
        """Whether the class can be started."""
        return self.declares(*MAIN)
