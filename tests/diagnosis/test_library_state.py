"""`diagnose` notices when what an installed library remembers changes the answer."""

import importlib
import re
import sys

import pytest

import mrlab
from tests.jobs import total, words

LINES = ["ant bee ant", "bee cow dog", "ant cow eel"]
LIBRARY = """
seen, numbers = set(), {}
def is_new(word):
    return not (word in seen or seen.add(word))
def number_of(word):
    return numbers.setdefault(word, len(numbers))
def shard(word, count):
    return hash(word) % count
def distinct(words):
    return list(set(words))
settings = {"separator": " "}
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "remembering.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(folder)
    yield importlib.import_module("remembering")
    del sys.modules["remembering"]


def kinds(mapper):
    return [finding.kind for finding in mrlab.diagnose(mrlab.Job(mapper, total), LINES).findings]


def test_a_library_gets_the_blame_the_first_time_and_after_the_job_has_run(library):
    def mapper(offset, line):
        return [(word, 1) for word in set(line.split()) if library.is_new(word)]

    assert kinds(mapper) == kinds(mapper) == ["library_state"]


def test_what_one_map_task_leaves_for_the_next_is_found(library):
    def mapper(offset, line):
        return [(library.number_of(word), 1) for word in line.split()]

    assert kinds(mapper) == ["library_state"]


def test_the_order_of_a_set_is_not_blamed_on_a_library():
    def mapper(offset, line):
        yield " ".join(set(re.findall(r"\w+", line))), 1

    assert kinds(mapper) == ["nondeterministic"]


def test_the_order_of_a_set_that_a_library_makes_is_found(library):
    def mapper(offset, line):
        yield " ".join(library.distinct([*line.split(), *"uvwxyz"])), 1

    [finding] = mrlab.diagnose(mrlab.Job(mapper, total), LINES).findings
    assert finding.kind == "nondeterministic"
    assert "uses a library that gives other results in every Python process" in finding.cause


def test_a_partitioner_whose_library_calls_hash_is_found(library):
    def partitioner(word, count, reducers):
        return library.shard(word, reducers)

    job = mrlab.Job(words, total, partitioner=partitioner, reducers=3)
    assert [finding.kind for finding in mrlab.diagnose(job, LINES).findings] == ["partitioner"]


def test_a_setting_that_the_notebook_made_in_a_library_is_not_blamed_on_hashes(library):
    def mapper(offset, line):
        return [(word, 1) for word in line.split(library.settings["separator"])]

    assert kinds(mapper) == []
    library.settings["separator"] = "e"
    assert kinds(mapper) == ["library_state"]
