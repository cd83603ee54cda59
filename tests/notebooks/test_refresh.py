import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.notebooks.refresh import NOTEBOOKS, WIDGET, main, tidy

JOB = """import mrlab
from pathlib import Path
Path("litter.txt").touch()
job = mrlab.Job(lambda offset, line: [(word, 1) for word in line.split()], reducers=2)"""
STRING_HASH = "\njob = job.replace(partitioner=mrlab.partitioners.java_string_hash)"
EXPLORE = 'mrlab.explore(job, ["Cat Dog", "Cat Pig Bird"])'


def save(path, *sources):
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    return path


def nbval(path):
    """Check a notebook with the project's own pytest settings."""
    root = NOTEBOOKS.parent
    command = [sys.executable, "-m", "pytest", "-c", root / "pyproject.toml", "-p", "conftest"]
    command += ["-n0", "-p", "no:cacheprovider", "--rootdir", path.parent, path]
    return subprocess.run(command, cwd=root, capture_output=True)


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    path = save(tmp_path_factory.mktemp("refresh") / "lesson.ipynb", JOB, EXPLORE)
    assert main([str(path)]) == 0
    return path


def test_a_live_view_is_stored_as_its_still_picture(refreshed):
    text = refreshed.read_text(encoding="utf-8")
    assert "data:image/svg+xml" in text
    assert WIDGET not in text


def test_nbval_accepts_a_refreshed_notebook_and_neither_leaves_litter(refreshed):
    result = nbval(refreshed)
    assert result.returncode == 0, result.stdout
    assert list(refreshed.parent.iterdir()) == [refreshed]


def test_a_changed_partitioner_fails_nbval(refreshed, tmp_path):
    """Java's String hash sends every word to the other reducer, and only the picture can tell."""
    notebook = nbformat.read(refreshed, as_version=4)
    notebook.cells[0].source += STRING_HASH
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    result = nbval(tmp_path / "changed.ipynb")
    assert b"1 failed, 1 passed" in result.stdout
    assert b"Cell 1: Cell outputs differ" in result.stdout


def test_a_failing_notebook_is_left_as_it_was(tmp_path, capsys):
    path = save(tmp_path / "broken.ipynb", "1 / 0")
    before = path.read_bytes()
    assert main([str(path)]) == 1
    assert path.read_bytes() == before
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_cells_id_survives_changes_to_its_neighbours():
    def ids(*sources):
        notebook = new_notebook(cells=[new_markdown_cell(source) for source in sources])
        tidy(notebook)
        return [cell.id for cell in notebook.cells]

    assert ids("a", "b", "b") == ids("new", "a", "b", "b")[1:]
    assert len(set(ids("a", "b", "b"))) == 3
