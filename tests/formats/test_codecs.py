import bz2
import gzip
import random
import zlib

import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrlab import inputs
from mrlab.errors import InputError
from mrlab.formats.codecs import BZIP2, CODECS, DEFLATE, GZIP, LZ4, SNAPPY
from tests.inputs.helpers import records, written

each_codec = pytest.mark.parametrize("codec", CODECS.values(), ids=list(CODECS))


@each_codec
@given(st.binary(max_size=200), st.binary(max_size=200))
def test_round_trip_of_joined_streams(codec, first, second):
    joined = codec.compress(first) + codec.compress(second)
    assert codec.decompress(joined, len(first + second)) == first + second


@each_codec
def test_round_trip_over_many_blocks(codec):
    data = random.Random(0).randbytes(250_000) + bytes(500_000)
    assert codec.decompress(codec.compress(data), len(data)) == data


def test_the_bytes_are_hadoops():
    assert LZ4.compress(b"hello\n").hex() == "00000006000000076068656c6c6f0a"
    assert gzip.decompress(GZIP.compress(b"a")) == zlib.decompress(DEFLATE.compress(b"a")) == b"a"


def test_a_block_may_have_several_chunks():
    chunks = [bytes(cramjam.snappy.compress_raw(text)) for text in (b"ab", b"cde")]
    block = (5).to_bytes(4) + b"".join(len(chunk).to_bytes(4) + chunk for chunk in chunks)
    assert SNAPPY.decompress(bytes(4) + block, 5) == b"abcde"


@pytest.mark.parametrize(
    ("name", "compress", "words"),
    [
        ("a.lz4", cramjam.lz4.compress, "an ordinary LZ4 file"),
        ("a.snappy", cramjam.snappy.compress, "an ordinary Snappy file"),
        ("a.snappy", cramjam.snappy.compress_raw, "Hadoop's own framing"),
        ("a.gz", bytes, "valid gzip"),
        ("a.zst", cramjam.zstd.compress, r"no codec for \.zst"),
    ],
)
def test_files_in_other_formats(tmp_path, name, compress, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        records(inputs.text(written(tmp_path, name, bytes(compress(b"hello\n")))))


@each_codec
@pytest.mark.parametrize("mappers", [1, 3])
def test_every_truncation_is_refused(tmp_path, codec, mappers):
    data = codec.compress(b"the cat sat\n" * 20)
    for length in range(1, len(data)):
        path = written(tmp_path, "cut" + codec.suffix, data[:length])
        with pytest.raises(InputError, match=path.name):
            records(inputs.text(path), mappers)


@pytest.mark.parametrize("codec", [GZIP, BZIP2, DEFLATE], ids=lambda codec: codec.name)
def test_with_a_checksum_no_changed_byte_changes_a_line(tmp_path, codec):
    data = codec.compress(b"the cat\nsat") + codec.compress(b" on\nthe mat\n")
    for at in range(len(data)):
        path = written(
            tmp_path, "a" + codec.suffix, data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
        )
        try:
            lines = [line for _, line in records(inputs.text(path), mappers=3)]
        except InputError as error:
            assert path.name in str(error)
        else:
            assert lines == ["the cat", "sat on", "the mat"]


@each_codec
def test_inflation_stops_at_the_limit(tmp_path, codec):
    path = written(tmp_path, "bomb" + codec.suffix, codec.compress(b"a" * 2**20) * 3)
    for mappers in (1, 2):
        with pytest.raises(InputError, match=r"(?s)bomb.*inflates past.*mrlab\.limit\.inflate\.mb"):
            records(inputs.text(path), mappers, {"mrlab.limit.inflate.mb": 2})
    assert len(records(inputs.text(path), conf={"mrlab.limit.inflate.mb": 3})) == 1


def test_bzip2_streams_with_rubbish_between_them(tmp_path):
    path = written(tmp_path, "a.bz2", bz2.compress(b"a\n") + b"junk" + bz2.compress(b"b\n"))
    with pytest.raises(InputError, match="valid bzip2"):
        records(inputs.text(path), mappers=2)
