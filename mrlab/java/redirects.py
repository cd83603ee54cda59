"""Sends a few of a student's calls by way of recorder/Guard.java, by changing the compiled class.

`System.exit` would end a JVM that later runs need, and Java's own ways to destroy a file or to
start a program would go round the guard on Hadoop's. Java no longer has a hook for any of them.
Each such call goes to a stand-in, which `stand_ins.py` writes.
"""

from collections.abc import Mapping

from mrlab.java.classfiles import CLASS, METHOD, METHOD_HANDLE, NAME_AND_TYPE, UTF8, ClassFile
from mrlab.java.file_calls import CONSTRUCTOR
from mrlab.java.stand_ins import Call

# Drivers often name Hadoop's own class under this setting. It becomes one that nothing reads.
_FILE_SYSTEM_SETTING, _UNREAD_SETTING = "fs.file.impl", b"fs.file.name"

_INVOKE_VIRTUAL, _INVOKE_STATIC, _NEW = 182, 184, 187
_VIRTUAL_HANDLE, _STATIC_HANDLE = 5, 6  # the kinds of a method reference, such as File::delete


class _NewConstants:
    """Constants to go at the end of a class's pool."""

    def __init__(self, first_index: int) -> None:
        self.next_index = first_index
        self.data = b""

    def add(self, tag: int, content: bytes) -> bytes:
        """Add a constant, and return its index as a class file writes it."""
        self.data += bytes([tag]) + content
        self.next_index += 1
        return (self.next_index - 1).to_bytes(2)

    def add_text(self, text: str) -> bytes:
        return self.add(UTF8, len(text).to_bytes(2) + text.encode())

    def add_class(self, name: str) -> bytes:
        return self.add(CLASS, self.add_text(name.replace(".", "/")))

    def add_method(self, call: Call) -> bytes:
        """Return the content of a reference to a method."""
        name_and_type = self.add_text(call.name) + self.add_text(call.descriptor)
        return self.add_class(call.owner) + self.add(NAME_AND_TYPE, name_and_type)


def calls_in(file: ClassFile) -> dict[int, Call]:
    """Return each method that a class calls, by its index among the constants."""
    indexes = (index for index, constant in file.constants.items() if constant.tag == METHOD)
    return {index: Call(*file.reference(index)) for index in indexes}


def redirected(file: ClassFile, stand_ins: Mapping[Call, Call]) -> bytes:
    """Return a class file with its calls redirected. No instruction moves, so lines stay right."""
    data, added = bytearray(file.data), _NewConstants(file.constant_count)
    changed: set[int] = set()
    subclasses: dict[str, bytes] = {}  # to be made in place of these classes
    for index, call in calls_in(file).items():
        # A subclass of the student's own must still call its real parent.
        if call in stand_ins and call.owner != file.parent:
            at = file.constants[index].offset
            data[at : at + 4] = added.add_method(stand_ins[call])
            changed.add(index)
            if call.name == CONSTRUCTOR:
                subclasses[call.owner] = added.add_class(stand_ins[call].owner)
    if changed:
        _change_instructions(file, data, changed, subclasses)
    for index, constant in file.constants.items():
        at = constant.offset
        if constant.tag == UTF8 and file.text(index) == _FILE_SYSTEM_SETTING:
            data[at + 2 : at + 2 + len(_UNREAD_SETTING)] = _UNREAD_SETTING
        is_handle = constant.tag == METHOD_HANDLE and data[at] == _VIRTUAL_HANDLE
        if is_handle and file.number(at + 1) in changed:
            data[at] = _STATIC_HANDLE
    data[8:10] = added.next_index.to_bytes(2)
    data[file.pool_end : file.pool_end] = added.data
    return bytes(data)


def _change_instructions(
    file: ClassFile, data: bytearray, changed: set[int], subclasses: Mapping[str, bytes]
) -> None:
    """The stand-in for an object's method is static, and that for a constructor is a subclass."""
    for method in file.methods:
        for at in file.instructions(method):
            operand = file.number(at + 1)
            if data[at] == _INVOKE_VIRTUAL and operand in changed:
                data[at] = _INVOKE_STATIC
            elif data[at] == _NEW and file.class_name(operand) in subclasses:
                data[at + 1 : at + 3] = subclasses[file.class_name(operand)]
