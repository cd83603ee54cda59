import os
import random
import time

import loky
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab import Job, inputs
from mrlab.library import token_count, total
from mrlab.runners import pieces
from tests.runners.jobs import CASES, FAILURES, LIBRARY, facts, failure, files, listed


@pytest.fixture(autouse=True, scope="module")
def _every_task_in_three_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "counts", lambda sizes, *_: [min(3, n or 1) for n in sizes])
        yield


def same(job, source, **options):
    ours = job.run(source, runner="processes", **options)
    assert facts(ours) == facts(job.run(source, **options))


@pytest.mark.parametrize("name", CASES)
def test_pieces_add_up_to_the_kernels_task(name, tmp_path):
    job, source = CASES[name]
    expected = facts(job.run(source, output=tmp_path / "kernel"))
    assert facts(job.run(source, output=tmp_path / "ours", runner="processes")) == expected
    assert files(tmp_path / "ours") == files(tmp_path / "kernel")


@pytest.mark.parametrize("name", FAILURES)
def test_errors_are_those_of_the_whole_task(name):
    job = FAILURES[name]
    assert failure(job, LIBRARY, runner="processes") == failure(job, LIBRARY)


@given(
    st.text("ab \n\r\ufeffé", max_size=30),
    st.integers(1, 4),
    st.integers(0, 3),
    st.sampled_from([None, 0, 1, 2]),
    st.sampled_from([inputs.text, inputs.n_lines]),
)
def test_any_small_file(tmp_path_factory, text, mappers, reducers, passes, reader):
    path = tmp_path_factory.mktemp("pieces") / "text"
    path.write_bytes(text.encode())
    job = Job(token_count, listed, combiner=None if passes is None else total, reducers=reducers)
    same(job, reader(path), mappers=mappers, combiner_passes=passes or 0)


@pytest.mark.parametrize("format", ["sequence_file", "avro"])
def test_binary_files(tmp_path, format):
    saved = Job().run([(n, "x" * 200) for n in range(2000)]).save(tmp_path / "saved", format)
    same(Job(), getattr(inputs, format)(saved))


def test_more_keys_than_fit_in_a_block():
    lines = mrlab.corpus(20_000)
    same(Job(lambda offset, line: [(w, offset) for w in line.split()], listed), lines, mappers=2)
    same(Job(token_count, total), lines)


def test_state_that_only_a_pickle_shows():
    def job():
        salts = iter(range(1000))
        return Job(lambda offset, line: [(next(salts), line)])

    assert job().run(LIBRARY, runner="processes").output == job().run(LIBRARY).output


@pytest.mark.parametrize("library", [random, np.random])
def test_a_mapper_that_seeds_at_its_first_record(library):
    def mapper(offset, line):
        if offset == 0:
            library.seed(1)
        yield offset, library.random()

    same(Job(mapper), LIBRARY)


def test_a_reducer_that_ranks_its_keys_is_run_whole():
    rank = 0

    def ranking(key, values):
        nonlocal rank
        rank += 1
        yield rank, key

    same(Job(token_count, ranking), LIBRARY)


def test_the_pieces_of_one_task_run_side_by_side(tmp_path):
    def meeting(offset, line):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 30
        while len(list(tmp_path.iterdir())) < wanted and time.monotonic() < deadline:
            time.sleep(0.01)
        yield os.getpid(), None

    wanted = min(2, loky.cpu_count())
    run = Job(meeting).run(["a", "b", "c"], runner="processes")
    assert len(run.map_tasks) == 1
    assert len(dict(run.output)) >= wanted
