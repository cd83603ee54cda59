"""A call that someone might guess either works, or names the right one."""

import inspect
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import mrlab
from mrlab.cli import main
from mrlab.errors import JobError, TaskError
from tests.jobs import PETS, WORD_COUNT, total, words


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("flow.png", r"run.picture\(\).save\('flow.png'\)"),
        ("flow.SVG", r"run.picture\(\).save\('flow.SVG'\)"),
        ("flow.jpg", r"run.picture\(\).save\('flow.png'\)"),
        ("flow.html", r"run.save_html\('flow.html'\)"),
    ],
)
def test_saving_a_run_under_a_pictures_name_is_refused(tmp_path, monkeypatch, name, call):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(JobError, match=call):
        WORD_COUNT.run(PETS).save(Path(name))
    with pytest.raises(JobError, match=call):
        WORD_COUNT.run(PETS, output=name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: WORD_COUNT.run(PETS, reducers=2), r"job.replace\(reducers=...\)"),
        (lambda: mrlab.Chain(WORD_COUNT).run(PETS, combiner=total), r"Job\(..., combiner=...\)"),
        (lambda: mrlab.Job(mappers=2), r"job.run\(source, mappers=...\)"),
        (lambda: WORD_COUNT.replace(runner="processes"), r"job.run\(source, runner=...\)"),
        (lambda: mrlab.diagnose(WORD_COUNT, PETS, mappers=2), "It takes job, source, sample, seed"),
        (lambda: mrlab.explore(WORD_COUNT, PETS, reducers=2), r"job.replace\(reducers=...\)"),
        (lambda: mrlab.Job(combinr=total), "Did you mean 'combiner'"),
        (lambda: WORD_COUNT.run(PETS, colour=1), "It takes source, mappers, "),
    ],
)
def test_an_option_in_the_wrong_place_is_told_where_it_belongs(call, advice):
    with pytest.raises(JobError, match=advice):
        call()


def test_a_stage_may_be_named_by_its_function():
    run = WORD_COUNT.replace(combiner=total).run(PETS)
    for function, stage in {"mapper": "map", "combiner": "combine", "reducer": "reduce"}.items():
        assert run.pairs(function).equals(run.pairs(stage))
        assert run.lineage("Cat").pairs(function).equals(run.lineage("Cat").pairs(stage))
    assert WORD_COUNT.sample(PETS, of="mapper") == WORD_COUNT.sample(PETS, of="map")


def forgets_return(key, value, reducers):
    len(key) % reducers


def forgets_remainder(key, value, reducers):
    print("placing", key)
    return len(key)


@pytest.mark.parametrize(
    ("partitioner", "said"),
    [
        (forgets_return, ["def forgets_return(key", "Does it lack its `return`?"]),
        (forgets_remainder, ["In `forgets_remainder`", "    return len(key)", "% reducers"]),
    ],
)
def test_an_illegal_partition_shows_the_functions_line(partitioner, said):
    with pytest.raises(TaskError) as caught:
        mrlab.Job(words, total, partitioner=partitioner, reducers=2).run(PETS)
    assert [part for part in said if part not in str(caught.value)] == []


def test_a_students_note_on_an_error_does_not_hide_the_error():
    def mapper(offset, line):
        error = ValueError("no digits")
        error.add_note("in the second column")
        raise error

    with pytest.raises(TaskError, match=r"(?s)raised ValueError: no digits.*in the second column"):
        mrlab.Job(mapper).run(["a"])


def test_the_mapper_is_six_frames_down():
    def mapper(offset, line):
        files = (Path(frame.filename) for frame in inspect.stack(0))
        yield "frames", sum(file.is_relative_to(package) for file in files)

    package = Path(sys.modules["mrlab"].__file__).parent
    assert mrlab.Job(mapper).run(["a"]).output == [("frames", 6)]


def test_the_readmes_job_enters_at_most_100_functions(monkeypatch):
    monkeypatch.setattr("mrlab.engine.limits._POLL_SECONDS", 1000)  # a slow run also reads memory
    package, entered = str(Path(mrlab.__file__).parent), set()

    def note(frame, event, argument):
        code = frame.f_code
        if code.co_filename.startswith(package) and not code.co_name.startswith("<"):
            entered.add((code.co_filename, code.co_qualname))

    job = mrlab.Job(words, total, combiner=total, reducers=2)
    lines = ["Cat Dog", "Cat Pig Bird"]
    job.run(lines, mappers=2)  # so that nothing is left to import
    sys.setprofile(note)
    try:
        job.run(lines, mappers=2)
    finally:
        sys.setprofile(None)
    assert 50 < len(entered) <= 100


def test_a_java_file_given_to_mrlab_run_is_sent_to_mrlab_java(tmp_path):
    (tmp_path / "Count.java").write_text("class Count {}")
    result = CliRunner().invoke(main, ["run", str(tmp_path / "Count.java"), "in", "out"])
    assert result.exit_code == 1 and "Run it with: mrlab java" in result.output
