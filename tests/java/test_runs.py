"""A Java job's run is Hadoop's own, and its trace is the one that the engine would make."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mrlab
from mrlab.library import token_count, total
from mrlab.trace.calls import Calls
from mrlab.writables import Int
from tests.java.programs import COUNTS, JOBS, LINES, count, needs_java, word_key, write_count

pytestmark = needs_java


def int_words(offset, line):
    return [(word, Int(1)) for word in line.split()]


def int_total(word, counts):
    yield word, Int(sum(counts))


def rows(run, stage):
    return Counter(map(tuple, run.pairs(stage).to_numpy().tolist()))


@pytest.fixture(scope="module", params=["new API", "old API"])
def word_count(request, tmp_path_factory):
    if request.param == "old API":
        return mrlab.from_java(JOBS / "OldCount.java")
    return count(tmp_path_factory.mktemp("count"))


@settings(max_examples=12, deadline=None)
@given(
    lines=st.lists(
        st.lists(st.sampled_from(["a", "b", "é", "東京", "cat"])).map(" ".join), min_size=1
    ),
    mappers=st.integers(1, 3),
    reducers=st.integers(0, 3),
    passes=st.integers(0, 2),
)
@example(lines=["a b a", "", "é a"], mappers=2, reducers=2, passes=2)
def test_the_trace_is_that_of_a_python_twin(word_count, lines, mappers, reducers, passes):
    lines = ["first", *lines]
    options = {"mappers": mappers, "combiner_passes": passes}
    java = word_count.replace(reducers=reducers, combiner="Add").run(lines, **options)
    twin = mrlab.Job(int_words, int_total, combiner=int_total, reducers=reducers)
    python = twin.run(lines, **options)
    assert java.parts == python.parts
    assert {name: java.counters.get(name, 0) for name in python.counters} == dict(python.counters)
    for stage in "input", "map", "combine", "shuffle", "reduce":
        assert rows(java, stage) == rows(python, stage)
    assert len(Calls(java.trace)) == len(Calls(python.trace))
    for word, _ in python.output:
        assert java.lineage(word).inputs == python.lineage(word).inputs
    for ours, theirs in zip(java.map_tasks, python.map_tasks):
        assert [each.size for each in ours.segments] == [each.size for each in theirs.segments]


def test_a_file_is_cut_as_for_a_python_job(word_count):
    book = mrlab.dataset("library.txt")
    java = word_count.replace(reducers=3).run(book, mappers=4)
    python = mrlab.Job(token_count, total, reducers=3).run(book, mappers=4)
    assert java.parts == python.parts
    assert rows(java, "input") == rows(python, "input")
    assert (
        repr(java.lineage("mayor")).splitlines()[1:]
        == repr(python.lineage("mayor")).splitlines()[1:]
    )


def test_an_empty_first_line_is_read_once(tmp_path):
    run = count(tmp_path).run(["", "a", "b"], mappers=3)
    assert run.output == [("a", 1), ("b", 1)]
    assert run.counters["MAP_INPUT_RECORDS"] == 3


def test_spills_and_the_pass_at_their_merge(word_count):
    lines = [" ".join(f"w{(line * 7 + n) % 50}" for n in range(100)) for line in range(1300)]
    job = word_count.replace(combiner="Add", reducers=2, conf={"mapreduce.task.io.sort.mb": 1})
    run = job.run(lines)
    [task] = run.map_tasks
    assert len(task.spills) >= 3
    assert [step.partition for step in task.combines if step.spill is None] == [0, 1]
    assert (
        sum(step.groups.pair_count for step in task.combines)
        == run.counters["COMBINE_INPUT_RECORDS"]
    )
    assert len(run.lineage("w7").pairs("map")) == dict(run.output)["w7"] == 2600
    assert run.spill_picture().text


@pytest.fixture
def join():
    Path("data").mkdir()
    Path("data/people.txt").write_text("1,Ann\n2,Bo\n3,Cy\n")
    Path("data/sales.txt").write_text("2,5\n1,1\n2,7\n4,2\n")
    Path("rate.txt").write_text("10\n")
    paths = ["{input}/people.txt", "{input}/sales.txt", "{output}"]
    return mrlab.from_java(JOBS / "Join.java", args=["-D", "mapreduce.job.reduces=2", *paths])


@pytest.mark.parametrize("mappers", [None, 4])
def test_a_join_with_inputs_comparators_a_cache_file_and_counters(join, mappers):
    run = join.run("data", mappers=mappers)
    assert run.parts == [[("Bo", 120), ("nobody", 20)], [("Ann", 10), ("Cy", 0)]]
    assert run.counters["Join$Rows", "SALES"] == run.counters["Rows", "SALES"] == 4
    assert sorted(line for _, line in run.lineage("Bo").inputs) == ["2,5", "2,7", "2,Bo"]
    assert {run.trace.plan.mapper_for(task.split).name for task in run.map_tasks} == {
        "People",
        "Sales",
    }
    assert "('2', 1)" in run.picture().text  # a key with no toString shows its fields
    assert not Path("the-rate").exists()
    assert mrlab.diagnose(join, "data").ok if mappers is None else len(run.map_tasks) > 2


def test_a_driver_with_two_jobs():
    job = mrlab.from_java(JOBS / "TwoJobs.java")
    run = job.run(LINES)
    assert run.output == [(3, "the"), (2, "cat sat"), (1, "a bird dog on")]
    assert dict(run.history[0].output) == COUNTS
    assert [line for _, line in run.lineage(3).sources] == LINES[:2]
    assert "Gather" in run.chain_picture().text
    assert len(job.only(1).replace(reducers=3).run(LINES).parts) == 3
    assert not Path("between").exists()


def test_each_task_has_its_own_static_fields(tmp_path):
    job = count(
        tmp_path,
        members="static int words;",
        map="words++;",
        mapper_members="protected void cleanup(Context context) throws IOException, "
        'InterruptedException { context.write(new Text("words"), new IntWritable(words)); }',
    )
    assert [job.run(LINES, mappers=n).output for n in (1, 2, 2)] == [[("words", 11)]] * 3


def test_saving_writes_hadoops_own_files(tmp_path):
    job = count(
        tmp_path,
        **word_key(),
        driver='job.getConfiguration().set("mapred.textoutputformat.separator", ";");',
    )
    run = job.run(["b a b"], output="out")
    job.run(["other"])
    run.save("again")
    for folder in Path("out"), Path("again"):
        assert sorted(path.name for path in folder.iterdir()) == ["_SUCCESS", "part-r-00000"]
        assert (folder / "part-r-00000").read_text() == "a/1;1\nb/1;2\n"
    [(key, _), _] = run.output
    assert (key.text, key.length, str(key)) == ("a", 1, "a/1")
    with pytest.raises(mrlab.errors.OutputError, match="already exists"):
        job.run(["a"], output="out")


def test_an_edit_is_picked_up(tmp_path):
    job = count(tmp_path)
    before = job.version()
    assert job.run(["a"]).output == [("a", 1)]
    write_count(tmp_path, map="context.write(new Text(word), new IntWritable(2));")
    assert job.version() != before
    assert job.run(["a"]).output == [("a", 2)]


def test_printing_is_shown_and_settings_arrive(tmp_path, capsys):
    job = count(tmp_path, map='System.out.println(word + context.getConfiguration().get("x"));')
    run = job.replace(conf={"x": [1, True]}).run(["é"])
    assert capsys.readouterr().out == "é1,true\n"
    assert run.trace.notes == [
        "The mapper emitted nothing. To emit a pair: context.write(key, value);"
    ]


def test_a_driver_that_overwrites_its_arguments_reads_the_source_of_the_run(tmp_path):
    job = count(tmp_path, driver='args = new String[] {"input", "output"};')
    assert job.run(["a a"]).output == [("a", 2)]


def test_a_tool_with_fixed_paths_reads_the_source_of_the_run(tmp_path):
    write_count(tmp_path)
    (tmp_path / "Fixed.java").write_text("""
        import org.apache.hadoop.util.*;
        public class Fixed extends org.apache.hadoop.conf.Configured implements Tool {
            public int run(String[] args) throws Exception {
                Count.main(new String[] {"input", "output"});
                return 0;
            }
            public static void main(String[] args) throws Exception {
                ToolRunner.run(new Fixed(), args);
            }
        }""")
    assert mrlab.from_java("Fixed.java").run(["a a"]).output == [("a", 2)]


def test_a_driver_with_fixed_paths_reads_the_source_of_the_run(tmp_path):
    Path("input").mkdir()
    Path("input/own.txt").write_text("own\n")
    job = count(tmp_path, input='"input"', output='"output"')
    assert job.run(["a a"]).output == job.run(["a", "a"]).output == [("a", 2)]
    assert not Path("output").exists()
    with pytest.raises(mrlab.JobError, match=r"reads own\.txt, which it names itself"):
        count(tmp_path, input='"input"').run(["a"])


@pytest.mark.parametrize("name", ["plain.txt", "with space [1], too.txt"])
def test_a_python_jobs_output_and_odd_file_names_are_sources(tmp_path, name):
    Path(name).write_text("a b\r\na\r\n")
    job = count(tmp_path)
    assert job.run(Path(name)).output == [("a", 2), ("b", 1)]
    earlier = mrlab.Job(token_count, total).run(["a a"])
    assert job.run(earlier).output == [("a\t2", 1)]


def test_explore_compare_and_sweep(tmp_path):
    by_length = (
        "public static class ByLength extends Partitioner<Text, IntWritable> { public int "
        "getPartition(Text word, IntWritable n, int parts) { return word.getLength() % parts; } }"
    )
    job = count(tmp_path, members=by_length)
    view = mrlab.explore(job, LINES)
    for name, value in {
        "mappers": 2,
        "reducers": 2,
        "combiner": True,
        "partitioner": "ByLength",
    }.items():
        view.controls[name].value = value
    assert [key for key, _ in view.run.parts[0]] == ["bird", "on"]
    assert (len(view.run.map_tasks), view.run.counters["COMBINE_INPUT_RECORDS"]) == (2, 11)
    for role, shown in {
        "mapper": "offset = 0",
        "partitioner": "getPartition",
        "reducer": "reduce(Text",
    }.items():
        view.call(role)
        assert shown in view.svg.replace("\xa0", " ")
    assert "Same result" in repr(mrlab.compare(job.run(LINES), view.run))
    assert len(mrlab.sweep(job, LINES, reducers=[1, 2]).table) == 2


def test_exploring_one_job_of_a_driver():
    view = mrlab.explore(mrlab.from_java(JOBS / "TwoJobs.java"), LINES, number=1)
    view.controls["reducers"].value = 3
    assert (dict(view.run.output), len(view.run.parts)) == (COUNTS, 3)


def test_named_outputs_are_read_back(tmp_path):
    job = count(
        tmp_path,
        reducer_members="MultipleOutputs<Object, Object> named; "
        "protected void setup(Context context) { named = new MultipleOutputs<>(context); } "
        "protected void cleanup(Context context) throws IOException, InterruptedException "
        "{ named.close(); }",
        reduce='named.write(key, values.iterator().next(), "size/" + key.getLength());',
    )
    run = job.run(["a bb c"], output="out")
    assert run.named_outputs == {"size/1": [("a", "1"), ("c", "1")], "size/2": [("bb", "1")]}
    assert Path("out/size/2-r-00000").read_text() == "bb\t1\n"


def test_lineage_takes_a_key_as_its_text_or_its_fields(tmp_path):
    run = count(tmp_path, **word_key()).run(["a cat", "a dog"])
    key = run.output[1][0]
    for typed in "cat/3", ("cat", 3):
        assert str(run.lineage(typed)) == str(run.lineage(key))
        assert str(run.lineage(group=typed)) == str(run.lineage(group=key))
    assert "'a cat'" in str(run.lineage(key))


def test_a_mapper_with_threads_warns_that_its_lineage_is_rough(tmp_path):
    threaded = "org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper"
    driver = f"job.setMapperClass({threaded}.class); {threaded}.setMapperClass(job, Words.class);"
    run = count(tmp_path, driver=driver).run(LINES)
    assert dict(run.output) == COUNTS
    assert "may be traced to a later record" in run.trace.notes[0]
