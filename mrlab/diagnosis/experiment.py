"""Run a job under two sets of conditions. If the answers differ, confirm it and shrink the input.

Two things make a right job seem to give two answers, and both are ruled out here: a sample that
lacks records which the job may count on, and a number that is rounded after a float sum.
"""

import inspect
import math
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

from mrlab.diagnosis.findings import Example
from mrlab.errors import MRLabError
from mrlab.inputs.base import Input, Split
from mrlab.job import Job
from mrlab.job.outputs import DECIMAL, take_apart, unmatched
from mrlab.settings import Conf
from mrlab.systems import SystemJob
from mrlab.trials.driver import Driver
from mrlab.trials.key_history import disputed, groups_behind, keys_in, records_behind
from mrlab.trials.sample import (
    ChosenSplit,
    Record,
    origins_of,
    read_records,
    read_sample,
)
from mrlab.trials.scenarios import MODEST, THOROUGH, Cuts, Scenario, Scenarios
from mrlab.trials.stages import Filter
from mrlab.trials.trial import Conditions, Outcome, attempt, is_script, is_slow

Symptom = Callable[[Outcome, Outcome], object]

PLAIN = Conditions(doubts_libraries=True)

_NUDGE = 1e-11  # more than a float sum's error, and less than the tolerance
_FLOAT_ERROR = 1e-5
_MOST_CONFIRMATIONS = 2  # runs over the whole input are slow


def answers_differ(left: Outcome, right: Outcome) -> bool:
    """Say whether two runs gave different answers, or only one of them gave any."""
    if left.error or right.error:
        return not (left.error and right.error) and not (left.rejected or right.rejected)
    return any(unmatched(left.pairs, right.pairs))


class Experiment(Driver[Outcome]):
    """A job, a sample of its input, and every run made on that sample so far."""

    def __init__(self, job: Job | SystemJob, source: Input, most: int | None, seed: int) -> None:
        self.job, self._source = job, source
        self.rng = random.Random(seed)
        self.records, self.is_whole = read_sample(source, Conf(job.conf), most, self.rng)
        self.given = PLAIN.but(reducers=job.reducers, passes=1)
        self._outcomes: dict[Conditions, Outcome] = {}
        mappers = (record.origin.splits[0].mapper for record in self.records)
        self.is_slow = is_slow(job) or any(map(is_script, mappers))
        stage = self.run(PLAIN).failed_in if not self.is_whole else None
        if stage and self.run(self.given).error and (stage == "reducer" or not self.failure):
            self._take_whole_keys()

    def run(self, conditions: Conditions) -> Outcome:
        """Run the job on the sample, unless that has been done."""
        if conditions.reducers > 1 >= self.job.reducers or not self.job.reducers:
            conditions = conditions.but(reducers=1)
        if self.job.combiner is None:
            conditions = conditions.but(passes=0)
        if conditions not in self._outcomes:
            self._outcomes[conditions] = attempt(self.job, self.records, conditions)
        return self._outcomes[conditions]

    def attempt(self, records: Sequence[Record], conditions: Conditions) -> Outcome:
        return attempt(self.job, records, conditions)

    def outcome_of(self, trial: Outcome) -> Outcome:
        return trial

    @cached_property
    def scenarios(self) -> Scenarios:
        """The changes that this job can afford to be tried under."""
        effort = MODEST if self.is_slow else THOROUGH
        if effort is THOROUGH and not self.run(PLAIN).is_small:
            effort = replace(effort, shuffles=1)
        return Scenarios(self.records, effort, self.rng)

    @property
    def cuts(self) -> list[Cuts]:
        """Ways to cut the sample into map tasks, from the coarsest to the finest."""
        return self.scenarios.cuts

    def legal(self, cuts: Iterable[int]) -> tuple[int, ...]:
        """Leave out the cuts that no cluster could make, as in a gzip file."""
        allowed = {record.position for record in self.records if record.origin.can_cut}
        return tuple(cut for cut in cuts if cut in allowed)

    @cached_property
    def failure(self) -> MRLabError | None:
        """The error that the job, as it was given, meets on its whole input."""
        error = self.run(self.given).error
        return error if self.is_whole or not error else self._on_whole(self.given).error

    def find_difference(self, scenarios: Iterable[Scenario]) -> Example | None:
        """Return a small input on which one of these scenarios gives two answers."""
        outcomes = (
            (self.run(each.simpler or PLAIN), self.run(each.conditions)) for each in scenarios
        )
        suspects = (
            both for both in outcomes if answers_differ(*both) and not self._rounding(*both)
        )
        for example in islice(suspects, _MOST_CONFIRMATIONS):
            if self._is_confirmed(*example):
                return self.smallest(example, answers_differ)
        return None

    def smallest(self, example: Example, symptom: Symptom, repeats: int = 1) -> Example:
        """Drop the records that two runs do not need to show their symptom in the same way."""
        left, right = example
        is_join = symptom is answers_differ and _origins_behind(left, right) >= 2

        def shows_fault(one: Outcome, other: Outcome) -> bool:
            if not symptom(one, other):
                return False
            return not is_join or _origins_behind(one, other) >= 2  # a join keeps both sides

        guesses = [records_in_dispute(left, right)]
        if self.is_slow and left.conditions.cuts != right.conditions.cuts:
            guesses.insert(0, _first_records(right))  # a script's pairs do not trace to records
        left, right = self.shrunk(example, shows_fault, guesses=guesses, repeats=repeats)
        return left, right

    def _rounding(self, left: Outcome, right: Outcome) -> bool:
        """Say whether the least nudge to the mapper's floats turns one answer into the other."""
        ones, others = unmatched(left.pairs, right.pairs)
        if left.error or right.error or len(ones) != len(others):
            return False
        if not (DECIMAL.search(repr(ones[0])) or float in left.value_types):
            return False
        if isinstance(self.job, SystemJob):  # whose mapper is out of reach
            return _agree_roughly(ones, others)
        for factor in 1 + _NUDGE, 1 - _NUDGE:
            nudged = left.conditions.but(through=partial(_nudged_pairs, factor))
            others, _ = unmatched(others, attempt(self.job, left.records, nudged).pairs)
        return not others

    def _is_confirmed(self, left: Outcome, right: Outcome) -> bool:
        """Say whether a difference on a sample is still there when its keys have all their values.

        Bare numbers need no such care. Other values have roles, as in a join, where a job may
        count on there being one of each.
        """
        numbers = left.value_types <= {int, float} and not (left.error or right.error)
        if self.is_whole or (numbers and self._reduces_keys_alone and not self.job.group_key):
            return True
        groups = _groups_in_dispute(left, right) if self._reduces_keys_alone else []
        only = _only(self.job, groups) if groups else None
        both = (self._on_whole(side.conditions.but(through=only)) for side in (left, right))
        return answers_differ(*both)

    @property
    def _reduces_keys_alone(self) -> bool:
        """Whether the reducer gives the same for one key whatever other keys it gets."""
        run = self.run(PLAIN).run
        changed = run and any(task.changed for task in run.reduce_tasks)
        return inspect.isfunction(self.job.reducer) and not changed

    def _on_whole(self, conditions: Conditions) -> Outcome:
        mappers = len(Outcome(self.records, conditions).splits)
        source = _InOrder(self._source, mappers if conditions.cuts else None)
        return attempt(self.job, [], conditions, source)

    def _take_whole_keys(self) -> None:
        """The job fails on the sample. If it needs all of a key's records, sample by key."""
        records = read_records(self._source, Conf(self.job.conf))
        whole = attempt(self.job, records, PLAIN)
        if whole.run is None or whole.error:  # the fault is the job's own
            return
        tasks = whole.run.reduce_tasks
        groups = [keys_in(task.groups, [n]) for task in tasks for n in range(len(task.groups))]
        count = math.ceil(len(groups) * len(self.records) / len(records))
        some = records_behind(whole, chain.from_iterable(self.rng.sample(groups, count)))
        is_fewer = 0 < len(some) < len(records)
        self.is_whole = not is_fewer or attempt(self.job, some, PLAIN).error is not None
        self.records, self._outcomes = records if self.is_whole else some, {}


@dataclass(frozen=True)
class _InOrder(Input):
    """A source's own splits, in file order, so that cutting it does not also reorder values."""

    source: Input
    mappers: int | None

    def splits(self, mappers: int | None, conf: Conf) -> list[Split]:
        origins = origins_of(self.source.splits(self.mappers, conf))
        origins.sort(key=lambda origin: str(origin.splits[0].path))
        return [split for origin in origins for split in origin.splits]


def _groups_in_dispute(left: Outcome, right: Outcome, most: int = 20) -> list[Any]:
    keys = [] if left.error or right.error else disputed(left.pairs, right.pairs, most)[:most]
    return [*groups_behind(left, keys), *groups_behind(right, keys)]


def records_in_dispute(left: Outcome, right: Outcome) -> list[Record]:
    """Return the records behind one key on which two runs disagree."""
    return records_behind(right if left.error else left, _groups_in_dispute(left, right, 1))


def _first_records(outcome: Outcome) -> list[Record]:
    splits = (split for split in outcome.splits if isinstance(split, ChosenSplit))
    return [record for split in splits for record in split.records[:2]]


def _origins_behind(left: Outcome, right: Outcome) -> int:
    if len({record.origin for record in left.records}) < 2:
        return 1
    return len({record.origin for record in records_in_dispute(left, right)})


def _only(job: Job | SystemJob, keys: Sequence[Any]) -> Filter:
    """Return a filter that lets through the pairs of these keys' groups."""
    group = job.group_key or job.sort_key
    return partial(_pairs_in_groups, group, list(map(group, keys)) if group else set(keys))


def _pairs_in_groups(group: Any, wanted: Collection[Any], pairs: Iterable[Any]) -> Iterator[Any]:
    return (pair for pair in pairs if (group(pair[0]) if group else pair[0]) in wanted)


def _agree_roughly(ones: Sequence[Any], others: Sequence[Any]) -> bool:
    """Say whether two answers differ by no more than sums of 32-bit floats do, in other orders."""
    sides = (sorted(map(take_apart, side), key=repr) for side in (ones, others))
    return all(
        one[0] == other[0]
        and all(
            a == b or (isinstance(a, float) and math.isclose(a, b, rel_tol=_FLOAT_ERROR))
            for a, b in zip(one[1], other[1])
        )
        for one, other in zip(*sides)
    )


def _nudged_pairs(factor: float, pairs: Iterable[Any]) -> Iterator[Any]:
    return ((key, _nudged(value, factor)) for key, value in pairs)


def _nudged(value: Any, factor: float) -> Any:
    if isinstance(value, float):
        return value * factor
    if isinstance(value, str):
        return DECIMAL.sub(lambda found: repr(float(found[0]) * factor), value)
    if type(value) in (tuple, list):
        return type(value)(_nudged(item, factor) for item in value)
    return {k: _nudged(v, factor) for k, v in value.items()} if type(value) is dict else value
