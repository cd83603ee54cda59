"""What a student is told when their Java does not compile, throws, or runs away."""

import pytest

import mrlab
from mrlab.errors import LimitError, TaskError, UnavailableError
from mrlab.java import CompileError, JavaMissing, toolchain
from mrlab.java.jvm import shared_jvm
from mrlab.trials.timeout import OutOfTime, TimeLimit
from tests.java.programs import COUNTS, JOBS, LINES, count, needs_java, word_key, write_count

pytestmark = needs_java


def failure(job, source=LINES, kind=TaskError):
    with pytest.raises(kind) as caught:
        job.run(source)
    return caught.value


def test_a_compile_error_shows_the_line(tmp_path):
    error = failure(count(tmp_path, map="context.write(word, 1)"), kind=CompileError)
    assert str(error).splitlines()[1:] == [
        "Count.java line 19: ';' expected",
        "    context.write(word, 1)",
        "                          ^",
    ]


def test_a_missing_library_is_not_the_students_fault(tmp_path):
    path = write_count(tmp_path)
    path.write_text("import org.jsoup.Jsoup;\n" + path.read_text())
    assert "--classpath" in str(failure(mrlab.from_java(path), kind=UnavailableError))


def test_an_exception_shows_the_task_the_record_and_the_frames(tmp_path):
    (tmp_path / "numbers.txt").write_text("1 2\n3\n4 five\n")
    job = count(
        tmp_path,
        members="static int parse(String word) { return Integer.parseInt(word); }",
        map='context.write(new Text("sum"), new IntWritable(parse(word)));',
    )
    error = failure(job, "numbers.txt")
    assert str(error).splitlines()[:6] == [
        'Mapper `Words` threw NumberFormatException: For input string: "five"',
        "  Map task 0, numbers.txt line 3: '4 five'",
        "  In `Words.map`, Count.java line 19:",
        '      context.write(new Text("sum"), new IntWritable(parse(word)));',
        "  In `Count.parse`, Count.java line 12:",
        "      static int parse(String word) { return Integer.parseInt(word); }",
    ]
    assert (error.stage, len(error.run.pairs("map"))) == ("mapper", 4)


ILLEGAL = (
    "public static class Bad extends Partitioner<Text, IntWritable> { "
    "public int getPartition(Text word, IntWritable n, int parts) { return -1; } }"
)
FAILS_ON_SAT = 'if (key.toString().equals("sat")) throw new IOException("no");'
WRONG = {
    "reducer": ({"reduce": FAILS_ON_SAT}, "reducer", "Reduce task 0, key 'sat'"),
    "combiner": (
        {"reduce": FAILS_ON_SAT, "driver": "job.setCombinerClass(Add.class);"},
        "combiner",
        "Map task 0, key 'sat'",
    ),
    "combiner's type": (
        {"reduce": "context.write(key, key);", "driver": "job.setCombinerClass(Add.class);"},
        "combiner",
        "The combiner writes Text values, but the mapper's are IntWritable",
    ),
    "partitioner": (
        {
            "members": ILLEGAL,
            "driver": "job.setNumReduceTasks(2); job.setPartitionerClass(Bad.class);",
        },
        "partitioner",
        "must return a number from 0 to 1",
    ),
    "type": (
        {"driver": "job.setOutputKeyClass(LongWritable.class);"},
        "mapper",
        "job.setMapOutputKeyClass(Text.class);",
    ),
    "inner class": ({"mapper_modifier": ""}, "mapper", "public static class Words"),
    "constructor": (word_key(empty=""), "mapper", "public Word() {}"),
    "reading": (word_key(write="out.writeUTF(text);"), "sort_key", "`readFields` must read"),
    "null": ({"map": "context.write(new Text(word), null);"}, "mapper", "NullWritable.get()"),
    "exit": ({"map": "System.exit(3);"}, "mapper", "called System.exit"),
    "the driver's static": (
        {"members": "static String stop;", "driver": 'stop = "a";', "map": "stop.length();"},
        "mapper",
        "Each task has its own static fields",
    ),
    "driver": ({"driver": "job.getCounters();"}, "driver", "In `Count.main`"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_failure_is_explained_and_can_be_drawn(tmp_path, name):
    parts, stage, said = WRONG[name]
    error = failure(count(tmp_path, **parts))
    assert said in str(error)
    assert error.stage == stage
    if stage != "driver":
        assert "In `Count.main`" not in str(error)
        assert error.run.picture().text
        assert str(mrlab.explore(count(tmp_path, **parts), LINES).error) == str(error)


def test_the_old_api_is_explained_too(tmp_path):
    source = (JOBS / "OldCount.java").read_text().replace("int sum = 0;", "int sum = 1 / 0;")
    (tmp_path / "OldCount.java").write_text(source)
    error = failure(mrlab.from_java("OldCount.java").replace(combiner=None))
    assert "Reducer `Add` threw ArithmeticException: / by zero\n  Reduce task 0, key" in str(error)


@pytest.mark.parametrize(
    ("driver", "said"),
    [
        ('System.err.println("Usage: x"); System.exit(2);', "It printed: Usage: x"),
        ("System.out.println(args[2]);", "Does it need more arguments"),
        ('if (args.length != 3) throw new Error("Usage: k in out");', "need other arguments"),
        ("Integer.parseInt(args[0]);", "need other arguments"),
        ('args[0] = "D:\\\\data\\\\in";', "drive D: of a Windows computer"),
        ('args[1] = "e:/data/out";', "drive e: of a Windows computer"),
        ('args[0] = "-D";', "Only a driver with ToolRunner"),
    ],
)
def test_a_driver_that_wants_other_arguments(tmp_path, driver, said):
    assert said in str(failure(count(tmp_path, driver=driver), kind=UnavailableError))


def test_a_runaway_costs_only_its_own_run(tmp_path):
    emits = count(
        tmp_path / "a", map="while (word != null) context.write(line, new IntWritable());"
    )
    error = failure(emits.replace(conf={"mrlab.limit.pairs": 1000}), kind=LimitError)
    assert "loop that never ends" in str(error)
    hoards = count(
        tmp_path / "b",
        members="static List<long[]> kept = new ArrayList<>();",
        map="while (word != null) kept.add(new long[10_000_000]);",
    )
    assert "OutOfMemoryError" in str(failure(hoards, kind=LimitError))
    spins = count(tmp_path / "c", map="while (word != null) {}")
    spins.prepare()
    with pytest.raises(OutOfTime), TimeLimit(0.5):
        spins.run(LINES)
    assert dict(count(tmp_path).run(LINES).output) == COUNTS


def test_what_earlier_drivers_hold_does_not_fail_a_later_run(tmp_path, monkeypatch):
    monkeypatch.setenv("MRLAB_JAVA_MEGABYTES", "624")  # as in marking
    with shared_jvm() as jvm:
        jvm.stop()
    job = count(tmp_path, members="static byte[] table;", driver="table = new byte[80 << 20];")
    assert all(dict(job.run(LINES).output) == COUNTS for _ in range(8))
    with shared_jvm() as jvm:
        jvm.stop()


def test_one_message_names_all_that_is_missing(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.delenv("HADOOP_HOME", raising=False)
    monkeypatch.setattr(toolchain.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(JavaMissing, match=r"(?s)a JDK.*also needs Hadoop's jars"):
        toolchain.find_toolchain()
    assert not toolchain.is_available()


def test_a_compile_error_says_when_the_two_apis_are_mixed(tmp_path):
    mixed = "org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(job, new Path(args[1]));"
    with pytest.raises(mrlab.JobError, match="Hadoop has two APIs"):
        count(tmp_path, driver=mixed).run(LINES)
