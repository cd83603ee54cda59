"""`mrlab mark` on work as students hand it in: the right mark, or "Not marked" with the reason."""

import sys

import psutil
import pytest
from click.testing import CliRunner

from mrlab.cli import main
from tests.browser.lab import browser_page
from tests.marking.submissions import (
    EXERCISE,
    JOB,
    MAPPER,
    MRJOB,
    REDUCER,
    mark,
    notebook,
    tarred,
    total,
    write,
    zipped,
)

FORMULA, MARKUP = "=1+1", "Zoë & <img src=x> #1"
SLEEPER = "import time; time.sleep(987.5)"
STAGES, _, MAKE_JOB = JOB.replace("import mrlab", "").partition("job =")
FUNCTIONS = f"{STAGES}combiner = reducer\n"
WRONG = JOB.replace(".lower()", "")
TRIAL = 'print(job.run("missing.txt").output)\n'
NEEDS_STOP = JOB.replace(".split():", ".split():\n        if word in STOP: continue")
MAIN = 'if __name__ == "__main__":\n    '
NAMED = NEEDS_STOP.replace("job =", "word_count =")


def in_mapper(code):
    return JOB.replace("yield word, 1", f"{code}; yield word, 1")


FAMILIES = (
    STAGES.replace("mapper", "word_count_map").replace("reducer", "word_count_reduce")
    + "def a_map(k, v): yield v, 1\ndef a_reduce(k, v): yield k, 0\n"
)
FILLS_STOP = "STOP = ['the']\nSTOP[0:] = open('stop.txt')\n"
RIGHT = {
    "job.py": JOB,
    "class.py": MRJOB,
    "unguarded.py": MRJOB.replace('if __name__ == "__main__":\n    ', ""),
    "windows.PY": JOB.replace("\n", "\r\n").encode("utf-8-sig"),
    "renamed.py.txt": JOB,
    "helped": {"parts.py": STAGES, "go.py": f"import mrlab\nfrom parts import *\njob ={MAKE_JOB}"},
    "source folder": {"README.md": "Run src/wc.py", "src": {"wc.py": JOB}},
    "with output": {"wc.py": JOB, "word_count": {"part-r-00000": "the\t1"}},
    "with util": {"wc.py": FUNCTIONS, "util.py": "def map_words(line): return line.split()"},
    "with tests": {"wc.py": JOB, "test_wc.py": WRONG, ".venv": {"a.py": WRONG}},
    "with starter": {"word_count.py": in_mapper("raise NotImplementedError"), "mine.py": JOB},
    "with exercise": {"week1.py": EXERCISE, "wc.py": f"from week1 import word_count\n{JOB}"},
    "two files": dict(zip(["mapper.py", "reducer.py"], FUNCTIONS.strip().split("\n\n", 1))),
    "other names.py": FUNCTIONS.replace("mapper", "map_words").replace("reducer", "wc_reduce"),
    "twice": {"wc.py": JOB, "wc.zip": zipped({"wc.py": JOB})},
    "zipped.zip": zipped({"src/count.py": JOB, "__MACOSX/src/count.py": "\0"}),
    "backslashes.zip": zipped({"a\\": "", "a\\wc.py": f"import util\n{JOB}", "a\\util.py": ""}),
    "tarred.tar.gz": tarred({"./week1/wc.py": JOB}),
    "nested.zip": zipped({"inner.tgz": tarred({"wc.py": JOB}), "data.rar": "Rar!"}),
    "trial.py": JOB + TRIAL,
    "trial in one.py": JOB.replace("job =", "run =").strip() + '.run("missing.txt")',
    "trial result.py": JOB + 'job = job.run("missing.txt")',
    "trial block.py": f'import mrlab\n{STAGES}if True:\n    job ={MAKE_JOB}    {TRIAL}',
    "saved.ipynb.json": notebook(JOB),
    "a package": {"wc": {
        "__init__.py": "", "parts.py": STAGES,
        "go.py": f"import mrlab\nfrom .parts import *\njob ={MAKE_JOB}",
    }},
    "imports a trial": {
        "parts.py": STAGES + 'open("missing.txt")',
        "go.py": f"import mrlab\nfrom parts import mapper, reducer\njob ={MAKE_JOB}",
    },
    "never made.py": (
        f"import mrlab\n{STAGES}def build(count):\n"
        "    return mrlab.Job(mapper, reducer, combiner=reducer, reducers=count)"
    ),
    "mapper tried alone.py": f"import mrlab\n{FUNCTIONS}mrlab.Job(mapper).run(['a'])",
    "families.py": FAMILIES + "def word_count_combine(k, v): yield k, sum(v)",
    "camel case.py": (
        FAMILIES.replace("word_count_map", "wordCountMap")
        .replace("word_count_reduce", "wordCountReduce")
        + "def wordCountCombine(k, v): yield k, sum(v)"
    ),
    "named run.py": f"import mrlab\n{STAGES}word_count ={MAKE_JOB.rstrip()}.run('missing.txt')",
    "exits.py": JOB + "raise SystemExit",
    "asks.py": JOB + "job.run(input())",
    "typo after.py": JOB + "def second(key, values:\n    pass\n",
    "unused import.py": f"import not_installed\n{JOB}",
    "main block.py": f'import mrlab\n{STAGES}if __name__ == "__main__":\n    job ={MAKE_JOB}',
    "main function.py": (
        f"import mrlab, sys\n{STAGES}def main():\n    counter ={MAKE_JOB}    "
        'counter.run(sys.argv[1])\nif __name__ == "__main__":\n    main()'
    ),
    "notebook.ipynb": notebook("%pip install mrlab\n!ls", "oops(", f"%%time\n{JOB}", TRIAL),
    "course notebook.ipynb": notebook(
        f'# Your answer to "Word count"\n{JOB}', 'mrlab.classroom.check("Word count", "job")', WRONG
    ),
    "helper below.ipynb": notebook(f'# Your answer to "Word count"\n{NEEDS_STOP}', "STOP = []"),
    "has a default.py": f"import os\nSTOP = os.getenv('STOP', '').split()\n{NEEDS_STOP}",
    "with conf": {"wc.py": f"import conf\n{FUNCTIONS}", "conf.py": ""},
    "corrected.py": WRONG + JOB,
    "compared.py": JOB + "slower = job.replace(combiner=None)",
    "then a typo.py": JOB + "job = mrlab.Job(maper)",
    "with runner": {"wc.py": JOB + TRIAL, "run.py": f"from wc import job\n{TRIAL}"},
    "tried out": {"wc.py": JOB, "demo.py": "from wc import *\njob = mrlab.Job()"},
    "litters.py": (
        JOB + f"open('litters.py', 'w')\nimport subprocess, sys, threading\n"
        f"subprocess.Popen([sys.executable, '-c', {SLEEPER!r}])\n"
        f"threading.Thread(target=exec, args=[{SLEEPER!r}]).start()"
    ),
}  # fmt: skip
LOSES_POINTS = {  # each submission, its total, and words of its message
    "no combiner.py": (STAGES, 2, "too many pairs"),
    "family with no combiner.py": (FAMILIES, 2, "too many pairs"),
    f"{FORMULA}.py": (WRONG, 0, "'the'"),
    f"{MARKUP}.py": (WRONG, 0, "'the'"),
    "wrong with trial.py": (WRONG + TRIAL, 0, "'the'"),
    "wrong with main.py": (
        f"import sys\nSTOP = ['the']\n{NEEDS_STOP}def main():\n    print(STOP, mapper, sys.argv)\n"
        f"{MAIN}word = main()",
        0,
        "'the'",
    ),
    "wrong twice": ({"wc.py": WRONG, "wc.ipynb": notebook(WRONG)}, 0, "'the'"),
    "prints.py": (JOB.replace("yield word, 1", "print(word, 1)"), 0, ""),
    "syntax.py": (JOB.replace("line):", "line)"), 0, "cannot be loaded"),
    "misspelt.py": (JOB.replace("def mapper", "def maper"), 0, "cannot be loaded"),
    "dies.py": (in_mapper("import os; os._exit(3)"), 0, "status 3"),
    "hog.py": (in_mapper("import time; x = b'x' * 2**29; time.sleep(4)"), 0, "more than 300 MB"),
    "blank.py": ("def mapper(offset, line): raise NotImplementedError", 0, "still blank"),
    "empty": ({}, 0, "Nothing was handed in"),
}
NOT_MARKED = {  # each submission, and words of the reason
    "run without.py": (
        f"import mrlab\n{FUNCTIONS}mrlab.Job(mapper, reducer).run('missing.txt')", "would earn 50%"
    ),
    "built wrongly.py": (
        f"import mrlab\n{FUNCTIONS}def build(): return mrlab.Job(mapper, mapper)", "would earn 0%"
    ),
    "built of locals.py": (
        f"import mrlab\n{FUNCTIONS}def build(add): return mrlab.Job(mapper, add)", "could not make"
    ),
    "second reducer.py": (
        STAGES.replace("def reducer", "def reducer2") + "def reducer(k, v): yield k, 0", "not clear"
    ),
    "family's combiner.py": (FAMILIES + "word_count_comb = word_count_reduce", "`word_count_comb`"),
    "shared combiner.py": (FAMILIES + "def combiner(k, v): yield k, sum(v)", "`combiner`"),
    "conf later.py": (WRONG + "job.replace(conf={'lower': 1}).run([])", "another `conf`"),
    "named steps": (
        {"word_count_1.py": WRONG, "word_count_2.py": in_mapper("word += '!'")}, "not clear"
    ),
    "essay.pdf": ("%PDF", "No answer to `word_count` was found among ['essay.pdf']"),
    "damaged.zip": ("PK", "damaged"),
    "escapes.zip": (zipped({"../wc.py": JOB}), "leads out"),
    "latin.py": (f"# é\n\n# é\n{JOB}".encode("cp1252"), "cannot be read as UTF-8"),
    "two": ({"a.py": JOB, "b.py": WRONG}, "a.py would earn 100%; `job` in b.py would earn 0%"),
    "then another.py": (JOB + WRONG, "`job` in then another.py would earn 0%; an earlier `job`"),
    "two tries.py": (WRONG.replace("job =", "a =") + JOB.replace("job =", "b ="), "not clear"),
    "two classes.py": (MRJOB + MRJOB.replace(".lower()", ""), "an earlier `Count`"),
    "renamed too": ({"a.py": WRONG, "b.py.txt": JOB}, "b.py would earn 100%"),
    "typed too": ({"a.py": WRONG, "onlinetext.html": f"<pre>{JOB}</pre>"}, "typed into the form"),
    "steps.py": (WRONG + "second = mrlab.Job(reducer=reducer)", "not clear which"),
    "guessed.py": (WRONG.split("job =")[0].replace("mapper", "mapit"), "taken for the mapper"),
    "own signature.py": ("def mapper(): pass\ndef reducer(): pass", "do not make a job"),
    "package.py": (f"import not_installed as STOP\n{NEEDS_STOP}", "not_installed"),
    "late package.py": (in_mapper("import not_installed"), "not_installed"),
    "side file.py": (f"STOP = open('C:/stop.txt').read()\n{NEEDS_STOP}", "stop.txt"),
    "filled.py": (FILLS_STOP + NEEDS_STOP, "stop.txt"),
    "filled in a helper": (
        {"words.py": FILLS_STOP, "wc.py": f"from words import *\n{NEEDS_STOP}"}, "stop.txt"
    ),
    "helper imported twice": (
        {"words.py": FILLS_STOP, "wc.py": f"import words\nfrom words import STOP\n{NEEDS_STOP}"},
        "stop.txt",
    ),
    "caught.py": (f"try: STOP = open('s.txt')\nexcept: STOP = 'the'\n{NEEDS_STOP}", "s.txt"),
    "set in main.py": (f"{NEEDS_STOP}{MAIN}STOP = []", "sets `STOP`, and was not run"),
    "set up by main.py": (
        f"STOP = None\n{NEEDS_STOP}def set_up():\n    global STOP\n    STOP = []\n{MAIN}set_up()",
        "sets `STOP`",
    ),
    "set below.ipynb": (notebook("STOP = 1", NAMED, "STOP = []\nword_count.run([])"), "`STOP`"),
    "scratch below.ipynb": (
        notebook("STOP = []", NAMED, "word_count = mrlab.Job(mapper)"), "not clear which"
    ),
    "arguments.py": (f"import sys\nSTOP = sys.argv[1]\n{NEEDS_STOP}", "its command line"),
    "environment.py": (in_mapper("import os; os.environ['STOP']"), "an environment variable"),
    "looks first.py": (
        f"import os\nSTOP = [] if os.path.exists('stop.txt') else None\n{NEEDS_STOP}", "which files"
    ),
    "helper's arguments": (
        {
            "wc.py": f"from words import STOP\n{NEEDS_STOP}",
            "words.py": "import sys\nSTOP = sys.argv[1]",
        },
        "words.py line 2 depends on its command line",
    ),
    "changed after.py": (f"STOP = []\n{NEEDS_STOP}STOP = ['the']", "defines `STOP` again"),
    "mended below.py": (
        "def cut(line): return line.split()\n"
        + JOB.replace("line.lower().split()", "cut(line)").replace("job =", "word_count =")
        + "def cut(line): return line.lower().split()\nother = mrlab.Job(mapper)",
        "defines `cut` again",
    ),
    "stage mended below.ipynb": (notebook(WRONG, STAGES), "defines `mapper` again"),
    "own format.py": (
        "from mrjob.protocol import RawProtocol\n"
        + MRJOB.replace("combiner = reducer", "OUTPUT_PROTOCOL = RawProtocol")
        .replace("sum(counts)", "str(sum(counts))"),
        "a format of its own",
    ),
    "xrange.py": (in_mapper("xrange(1)"), "Python 2"),
    "newer.py": ("import itertools\n" + in_mapper("itertools.newer()"), "this Python lacks"),
    "reducer apart": (
        dict(zip(["mapper.py", "add.txt"], STAGES.strip().split("\n\n"))), "called `reducer`"
    ),
    "python 2.py": (JOB.replace("yield word, 1", "print word\n        yield word, 1"), "Python 2"),
    "out of order.ipynb": (notebook(f"import mrlab\njob ={MAKE_JOB}", STAGES), "'mapper'"),
    "runs another.ipynb": (notebook("%run stop.ipynb", NEEDS_STOP), "cell 1"),
    "redefined.ipynb": (notebook(FUNCTIONS, "def mapper(k, v): yield v, 1"), "more than once"),
    "refused.py": (MRJOB.replace("    combiner =", "    LIBJARS = ['a']\n    c ="), "LIBJARS"),
    "exported.html": ('<span class="k">def</span>', "exported.html"),
    "crashes loading.py": (JOB + "import ctypes; ctypes.string_at(0)", "while loading"),
}  # fmt: skip


def student(name):
    bare = name.removesuffix(".gz").rsplit(".", 1)[0]
    return f"'{bare}" if bare == FORMULA else bare


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    files = RIGHT | {name: content for name, (content, *_) in (LOSES_POINTS | NOT_MARKED).items()}
    strays = {".DS_Store": "", "README.txt": "import this", "index.html": "", "marks.csv": ""}
    return folder, *mark(folder, files | strays, EXERCISE, "--megabytes", "300")


@pytest.mark.parametrize("name", RIGHT)
def test_right_work_gets_full_marks(marked, name):
    row = marked[2][student(name)]
    assert total(row) == 4, row


@pytest.mark.parametrize("name", LOSES_POINTS)
def test_an_answer_that_was_seen_to_fail_loses_its_points(marked, name):
    _, points, words = LOSES_POINTS[name]
    row = marked[2][student(name)]
    assert total(row) == points and words in row["word_count message"], row


@pytest.mark.parametrize("name", NOT_MARKED)
def test_what_is_in_doubt_is_not_marked(marked, name):
    row = marked[2][student(name)]
    assert (total(row), row["word_count status"]) == (None, "Not marked"), row
    assert NOT_MARKED[name][1] in row["word_count message"]


def test_the_command_says_what_it_found_and_fails_while_any_is_not_marked(marked):
    _, done, rows = marked
    assert len(rows) == len(RIGHT) + len(LOSES_POINTS) + len(NOT_MARKED)
    assert f"Found {len(rows)} students" in done.stdout and "`job` in src/wc.py" in done.stdout
    assert "Passed over, as no student's work: index.html, marks.csv, README.txt" in done.stdout
    assert done.returncode == 1 and f"Not marked: {len(NOT_MARKED)} answers" in done.stderr


def test_marking_changes_no_submission_and_leaves_no_process(marked):
    assert (marked[0] / "class" / "litters.py").read_text() == RIGHT["litters.py"]
    assert not [p for p in psutil.process_iter(["cmdline"]) if SLEEPER in (p.info["cmdline"] or [])]


def test_costs_stand_beside_a_right_result(marked):
    costs = {name: row["word_count pairs shuffled"] for name, row in marked[2].items()}
    assert int(costs["job"]) <= 350 < int(costs["no combiner"]) and costs["syntax"] == ""


def test_a_first_mistake_gets_its_built_in_hint(marked):
    assert "yield" in (marked[0] / "out" / "feedback" / "prints.html").read_text(encoding="utf-8")


@pytest.mark.chromium
def test_the_overview_starts_with_what_is_not_marked_and_pages_fit_a_phone(marked):
    with browser_page() as page:
        page.goto((marked[0] / "out" / "overview.html").as_uri())
        assert page.locator("h2").first.inner_text() == f"Not marked: {len(NOT_MARKED)} answers"
        assert page.locator("tr", has_text="Count The and the").inner_text().split()[0] == "4"
        assert page.locator("img").count() == 1  # the chart, and no student's name
        assert "`" not in page.locator("body").inner_text()
        page.get_by_role("link", name=MARKUP).first.click()
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.locator("h1").inner_text() == MARKUP
        assert "Count The and the" in page.locator("body").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


SMALL = """from collections import Counter
from mrlab.classroom import Exercise, Question
expected = lambda lines: Counter(" ".join(lines).lower().split())
word_count = Exercise("Words", [["The the"]], expected, seconds=20)
"""


def test_scripts_are_run_as_a_streaming_job(tmp_path):
    helped = f"import util\n{MAPPER}"
    submissions = {
        "short": {"map.py": MAPPER, "red.py": REDUCER},
        "bare": {"mapper": helped, "reducer": REDUCER, "util.py": "import sys"},
        "unnamed": {"split.py": MAPPER, "count.py": REDUCER},
        "cells.ipynb": notebook(f"%%writefile m.py\n{MAPPER}", f"%%writefile r.py\n{REDUCER}"),
        "leeann_104_5004_mapper.py": MAPPER,
        "leeann_104_5005_reducer-1.py": REDUCER,
        "apart": {"m.zip": zipped({"mapper.py": MAPPER}), "r.zip": zipped({"reducer.py": REDUCER})},
        "annlee_105_5006_mapper.py.txt": f"#!C:\\Python39\\python.exe\n{MAPPER}",
        "annlee_105_5007_reducer.py.txt": REDUCER,
        "half": {"mapper.py": MAPPER},
        "package": {"mapper.py": f"import not_installed\n{MAPPER}", "reducer.py": REDUCER},
        "arguments": {"mapper.py": MAPPER + "sys.argv[1]", "reducer.py": REDUCER},
        "three stages": {
            "lower.py": "import sys\nprint(sys.stdin.read().lower())",
            "mapper.py": MAPPER.replace(".lower()", ""),
            "reducer.py": REDUCER,
        },
        "wrong": {
            "mapper.py": MAPPER.replace(".lower()", ""),
            "reducer.py": REDUCER,
            "run.sh": "cat in | python mapper.py | sort -k1,1 | python reducer.py",
        },
        "python 2": {"mapper.py": "import sys\nprint sys.stdin.read()", "reducer.py": REDUCER},
    }
    _, rows = mark(tmp_path, submissions, SMALL)
    assert {name: total(row) for name, row in rows.items()} == {
        **dict.fromkeys(["short", "bare", "unnamed", "cells", "leeann", "apart", "annlee"], 1),
        **dict.fromkeys(["half", "package", "python 2", "arguments", "three stages"]),
        "wrong": 0,
    }


def test_an_endless_loop_gets_0_and_an_answer_that_may_only_be_slow_does_not(tmp_path):
    submissions = {
        "endless.py": JOB.replace("yield word, 1", "while True: pass\n        yield"),
        "inside c.py": in_mapper("import itertools; sum(itertools.count())"),
        "endless trial.py": JOB + "while True: pass",
    }
    _, rows = mark(tmp_path, submissions, SMALL.replace("=20", "=1"), "--seconds", "3")
    assert [total(rows[student(name)]) for name in submissions] == [0, None, 1]
    assert "--seconds" in rows["inside c"]["word_count message"]


def test_several_exercises_are_told_apart(tmp_path):
    exercises = SMALL + (
        "tasks = Question('=Map tasks', lambda n: n == 3)\n"
        "lines = Exercise('Lines', ['lines.txt'], lambda lines: {'n': len(lines)})\n"
    )
    words = JOB.replace("job =", "word_count =")
    lines = "lines = mrlab.Job(lambda k, v: [(open('key.txt').read(), 1)], reducer)\n"
    again = "def reducer(key, values)\n    yield key, sum(values)\n"
    write(tmp_path, {"lines.txt": "a\nb\n", "key.txt": "n"})
    submissions = {
        "all.py": f"{words}{lines}tasks = 3",
        "typo.py": f"{words}{again}{lines}tasks = 4",
        "indented.py": f"{words} {lines}tasks = 3",
        "by file": {"WordCount": {"x.py": MRJOB}, "lee_lines.py": WRONG},
        "unnamed.py": JOB + lines.replace("lines =", "job ="),
        "only one.py": JOB,
        "same helper.py": (
            f"STOP = []\n{NAMED}STOP = ['the']\n{lines.replace('open', 'STOP and open')}"
        ),
        "second fails.py": JOB + WRONG,
        "three tries.py": JOB + WRONG + lines.replace("lines =", "job ="),
    }
    _, rows = mark(tmp_path, submissions, exercises, "--file", "key.txt")
    names = "word_count", "lines", "tasks"
    assert {who: [total(row, name) for name in names] for who, row in rows.items()} == {
        "all": [1, 1, 1],
        "typo": [1, 0, 0],
        "indented": [1, None, 1],
        "by file": [1, 0, None],
        "unnamed": [1, 1, None],
        "only one": [1, None, None],
        "same helper": [1, 1, None],
        "second fails": [1, None, None],
        "three tries": [None, 1, None],
    }
    assert rows["all"]["tasks message"] == "'=Map tasks."


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"out": {"grades.csv": "edited by hand"}}, "already exists"),
        ({"week1.py": "x = 1"}, "defines no exercise"),
        ({"week1.py": EXERCISE + "points = {'count': 2}"}, "points is a dict"),
        ({"week1.py": "import nowhere"}, "Cannot load week1.py"),
        ({"class": {"README.txt": ""}}, "no submissions"),
        ({"class": "not a zip file"}, "class cannot be opened"),
    ],
)
def test_bad_arguments_are_refused_before_any_marking(tmp_path, monkeypatch, files, words):
    write(tmp_path, {"week1.py": EXERCISE, "class": {"ann.py": JOB}} | files)
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    result = CliRunner().invoke(main, ["mark", "week1.py", "class", "out"])
    assert result.exit_code == 1 and words in result.output
    assert sorted(tmp_path.rglob("*")) == before
