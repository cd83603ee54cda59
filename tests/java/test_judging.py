"""An exercise holds a Java answer, or one on RDDs, to the rules that it has for Python."""

from collections import Counter
from operator import add

import pytest

from mrlab.classroom import Exercise
from tests.java.programs import LINES, count, needs_java, word_key
from tests.java.test_traps import WRONG

MANY = [" ".join(["a"] * 10 + list("bcdefgh"))] * 4
WRITE = "context.write(key, new IntWritable(%s));"
CLEANUP = "protected void cleanup(Context context) throws IOException, InterruptedException { %s }"


def counts(lines):
    return Counter(word for line in lines for word in line.split())


def asked(question, answer, **options):
    """Return what a rule is told about the answer's plainest run."""
    told = []
    rules = {"A rule.": lambda case: told.append(getattr(case, question))}
    verdict = Exercise("Words", [MANY], counts, rules=rules, seconds=60, **options).judge(answer)
    assert verdict.headline == "A rule."
    return told[0]


def test_values_held_on_rdds():
    def grouped(lines):
        return lines.flatMap(str.split).groupBy(str).mapValues(len)

    def reduced(lines):
        return lines.flatMap(str.split).map(lambda word: (word, 1)).reduceByKey(add)

    assert [asked("values_held", each, system="spark") for each in (grouped, reduced)] == [40, 0]


class TestJava:
    pytestmark = needs_java

    @pytest.mark.parametrize(
        ("held", "reduce", "members"),
        [
            (
                0,
                "int n = 0; for (IntWritable v : values) n += v.get(); " + WRITE % "n",
                "List<Integer> table = Collections.nCopies(50, 1);",
            ),
            (
                40,
                "List<Integer> all = new ArrayList<>(); values.forEach(v -> all.add(v.get())); "
                + WRITE % "all.size()",
                "",
            ),
            (
                68,
                "int before = all.size(); for (var v : values) all.add(new IntWritable(v.get())); "
                + WRITE % "all.size() - before",
                "static Deque<IntWritable> all = new ArrayDeque<>();",
            ),
        ],
    )
    def test_values_held(self, tmp_path, held, reduce, members):
        assert asked("values_held", count(tmp_path, reduce=reduce, reducer_members=members)) == held

    def test_ignores_sort_order(self, tmp_path):
        sorts = {
            "reduce": "for (IntWritable v : values) sums.merge(key.toString(), 1, Integer::sum);",
            "reducer_members": "Map<String, Integer> sums = new TreeMap<>(); "
            + CLEANUP % "for (var e : sums.entrySet()) context.write(e.getKey(), e.getValue());",
        }
        assert asked("ignores_sort_order", count(tmp_path, **sorts), ordered=True)
        assert not asked("ignores_sort_order", count(tmp_path), ordered=True)

    @pytest.mark.parametrize(
        ("trap", "parts"),
        [
            *((name, WRONG[name]) for name in ("signature", "second_loop", "not_static")),
            ("hash_code", word_key(hash="", text="public String toString() { return text; }")),
        ],
    )
    def test_a_verdict_names_the_trap(self, tmp_path, trap, parts):
        exercise = Exercise("Words", [LINES + MANY], counts, reducers=[1, 3], seconds=60)
        verdict = exercise.judge(count(tmp_path, **parts))
        assert (verdict.status, verdict.mistake) == ("Not yet", trap)
        assert verdict.hint

    def test_a_file_that_this_computer_lacks_is_not_marked(self, tmp_path):
        exercise = Exercise("Words", [LINES], counts, seconds=60)
        verdict = exercise.judge(count(tmp_path, map='new FileReader("stop-words.txt");'))
        assert "stop-words.txt" in str(verdict)
        assert not verdict.is_marked
