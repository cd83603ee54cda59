"""Secondary sort, total order and key fields."""

from dataclasses import replace

from mrlab import descending, partitioners
from mrlab.partitioners import IntervalSampler, SplitSampler
from tests.hadoop import twins
from tests.hadoop.case import Case, Setup
from tests.hadoop.cases.data import MAX_SIZE, as_file, as_files, split_size, word
from tests.hadoop.keys import Reading

_PACKAGE = "org.apache.hadoop.mapreduce.lib.partition."


def secondary_sort(dice, number):
    """With the key's own order or another, with and without the partitioner that it needs."""
    readings = [
        (word(dice, 1), dice.randint(1949, 1952), dice.randint(-5, 5) / 2) for _ in range(50)
    ]
    files = as_files(dice, [f"{name},{year},{heat}={year}" for name, year, heat in readings])
    setup = Setup(
        twins.typed,
        twins.first_only if number % 4 == 3 else twins.in_order,
        combiner=twins.first_only if number % 5 == 4 else None,
        partitioner=partitioners.first_field if number % 7 else None,
        sort_key=twins.hottest_first if number % 3 else None,
        group_key=twins.station,
        reducers=dice.randint(1, 5),
        types=(tuple if number % 2 else Reading, int),
    )
    return Case(files, setup)


def total_order(dice, number):
    """Each engine samples the input keys and writes a partition file, which both then use."""
    keys = list(dict.fromkeys(word(dice, 4) for _ in range(dice.randint(80, 160))))
    files = as_files(dice, [f"{key}\t{word(dice)}" for key in keys], 2)
    reducers, most = dice.randint(2, 13), dice.choice([None, 2, 3])
    by_text = number % 4 < 3  # otherwise by offset, which recurs if there are two files
    files = files if by_text else {"in/a": b"\n".join(files.values())}
    setup = Setup(
        None,
        twins.gather,
        reader="key_value" if by_text else "text",
        types=(str if by_text else int, str),
        sort_key=descending if number % 4 == 2 else None,
        reducers=reducers,
        conf={MAX_SIZE: split_size(dice, files, 2)},
        hadoop={"mapreduce.totalorderpartitioner.naturalorder": number % 4 != 2},
    )
    sampler = [
        SplitSampler(dice.randint(reducers + 4, 60), max_splits=most),
        IntervalSampler(dice.uniform(0.5, 1), max_splits=most),
    ][number // 4 % 2]
    return Case(files, replace(setup, total_order=True), replace(setup, sampler=sampler))


def cut_rounding(dice, number):
    """InputSampler works in 32-bit floats, so a cut that falls halfway can go either way."""
    samples, reducers = [(10, 4), (5, 5), (31, 14), (42, 20)][number]
    files = {"in/a": as_file(dice, [word(dice) for _ in range(samples)])}
    setup = Setup(types=(int, str), reducers=reducers)
    return Case(files, replace(setup, total_order=True), replace(setup, sampler=SplitSampler(99)))


def bad_cuts(dice, number):
    """Equal cuts, and too few of them."""
    keys = ["aaaaaaaab", "abcdefghi"][number]
    setup = Setup(reader="key_value", types=(str, str), reducers=3)
    job = replace(setup, total_order=True, reducers=3 + number)
    files = {"in/a": as_file(dice, keys)}
    return Case(files, job, replace(setup, sampler=SplitSampler(99)), fails=True)


def _number(dice):
    whole = dice.choice(["0", "1", "2", "9", "10", "12", "100", str(dice.getrandbits(80))])
    return dice.choice(["", "", "-"]) + whole + dice.choice(["", "", ".0", ".5", ".50", ".25"])


def _field_range(dice, fields):
    first = dice.randint(1, fields)
    last = dice.randint(first, fields + 1)
    start = dice.choice([f"{first}", f"{first}", f"{first}.{dice.randint(1, 3)}"])
    return "-k" + start + dice.choice(["", f",{last}", f",{last}", f",{last}.{dice.randint(0, 4)}"])


def _by_fields(dice, rows, conf, reducers):
    separator = dice.choice("\t\t:, ")
    if separator != "\t":
        conf["mapreduce.map.output.key.field.separator"] = separator
    files = as_files(dice, [f"{separator.join(row)}=1" for row in rows], 2)
    return Case(files, Setup(twins.typed, twins.members, reducers=reducers, conf=conf))


def field_partitioner(dice, number):
    """Keys may lack fields, or have empty ones."""
    rows = [[word(dice, 3)[1:] for _ in range(dice.randint(0, 4))] for _ in range(40)]
    conf = {"mapreduce.job.partitioner.class": _PACKAGE + "KeyFieldBasedPartitioner"}
    if number == 1:
        conf["num.key.fields.for.partition"] = 2
    elif number:
        options = [_field_range(dice, 3) for _ in range(dice.randint(1, 2))]
        conf["mapreduce.partition.keypartitioner.options"] = " ".join(options)
    return _by_fields(dice, rows, conf, dice.randint(2, 13))


def field_comparator(dice, number):
    """Keys are a word, a number, a whole number that may be padded or not one at all, and a word.
    Every range starts inside the key: see `differing.missing_field`."""
    wholes = ["0", "7", "07", "007", "12", "12x", "12é", "x", "y", "+7", "1e3", "-3", "-03", "-3x"]
    rows = [
        [word(dice, 2), _number(dice), dice.choice(wholes), word(dice, 3) + "zzz"]
        for _ in range(60)
    ]
    lone = [
        "",
        "-r",
        "-k2,2n",
        "-k2,2nr",
        "-k3,3n",
        "-k3n,3r",
        "-n -k2,2",
        "-nr -k3,3 -k1,1r",
        "-k 3n",
    ]
    ranges = [_field_range(dice, 4) + dice.choice(["", "r"]) for _ in range(2)]
    ranges.insert(dice.randint(0, 2), dice.choice(["-k2,2n", "-k3,3nr", "-r", ""]))
    conf = {
        "mapreduce.job.output.key.comparator.class": _PACKAGE + "KeyFieldBasedComparator",
        "mapreduce.partition.keycomparator.options": lone[number]
        if number < len(lone)
        else " ".join(ranges),
        "mapreduce.job.partitioner.class": _PACKAGE + "KeyFieldBasedPartitioner",
        "mapreduce.partition.keypartitioner.options": "-k1,1",
    }
    return _by_fields(dice, rows, conf, dice.randint(1, 3))


COUNTS = {
    secondary_sort: 14,
    total_order: 8,
    cut_rounding: 4,
    bad_cuts: 2,
    field_partitioner: 14,
    field_comparator: 20,
}
