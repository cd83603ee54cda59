"""Every case, by name. A family is a function of `(dice, number)` that returns a Case.

The number steps through whatever must be covered, and the dice choose the rest.
"""

import random

from tests.hadoop.cases import differing, files, ordering, reading, shuffling

FAMILIES = {
    family.__name__: (family, count)
    for module in (reading, shuffling, ordering, files, differing)
    for family, count in module.COUNTS.items()
}
NAMES = [f"{name}-{number:02}" for name, (_, count) in FAMILIES.items() for number in range(count)]


def make_case(name, seed):
    family, number = name.split("-")
    return FAMILIES[family][0](random.Random(f"{name} {seed}"), int(number))
