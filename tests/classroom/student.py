"""Work through a solved notebook as students would: `python -m tests.classroom.student NOTEBOOK`.

It runs the blank copy, then the solution, with each answer of `answers/NAME.toml` in its turn, and
prints what every check said as JSON. A plain IPython shell starts much sooner than a kernel.
"""

import json
import os
import re
import sys
import tempfile
import tomllib
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from mrlab.classroom.notebooks import read_notebook, student_copy
from tests.notebooks.kernel import kernel_environment

ANSWERS = Path(__file__).parent / "answers"
CHECK = re.compile(r"(\w+)\.check\(")


def listed_answers(stem):
    """Return the typical answers for a notebook, each with its kind: "wrong" or "right"."""
    path = ANSWERS / f"{stem}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return [{"kind": kind, **answer} for kind, answers in tables.items() for answer in answers]


def run(shell, source):
    """Run a cell. Return the text of what it displayed, or of its error."""
    with capture_output() as captured:
        result = shell.run_cell(source, store_history=True)
    if error := result.error_before_exec or result.error_in_exec:
        return f"Raised {type(error).__name__}: {error}"
    return "\n".join(output.data.get("text/plain", "") for output in captured.outputs)


def edited(answer, solved, blank):
    """Return the answer cells of one exercise, as a listed answer has them."""
    if "answer" in answer:
        return [*solved, answer["answer"]]
    cells = [f"{cell}\n# tried" for cell in blank] if answer.get("starter") else solved
    cells = [re.sub(r"(?m)^\s*# >.*\n", "", cell) for cell in cells]
    for old, new in answer.get("replace", {}).items():
        assert any(old in cell for cell in cells), f"{old!r} is not in {answer['exercise']}"
        cells = [cell.replace(old, new) for cell in cells]
    return cells


def work_through(path, shell):
    solved = read_notebook(path)
    both = zip(solved.cells, student_copy(solved).cells)
    cells = [(one, other.source) for one, other in both if one.cell_type == "code"]
    answers = listed_answers(path.stem)
    said = {"blank": {}, "solved": {}, "answers": {}, "errors": []}

    def note(version, source):
        text = run(shell, source)
        said["errors"] += [f"{version}: {text}"] * text.startswith("Raised")
        said[version].update(dict.fromkeys(CHECK.findall(source), text))

    for _, blank in cells:
        note("blank", blank)
    shell.reset()
    own = []
    for cell, blank in cells:
        note("solved", cell.source)
        if cell.metadata.get("nbgrader", {}).get("solution"):
            own.append((cell.source, blank))
        elif names := CHECK.findall(cell.source):
            listed = {at: each for at, each in enumerate(answers) if each["exercise"] in names}
            for at, answer in listed.items():
                for source in edited(answer, *zip(*own)):
                    run(shell, source)  # it may fail when it shows its run, and still be checked
                said["answers"][at] = run(shell, blank)
            for source, _ in own if listed else ():
                run(shell, source)
            own = []
    return said


def main(path):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(kernel_environment(scratch))
        os.chdir(Path(scratch, "work"))
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        print(json.dumps(work_through(path, shell), indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
