"""Lets a lesson that needs Java be run without it, by showing the outputs that it came with."""

import sys
from typing import Any

import nbformat
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from mrlab.datasets import shipped
from mrlab.java.toolchain import JavaMissing, find_toolchain
from mrlab.views.stored import call_of, replay

_TAG = "needs-java"
_SKIPPED = "Skipped, since this computer cannot run Java jobs. This output is from an earlier run."

_stored: dict[str, list[Any]] = {}  # by a cell's code


def use_stored_outputs_without_java(lesson: str) -> None:
    """If Java is missing, say so, and have each unchanged Java cell of a lesson show its output.

    `lesson` is its number, such as "26". The web site does the same by itself.
    """
    shell: Any = get_ipython()
    try:
        find_toolchain()
    except JavaMissing as missing:
        if shell is None or sys.platform == "emscripten":
            return
        print(f"{missing}\nUntil then, the cells that run Java show their stored outputs.")
        [path] = shipped("notebooks").glob(f"{lesson}-*.ipynb")
        notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            if _TAG in cell.metadata.get("tags", []):
                _stored[cell.source.strip()] = cell.outputs
        if _skip_java_cell not in shell.input_transformers_cleanup:
            shell.input_transformers_cleanup.insert(0, _skip_java_cell)


def _skip_java_cell(lines: list[str]) -> list[str]:
    code = "".join(lines).strip()
    if code not in _stored:
        return lines
    return call_of(show_stored, code)


def show_stored(code: str) -> None:
    """Show what a cell showed when the lesson was made."""
    print(_SKIPPED)
    replay(_stored[code], publish_display_data)
