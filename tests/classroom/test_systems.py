"""An exercise judges programs on RDDs and Java jobs by the same inputs, rules and budgets."""

from collections import Counter
from dataclasses import dataclass
from operator import add, sub

import pytest

import mrlab
from mrlab.classroom import Budget, Exercise
from mrlab.classroom.exercises.comparison import cut_like, objects_as_text
from mrlab.errors import JobError
from tests.classroom.test_exercise import LINES, counts, said, some_lines
from tests.jobs import words as split_words

BOOK = ["a b a b"] * 100


def rdd_words(**options):
    return Exercise("Words", [LINES], counts, generate=some_lines, system="spark", **options)


def ones(lines):
    return lines.flatMap(str.split).map(lambda word: (word, 1))


def no_return(lines):
    ones(lines).reduceByKey(add)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda lines: ones(lines).reduceByKey(add), "Correct"),
        (lambda lines: ones(lines).reduceByKey(add).collect(), "Correct"),
        (lambda lines: ones(lines).groupByKey().mapValues(sum), "too many pairs shuffled"),
        (lambda lines: counts(lines.collect()), "input to the driver"),
        (lambda lines: ones(lines).reduceByKey(lambda a, b: a + 1), "Right with 1 partition, but"),
        (lambda lines: ones(lines).reduceByKey(add).mapValues(str), "text where a number"),
        (lambda lines: lines.map(lambda line: 1 / 0), "ZeroDivisionError"),
        (no_return, "`no_return` has no `return`"),
        (3, "takes a function"),
    ],
)
def test_a_function_on_rdds(answer, words):
    assert words in said(rdd_words(budget=Budget(BOOK, shuffled=8)), answer)


VARIED = [f"word{n % 90} word{n % 70} and some more" for n in range(300)]


def with_a_budget(expected):
    budget = Budget(VARIED, shuffled=5000)
    return Exercise("Words", [["a b", "b"]], expected, system="spark", budget=budget)


def split(lines):
    return lines.flatMap(str.split)


@pytest.mark.parametrize(
    "words_of",
    [
        lambda lines: lines.reduce(lambda a, b: f"{a} {b}").split(),
        lambda lines: [word for part in split(lines).glom().collect() for word in part],
        lambda lines: lines.map(str.split).fold([], add),
        lambda lines: split(lines).toLocalIterator(),
        lambda lines: split(lines).map(lambda word: (0, word)).groupByKey().first()[1],
        lambda lines: " ".join(lines.zipWithIndex().map(reversed).collectAsMap().values()).split(),
    ],
)
def test_a_budget_refuses_an_input_that_comes_to_the_driver_however_it_is_packed(words_of):
    exercise = rdd_words(budget=Budget(["the cat saw the dog"] * 300, shuffled=5000))
    assert "input to the driver" in said(exercise, lambda lines: Counter(words_of(lines)))


@pytest.mark.parametrize(
    "answer",
    [
        lambda lines: split(lines).countByValue(),
        lambda lines: ones(lines).countByKey(),
        lambda lines: ones(lines).reduceByKey(add).collectAsMap(),
        lambda lines: ones(lines).reduceByKeyLocally(add),
        lambda lines: ones(lines).reduceByKey(add).sortByKey().take(500),
        lambda lines: ones(lines).reduceByKey(add).top(500),
        lambda lines: lines.map(lambda line: Counter(line.split())).reduce(add),
        lambda lines: split(lines).aggregate(Counter(), lambda n, w: n + Counter([w]), add),
        lambda lines: lines.context.parallelize(split(lines).countByValue().items()),
    ],
)
def test_a_large_result_may_come_to_the_driver(answer):
    assert with_a_budget(counts).judge(answer)


@pytest.mark.parametrize(
    "answer",
    [
        lambda lines: max(split(lines).countByValue().values()),
        lambda lines: ones(lines).reduceByKey(add).values().top(10)[0],
        lambda lines: ones(lines).reduceByKey(add).sortBy(lambda pair: -pair[1]).first()[1],
        lambda lines: max(lines.map(lambda line: Counter(line.split())).treeReduce(add).values()),
    ],
)
def test_a_summary_may_come_to_the_driver_for_a_last_step(answer):
    assert with_a_budget(lambda lines: max(counts(lines).values())).judge(answer)


def test_what_mrlabs_spark_lacks_is_not_marked():
    assert rdd_words().judge(lambda lines: lines.toDF()).status == "Not marked"


def test_elements_may_be_anything_and_the_result_one_value():
    total = Exercise("Total", [[5, 3, 2, 8]], sum, hidden=[range(50)], system="spark")
    assert total.judge(lambda numbers: numbers.sum())
    assert "Expected" in said(total, lambda numbers: numbers.reduce(sub))


def test_each_file_is_an_rdd_even_if_it_is_empty():
    inputs = [{"left": [1, 2, 3], "right": [2, 9]}, {"left": [], "right": [4]}]

    def expected(data):
        return set(data.files["right"]) - set(data.files["left"])

    only_right = Exercise("Only right", inputs, expected, system="spark")
    assert only_right.judge(lambda left, right: right.subtract(left))
    verdict = only_right.judge(lambda left, right: left.subtract(right))
    assert verdict.mistake == "wrong result" and len(verdict.view.records) == 1


def test_a_rule_sees_a_programs_summary():
    exercise = rdd_words(rules={"One shuffle.": lambda case: case.costs["stages"] <= 2})
    assert exercise.judge(lambda lines: ones(lines).reduceByKey(add))
    twice = exercise.judge(lambda lines: ones(lines).repartition(2).reduceByKey(add))
    assert twice.mistake == "One shuffle."


def test_a_lecturers_slips():
    with pytest.raises(JobError, match="no system 'sprak'"):
        Exercise("Words", [LINES], counts, system="sprak")
    with pytest.raises(JobError, match="cannot limit shuffled_bytes"):
        rdd_words(budget=Budget(BOOK, shuffled_bytes=8)).judge(lambda x: ones(x).reduceByKey(add))


@dataclass
class Route:
    start: str
    end: str

    def __str__(self):
        return f"{self.start} to {self.end}"


def test_a_writable_counts_by_its_text_or_by_its_fields_as_is_expected():
    got = [(Route("LHR", "JFK"), 1)]
    assert objects_as_text(got, ("LHR to JFK", 1)) == [("LHR to JFK", 1)]
    assert objects_as_text(got, (("LHR", "JFK"), 1)) == got


def printing(line):
    """A job whose reducer is a script that prints this for each word and its count."""
    awk = f"{{ n[$1] += $2 }} END {{ for (word in n) print {line} }}"
    return mrlab.Job(split_words, mrlab.Script(["awk", awk]))


def test_a_key_of_several_fields_may_be_printed_with_tabs():
    def expected(lines):
        return {(word[0], word): count for word, count in counts(lines).items()}

    exercise = Exercise("Initials", [LINES], expected)
    assert exercise.judge(printing(r'substr(word, 1, 1) "\t" word "\t" n[word]'))
    assert not exercise.judge(printing(r'substr(word, 1, 1) "\t" word "\t" n[word] + 1'))
    assert not exercise.judge(printing(r'word "\t" substr(word, 1, 1) "\t" n[word]'))


@pytest.mark.parametrize("pair", [("a\tb\t2", None), (None, "a\tb\t2"), ("a", "b\t2")])
def test_pairs_that_make_the_same_line_are_cut_alike(pair):
    assert cut_like([pair], [(("a", "b"), 2)]) == [("a\tb", "2")]
    assert cut_like([pair], [("c", 2)]) == [pair]


WORD_COUNT = """
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Count {
  public static class Words extends Mapper<Object, Text, Text, Text> {
    public void map(Object at, Text line, Context out) throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) out.write(new Text(word), new Text("1"));
    }
  }
  public static class Add extends Reducer<Text, Text, Text, Text> {
    public void reduce(Text word, Iterable<Text> counts, Context out)
        throws IOException, InterruptedException {
      int total = 0;
      for (Text count : counts) total += Integer.parseInt(count.toString());
      out.write(word, new Text("" + total));
    }
  }
  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setMapperClass(Words.class);
    job.setCombinerClass(Add.class);
    job.setReducerClass(Add.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    job.waitForCompletion(true);
  }
}
"""


@pytest.mark.java
@pytest.mark.pyspark
def test_a_java_job(tmp_path):
    file = tmp_path / "Count.java"
    file.touch()
    job = mrlab.from_java(file)
    exercise = Exercise("Words", [LINES], counts, budget=Budget(BOOK, shuffled=8), seconds=60)
    for old, new, words in [
        ("", "", "Correct"),
        ("job.setCombinerClass(Add.class);", "", "too many pairs shuffled"),
        ("Integer.parseInt(count.toString())", "1", "Right without the combiner, but not"),
        ("int total = 0;", "int total = 0", "cannot be run"),
    ]:
        file.write_text(WORD_COUNT.replace(old, new))

        assert words in said(exercise, job)


@pytest.mark.java
@pytest.mark.pyspark
@pytest.mark.parametrize("as_wanted", [int, str])
def test_a_java_job_may_write_each_whole_line_as_its_key(tmp_path, as_wanted):
    source = WORD_COUNT.replace("job.setCombinerClass(Add.class);", "")
    source = source.replace('word, new Text("" + total)', r'new Text(word + "\t" + total), null')
    (tmp_path / "Count.java").write_text(source)

    def expected(lines):
        return {word: as_wanted(count) for word, count in counts(lines).items()}

    exercise = Exercise("Words", [LINES], expected, seconds=60)
    assert exercise.judge(mrlab.from_java(tmp_path / "Count.java"))
