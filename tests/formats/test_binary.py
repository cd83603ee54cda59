"""What SequenceFile and Avro both promise."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab
from mrlab import inputs
from mrlab.errors import InputError, OutputError
from mrlab.formats.codecs import CODECS
from mrlab.writables import Int
from tests.inputs.helpers import KIND, in_file_order, part, records, scratch, written

FORMS = [
    ("sequence_file", None, None),
    *[("sequence_file", codec, {KIND: kind}) for codec in CODECS for kind in ("RECORD", "BLOCK")],
    *[("avro", codec, None) for codec in (None, "deflate", "bzip2", "snappy")],
]
each_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: "-".join(map(str, form)))
each_format = pytest.mark.parametrize("format", ["sequence_file", "avro"])


@dataclass(frozen=True)
class Day:
    month: Int
    day: int


@dataclass
class Reading:
    days: list[Day]
    first: Day
    wind: float | None


def read(format, path, mappers=None, conf=None, **options):
    return records(getattr(inputs, format)(path, **options), mappers, conf)


scalars = st.sampled_from(
    [
        st.text(max_size=5),
        st.text("aé", min_size=100, max_size=200),
        st.binary(max_size=5),
        st.integers(-(2**63), 2**63 - 1),
        st.floats(),
        st.booleans(),
        st.none(),
    ]
)
# A strategy for strategies: each gives values of one shape.
shapes = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda fields: st.tuples(*fields))
        | inner.map(lambda shape: st.lists(shape, max_size=3))
        | inner.map(lambda shape: st.lists(shape, max_size=3).map(tuple))
        | inner.map(lambda shape: st.none() | shape)
        | inner.map(lambda shape: st.dictionaries(st.sampled_from(["a", "b", "c d"]), shape))
    ),
    max_leaves=4,
)


def canonical(value):
    """Tell 1 from 1.0 and tuples from lists, let NaN equal itself, and ignore a dict's order."""
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    return type(value)(map(canonical, value)) if isinstance(value, tuple | list) else repr(value)


@each_format
@given(st.data())
def test_round_trip_of_any_shape(format, data):
    pairs = data.draw(st.lists(st.tuples(data.draw(scalars), data.draw(shapes)), max_size=5))
    with scratch() as folder:
        assert canonical(read(format, part(folder, pairs, format))) == canonical(pairs)


@each_form
def test_splits_share_out_every_pair_once(tmp_path, form):
    format, codec, conf = form
    noise = np.random.default_rng(0)
    pairs = [(number, noise.bytes(2000)) for number in range(200)]
    conf = conf and conf | {"io.seqfile.compress.blocksize": 30_000}
    source = getattr(inputs, format)(part(tmp_path, pairs, format, codec, conf))
    shares = [list(split.read()) for split in in_file_order(source, mappers=3)]
    assert [bool(share) for share in shares] == [True] * 3
    assert [pair for share in shares for pair in share] == pairs


@each_format
def test_dataclasses_come_back_as_the_class_that_is_given(tmp_path, format):
    pairs = [
        (Day(1, 2), Reading([Day(3, 4)], Day(5, 6), None)),
        (Day(7, 8), Reading([], Day(9, 1), 2)),
    ]
    path = part(tmp_path, pairs, format)
    assert read(format, path, key=Day, value=Reading) == pairs
    [(key, _), _] = read(format, path)
    assert (key.month, key.day, isinstance(key, Day)) == (1, 2, False)


@each_format
def test_between_chained_jobs(tmp_path, format):
    def neighbours(offset, line):
        words = line.split()
        yield (words[0], len(words)), words[1:]

    first = mrlab.Job(neighbours, reducers=5).run(["a b c", "d", "e f"])
    folder = first.save(tmp_path / "middle", format=format, codec="snappy")
    assert mrlab.Job().run(getattr(inputs, format)(folder)).output == sorted(first.output)


@each_format
def test_rows_of_a_table_and_numpy_scalars(tmp_path, format):
    pairs = [(np.int64(0), {"n": np.float64(1.5), "s": None}), (1, {"s": "x", "n": None})]
    assert read(format, part(tmp_path, pairs, format)) == pairs


@each_format
@pytest.mark.parametrize(
    ("values", "words"),
    [([1, 1.5], "one type in each place"), ([{1}], "type set"), ([2**64], "64-bit")],
)
def test_what_cannot_be_written(tmp_path, format, values, words):
    with pytest.raises(OutputError, match=words):
        part(tmp_path, [("k", value) for value in values], format)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    pairs = [(Day(1, n), ["cat"] * n) for n in range(4)]
    return [part(tmp_path_factory.mktemp("form"), pairs, *form).read_bytes() for form in FORMS]


@each_form
@given(st.data())
def test_a_mutated_file_is_read_or_refused_by_name(samples, form, data):
    content = bytearray(samples[FORMS.index(form)])
    at = data.draw(st.integers(0, len(content) - 1))
    absurd = st.sampled_from([b"\x7f\xff\xff\xff", b"\x88" + b"\x7f" * 8, b"\xfe" * 8 + b"\x7f"])
    content[at : at + data.draw(st.integers(0, 4))] = data.draw(st.binary(max_size=2) | absurd)
    with scratch() as folder:
        try:
            assert len(read(form[0], written(folder, "mutant", content))) <= 4
        except InputError as error:
            assert "mutant" in str(error)


@each_form
def test_a_truncated_file_is_refused(tmp_path, samples, form):
    for missing in (1, 5, 17):
        with pytest.raises(InputError, match=r"cut\b.*cut short"):
            read(form[0], written(tmp_path, "cut", samples[FORMS.index(form)][:-missing]))


@pytest.mark.parametrize("form", [form for form in FORMS if form[1]], ids=str)
def test_inflation_adds_up_over_a_split(tmp_path, form):
    path = part(tmp_path, [(n, "a" * 70_000) for n in range(4)], *form)
    with pytest.raises(InputError, match="inflates past"):
        read(form[0], path, conf={"mrlab.limit.inflate.mb": 0.2})


@each_format
def test_another_kind_of_file(tmp_path, format):
    with pytest.raises(InputError, match="it starts with b'the '"):
        read(format, mrlab.dataset("pets.txt"))
    with pytest.raises(InputError, match="take a class"):
        read(format, tmp_path, value="Day")
