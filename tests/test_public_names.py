"""A name that loads on first use is listed three times. These keep the lists in step."""

import ast
import importlib
import inspect

import pytest

PACKAGES = pytest.mark.parametrize("package", ["mrlab", "mrlab.views"])


@PACKAGES
def test_a_star_import_gives_every_public_name(package):
    module, names = importlib.import_module(package), {}
    exec(f"from {package} import *", names)
    assert names.keys() - {"__builtins__"} == set(dir(module))
    assert names.keys() >= module._LAZY.keys()


@PACKAGES
def test_an_editor_sees_the_names_that_a_user_gets(package):
    module = importlib.import_module(package)
    imports = [
        (node.module, alias.name)
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("mrlab")
        for alias in node.names
    ]
    assert sorted(name for _, name in imports) == dir(module)
    for source, name in imports:
        assert getattr(module, name) is getattr(importlib.import_module(source), name)
