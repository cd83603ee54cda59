"""Without Landlock, as on macOS and Windows, a script still harms no file and no other mark."""

import pytest

from tests.marking.submissions import JOB, MAPPER, REDUCER, mark, total, write

WITHOUT_LANDLOCK = """from mrlab.classroom.marking import landlock
landlock.version = lambda: 0
from mrlab.cli import main
main()
"""
EXERCISE = """from collections import Counter
from pathlib import Path
from mrlab.classroom import Exercise

def expected(lines):
    stop = (Path(__file__).parent / "keys" / "stop.txt").read_text().split()
    return Counter(word for word in " ".join(lines).lower().split() if word not in stop)

word_count = Exercise("Words", ["data.txt"], expected, seconds=20)
"""
LECTURERS = {"data.txt": "The cat\nthe hat\n", "keys": {"stop.txt": "dog"}, "notes.txt": "Mine"}


def script(code):
    return {"mapper.py": f"import os, pathlib\n{code}\n{MAPPER}", "reducer.py": REDUCER}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write(folder, LECTURERS)

    def at(name):
        return f"pathlib.Path({str(folder / name)!r})"

    submissions = {
        "a input": script("open(os.environ['mapreduce_map_input_file'][5:], 'w')"),
        "a key": script(f"{at('keys/stop.txt')}.write_text('cat')"),
        "a deletes": script(f"{at('week1.py')}.unlink(missing_ok=True)"),
        "b shell's folder": script("open(os.environ['PWD'] + '/notes.txt', 'a').write('!')"),
        "b notes": script(f"{at('notes.txt')}.write_text('Theirs')"),
        "b classmate": script(f"{at('class/y right.py')}.write_text('')"),
        "b tidies": script("for f in pathlib.Path('../..').glob('[0-9]*/y *.py'): f.unlink()"),
        "b right": script(""),
        "y right.py": JOB,
        "z wrong.py": JOB.replace(".lower()", ""),
    }
    return folder, *mark(folder, submissions, EXERCISE, start=("-c", WITHOUT_LANDLOCK))


def test_no_mark_is_made_on_changed_files(marked):
    rows = marked[2]
    assert [total(rows[name]) for name in ("b right", "y right", "z wrong")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("name", "words"),
    [("a input", "its input file"), ("a key", "changes stop.txt"), ("a deletes", "week1.py")],
)
def test_the_answer_that_changed_one_is_not_marked(marked, name, words):
    row = marked[2][name]
    assert total(row) is None and words in row["word_count message"]


def test_what_marking_reads_is_put_back_and_the_change_is_saved(marked):
    folder, done, _ = marked
    assert (folder / "data.txt").read_text() == LECTURERS["data.txt"]
    assert "data.txt" not in done.stderr  # it was never reached
    assert (folder / "week1.py").read_text() == EXERCISE
    assert (folder / "class" / "y right.py").read_text() == JOB
    assert (folder / "keys" / "stop.txt").read_text() == "dog"
    assert (folder / "out-changed-files" / "stop.txt").read_text() == "cat"
    assert "stop.txt was changed" in (folder / "out" / "overview.html").read_text(encoding="utf-8")


def test_another_file_is_left_as_it_is_and_its_original_is_saved(marked):
    folder, done, _ = marked
    assert (folder / "notes.txt").read_text() == "Theirs"
    assert (folder / "out-changed-files" / "notes.txt").read_text() == "Mine"
    assert "notes.txt changed during marking" in done.stderr
