"""Give each student another input to a question, with just as much to work out in each step."""

import random
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, permutations
from typing import NamedTuple

from mrlab.classroom.paper.questions import MOST_RECORDS, ExamQuestion
from mrlab.errors import JobError, plural
from mrlab.job import Run
from mrlab.trials.sample import Cut, Record

MOST_PAIRS = 24  # what fits on a page, and in a student's patience

_PILOT_DRAWS = 300  # to learn which workload is the commonest
_MOST_DRAWS = 3000  # for one student
_MOST_ORDERS = 120  # of one input's records, where students must share them
_STALE_DRAWS = 300  # in a row that bring no new input, after which the source is used up

Content = tuple[str, ...]  # the text of each record


class Workload(NamedTuple):
    """How much there is to write in each step. Variants that agree in this are equally hard."""

    idle_steps: tuple[str, ...]  # those with nothing to do, which make a variant trivial
    records: int
    mapped: int
    shuffled: int
    reduce_calls: int
    results: int

    @classmethod
    def of(cls, run: Run) -> "Workload":
        """Measure a run."""
        counted = Counter(run.counters)
        return cls(
            tuple(sorted(_idle_steps(run))),
            counted["MAP_INPUT_RECORDS"],
            counted["MAP_OUTPUT_RECORDS"],
            counted["REDUCE_INPUT_RECORDS"],
            counted["REDUCE_INPUT_GROUPS"],
            len(run.output),
        )


def _idle_steps(run: Run) -> Iterator[str]:
    has_combiner = bool(run.reduce_tasks) and run.job.combiner is not None
    for task in run.map_tasks:
        if len(task.emitted) == 0:
            yield "map"
        if has_combiner and sum(task.sent) >= len(task.emitted):
            yield "combine"
    for reduce_task in run.reduce_tasks:
        if len(reduce_task.groups) == 0:
            yield "reduce"
    counters = run.counters
    if run.reduce_tasks and counters["REDUCE_INPUT_RECORDS"] == counters["REDUCE_INPUT_GROUPS"]:
        yield "shuffle"  # it brings no values together


@dataclass(frozen=True)
class Variant:
    """One input to a question, and the job's run on it."""

    records: Sequence[Record]
    content: Content  # the same for the same records in another order
    run: Run
    workload: Workload


def deal(
    question: ExamQuestion, students: Sequence[str], seed: str, *, may_reuse: bool = False
) -> dict[str, Run]:
    """Return a run for each student, all equally hard and each on other records.

    A source that has too few is refused, unless records may be used again.
    """
    too_few: list[list[Variant]] = []
    for workload in _workloads_to_try(question, seed):
        dealt = _deal_with(workload, question, students, seed)
        if len(dealt) == len(students):
            return {student: variant.run for student, variant in zip(students, dealt, strict=True)}
        too_few.append(dealt)
    most = max(map(len, too_few), default=0)
    if most and may_reuse:
        return dict(zip(students, cycle(_reuse(too_few, question, len(students)))))
    if most == 0:
        raise JobError(
            f"For {question.title!r}, no input was found that has up to {MOST_RECORDS} records and "
            f"makes from 1 to {MOST_PAIRS} pairs. Take fewer records, or shorter ones."
        )
    raise JobError(
        f"For {question.title!r}, the source gave only {plural(most, 'equally hard input')} for "
        f"{len(students):,} students. The others have more or fewer pairs, keys or idle tasks.\n"
        "Give a source with more records of the same length, or a function that makes an input."
    )


def _reuse(choices: Sequence[Sequence[Variant]], question: ExamQuestion, wanted: int) -> list[Run]:
    """Stretch one set of variants with other orders of their records, and warn that it is so."""
    runs: list[Run] = []
    different = 0
    for variants in choices:
        stretched = list(islice(_in_other_orders(variants, question), wanted))
        if len(stretched) > len(runs):
            runs, different = stretched, len(variants)
    how = "in another order" if len(runs) == wanted else "some even in the same order"
    warnings.warn(
        f"The source gave only {plural(different, 'equally hard input')} for {wanted:,} students, "
        f"so some have the same records, {how}. To avoid that, give a source with more records of "
        "the same length, or a function that makes an input.",
        stacklevel=4,
    )
    return runs


def _in_other_orders(variants: Sequence[Variant], question: ExamQuestion) -> Iterator[Run]:
    """Yield each variant in turn, and then each again in the next order that is just as hard."""
    seen: set[Content] = set()
    orders = [islice(permutations(variant.records), _MOST_ORDERS) for variant in variants]
    for one_of_each in zip(*orders, strict=True):
        for variant, order in zip(variants, one_of_each, strict=True):
            records = _moved(order, variant.records)
            if records and _text_of(records) not in seen:
                seen.add(_text_of(records))
                run = question.job.run(Cut(records), mappers=question.mappers)
                if Workload.of(run) == variant.workload:
                    yield run


def _moved(order: Sequence[Record], places: Sequence[Record]) -> list[Record]:
    """Put records in the places of others, or return none if one would leave its file."""
    moved = []
    for record, place in zip(order, places, strict=True):
        if record.origin is not place.origin:
            return []
        key = place.key if record.is_line else record.key  # offsets must still rise
        moved.append(replace(record, position=place.position, key=key))
    return moved


def _text_of(records: Sequence[Record]) -> Content:
    return tuple(ascii(record.value) for record in records)


def _workloads_to_try(question: ExamQuestion, seed: str) -> Iterator[Workload]:
    """Yield the commonest of the least idle, and then any that are idler but more common."""
    # The pilot does not depend on the class, so a late entry leaves the others as they were.
    pilot = _draw(question, random.Random(f"{seed} pilot"), _PILOT_DRAWS, taken=())
    counts = Counter(variant.workload for variant in pilot)
    commonest = 0
    for workload in sorted(counts, key=lambda each: (len(each.idle_steps), -counts[each])):
        if counts[workload] > commonest:
            commonest = counts[workload]
            yield workload


def _deal_with(
    workload: Workload, question: ExamQuestion, students: Sequence[str], seed: str
) -> list[Variant]:
    """Deal to one student after another, for as long as new inputs with this workload are found."""
    dealt = []
    taken: set[Content] = set()
    for student in students:
        drawn = _draw(question, random.Random(f"{seed} {student}"), _MOST_DRAWS, taken)
        variant = next((each for each in drawn if each.workload == workload), None)
        if variant is None:
            break
        dealt.append(variant)
        taken.add(variant.content)
    return dealt


def _draw(
    question: ExamQuestion, rng: random.Random, draws: int, taken: Collection[Content]
) -> Iterator[Variant]:
    """Yield the variants among some draws that are new, and that fit on a page."""
    seen: set[Content] = set()
    stale = 0
    for _ in range(draws):
        records = question.draw(rng)
        in_order = _text_of(records)
        content = tuple(sorted(in_order))
        if in_order in seen or content in taken or not 0 < len(records) <= MOST_RECORDS:
            stale += 1
            if stale > _STALE_DRAWS:
                return
            continue
        seen.add(in_order)
        stale = 0
        run = question.job.run(Cut(records), mappers=question.mappers)
        workload = Workload.of(run)
        if 0 < workload.mapped <= MOST_PAIRS:
            yield Variant(records, content, run, workload)
