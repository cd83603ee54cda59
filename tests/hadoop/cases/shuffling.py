"""Key types, reducers, combiners, partitioners, spills and named outputs."""

from mrlab import library, partitioners
from mrlab.writables import Int
from tests.hadoop import twins
from tests.hadoop.case import Case, Setup
from tests.hadoop.cases.data import (
    MAX_SIZE,
    as_file,
    as_files,
    pair_lines,
    sentences,
    split_size,
    word,
)
from tests.hadoop.keys import TYPES, Reading

_TEXT_OUTPUT = "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"


def _in_splits(dice, lines, mapper, reducer, conf=None, **more):
    files = as_files(dice, lines, 2)
    conf = {MAX_SIZE: split_size(dice, files, 3), **(conf or {})}
    return Case(files, Setup(mapper, reducer, conf=conf, **more))


def key_types(dice, number):
    """Each type as a key five times, and as a value, with 0 to 13 reducers."""
    types = TYPES[number % len(TYPES)], TYPES[(number + number // len(TYPES)) % len(TYPES)]
    conf = {"mapreduce.output.textoutputformat.separator": " → "} if number % 5 == 0 else {}
    lines = pair_lines(dice, types, 60)
    return _in_splits(
        dice, lines, twins.typed, twins.gather, conf, types=types, reducers=number % 14
    )


def many_keys(dice, number):
    """mrlab hashes a long column of keys in another way than a short one."""
    types = [str, int, float, tuple, Reading][number], bool
    setup = Setup(twins.typed, twins.gather, types=types, reducers=dice.choice([3, 7, 13]))
    return Case({"in/a": as_file(dice, pair_lines(dice, types, 6000))}, setup)


def tokens(dice, number):
    """TokenCounterMapper counts in Ints and mrlab's in Longs, so only their text is compared."""
    lines = sentences(dice, 40)
    return _in_splits(dice, lines, library.token_count, None, types=(str, Int), reducers=0)


def matches(dice, number):
    pattern, group = "([a-z]|é)[^ ]", number % 2
    return _in_splits(
        dice,
        sentences(dice, 40, spaces="\t"),
        library.regex(pattern, group),
        library.total,
        combiner=library.total,
        reducers=number + 1,
        hadoop={"mapreduce.mapper.regex": pattern, "mapreduce.mapper.regexmapper..group": group},
    )


def task_state(dice, number):
    lines = dice.choices(sentences(dice, 8), k=40)
    return _in_splits(dice, lines, twins.Tally, twins.uneven, reducers=number)


def combiners(dice, number):
    combiner = [library.total, twins.uneven, twins.initial][number % 3]
    lines = sentences(dice, 30)
    return _in_splits(
        dice, lines, twins.words, twins.gather, combiner=combiner, reducers=number % 14
    )


def unsorting_combiner(dice, number):
    """Nothing sorts a combiner's output. No key recurs, since Hadoop breaks such ties by chance."""
    lines = [f"{word(dice, 2)}{serial}{word(dice, 2, 'abé')}" for serial in range(100, 140)]
    return _in_splits(
        dice, lines, twins.words, twins.gather, combiner=twins.mirror, reducers=number + 1
    )


def own_partitioners(dice, number):
    return _in_splits(
        dice,
        sentences(dice, 30),
        twins.words,
        twins.gather,
        partitioner=partitioners.java_string_hash if number % 3 == 2 else twins.by_value,
        combiner=library.total if number % 2 else None,
        reducers=number,
    )


def named_outputs(dice, number):
    declared = {"mapreduce.multipleoutputs": "short odd"}
    for name in ("short", "odd"):
        prefix = f"mapreduce.multipleoutputs.namedOutput.{name}."
        declared |= {prefix + "format": _TEXT_OUTPUT}
        declared |= {prefix + side: "java.lang.Object" for side in ("key", "value")}
    lines = sentences(dice, 30)
    return _in_splits(
        dice, lines, twins.sift_lines, twins.sift_totals, reducers=number, hadoop=declared
    )


def _spilling(lines, reducer, padding, share, conf=None, **more):
    conf = {
        "padding": padding,
        "mapreduce.task.io.sort.mb": 1,
        "mapreduce.map.sort.spill.percent": share,
        **(conf or {}),
    }
    data = "".join(line + "\n" for line in lines).encode()
    return Case({"in/a": data}, Setup(twins.padded, reducer, conf=conf, **more))


def first_spill(dice, number):
    """Stop one pair short of a second spill, at it, and well into it."""
    padding, share = dice.randint(200, 900), dice.choice([0.05, 0.1, 0.3, 0.8])
    pair_size = 3 + 1 + padding + 8 + 16 - (padding < 255)
    fitting = -(-(int(2**20 * share) - 16) // pair_size)
    count = [fitting, fitting + 1, fitting * 3 // 2][number % 3]
    lines = dice.choices("abcdefghij", k=count)
    combiner = library.total if number % 4 else None
    return _spilling(
        lines, twins.gather, padding, share, combiner=combiner, reducers=dice.randint(1, 3)
    )


def many_spills(dice, number):
    """Hadoop's later spills can end a pair earlier than mrlab's, so near its end each spill holds
    only keys that it has had before. Past ten spills, the merge takes more than one round."""
    spills = [3, 3, 4, 5, 10, 11, 13, 21][number % 8]
    padding, keys = dice.randint(3000, 4000), "abcde"[: dice.randint(1, 4)]
    each = int(0.8 * 2**20) // (padding + 28) + 1
    lines = [keys[serial % len(keys)] for serial in range(spills * each - each // 4)]
    for spill in dice.choices(range(spills), k=2 * spills):
        lines[spill * each + dice.randint(each // 4, each // 2)] = dice.choice("wxyz")
    conf = {"mapreduce.map.combine.minspills": spills + number % 2} if number >= 12 else {}
    combiner = library.total if number else None
    return _spilling(
        lines, library.total, padding, 0.8, conf, combiner=combiner, reducers=dice.randint(1, 5)
    )


def failures(dice, number):
    """Both must refuse these, or fail on them."""
    files = {"in/a": b"a b\n", "in/deep/b": b"c\n"}
    changes = [
        {"partitioner": twins.off_the_end, "reducers": 2},
        {"paths": ["in/missing"]},
        {"paths": ["in/*.csv"]},
        {"paths": ["in"]},
    ][number]
    return Case(files, Setup(twins.words, **{"paths": ["in/a"]} | changes), fails=True)


def unasked_partitioner(dice, number):
    lines = sentences(dice, 5)
    return _in_splits(
        dice, lines, twins.words, twins.gather, partitioner=twins.off_the_end, reducers=number
    )


COUNTS = {
    key_types: 5 * len(TYPES),
    many_keys: 5,
    tokens: 4,
    matches: 4,
    task_state: 4,
    combiners: 28,
    unsorting_combiner: 4,
    own_partitioners: 14,
    unasked_partitioner: 2,
    named_outputs: 4,
    first_spill: 12,
    many_spills: 16,
    failures: 4,
}
