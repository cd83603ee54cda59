import re
from dataclasses import dataclass

import pytest

from mrlab import views
from mrlab.errors import WritableError
from mrlab.writables import Int, to_bytes
from tests.inputs.helpers import KIND, part
from tests.views.reading import texts

FIELD = re.compile(r"[ |] ((?:[0-9a-f]{2} )+)(?:\+([\d,]+) )?\(")


@dataclass(frozen=True)
class Age:
    years: int

    def write(self, out):
        out.write_byte(self.years)


@dataclass(frozen=True)
class Person:
    name: str
    born: Int
    age: Age


def drawn_size(picture):
    fields = FIELD.findall(picture.text)
    return sum(len(shown) // 3 + int(more.replace(",", "") or 0) for shown, more in fields)


def test_each_field_has_its_bytes_and_its_meaning():
    person = Person("<é>", 1990, Age(35))
    picture = views.writable_bytes(person)
    assert texts(picture.svg)[1:] == [
        *["04", "length", "4"],
        *["3c c3 a9 3e", "name: Text", "'<é>'"],
        *["00 00 07 c6", "born: IntWritable", "1990"],
        *["23", "write_byte", "35"],
    ]
    assert drawn_size(picture) == len(to_bytes(person))


def test_a_huge_value_stays_a_small_picture():
    picture = views.writable_bytes(("x" * 10**6, *range(5000)))
    assert picture.height < 480
    assert "the first 16 of 5,002 fields" in picture.text


def test_a_value_with_no_writable():
    with pytest.raises(WritableError, match="Use a tuple"):
        views.writable_bytes([1, 2])


@pytest.mark.parametrize("kind", ["NONE", "RECORD", "BLOCK"])
@pytest.mark.parametrize("pairs", [[], [("Cat", (1, 2.5)), ("Dog", (2, 0.5))]], ids=len)
def test_every_byte_of_a_small_sequence_file_is_accounted_for(tmp_path, kind, pairs):
    path = part(tmp_path, pairs, "sequence_file", conf={KIND: kind})
    picture = views.sequence_file_bytes(path.parent)
    assert drawn_size(picture) == path.stat().st_size
    assert f"compression {kind}" in texts(picture.svg)[0]
    assert picture.height < 480
