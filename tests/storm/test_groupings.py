import random
import struct
import subprocess
from pathlib import Path

import numpy
import pytest

from mrlab.errors import MRLabError
from mrlab.storm import Bolt, Spout, Topology, fields
from mrlab.writables import Float, Int


def echo(*values):
    yield values


def placed(tuples, grouping, tasks, names="a"):
    bolt = Bolt("bolt", echo, reads={"spout": grouping}, tasks=tasks)
    run = Topology(Spout("spout", tuples, fields=names, rate=100), bolt).run()
    return [run.emitted("bolt", task=task) for task in range(tasks)]


def test_shuffle_deals_in_turn():
    assert placed(["a", "a", "a"], "shuffle", 2) == [[("a",), ("a",)], [("a",)]]


def test_all_gives_every_task_a_copy():
    assert placed([1, 2], "all", 3) == [[(1,), (2,)]] * 3


def test_global_uses_the_lowest_task():
    assert placed([1, 2], "global", 3) == [[(1,), (2,)], [], []]


def test_one_string_goes_to_31_plus_its_string_hash():
    assert placed(["Cat"], fields("a"), 7).index([("Cat",)]) == (31 + 67510) % 7


def test_only_the_named_fields_count():
    parts = placed([(n, "Cat") for n in range(9)], fields("b"), 4, names="a b")
    assert sorted(map(len, parts)) == [0, 0, 0, 9]


def test_numpy_numbers_go_where_python_numbers_go():
    assert placed(numpy.arange(-5, 5), fields("a"), 3) == placed(range(-5, 5), fields("a"), 3)


@pytest.mark.parametrize("value", [{"a": 1}, 2**63])
def test_a_value_without_a_java_hash_is_refused(value):
    with pytest.raises(MRLabError, match="cannot hash"):
        placed([value], fields("a"), 2)


def random_field(chance):
    """Return a value, and the word from which ChooseTask.java makes its Java twin."""
    text = "".join(chance.choices("aZ é東😀\0", k=chance.randrange(12)))
    data = chance.randbytes(chance.randrange(6))
    long = chance.randrange(-(2**63), 2**63) >> chance.randrange(64)
    double = chance.choice([-0.0, 1.0, float("inf"), -float("nan"), chance.uniform(-9, 9)])
    return chance.choice(
        [
            (text, "S" + text.encode().hex()),
            (data, "B" + data.hex()),
            (long, f"L{long}"),
            (Int(long >> 32), f"I{long >> 32}"),
            (double, "D" + struct.pack(">d", double).hex()),
            (Float(double), "F" + struct.pack(">f", double).hex()),
            (long > 0, f"Z{long > 0}"),
            (None, "N"),
            ((text, long), f"TS{text.encode().hex()},L{long}"),
        ]
    )


@pytest.mark.java
def test_fields_grouping_agrees_with_java():
    chance = random.Random(6)
    cases = [
        (tasks, [[random_field(chance) for _ in range(width)] for _ in range(150)])
        for width in (1, 2, 3)
        for tasks in (2, 3, 7, 64)
    ]
    lines, ours = [], []
    for tasks, rows in cases:
        names = list("abc"[: len(rows[0])])
        tuples = [(index, *(value for value, _ in row)) for index, row in enumerate(rows)]
        parts = placed(tuples, fields(*names), tasks, ["index", *names])
        task_of = {values[0]: task for task, part in enumerate(parts) for values in part}
        ours += [task_of[index] for index in range(len(rows))]
        lines += [" ".join([str(tasks), *(word for _, word in row)]) for row in rows]
    java = subprocess.run(
        ["java", str(Path(__file__).with_name("ChooseTask.java"))],
        input="\n".join(lines),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert ours == list(map(int, java.stdout.split()))
