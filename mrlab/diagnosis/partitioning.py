"""`partitioner`: the pairs of one key or group do not always meet at one reducer."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from mrlab.diagnosis.experiment import PLAIN, Experiment
from mrlab.diagnosis.findings import Example, Finding
from mrlab.errors import MRLabError, brief, plural
from mrlab.job import Job
from mrlab.systems import SystemJob
from mrlab.trace.reading import map_keys, pairs_in
from mrlab.trials.key_history import identity, keys_in
from mrlab.trials.trial import Outcome, attempt
from mrlab.trials.wording import and_list, changed_names, map_tasks, named, sentence
from mrlab.views.labels import label
from mrlab.writables.composites import is_record, layout_of

_PROMISE = "Each reducer then treats its share as if it were the whole."
_FROM_KEY = (
    "Work the reducer out from the key alone, as in mrlab.writables.hash_code(key) % reducers."
)


class _Placement(NamedTuple):
    """A key, a reducer that it was sent to, and the first value that went there."""

    key: Any
    reducer: int
    value: Any


def find(experiment: Experiment, counts: Sequence[int]) -> Finding | None:
    """Look at where keys go: again in another process, within one run, and with other splits."""
    if not counts:
        return None
    own = PLAIN.but(reducers=counts[0])
    is_custom = experiment.job.partitioner is not None or own_hash(experiment.run(own))
    # Addresses are multiples of 16, so a hash built on id() looks steady with 2 or 4 reducers.
    odd = [own.but(reducers=count) for count in counts if count % 2 and not experiment.is_slow]
    bases = list(dict.fromkeys([own, *odd[:1]]))
    for base in bases if is_custom or experiment.run(own).calls_hash else ():
        repeats = 1 if experiment.is_slow else 12 if experiment.run(base).is_small else 2
        for number in range(1, repeats + 1):
            example = experiment.run(base), experiment.run(base.but(process=number))
            if _moved(*example):
                return _unsteady(experiment, experiment.smallest(example, _moved, repeats=4))
    for count in counts:
        example = experiment.run(PLAIN), experiment.run(PLAIN.but(reducers=count))
        if _torn(*example):
            return _torn_apart(experiment, experiment.smallest(example, _torn))
    for base, cuts in product(bases, experiment.cuts[-2:]) if is_custom else ():
        example = experiment.run(base), experiment.run(base.but(cuts=experiment.legal(cuts)))
        if _moved(*example):
            return _unsteady(experiment, experiment.smallest(example, _moved))
    return None


def own_hash(outcome: Outcome) -> str:
    """Return the name of a `hash_code` method that the student wrote for the keys, if any."""
    keys = [key for task in outcome.map_tasks for key in map_keys(task)]
    while keys:
        key = keys.pop()
        if is_record(type(key)) and layout_of(type(key)).overrides("hash_code"):
            return f"`{type(key).__name__}.hash_code`"
        parts = layout_of(type(key)).fields(key) if is_record(type(key)) else key
        keys += parts if isinstance(parts, tuple | list) else ()
    return ""


def _placements(outcome: Outcome) -> Iterator[_Placement]:
    for task in outcome.map_tasks:
        for reducer, segment in enumerate(task.segments):
            firsts = {id(key): (key, value) for key, value in reversed(list(pairs_in(segment)))}
            yield from (_Placement(key, reducer, value) for key, value in reversed(firsts.values()))


def _moved(left: Outcome, right: Outcome) -> list[Any]:
    """Return a key that goes elsewhere in one run than in the other."""
    places: list[dict[Any, set[int]]] = [{}, {}]
    keys = {}
    for own, outcome in zip(places, (left, right)):
        for placement in _placements(outcome):
            name = identity(placement.key)
            keys[name] = placement.key
            own.setdefault(name, set()).add(placement.reducer)
    return [keys[name] for name, own in places[0].items() if places[1].get(name, own) != own][:1]


def _torn(whole: Outcome, outcome: Outcome) -> list[_Placement]:
    """Return two placements of one group."""
    placements = list(_placements(outcome))
    if outcome.run is None or not placements:
        return []
    job, keys = outcome.run.job, [placement.key for placement in placements]
    groups = _groups_in(whole, keys) if isinstance(job, SystemJob) else _groups_by(job, keys)
    for first, *rest in groups:
        for index in rest:
            if placements[index].reducer != placements[first].reducer:
                return [placements[first], placements[index]]
    return []


def _groups_by(job: Job, keys: Sequence[Any]) -> list[list[int]]:
    """Return the positions of the keys in each group."""
    grouping = Job(None, _members, sort_key=job.sort_key, group_key=job.group_key)
    try:
        run = grouping.run([(key, index) for index, key in enumerate(keys)])
    except MRLabError:  # keys that cannot be sorted have failed the job itself
        return []
    return [indexes for _, indexes in run.output]


def _groups_in(whole: Outcome, keys: Sequence[Any]) -> list[list[int]]:
    """Do the same for a system's comparators, by the groups of its run with one reducer."""
    group_of = {
        identity(key): number
        for task in (whole.run.reduce_tasks if whole.run else [])
        for number in range(len(task.groups))
        for key in keys_in(task.groups, [number])
    }
    groups: dict[int, list[int]] = {}
    for index, name in enumerate(map(identity, keys)):
        if name in group_of:
            groups.setdefault(group_of[name], []).append(index)
    return list(groups.values())


def _members(key: Any, indexes: Iterator[int]) -> Iterator[tuple[Any, list[int]]]:
    yield key, list(indexes)


def _who(experiment: Experiment) -> str:
    if experiment.job.partitioner is None:
        return "The default partitioner"
    return sentence(named("partitioner", experiment.job.partitioner))


def _unsteady(experiment: Experiment, example: Example) -> Finding:
    left, right = example
    [key], who = _moved(left, right), _who(experiment)
    repeats = (attempt(experiment.job, left.records, left.conditions) for _ in range(12))
    titles = "one run", "the same run again"
    fix, has_other_cuts = _FROM_KEY, left.conditions.cuts != right.conditions.cuts
    if has_other_cuts:
        titles = map_tasks(left), map_tasks(right)
    if experiment.job.partitioner is None and not left.calls_hash and (method := own_hash(left)):
        cause, fix = _unsteady_hash(method)
    elif has_other_cuts:
        cause = f"{who} {_remembers(left)} So two map tasks may not agree on where a key belongs."
    elif left.calls_hash and not left.drew and not any(_moved(left, repeat) for repeat in repeats):
        titles = "one Python process", "another process"
        cause = (
            f"{who} relies on Python's hash() of text, which gives other numbers in every process. "
            "A notebook is one process, so the job looks right here. On a cluster each map task "
            "has its own, and they send the same key to different reducers."
        )
    else:
        cause = (
            f"{who} gives another answer each time, so it draws on something besides the key, such "
            "as random numbers, or hash() in a script or a library. "
            f"A key's pairs are scattered over the reducers. {_PROMISE}"
        )
    summary = f"The key {brief(key)} does not always go to the same reducer."
    if left.conditions.reducers != experiment.job.reducers:
        summary = f"With {left.conditions.reducers:,} reducers, t{summary[1:]}"
    return Finding.of("partitioner", example, titles, (summary, cause, fix), [key])


def _unsteady_hash(method: str) -> tuple[str, str]:
    return (
        f"{method} gives equal keys different numbers, so it draws on something besides their "
        f"fields, such as id(self). A key's pairs are scattered over the reducers. {_PROMISE}",
        "Work it out from the fields alone, with mrlab.writables.hash_code(field). Or delete the "
        "method, and all the fields are hashed for you.",
    )


def _remembers(outcome: Outcome) -> str:
    names = changed_names(outcome.map_tasks)
    what = f"{and_list(names)}, which changes" if names else "something that changes"
    return f"goes by {what} from call to call."


def _torn_apart(experiment: Experiment, example: Example) -> Finding:
    (one, other), who = _torn(*example), _who(experiment)
    places = f"reducers {and_list(map(str, sorted([one.reducer, other.reducer])))}"
    summary = f"The key {brief(one.key)} is torn between {places}."
    if identity(one.key) != identity(other.key):
        keys = f"{brief(one.key)} and {brief(other.key)}"
        summary = f"One group is torn between {places}."
        cause = (
            f"The keys {keys} belong in one call of the reducer. But grouping happens after the "
            f"shuffle, and {who[0].lower()}{who[1:]} has already told them apart. {_PROMISE}"
        )
        fix = (
            "Partition on just the part of the key that makes the group. If that is its first "
            "field, use partitioner=mrlab.partitioners.first_field."
        )
    elif experiment.job.partitioner is None and (method := own_hash(example[1])):
        cause, fix = _unsteady_hash(method)
    elif _reads_value(example[1], one, other):
        cause = (
            f"{who} looks at the value: it sends {label((one.key, one.value))} to reducer "
            f"{one.reducer} and {label((other.key, other.value))} to reducer {other.reducer}. "
            f"{_PROMISE}"
        )
        fix = (
            "Decide from the key alone. If you do want a result for each band of values, have the "
            "mapper put the band into the key."
        )
    else:
        cause, fix = f"{who} {_remembers(example[1])} {_PROMISE}", _FROM_KEY
    titles = "1 reducer", plural(example[1].conditions.reducers, "reducer")
    return Finding.of("partitioner", example, titles, (summary, cause, fix), [one.key, other.key])


def _reads_value(outcome: Outcome, *placements: _Placement) -> bool:
    """Ask the partitioner about each pair alone, so that it has no earlier call to go by."""
    assert outcome.run
    if isinstance(outcome.run.job, SystemJob):  # which can be given only its mapper's input
        return len({identity(placement.value) for placement in placements}) > 1
    alone = outcome.run.job.replace(mapper=None, combiner=None, reducer=None)
    try:
        runs = [alone.run([(placement.key, placement.value)]) for placement in placements]
    except MRLabError:
        return False
    return len({tuple(run.map_tasks[0].sent) for run in runs}) > 1
