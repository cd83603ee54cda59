import re
import sys
from dataclasses import dataclass, make_dataclass

import pytest

from mrlab import inputs
from mrlab.errors import InputError
from mrlab.formats.sequence import ESCAPE, Header
from mrlab.writables import Float, Int, VInt, to_bytes
from tests.inputs.helpers import part, records, splits, written

TEXT = "org.apache.hadoop.io.Text"


@dataclass(frozen=True)
class Quote:
    ticker: str
    price: float

    java_class = "org.example.Quote"


@dataclass(frozen=True)
class Age:
    years: int

    def write(self, out):
        out.write_byte(self.years)

    @classmethod
    def read(cls, source):
        return cls(source.read_byte())


def foreign(folder, value_class, value, metadata=None):
    """A file of one pair, as another program might write it."""
    header = Header((TEXT, value_class), "NONE", None, metadata or {}, bytes(16))
    record = (2 + len(value)).to_bytes(4) + (2).to_bytes(4) + b"\x01k" + value
    return written(folder, "foreign", b"".join(raw for _, raw in header.fields()) + record)


def test_the_bytes_of_a_plain_file(tmp_path):
    data = part(tmp_path, [("Cat", Int(2))], "sequence_file").read_bytes()
    classes = b"\x19org.apache.hadoop.io.Text\x20org.apache.hadoop.io.IntWritable"
    assert data[:-32] == b"SEQ\x06" + classes + bytes(6)
    assert data[-16:].hex(" ", 4) == "00000008 00000004 03436174 00000002"


def test_boxes_keep_their_class(tmp_path):
    path = part(tmp_path, [(VInt(300), (Float(0.5), Int(1)))], "sequence_file")
    [(key, value)] = records(inputs.sequence_file(path))
    assert list(map(type, (key, *value))) == [VInt, Float, Int]


def test_a_split_may_end_anywhere_around_a_sync_marker(tmp_path):
    pairs = [(number, "x" * 1000) for number in range(250)]
    path = part(tmp_path, pairs, "sequence_file")
    data = path.read_bytes()
    marker = data.index(ESCAPE + data[data.index(b"Text") + 10 :][:16])
    for size in range(marker - 2, marker + 22):
        assert records(inputs.sequence_file(path, split_size=size)) == pairs
    assert len(splits(inputs.sequence_file(path, split_size=10))) == 3


def test_a_java_class_needs_its_python_twin(tmp_path):
    path = foreign(tmp_path, "org.example.Quote", to_bytes(Quote("IBM", 9.5)))
    assert records(inputs.sequence_file(path, value=Quote)) == [("k", Quote("IBM", 9.5))]
    assert records(inputs.sequence_file(path, value=tuple[str, float])) == [("k", ("IBM", 9.5))]
    with pytest.raises(InputError, match=r"(?s)org\.example\.Quote.*value=YourClass"):
        records(inputs.sequence_file(path))
    with pytest.raises(InputError, match="left over"):
        records(inputs.sequence_file(path, value=Age))
    assert (
        b"org.example.Quote" in part(tmp_path, [(1, Quote("A", 1))], "sequence_file").read_bytes()
    )


def test_a_class_name_is_never_imported(tmp_path, monkeypatch):
    written(tmp_path, "planted.py", "class Thing: pass")
    monkeypatch.syspath_prepend(tmp_path)
    for metadata in (None, {"mrlab.value": '["record","planted.Thing",[]]'}):
        with pytest.raises(InputError, match=r"planted\.Thing"):
            records(inputs.sequence_file(foreign(tmp_path, "planted.Thing", b"", metadata)))
    assert "planted" not in sys.modules


def test_a_class_that_writes_itself(tmp_path):
    path = part(tmp_path, [("k", (Age(30), 1))], "sequence_file")
    assert records(inputs.sequence_file(path, value=tuple[Age, int])) == [("k", (Age(30), 1))]
    with pytest.raises(InputError, match="never loads a class"):
        records(inputs.sequence_file(path))


@pytest.mark.parametrize(
    "changed",
    [
        make_dataclass("Quote", [("price", float), ("ticker", str)]),
        make_dataclass("Quote", [("ticker", str), ("price", int)]),
        make_dataclass("Quote", [("ticker", str), ("price", float), ("volume", int)]),
        tuple[str, int],
        tuple[str, float, int],
        tuple[str],
        str,
    ],
)
def test_a_changed_class_is_refused(tmp_path, changed):
    path = part(tmp_path, [("k", Quote("IBM", 9.5))], "sequence_file")
    with pytest.raises(InputError, match=re.escape("Quote(ticker: Text, price: DoubleWritable)")):
        records(inputs.sequence_file(path, value=changed))


@pytest.mark.parametrize(
    "description",
    ['["list","",[],"NullWritable"]', '["list","",[],"Text"]', "[" * 50_000, '["tuple",1,[]]'],
    ids=len,
)
def test_a_header_cannot_make_four_bytes_into_billions_of_members(tmp_path, description):
    path = foreign(tmp_path, "mrlab.List", b"\x7f\xff\xff\xff", {"mrlab.value": description})
    with pytest.raises(InputError, match="foreign"):
        records(inputs.sequence_file(path))
