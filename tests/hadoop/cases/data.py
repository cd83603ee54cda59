"""Random text, values and settings that lean towards the awkward."""

import struct

from mrlab.writables import Float, Int, Null, VInt
from tests.hadoop.keys import Day, Reading

BOM = "\ufeff".encode()
ENDINGS = [["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]]
MAX_SIZE = "mapreduce.input.fileinputformat.split.maxsize"
MIN_SIZE = "mapreduce.input.fileinputformat.split.minsize"

# UTF-8 of one to four bytes; U+FF5E sorts before the emoji in UTF-8 but after it in UTF-16.
LETTERS = "aabcCz09éßЖ東京～😀"
# Python takes these for white space or for line endings. Hadoop takes only the first two for space.
SPACES = "\t\f\v\x1c\x85\xa0\u2028\u3000\ufeff"


def word(dice, longest=5, letters=LETTERS):
    return "".join(dice.choices(letters, k=dice.randint(1, longest)))


def sentences(dice, count, spaces=SPACES):
    """Return lines in which words recur, some of them blank."""
    vocabulary = [word(dice) for _ in range(dice.randint(3, 25))]
    vocabulary += [word(dice, 2) + space + word(dice, 2) for space in dice.choices(spaces, k=3)]
    return [" ".join(dice.choices(vocabulary, k=dice.randint(0, 5))) for _ in range(count)]


def as_file(dice, lines, endings=("\n",)):
    """Join lines, and sometimes leave out the last ending."""
    text = "".join(line + dice.choice(endings) for line in lines)
    return (text.rstrip("\r\n") if dice.random() < 0.3 else text).encode()


def as_files(dice, lines, most=3):
    """Deal lines out to a few files."""
    count = dice.randint(1, most)
    return {f"in/{n}.txt": as_file(dice, lines[n::count]) for n in range(count)}


def split_size(dice, files, most=4):
    """Return a size that cuts the longest file into at most about `most` splits."""
    longest = max(1, *map(len, files.values()))
    return dice.randint(longest // most + 1, longest + 1)


def _whole(dice, bits):
    edges = [0, -1, -112, -113, 127, 128, 2 ** (bits - 1) - 1, -(2 ** (bits - 1))]
    width = dice.randint(1, bits - 1)
    return dice.choice([dice.choice(edges), dice.randrange(-(2**width), 2**width)])


def _decimal(dice):
    """Java before 19 prints some numbers outside this range with a needless digit."""
    edges = ["0.0", "-0.0", "NaN", "Infinity", "-Infinity", "1e7", "9999999", "0.001", "0.0009"]
    return dice.choice([dice.choice(edges), f"{dice.randint(-9999, 9999)}e{dice.randint(-9, 3)}"])


def any_float(dice, kind):
    """Spell a float that has any pattern of bits."""
    code = ">d" if kind is float else ">f"
    [number] = struct.unpack(code, dice.randbytes(struct.calcsize(code)))
    return repr(number).replace("nan", "NaN").replace("inf", "Infinity")


def _reading(dice):
    return f"{word(dice, 1, 'aé～😀')},{dice.choice([-1, 1949, 1950])},{_decimal(dice)}"


_SPELLERS = {
    str: lambda dice: dice.choice(["", word(dice), word(dice), word(dice, 200)]),
    int: lambda dice: _whole(dice, 64),
    Int: lambda dice: _whole(dice, 32),
    VInt: lambda dice: _whole(dice, 32),
    float: _decimal,
    Float: _decimal,
    bool: lambda dice: dice.choice(["true", "false"]),
    bytes: lambda dice: dice.randbytes(dice.choice([0, 1, 1, 2, 3, 130])).hex(),
    Null: lambda dice: "",
    tuple: _reading,
    Reading: _reading,
    Day: lambda dice: f"{dice.randint(1, 3000)}-{dice.randint(1, 12)}-{dice.randint(1, 28)}",
}


def spelled(dice, kind):
    """Return a random value of a type, as `twins.typed` reads it."""
    return str(_SPELLERS[kind](dice))


def pair_lines(dice, types, count):
    """Return `key=value` lines in which keys recur."""
    keys = [spelled(dice, types[0]) for _ in range(count // 2 + 1)]
    return [f"{dice.choice(keys)}={spelled(dice, types[1])}" for _ in range(count)]
