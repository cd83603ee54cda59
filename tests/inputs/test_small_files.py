import gzip

import mrlab
from mrlab import inputs
from tests.inputs.helpers import records, splits, written


def test_combined_chops_and_gathers_as_hadoop_does(tmp_path):
    for name, size in zip("abcde", [30, 40, 50, 60, 250]):
        written(tmp_path, name, "123456789\n" * (size // 10))
    cut = splits(inputs.combined(tmp_path, split_size=100))
    assert [[p.length for p in split.pieces] for split in cut] == [
        [60, 100],
        [75, 75],
        [30, 40, 50],
    ]
    assert sorted(r for split in cut for r in split.read()) == sorted(
        records(inputs.text(tmp_path))
    )
    assert len(splits(inputs.combined(tmp_path))) == 1
    assert len(splits(inputs.combined(tmp_path), mappers=2)) == 2


def test_empty_files_wait_for_the_last_split(tmp_path):
    for name, size in zip("abcde", [45, 97, 14, 0, 20]):
        written(tmp_path, name, "x" * size)
    assert [split.length for split in splits(inputs.combined(tmp_path, split_size=71))] == [
        93,
        83,
        0,
    ]


def test_a_combined_record_knows_its_own_file(tmp_path):
    for name, content in {"a": "1\n2\n", "b": "", "c.gz": gzip.compress(b"3\n")}.items():
        written(tmp_path, name, content)

    def mapper(offset, line, context):
        yield line, (context.input_file.name, offset)

    run = mrlab.Job(mapper).run(inputs.combined(tmp_path))
    assert run.output == [("1", ("a", 0)), ("2", ("a", 2)), ("3", ("c.gz", 0))]
    read = splits(inputs.combined(tmp_path))[0].read()
    assert (read.pick([1, 2]), read.locate(2)) == ([(2, "2"), (0, "3")], "c.gz line 1")


def test_whole_files_have_distinct_names_and_lf_endings(tmp_path):
    written(tmp_path, "x/a.txt", "\ufeffone\r\ntwo")
    written(tmp_path, "y/a.txt", "")
    source = inputs.whole_files(tmp_path / "*")
    assert records(source) == [("x/a.txt", "one\ntwo"), ("y/a.txt", "")]
    assert len(splits(source)) == 2


def test_whole_files_as_bytes_and_packed_into_fewer_tasks(tmp_path):
    for name in "abcd":
        written(tmp_path, f"{name}.zip", b"\xff\r\n")
    source = inputs.whole_files(tmp_path, encoding=None)
    assert records(source)[0] == ("a.zip", b"\xff\r\n")
    assert [len(list(split.read())) for split in splits(source, mappers=2)] == [2, 2]
