import bz2
import gzip
import pickle
import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab import inputs
from mrlab.errors import InputError, JobError
from tests.inputs.helpers import in_file_order, records, scratch, splits, written

MAX = "mapreduce.input.fileinputformat.split.maxsize"
MIN = "mapreduce.input.fileinputformat.split.minsize"
OLD_API = {"mapred.mapper.new-api": False}

awkward_text = st.text(st.sampled_from("ab é😀\n\n\r\x0b\x85\u2028"), max_size=40)


def lines_by_hand(data):
    offset = 0
    for line in data.splitlines(keepends=True):
        yield offset, line.rstrip(b"\r\n").decode()
        offset += len(line)


@given(awkward_text, st.integers(1, 30))
def test_each_line_goes_to_the_split_that_it_starts_in_or_just_after(text, size):
    with scratch() as folder:
        path = written(folder, "a.txt", text)
        expected = list(lines_by_hand(text.encode()))
        for split in splits(inputs.text(path, split_size=size)):
            got = split.read()
            own = [r for r in expected if (split.start or -1) < r[0] <= split.start + split.length]
            assert list(got) == own
            assert got.pick(range(0, len(own), 2)) == own[::2]
            assert [got.locate(i) for i in range(len(own))] == [
                f"a.txt line {expected.index(record) + 1}" for record in own
            ]


def test_a_file_of_many_chunks(tmp_path):
    text = "".join(f"line {n} é" + ["\n", "\r\n", "\r"][n % 3] for n in range(30_000))
    expected = list(lines_by_hand(text.encode()))
    first, second = in_file_order(inputs.text(written(tmp_path, "a.txt", text)), mappers=2)
    head, tail = list(first.read()), second.read()
    assert head + list(tail) == expected
    wanted = sorted(random.Random(1).sample(range(len(expected) - len(head)), 500))
    assert tail.pick(wanted) == [expected[len(head) + index] for index in wanted]
    assert tail.locate(7000) == f"a.txt line {len(head) + 7001}"


@pytest.mark.parametrize(
    ("size", "mappers", "conf", "lengths"),
    [
        (110, None, {MAX: 100}, [110]),
        (111, None, {MAX: 100}, [100, 11]),
        (205, None, {"dfs.blocksize": 100}, [105, 100]),
        (2050, None, {"dfs.blocksize": "1k"}, [1026, 1024]),
        (2050, None, {"dfs.blocksize": "1 KB"}, [1026, 1024]),
        (200, None, {MAX: 10, MIN: 150}, [150, 50]),
        (100, 3, {}, [34, 34, 32]),
        (100, 2, {MAX: 25}, [25] * 4),
        (100, None, {"mapreduce.job.maps": 4}, [25] * 4),
        (101, None, OLD_API, [51, 50]),
        (100, 3, OLD_API, [34, 33, 33]),
        (0, 5, {}, [0]),
    ],
)
def test_split_lengths_in_task_order(tmp_path, size, mappers, conf, lengths):
    source = inputs.text(written(tmp_path, "a.txt", "x" * size))
    assert [split.length for split in splits(source, mappers, conf)] == lengths


def test_sizes_that_cannot_be_honoured(tmp_path):
    path = written(tmp_path, "a.txt", "x" * 200_000)
    with pytest.raises(JobError, match="old API"):
        splits(inputs.text(path), conf=OLD_API | {MAX: 5})
    with pytest.raises(JobError, match="1 or more"):
        splits(inputs.text(path), conf={MAX: 0})
    with pytest.raises(JobError, match="split_size"):
        inputs.text(path, split_size="large")
    assert len(splits(inputs.text(path, split_size="100 KB"))) == 2
    with pytest.raises(InputError, match="200,000 map tasks"):
        splits(inputs.text(path, split_size=1))


def test_a_bom_is_dropped_only_at_the_start_and_counts_in_offsets(tmp_path):
    path = written(tmp_path, "a.txt", "\ufeffa\n\ufeffb")
    for size in (1, 100):
        assert records(inputs.text(path, split_size=size)) == [(0, "a"), (5, "\ufeffb")]
    assert records(inputs.text(written(tmp_path, "b.txt", "\ufeff"))) == []


def test_bad_bytes_name_the_file_the_line_and_the_fix(tmp_path):
    path = written(tmp_path, "menu.txt", b"tea\r\n" * 50_000 + b"caf\xe9\n")
    with pytest.raises(InputError, match=r"(?s)menu.txt line 50001 .*0xe9 after 'caf'.*cp1252"):
        records(inputs.text(path), mappers=2)
    assert records(inputs.text(path, encoding="cp1252"))[-1] == (250_000, "café")
    assert records(inputs.text(path, errors="replace"))[-1][1] == "caf\ufffd"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings_are_read_when_stated_and_named_when_not(tmp_path, encoding):
    path = written(tmp_path, "a.txt", "café\r\n\u0a0a\r\n".encode(encoding))
    assert records(inputs.text(path, encoding=encoding), 3) == [(0, "café"), (7, "\u0a0a")]
    for options in ({}, {"errors": "replace"}, {"encoding": "latin-1"}):
        for split in splits(inputs.text(path, **options), 3):
            with pytest.raises(InputError, match=f"a.txt.*line 1.*encoding='{encoding}'"):
                split.read()


@pytest.mark.parametrize(
    ("content", "encoding", "words"),
    [
        ("the cat\n", "utf-16", "not utf-16 text"),
        ("\ufeffé", "cp1252", "marked as UTF-8"),
        (gzip.compress(b"a"), "latin-1", r"end its name with \.gz"),
        (b"SEQ\x06", "utf-8", "sequence_file"),
        ("a", "klingon", "unknown encoding"),
        ("a", "base64", "not a text encoding"),
    ],
)
def test_a_file_that_is_something_else(tmp_path, content, encoding, words):
    with pytest.raises(InputError, match=words):
        records(inputs.text(written(tmp_path, "a.txt", content), encoding=encoding))


def test_records_outlive_their_file(tmp_path):
    path = written(tmp_path, "a.txt", "a\nb\nc\nd\n")
    split = pickle.loads(pickle.dumps(in_file_order(inputs.text(path), 2)[1]))
    kept = split.read()
    path.write_bytes(b"x")
    assert list(kept) == [(6, "d")]
    assert kept.locate(0) == "a.txt line 1 of the split at byte 4"
    with pytest.raises(InputError, match="shrank"):
        split.read()


def test_gzip_is_one_split_whose_offsets_run_on_across_members(tmp_path):
    path = written(tmp_path, "a.gz", gzip.compress(b"one\n") + gzip.compress(b"two\n"))
    [split] = splits(inputs.text(path, split_size=5))
    assert split.fixed
    assert list(split.read()) == [(0, "one"), (4, "two")]


@given(st.lists(awkward_text, min_size=1, max_size=5), st.integers(2, 90))
def test_bzip2_splits_share_out_every_line_once(blocks, size):
    data = b"".join(bz2.compress(block.encode(), 1) for block in blocks)
    with scratch() as folder:
        source = inputs.text(written(folder, "a.bz2", data), split_size=size)
        read = [split.read() for split in in_file_order(source)]
        got = [(r.locate(i), line) for r in read for i, (_, line) in enumerate(r)]
    lines = lines_by_hand("".join(blocks).encode())
    assert got == [(f"a.bz2 line {n}", line) for n, (_, line) in enumerate(lines, 1)]


def test_bzip2_blocks_that_start_inside_a_byte(tmp_path):
    lines = mrlab.corpus(80_000)
    path = written(tmp_path, "a.bz2", bz2.compress("\n".join(lines).encode(), 1))
    read = [list(split.read()) for split in in_file_order(inputs.text(path), 3)]
    assert all(read)
    assert [line for each in read for _, line in each] == lines


def test_key_value(tmp_path):
    path = written(tmp_path, "a.txt", "a\tb\tc,d\nalone\n\tv\n")
    assert records(inputs.key_value(path), 2) == [("a", "b\tc,d"), ("alone", ""), ("", "v")]
    setting = {"mapreduce.input.keyvaluelinerecordreader.key.value.separator": ","}
    assert records(inputs.key_value(path), conf=setting)[0] == ("a\tb\tc", "d")
    assert splits(inputs.key_value(path, separator="o"))[0].read().pick([1]) == [("al", "ne")]
    with pytest.raises(InputError, match="one ASCII character"):
        records(inputs.key_value(path, separator="::"))


def test_n_lines_has_hadoops_boundaries(tmp_path):
    path = written(tmp_path, "a.txt", "123456789\n" * 7)
    cut = in_file_order(inputs.n_lines(path, n=3))
    assert [(split.start, split.length) for split in cut] == [(0, 29), (29, 30), (59, 10)]
    assert len(splits(inputs.n_lines(path))) == 7
    assert len(splits(inputs.n_lines(path), mappers=2)) == 2
    per_map = {"mapreduce.input.lineinputformat.linespermap": 5}
    assert len(splits(inputs.n_lines(path), conf=per_map)) == 2
    with pytest.raises(InputError, match="compressed"):
        splits(inputs.n_lines(written(tmp_path, "a.gz", gzip.compress(b"a"))))


@given(awkward_text, st.integers(1, 4))
def test_n_lines_deals_out_every_line_once(text, n):
    with scratch() as folder:
        source = inputs.n_lines(written(folder, "a.txt", text), n=n)
        got = sorted(list(split.read()) for split in splits(source))
    lines = list(lines_by_hand(text.encode()))
    assert got == [lines[at : at + n] for at in range(0, len(lines), n)]


def test_json_lines(tmp_path):
    path = written(tmp_path, "a.jsonl", '\ufeff{"a": [1]}\r\n\r\n null\r\n')
    read = splits(inputs.json_lines(path))[0].read()
    next(iter(read))[1]["a"].append(2)
    assert list(read) == [(0, {"a": [1]}), (17, None)]
    assert (read.pick([1]), read.locate(1)) == ([(17, None)], "a.jsonl line 3")


@pytest.mark.parametrize("line", ['{"a": 1,}', "[" * 100_000, "9" * 5000], ids=len)
def test_a_line_that_is_not_json_stops_the_job(tmp_path, line):
    with pytest.raises(InputError, match=r"a\.jsonl line 3 is not JSON"):
        mrlab.Job().run(inputs.json_lines(written(tmp_path, "a.jsonl", f"1\n\n{line}\n")))


DELIMITER = "textinputformat.record.delimiter"


@given(
    st.text("ab\né", max_size=30),
    st.sampled_from(["a", "ab", "aa", "aba", "\n\n", "é"]),
    st.integers(1, 60),
    st.booleans(),
)
def test_a_record_delimiter_gives_each_record_once_however_it_is_cut(text, delimiter, size, packed):
    data = text.encode()
    if packed:
        data = b"".join(bz2.compress(data[at : at + 3], 1) for at in range(0, len(data), 3))
    with scratch() as folder:
        source = inputs.text(written(folder, "a.bz2" if packed else "a", data), split_size=size)
        got = records(source, conf={DELIMITER: delimiter})
    *expected, last = text.split(delimiter)
    assert [record for _, record in got] == expected + [last] * bool(last)
    if not packed:
        assert all(data.startswith(record.encode(), offset) for offset, record in got)


def test_every_reader_honours_or_refuses_a_record_delimiter(tmp_path):
    conf, text = {DELIMITER: "\n\n"}, "[1,\n2]\n\n3\n"
    path, wide = written(tmp_path, "a", text), written(tmp_path, "b", text.encode("utf-16"))
    for source in (inputs.combined(path), inputs.text(wide, encoding="utf-16"), text.splitlines()):
        assert mrlab.Job(conf=conf).run(source).output == [(0, "[1,\n2]"), (8, "3\n")]
    assert records(inputs.json_lines(path), conf=conf) == [(0, [1, 2]), (8, 3)]
    for reader in (inputs.key_value, inputs.n_lines):
        with pytest.raises(InputError, match="always reads lines"):
            splits(reader(path), conf=conf)
    with pytest.raises(JobError, match="one or more characters"):
        splits(inputs.text(path), conf={DELIMITER: ""})
    with pytest.raises(InputError, match="c record at byte 3 is not utf-8"):
        records(inputs.text(written(tmp_path, "c", b"a\n\ncaf\xe9")), conf=conf)


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.tar.bz2", "a.tgz", "a.tar.xz", "a.zip"])
@pytest.mark.parametrize("reader", [inputs.text, inputs.table, inputs.whole_files])
def test_an_archive_is_not_read_as_text(tmp_path, name, reader):
    written(tmp_path, "in/a.txt", "the cat\n")
    kinds = {".tar": "tar", ".gz": "gztar", ".tgz": "gztar", ".bz2": "bztar", ".xz": "xztar"}
    path = tmp_path / name
    made = shutil.make_archive(tmp_path / "made", kinds.get(path.suffix, "zip"), tmp_path / "in")
    shutil.move(made, path)
    with pytest.raises(InputError, match="Unpack it first"):
        records(reader(path), mappers=2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PAR1\x15\x04\x15\x90\x01", "read_parquet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls"),
        (b"%PDF-1.4\n", "PDF"),
        (pickle.dumps(["a", "b"]), "saved Python data"),
        (b"name" + bytes(100), "binary data"),
        (random.Random(1).randbytes(3000), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_binary_file_is_not_blamed_on_its_encoding(tmp_path, content, words):
    with pytest.raises(InputError, match=words) as refusal:
        records(inputs.text(written(tmp_path, "a", content)))
    assert "cp1252" not in str(refusal.value)


@pytest.mark.parametrize("line", ["PAR1 is a protein", "ORCHARD", "mustard", "a\x01b\x02c\0"])
def test_text_that_resembles_a_signature_is_text(tmp_path, line):
    assert records(inputs.text(written(tmp_path, "a", line))) == [(0, line)]
