import pytest

import mrlab
from mrlab.errors import InputError, JobError
from tests.jobs import PETS, failure, gather, total


def test_a_class_gets_a_fresh_instance_per_task_and_may_yield_anywhere():
    class Longest:
        def setup(self, context):
            self.lines = []
            yield "task", context.task

        def map(self, offset, line):
            self.lines.append(line)

        def cleanup(self):
            yield "longest", max(self.lines, key=len)

    run = mrlab.Job(Longest, gather).run(["a", "bb", "ccc", "d"], mappers=2)
    assert run.output == [("longest", ["bb", "ccc"]), ("task", [0, 1])]
    lineage = run.lineage("longest")
    assert len(lineage.inputs) == 4
    assert "the whole of map task 1" in repr(lineage)


@pytest.mark.parametrize(
    "mapper",
    [
        lambda context, key, value: [(value, context.task)],
        lambda key, value, context: [(value, context.task)],
        lambda key, value, *, context: [(value, context.task)],
        lambda key, value, unused=0, context=None: [(value, context.task)],
    ],
)
def test_context_may_stand_anywhere(mapper):
    assert mrlab.Job(mapper).run(["a", "b"], mappers=2).output == [("a", 0), ("b", 1)]


@pytest.mark.parametrize("read", [mrlab.inputs.text, mrlab.inputs.combined])
def test_the_input_file_follows_the_record(tmp_path, read):
    for name in "ab":
        (tmp_path / name).write_text(f"{name}1\n{name}2\n")

    def mapper(offset, line, context):
        yield context.input_file.name, line

    output = mrlab.Job(mapper, gather).run(read(tmp_path)).output
    assert output == [("a", ["a1", "a2"]), ("b", ["b1", "b2"])]


def test_user_counters_add_up_over_all_stages():
    def mapper(offset, line, context):
        context.count("seen", "lines")
        yield line, 1

    def reducer(key, values, context):
        context.count("seen", "lines", 10)
        yield key, 1

    counters = mrlab.Job(mapper, reducer, combiner=reducer).run(PETS, mappers=2).counters
    assert (counters["seen", "lines"], counters["seen", "nothing"]) == (42, 0)
    with pytest.raises(KeyError, match=r"counters\['seen', 'lines'\]"):
        counters["lines"]


@pytest.mark.parametrize("mappers", [1, 2])
def test_a_job_has_at_most_120_counters(mappers):
    job = mrlab.Job(lambda offset, line, context: context.count("lines", line))
    assert job.run([str(n) for n in range(120)], mappers=mappers).counters["lines", "7"] == 1
    assert "120 counters" in str(failure(job, [str(n) for n in range(121)], mappers=mappers))


def test_side_files(tmp_path):
    def mapper(offset, line, context):
        yield line, context.side_file(line).read_text()

    path = tmp_path / "stop.txt"
    path.write_text("the")
    job = mrlab.Job(mapper, conf={"mapreduce.job.cache.files": f"{path},{path}#other"})
    assert job.run(["stop.txt", "other"]).output == [("other", "the"), ("stop.txt", "the")]
    assert "Did you mean 'stop.txt'?" in str(failure(job, ["stop.text"]))
    path.unlink()
    with pytest.raises(InputError, match="side file"):
        job.run(["other"])


def test_named_outputs_are_kept_and_saved(tmp_path):
    def mapper(offset, line, context):
        if line.isdigit():
            yield "sum", int(line)
        else:
            context.write("bad", offset, line)

    run = mrlab.Job(mapper, total).run(["1", "x", "2"], output=tmp_path / "out")
    assert run.named_outputs == {"bad": [(2, "x")]}
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "_SUCCESS": "",
        "bad-m-00000": "2\tx\n",
        "part-r-00000": "sum\t3\n",
    }


@pytest.mark.parametrize("name", ["../up", "part", "", 3])
def test_an_outputs_name_stays_inside_the_folder(name):
    job = mrlab.Job(lambda offset, line, context: context.write(name, 1, 2))
    assert "cannot name an output" in str(failure(job))


def test_typed_settings_read_text():
    conf = mrlab.Job(conf={"a": "2.5", "on": "TRUE", "mapreduce.job.reduces": "3"}).conf
    assert (conf.get_float("a"), conf.get_bool("on"), conf.get_int("b", 7)) == (2.5, True, 7)
    with pytest.raises(JobError, match="whole number"):
        conf.get_int("a")
