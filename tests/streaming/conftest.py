from pathlib import Path

import pytest

from mrlab.streaming.example import write_example


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_bytes(text.encode("utf-8", "surrogateescape"))
        return name

    return write


@pytest.fixture
def example():
    write_example()
