"""`diagnose` on Java: its own traps, the mistakes that Python has too, and jobs that are right."""

import pytest

import mrlab
from tests.java.programs import JOBS, count, needs_java, word_key

pytestmark = needs_java

LINES = ["the cat sat", "the dog sat on the cat", "a bird", "the end", "a cat and a dog", "sat"]
OFFSETS = "context.write(new Text(word), new IntWritable((int) offset.get()));"
CLEANUP = "protected void cleanup(Context context) throws IOException, InterruptedException {%s}"
BY_VALUE = (
    "public static class Odd extends Partitioner<Text, IntWritable> { "
    "public int getPartition(Text word, IntWritable n, int parts) { return n.get() % parts; } }"
)

WRONG = {
    "signature": {"values": "Iterator", "reduce": "context.write(key, values.next());"},
    "reused_object": {
        "map": OFFSETS,
        "reduce": "IntWritable most = null; for (IntWritable v : values) "
        "if (most == null || v.get() < most.get()) most = v; context.write(key, most);",
    },
    "reused_object, where the last value is the right one": {
        "map": OFFSETS,
        "reduce": "IntWritable most = null; for (IntWritable v : values) "
        "if (most == null || v.get() > most.get()) most = v; context.write(key, most);",
    },
    "reused_object, a key": {
        "reduce": "keys.add(key);",
        "reducer_members": "List<Text> keys = new ArrayList<>(); "
        + CLEANUP % "for (Text key : keys) context.write(key, key);",
    },
    "second_loop": {
        "reduce": "int n = 0; for (IntWritable v : values) n++; "
        "for (IntWritable v : values) context.write(key, new IntWritable(n));"
    },
    "hash_code": word_key(hash=""),
    "to_string": word_key(text=""),
    "constructor": word_key(empty=""),
    "serialization": word_key(read="text = in.readUTF();"),
    "serialization, in another order": word_key(read="length = in.readInt(); text = in.readUTF();"),
    "serialization, a field left out": word_key(
        write="out.writeUTF(text);", read="text = in.readUTF();"
    ),
    "type_mismatch": {"driver": "job.setOutputValueClass(Text.class);"},
    "not_static": {"mapper_modifier": ""},
    "static_field, from the driver": {
        "members": "static int weight;",
        "driver": "weight = 2;",
        "map": "context.write(new Text(word), new IntWritable(weight));",
    },
    "static_field, from the mapper": {
        "members": "static Set<String> seen = new HashSet<>();",
        "map": "seen.add(word); context.write(new Text(word), new IntWritable(1));",
        "reduce": "context.write(key, new IntWritable(seen.size()));",
    },
    "static_field, among mappers": {
        "members": "",
        "mapper_members": "static int number;",
        "map": "context.write(new Text(word), new IntWritable(number++));",
    },
    "combiner": {
        "driver": "job.setCombinerClass(Add.class);",
        "reduce": "int n = 0; for (IntWritable v : values) n++; "
        "context.write(key, new IntWritable(n));",
    },
    "value_order": {"map": OFFSETS, "reduce": "context.write(key, values.iterator().next());"},
    "partitioner": {
        "members": BY_VALUE,
        "map": OFFSETS,
        "driver": "job.setNumReduceTasks(2); job.setPartitionerClass(Odd.class);",
    },
    "splits": {
        "mapper_members": "boolean isFirst = true;",
        "map": "if (!isFirst) context.write(new Text(word), new IntWritable(1)); isFirst = false;",
    },
    "nondeterministic": {"map": "context.write(line, new IntWritable(new Random().nextInt()));"},
}

RIGHT = {
    "own key, combiner and reducers": word_key()
    | {"driver": "job.setCombinerClass(Add.class); job.setNumReduceTasks(2);"},
    "a field that is only a cache": word_key(
        write="out.writeUTF(text);",
        read="text = in.readUTF();",
        text="public String toString() { return text; }",
    ),
    "keys that differ in a field that is not compared": word_key()
    | {
        "map": "Word key = new Word(word); key.length = (int) offset.get(); "
        "context.write(key, new IntWritable(1));",
        "reduce": "int most = 0; for (IntWritable v : values) most = Math.max(most, key.length); "
        "context.write(new Text(key.text), new IntWritable(most));",
    },
    "a static map that each task flushes": {
        "mapper_members": "static Map<String, Integer> counts = new HashMap<>(); "
        + CLEANUP
        % "for (String word : counts.keySet()) "
        "context.write(new Text(word), new IntWritable(counts.get(word)));",
        "map": "counts.merge(word, 1, Integer::sum);",
    },
    "a sum of floats, read through iterator()": {
        "value": "FloatWritable",
        "map": 'context.write(new Text("all"), new FloatWritable(offset.get() / 7.3f));',
        "reduce": "float sum = 0; while (values.iterator().hasNext()) "
        "sum += values.iterator().next().get(); context.write(key, new FloatWritable(sum));",
    },
}


@pytest.mark.parametrize("name", WRONG)
def test_a_mistake_is_named_with_a_small_input(tmp_path, name):
    report = mrlab.diagnose(count(tmp_path, **WRONG[name]), LINES)
    [finding] = report.findings
    assert finding.kind == name.partition(",")[0]
    assert 1 <= len(finding.inputs) <= 3
    assert finding.summary in " ".join(report.picture().text.split())
    assert "mrlab." not in finding.fix
    assert " ".join(report.picture().text.split()).count(" ".join(finding.fix.split())) == 1


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_job_is_ok(tmp_path, name):
    assert mrlab.diagnose(count(tmp_path, **RIGHT[name]), LINES).findings == []


def test_each_job_of_a_driver_is_tried(tmp_path):
    source = (JOBS / "TwoJobs.java").read_text().replace("TreeSet", "LinkedHashSet")
    (tmp_path / "TwoJobs.java").write_text(source)
    [finding] = mrlab.diagnose(mrlab.from_java("TwoJobs.java"), LINES).findings
    assert (finding.kind, finding.summary[:6]) == ("value_order", "Job 2:")


def test_an_ordinary_run_warns_of_the_identity_reducer(tmp_path):
    run = count(tmp_path, **WRONG["signature"]).run(["a a"])
    assert run.output == [("a", 1), ("a", 1)]
    assert "Hadoop never calls `Add.reduce`" in run.trace.notes[0]


SETS_WEIGHT = "protected void setup(Context context) { weight = 2; }"


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"driver": "weight = 2;"}, ["is set in the driver and read in a reduce task"]),
        ({"mapper_members": SETS_WEIGHT}, ["is set in a map task and read in a reduce task"]),
        ({"driver": "weight = 2;", "reducer_members": SETS_WEIGHT}, []),
        ({"driver": "weigh();", "reducer_members": "{ weigh(); }"}, []),
    ],
)
def test_an_ordinary_run_warns_of_a_static_field_that_never_arrives(tmp_path, parts, said):
    members = "static int weight = 1; "
    if "weigh()" in parts.get("driver", ""):
        members += "static void weigh() { weight = 2; }"
    reduce = "context.write(key, new IntWritable(weight));"
    run = count(tmp_path, members=members, reduce=reduce, **parts).run(["a"])
    assert run.output == [("a", 1 if said else 2)]
    remarks = [remark.partition(". ")[0] for remark in run.trace.remarks]
    assert remarks == [f"The static field `Count.weight` {each}" for each in said]
