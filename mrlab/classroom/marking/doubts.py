"""Signs that Python which fails here may have worked where the student ran it.

None of them costs a right answer anything. A wrong one is left for a person, and not given 0.
"""

import ast
import re
import sys
from collections.abc import Mapping
from types import ModuleType

from mrlab.classroom.marking.statements import Statement

# What an attribute or a name asks of the world outside, which marking cannot supply.
_ASKS_FOR = {
    **dict.fromkeys(["argv", "parse_args", "parse_known_args"], "its command line"),
    **dict.fromkeys(["add_passthru_arg", "add_file_arg"], "its command line"),
    **dict.fromkeys(["environ", "getenv"], "an environment variable"),
    **dict.fromkeys(["exists", "isfile", "is_file", "glob", "listdir"], "which files there are"),
}
_OWN_FORMAT = re.compile(r"(?m)^\s*(OUTPUT_PROTOCOL\b|def output_protocol\b)")  # in an mrjob class
_PYTHON_2_NAMES = {"basestring", "cmp", "long", "raw_input", "unichr", "unicode", "xrange"}
_PYTHON_2_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues"}


def doubt_in(statement: Statement, names: Mapping[str, object]) -> str:
    """Say how a statement depends on its surroundings, if it does. `names` are its globals."""
    if isinstance(statement.node, SyntaxError):
        return ""
    attributes = [node for node in ast.walk(statement.node) if isinstance(node, ast.Attribute)]
    attribute_names = {node.attr for node in attributes}
    if asking := sorted((attribute_names | statement.mentions) & _ASKS_FOR.keys()):
        return f"depends on {_ASKS_FOR[asking[0]]}"
    if _OWN_FORMAT.search(statement.text):
        return "gives the result a format of its own"
    undefined = statement.mentions - names.keys()
    if old := sorted(undefined & _PYTHON_2_NAMES | attribute_names & _PYTHON_2_METHODS):
        return f"uses `{old[0]}`, which is Python 2"
    for node in attributes:
        if _is_missing_from_python(node, names):
            return f"uses `{ast.unparse(node)}`, which this Python lacks"
    return ""


def gives_conf(statement: Statement, name: str) -> bool:
    """Say whether a statement has a call such as `name.replace(conf=...)`."""
    if isinstance(statement.node, SyntaxError):
        return False
    for node in ast.walk(statement.node):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner)), keywords=keywords) if owner == name:
                if any(keyword.arg == "conf" for keyword in keywords):
                    return True
    return False


def _is_missing_from_python(node: ast.Attribute, names: Mapping[str, object]) -> bool:
    """The student may have another version, or a file of their own with the module's name."""
    module = names.get(node.value.id) if isinstance(node.value, ast.Name) else None
    if not isinstance(module, ModuleType) or module.__name__ not in sys.stdlib_module_names:
        return False
    return not hasattr(module, node.attr)
