"""`value_order`: the answer depends on the order of a key's values."""

from collections.abc import Sequence
from typing import Any

from mrlab.diagnosis.bench import Bench
from mrlab.diagnosis.findings import Example, Finding
from mrlab.diagnosis.trial import REVERSED, ROTATED, Conditions
from mrlab.diagnosis.wording import named, sentence, values_in_dispute
from mrlab.job.outputs import same, unmatched

_WHY = (
    "Hadoop sorts keys, not values: they arrive in whatever order the map tasks' output is "
    "fetched, which can change from run to run."
)
_SORT = (
    "Sort the values in the reducer. If there are too many, move what they should be ordered by "
    "into the key: a secondary sort."
)


def find(bench: Bench, bases: Sequence[Conditions]) -> Finding | None:
    """Reorder the values whose keys tie: fully under the first conditions, and briefly after."""
    if not bench.job.reducers:
        return None
    shuffles = [bench.rng.randrange(3, 2**32) for _ in range(6 if len(bench.records) < 100 else 1)]
    orders = [REVERSED, shuffles[0]] if bench.frugal else [REVERSED, ROTATED, *shuffles]
    example = bench.contrast(
        (base, base.but(order=order))
        for number, base in enumerate(bases)
        for order in (orders[:1] if number else orders)
    )
    if example is None:
        return None
    role = "combiner" if example[0].conditions.passes else "reducer"
    did, fix = _what_it_does(example)
    words = (
        "The answer depends on the order in which a key's values arrive.",
        f"{sentence(named(role, getattr(bench.job, role)))} {did} {_WHY}",
        fix,
    )
    titles = "values in one order", "the same values in another"
    return Finding.of("value_order", example, titles, words)


def _what_it_does(example: Example) -> tuple[str, str]:
    if example[0].error or example[1].error:
        return "counts on one value coming before another, and fails when it does not.", _SORT
    calls = values_in_dispute(*example), values_in_dispute(*reversed(example))
    if example[0].conditions.passes or not all(given and made for given, made in calls):
        return "gets the same values both times, and makes something else of them.", _SORT
    if all(_is_listing(given, made[0]) for given, made in calls):
        return (
            "lists the values as they come.",
            "Put them in an order of your own first, with sorted(values).",
        )
    for end, place in ("first", 0), ("last", -1):
        if all(_comes_from(made[0], given, place) for given, made in calls):
            return (
                f"keeps whichever of these values comes {end}.",
                "Choose by what the values hold, not by where they stand: use min or max, on a "
                "key that leaves no ties. Or have the shuffle order them, with a secondary sort.",
            )
    return "gets the same values both times, and makes something else of them.", _SORT


def _is_listing(given: list[Any], made: Any) -> bool:
    if isinstance(made, str):
        places = [made.find(str(value)) for value in given]
        return min(places) >= 0 and places == sorted(places)
    return isinstance(made, list | tuple) and not any(unmatched(given, list(made)))


def _comes_from(made: Any, given: list[Any], place: int) -> bool:
    """Say whether a result is one value, or a field that only that value has."""

    def holds(value: Any) -> bool:
        fields = value if isinstance(value, tuple | list) else ()
        return any(same(made, part) for part in (value, *fields))

    return holds(given[place]) and not all(map(holds, given))
