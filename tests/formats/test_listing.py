import pytest

from mrlab.errors import InputError
from mrlab.formats.listing import list_files
from mrlab.settings import Conf
from tests.inputs.helpers import written


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    for name in ["in/b.txt", "in/a.txt", "in/_SUCCESS", "in/.a.crc", "in/c[1].md", "top/sub/d.txt"]:
        written(tmp_path, name, "")
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("in", ["a.txt", "b.txt", "c[1].md"]),
        ("in/*", ["a.txt", "b.txt", "c[1].md"]),
        ("in/{b,a}.txt", ["a.txt", "b.txt"]),
        ("in/c[1].md", ["c[1].md"]),
        ("top/*", ["d.txt"]),
        ("empty", []),
    ],
)
def test_what_a_path_means(path, names):
    assert [file.name for file in list_files([path], Conf())] == names


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("in/a.text", "Did you mean 'a.txt'"),
        ("in/*.csv", "No file or folder matches"),
        ("Hello World", r"write \['Hello World'\]"),
        ("a\0b" * 900, "No file or folder matches"),
        ("in/_SUCCESS", "Hadoop skips"),
        ("top", "holds another folder, sub"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_refusals(path, words):
    with pytest.raises(InputError, match=words):
        list_files([path], Conf())


def test_recursion_is_asked_for():
    conf = Conf({"mapreduce.input.fileinputformat.input.dir.recursive": "true"})
    assert [file.name for file in list_files(["top"], conf)] == ["d.txt"]


@pytest.mark.parametrize(("path", "said"), [("**/*.txt", "one level"), ("a\nb.", "splitlines")])
def test_a_string_that_means_something_else_is_explained(path, said):
    with pytest.raises(InputError, match=said):
        list_files([path], Conf())
