import io
import json
from collections import namedtuple
from dataclasses import dataclass, make_dataclass

import cramjam
import fastavro
import pytest

from mrlab import inputs
from mrlab.errors import InputError, OutputError
from mrlab.formats.avro_schemas import record_schema
from mrlab.writables import Int
from tests.inputs.helpers import part, records, written


@dataclass(frozen=True)
class Quote:
    ticker: str
    price: float


@pytest.fixture
def quotes(tmp_path):
    return part(tmp_path, [("k", Quote("IBM", 9.5))], "avro")


def foreign(folder, schema, data, **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, data, **options)
    return written(folder, "foreign.avro", out.getvalue())


def test_pairs_are_hadoops_key_value_records(tmp_path):
    path = part(tmp_path, [("Cat", Int(2))], "avro")
    reader = fastavro.reader(io.BytesIO(path.read_bytes()))
    assert path.name == "part-r-00000.avro"
    assert reader.writer_schema == record_schema(
        "org.apache.avro.mapreduce.KeyValuePair", {"key": "string", "value": "int"}
    )
    assert list(reader) == [{"key": "Cat", "value": 2}]


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2", "snappy", "xz"])
def test_other_records_are_keyed_by_position_in_any_split(tmp_path, codec):
    rows = [{"n": n, "tag": [None, "a", 1.5][n % 3]} for n in range(40)]
    schema = record_schema("Row", {"n": "int", "tag": ["null", "string", "double"]})
    path = foreign(tmp_path, schema, rows, codec=codec, sync_interval=40)
    for size in (7, 100, None):
        assert records(inputs.avro(path, split_size=size)) == list(enumerate(rows))


def test_zstandard_blocks_within_the_limit(tmp_path):
    def encoded(schema, datum):
        out = io.BytesIO()
        fastavro.schemaless_writer(out, schema, datum)
        return out.getvalue()

    sync, text = bytes(16), "a" * 2**20
    metadata = {"avro.schema": '"string"', "avro.codec": "zstandard"}
    header = b"Obj\x01" + encoded({"type": "map", "values": "string"}, metadata) + sync
    block = bytes(cramjam.zstd.compress(encoded("string", text)))
    path = written(tmp_path, "a.avro", header + b"\x02" + encoded("bytes", block) + sync)
    assert records(inputs.avro(path)) == [(0, text)]
    with pytest.raises(InputError, match="inflates past"):
        records(inputs.avro(path), conf={"mrlab.limit.inflate.mb": 1})
    written(tmp_path, "a.avro", header + b"\x02" + encoded("bytes", block[:-3]) + sync)
    with pytest.raises(InputError, match="valid Zstandard"):
        records(inputs.avro(path))


def test_a_readers_schema_adds_and_drops_fields(quotes):
    schema = record_schema("Quote", {"price": "double"})
    schema["fields"].append({"name": "currency", "type": "string", "default": "USD"})
    whole = record_schema("KeyValuePair", {"key": "string", "value": schema})
    for given in (schema, json.dumps(schema), whole):
        assert records(inputs.avro(quotes, schema=given)) == [
            ("k", {"price": 9.5, "currency": "USD"})
        ]


def test_a_changed_class_adds_and_drops_fields(quotes):
    changed = make_dataclass("NewQuote", [("price", float), ("currency", str, "USD")])
    assert records(inputs.avro(quotes, value=changed)) == [("k", changed(9.5, "USD"))]


def test_a_named_tuple_is_filled_by_name(quotes):
    changed = namedtuple("NewQuote", ["price", "currency"], defaults=["USD"])
    [(_, quote)] = records(inputs.avro(quotes, value=changed))
    assert (type(quote), quote) == (changed, (9.5, "USD"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"schema": record_schema("Quote", {"volume": "long"})}, "needs a default"),
        ({"schema": record_schema("Quote", {"price": "string"})}, "does not fit"),
        ({"schema": {"type": "record"}}, "not an Avro schema"),
        ({"value": make_dataclass("Quote", [("volume", int)])}, "no field 'volume'"),
        ({"value": make_dataclass("Quote", [("price", int)])}, "double where int is wanted"),
        ({"value": namedtuple("Quote", ["volume"])}, "no field 'volume'"),
        ({"key": Quote}, "string where Quote is wanted"),
    ],
)
def test_changes_that_avro_does_not_allow(quotes, options, words):
    with pytest.raises(InputError, match=words):
        records(inputs.avro(quotes, **options))


@pytest.mark.parametrize(
    ("schema", "datum", "words"),
    [
        ({"type": "array", "items": "null"}, [], "take no bytes"),
        (record_schema("Link", {"next": ["null", "Link"]}), {"next": None}, "contains itself"),
    ],
)
def test_schemas_that_have_no_bound(tmp_path, schema, datum, words):
    with pytest.raises(InputError, match=words):
        records(inputs.avro(foreign(tmp_path, schema, [datum])))


@pytest.mark.parametrize(
    ("value", "codec", "words"),
    [
        ({1: 2}, None, "keys of an Avro map"),
        ({"a b": 1, "c": ""}, None, "'a b'"),
        (1, "lz4", "no lz4"),
    ],
)
def test_what_avro_cannot_hold(tmp_path, value, codec, words):
    with pytest.raises(OutputError, match=words):
        part(tmp_path, [("k", value)], "avro", codec)
