"""Programs that fail the check, but that a lecturer could not give 0 without reading them."""

import pytest

from tests.marking.submissions import JOB, MRJOB, mark, notebook, total

EXERCISE = """import re
from collections import Counter
from mrlab.classroom import Exercise
lines = ["one two three four five six seven one", "ten, ten"]
word_count = Exercise("Words", [lines], lambda lines: Counter(re.findall("[a-z]+", str(lines))))
"""
MAPPER = """import re, sys
for word in re.findall("[a-z]+", sys.stdin.read()):
    print(word + "\\t1")
"""
REDUCER = """import collections, sys
counts = collections.Counter(line.split("\\t")[0] for line in sys.stdin)
for word, count in counts.items():
    print({})
"""
USUAL = 'word + "\\t" + str(count)'


def scripts(printed=USUAL, mapper=MAPPER):
    return {"mapper.py": mapper, "reducer.py": REDUCER.format(printed)}


LAYOUT, PYTHON_2 = "in another layout", "written for Python 2"
NOT_MARKED = {
    "padded": (scripts('word, "\\t", count'), LAYOUT),
    "space": (scripts("word, count"), LAYOUT),
    "colon": (scripts('word + ":\\t" + str(count)'), LAYOUT),
    "tuple": (scripts("(word, count)"), LAYOUT),
    "percent": (scripts('"%s\\t%d") % (word, count'), PYTHON_2),
    "decode": (scripts(mapper=MAPPER.replace("read()", "read().decode('utf8')")), PYTHON_2),
    "old class.py": (MRJOB.replace("line.lower()", "line.translate(None, ',')"), PYTHON_2),
    "long error": (
        scripts(mapper=f"import sys\nprint '{'x' * 150}', sys.stdin"),
        '"python2 SCRIPT',
    ),
    "own input": (
        {**scripts(mapper=MAPPER.replace("sys.stdin", "open('a.txt')")), "a.txt": "mine"},
        "mapper.py reads a file of its own",
    ),
    "own output": (scripts(f"{USUAL}, file=open('out.txt', 'a')"), "writes files of its own"),
    "loose.ipynb": (notebook("print(len(open('a.txt').read()))"), "It must be a job, an mrjob"),
}
WRONG = {
    "count": scripts("word, count + 1"),
    "comma kept": scripts(mapper=MAPPER.replace("[a-z]+", "[a-z,]+")),
    "side file": {**scripts("word, 0", MAPPER + "open('a.txt')"), "a.txt": "mine"},
    "python 3": scripts('f"{word.decode()}\\t{count}"'),
    "text count.py": JOB.replace("sum(counts)", "str(sum(counts))"),
    "sorts its output": {
        **scripts('word + "\\t1"'),
        "README.md": "hadoop jar s.jar -mapper mapper.py -reducer reducer.py\nsort -k2 -r result",
    },
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    submissions = {name: files for name, (files, _) in NOT_MARKED.items()}
    submissions |= WRONG | {"right": scripts()}
    return mark(tmp_path_factory.mktemp("class"), submissions, EXERCISE)[1]


@pytest.mark.parametrize("name", NOT_MARKED)
def test_an_answer_that_may_be_right_is_left_to_the_lecturer(rows, name):
    row = rows[name.partition(".")[0]]
    assert total(row) is None
    assert NOT_MARKED[name][1] in " ".join(row.values())


def test_mistakes_that_look_much_the_same_still_get_0(rows):
    names = [name.partition(".")[0] for name in WRONG]
    assert {name: total(rows[name]) for name in names} == dict.fromkeys(names, 0)
    assert total(rows["right"]) == 1


def test_a_key_of_two_fields_may_be_joined_as_the_input_joins_it(tmp_path):
    exercise = """from mrlab.classroom import Exercise
expected = lambda lines: {("Bath", 2021): 1 / 3}
mean = Exercise("Mean", [["Bath,2021"]], expected, tolerance=0.01)
"""
    passing_on = "import sys\nprint(sys.stdin.read().strip())"
    submissions = {
        "right": scripts('word + "\\t0.33"', passing_on),
        "wrong": scripts('word + "\\t0.3"', passing_on),
    }
    _, rows = mark(tmp_path, submissions, exercise)
    assert {name: total(row) for name, row in rows.items()} == {"right": None, "wrong": 0}
