"""One answer never changes another's mark or the lecturer's files, nor sees a hidden input."""

import sys

import pytest

from tests.marking.submissions import JOB, MAPPER, REDUCER, mark, total, write

EXERCISE = """import os
from collections import Counter
from mrlab.classroom import Exercise
import utils

os.mkdir("ran")  # which fails the second time

def expected(lines):
    from shared.more import same
    import utils as again
    assert again is utils
    return Counter(same(utils.words(" ".join(lines))))

word_count = Exercise("Words", ["data.txt"], expected, hidden=["secret.txt"], seconds=20)
"""
UTILS = "def words(text): return text.lower().split()\n"
USES_UTILS = "import utils\n" + JOB.replace("line.lower().split()", "utils.words(line)")
LECTURERS = {
    "utils.py": UTILS,
    "shared": {"more.py": "def same(words): return words"},
    "data.txt": "The cat\nthe hat\n",
    "secret.txt": "Zanzibar zanzibar\n",
}


def in_mapper(code):
    source = JOB.replace("offset, line", "offset, line, context")
    return source.replace("yield word, 1", f"{code}\n        yield word, 1")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write(folder, LECTURERS)
    submissions = {
        "a empties.py": in_mapper("open(context.input_file, 'w')"),
        "a deletes.py": f"import shutil\nshutil.rmtree({str(folder / 'class')!r})\n{JOB}",
        "own right": {
            "wc.py": USES_UTILS.replace(".words", ".cut"),
            "utils.py": UTILS.replace("words", "cut"),
        },
        "own wrong": {"wc.py": USES_UTILS, "utils.py": UTILS.replace(".lower()", "")},
        "own package": {"wc.py": f"import shared.more\n{JOB}", "shared": {"more.py": "same = set"}},
        "has none.py": USES_UTILS,
        "patches.py": f"import collections\ncollections.Counter.update = None\n{JOB}",
        "raises.py": in_mapper("if 'Z' in line: raise ValueError(line, context.input_file)"),
        "opens.py": in_mapper("if 'Z' in line: open(line)"),
        "misses.py": in_mapper("if 'Z' in line: continue"),
        "keeps a log.py": (
            in_mapper("if 'Z' in line: open('log', 'w').write(line); continue")
            + "word_count_2 = mrlab.Job(lambda k, v: [(open('log', 'r').read(), 1)])\n"
            + "open('log', 'w').close()"
        ),
        "z right.py": JOB,
    }
    if sys.platform == "linux":
        empties = "import os\nopen(os.environ['mapreduce_map_input_file'][5:], 'w')\n"
        submissions["a script"] = {"mapper.py": empties + MAPPER, "reducer.py": REDUCER}
    return folder, mark(folder, submissions, EXERCISE)[1]


def test_students_and_the_lecturer_each_import_their_own_modules(marked):
    rows = marked[1]
    assert [total(rows[name]) for name in ("own right", "own wrong", "own package")] == [1, 0, 1]
    assert total(rows["has none"]) is None and "utils" in rows["has none"]["word_count message"]


def test_no_answer_changes_the_lecturers_files_or_a_classmates_mark(marked):
    folder, rows = marked
    assert (folder / "data.txt").read_text() == LECTURERS["data.txt"]
    assert (folder / "class" / "z right.py").exists() and not list(folder.rglob("__pycache__"))
    assert total(rows["z right"]) == 1 and total(rows["a empties"]) is None
    assert "writes to its input file" in rows["a empties"]["word_count message"]


def test_nothing_that_is_written_shows_a_hidden_input(marked):
    folder, rows = marked
    assert [total(rows[name]) for name in ("raises", "opens", "misses")] == [0, None, 0]
    for file in (folder / "out").rglob("*.*"):
        text = file.read_text(encoding="utf-8").lower()
        assert "zanzibar" not in text and "secret" not in text, file


def test_a_students_file_never_stands_in_for_the_lecturers(tmp_path):
    exercise = (
        "from mrlab.classroom import Exercise\n"
        "count = Exercise('Count', [['a']], lambda lines: {open('key.txt').read(): len(lines)})"
    )
    job = "import mrlab\njob = mrlab.Job(lambda k, v: [('mine', 1)])"
    write(tmp_path, {"key.txt": "n"})
    done, rows = mark(tmp_path, {"ann": {"job.py": job, "key.txt": "mine"}}, exercise)
    assert total(rows["ann"]) is None and done.returncode == 1
    assert "--file key.txt" in rows["ann"]["count message"]


def test_a_job_may_join_the_lecturers_stage_to_the_students(tmp_path):
    exercise = """import mrlab, utils
from collections import Counter
from mrlab.classroom import Exercise

def mapper(offset, line):
    return [(word, 1) for word in utils.words(line)]

expected = lambda lines: Counter(" ".join(lines).lower().split())
add = Exercise("Add", [["The the"]], expected, job=lambda reducer: mrlab.Job(mapper, reducer))
"""
    answer = "import utils\ndef add(word, counts): yield word, utils.words(counts)"
    write(tmp_path, {"utils.py": UTILS})
    _, rows = mark(tmp_path, {"ann": {"add.py": answer, "utils.py": "words = sum"}}, exercise)
    assert total(rows["ann"]) == 1, rows
