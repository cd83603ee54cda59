import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab.errors import JobError
from mrlab.settings import Conf
from mrlab.streaming.command import split_words
from mrlab.streaming.protocol import LineCutter, Protocol, lines_in


@given(st.text("aé\r\n\x0b"), st.sets(st.integers(0, 20)))
def test_lines_do_not_depend_on_how_the_bytes_arrive(text, cuts):
    data, cutter = text.encode(), LineCutter()
    chunks = [data[a:b] for a, b in pairwise(sorted({0, *cuts, len(data)}))]
    whole = "".join(map(cutter.add, [*filter(None, chunks), b""]))
    assert lines_in(whole) == [line.decode() for line in data.splitlines()]


@given(st.text("ab.", max_size=12), st.integers(1, 4), st.sampled_from([".", ".."]))
def test_a_line_is_cut_at_its_nth_separator(line, fields, separator):
    found = list(re.finditer(re.escape(separator), line))[fields - 1 :]
    expected = (line[: found[0].start()], line[found[0].end() :]) if found else (line, "")
    assert list(Protocol("\t", separator, fields).pairs(line + "\n")) == [expected]


@given(st.lists(st.sampled_from(["a\tb", "\t", "é\t", "a", "", "a\tb\tc"]), max_size=3))
def test_the_quick_way_cuts_as_the_slow_way_does(lines):
    pairs = Protocol().pairs("".join(f"{line}\n" for line in lines))
    assert list(pairs) == [line.partition("\t")[::2] for line in lines]


def test_values_from_python_are_written_as_hadoop_writes_them():
    lines = Protocol().group_lines([(("a", 1), [1e7, True, None])])
    assert list(lines) == ["a\t1\t1.0E7\na\t1\ttrue\na\t1\t(null)\n"]


@pytest.mark.parametrize(
    "setting", [{"stream.num.map.output.key.fields": 0}, {"stream.map.output.field.separator": ""}]
)
def test_senseless_settings_are_refused(setting):
    with pytest.raises(JobError, match=next(iter(setting))):
        Protocol.of(Conf(setting), "map")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("  a   b ", ["a", "b"]),
        ("""a "b 'c'" 'd "e"'""", ["a", "b 'c'", 'd "e"']),
        ("a'b c'd", ["a", "b c", "d"]),
        ("a '' b", ["a", "b"]),
        ("a\\ b\tc", ["a\\", "b\tc"]),
        ("a 'b c", ["a", "b c"]),
    ],
)
def test_commands_are_cut_as_hadoop_cuts_them(command, words):
    assert split_words(command) == words
