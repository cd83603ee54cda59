"""`mrlab mark` takes the answers that the systems find: Java and Spark."""

import pytest

from tests.marking.submissions import mark, notebook, total, zipped

EXERCISE = """from collections import Counter
from mrlab.classroom import Exercise
word_count = Exercise("Words", [["a b a"]], lambda lines: Counter(" ".join(lines).split()), {})
"""
JAVA = """import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

public class Count {
  public static class Words extends Mapper<LongWritable, Text, Text, IntWritable> {
    public void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        context.write(new Text(word), new IntWritable(1));
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setMapperClass(Words.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
"""


@pytest.mark.java
@pytest.mark.pyspark
def test_java_is_marked_and_a_runaway_costs_only_itself(tmp_path):
    endless = JAVA.replace("context.write", "while (word != null) {} context.write")
    grows = "for (var all = new java.util.ArrayList<int[]>(); word != null;) all.add(new int[999]);"
    submissions = {
        "ito_2_12_Count.java": JAVA.replace("context.write", f"{grows} context.write"),
        "lee_1_11_project.zip": zipped({"wc/pom.xml": "", "wc/src/main/java/Count.java": JAVA}),
        "fox_3_13_Count-1.java": endless,
        "orr_4_14_Count.java": JAVA.replace("getInstance();", "getInstance()"),
    }
    _, rows = mark(tmp_path, submissions, EXERCISE.format("seconds=5"))
    totals = {name: total(row) for name, row in rows.items()}
    assert totals == {"lee": 1, "ito": 0, "fox": 0, "orr": 0}, rows


NAMED_REDUCER = """
  public static class Add extends Reducer<Text, IntWritable, Text, IntWritable> {
    public void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      var files = new org.apache.hadoop.mapreduce.lib.output.MultipleOutputs<>(context);
      int total = 0;
      for (IntWritable count : counts) total += count.get();
      files.write(word, new IntWritable(total), word.toString());
      files.close();
    }
  }
  public static void main"""


@pytest.mark.java
@pytest.mark.pyspark
def test_java_that_writes_only_named_outputs_is_left_to_a_person(tmp_path):
    source = JAVA.replace("IntSumReducer.class", "Add.class")
    source = source.replace("public static void main", NAMED_REDUCER)
    _, rows = mark(tmp_path, {"lee_1_11_Count.java": source}, EXERCISE.format("seconds=20"))
    assert rows["lee"]["word_count status"] == "Not marked"
    assert "writes files of its own" in str(rows["lee"])


MAP = 'for word in sys.stdin.read().split(): print(word, 1, sep="\\t")'
REDUCE = """words = [line.split()[0] for line in sys.stdin]
for word in set(words): print(word, words.count(word), sep="\\t")"""


def test_scripts_are_run_as_the_students_own_command_says(tmp_path):
    mapper, reducer = f"import sys\n{MAP}", f"import sys\n{REDUCE}"
    hadoop = '!hadoop jar s.jar -mapper "python map.py" -combiner "python red.py" -reducer red.py'
    submissions = {
        "one file": {
            "wc.py": f"import sys\nexec({MAP!r} if sys.argv[1] == 'map' else {REDUCE!r})",
            "run.sh": "hadoop jar s.jar -mapper 'python wc.py map' -reducer 'python wc.py reduce'",
        },
        "piped": {
            "map.py": mapper.replace("word, 1", "word.upper(), 1"),
            "red.py": reducer,
            "run.sh": """hadoop jar s.jar -mapper "sh -c 'map.py | tr A-Z a-z'" -reducer red.py""",
        },
        "renamed": {"mapper.txt": mapper, "reducer.txt": reducer},
        "combines.ipynb": notebook(
            f"%%writefile map.py\n{mapper}", f"%%writefile red.py\n{reducer}", f"{hadoop}\n"
        ),
    }
    _, rows = mark(tmp_path, submissions, EXERCISE.format("seconds=20"))
    totals = {name: total(row) for name, row in rows.items()}
    assert totals == {"one file": 1, "piped": None, "renamed": 1, "combines": 0}, rows


RDD = """from pyspark import SparkContext

def word_count(lines):
    return lines.flatMap(str.split).map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b)
"""
SCRIPT = """import sys
from pyspark.sql import SparkSession

sc = SparkSession.builder.getOrCreate().sparkContext
pairs = sc.textFile(sys.argv[1]).flatMap(str.split).map(lambda word: (word, 1))
pairs.reduceByKey(lambda a, b: a + b).saveAsTextFile(sys.argv[2])
"""


def test_rdd_programs_are_marked(tmp_path):
    trial = 'print(word_count(SparkContext().textFile("missing.txt")).collect())'
    submissions = {
        "function.py": RDD,
        "with trial": {"word_count.py": RDD + trial},
        "other name.py": RDD.replace("word_count", "count"),
        "script.py": SCRIPT,
        "wrong function.py": RDD.replace("a + b", "a"),
        "wrong script.py": SCRIPT.replace("a + b", "a"),
        "own path.py": SCRIPT.replace("sys.argv[1]", "'hdfs:///books'"),
        "data frames.py": SCRIPT.replace(".sparkContext", ".read.text(sys.argv[1])"),
    }
    _, rows = mark(tmp_path, submissions, EXERCISE.format("system='spark', seconds=20"))
    assert {name: total(row) for name, row in rows.items()} == {
        **dict.fromkeys(["function", "with trial", "other name", "script"], 1),
        **dict.fromkeys(["wrong function", "wrong script"], 0),
        **dict.fromkeys(["own path", "data frames"]),
    }, rows
