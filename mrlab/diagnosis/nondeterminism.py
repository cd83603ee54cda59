"""`nondeterministic`: the job gives two answers to the same run."""

from collections.abc import Iterator, Sequence

from mrlab.diagnosis import libraries
from mrlab.diagnosis.experiment import PLAIN, Experiment, answers_differ
from mrlab.diagnosis.findings import Example, Finding
from mrlab.trials.key_history import COMBINED, MAPPED, compare_runs
from mrlab.trials.trial import HASH_SEEDS, Outcome, attempt
from mrlab.trials.wording import named, sentence

_REPEATS = 24  # a coin lands the same way this often about once in ten million diagnoses


def find(experiment: Experiment) -> Finding | None:
    """Run the job again and again, each time as if in a new Python process."""
    for base in [PLAIN] if experiment.job.combiner is None else [PLAIN, PLAIN.but(passes=1)]:
        first = experiment.run(base)
        for scenario in experiment.scenarios.processes(base, _repeats(experiment, first)):
            again = experiment.attempt(experiment.records, scenario.conditions)
            if answers_differ(first, again):
                remembered = _has_settled(experiment, first) and libraries.find(experiment)
                return remembered or explain(experiment, (first, again))
    return None


def _has_settled(experiment: Experiment, first: Outcome) -> bool:
    """Say whether other processes agree once each has had a run, as when a library remembers."""
    if first.drew or not libraries.suspects(experiment):
        return False

    def repeats(count: int) -> Iterator[Outcome]:
        for scenario in experiment.scenarios.processes(first.conditions, count):
            yield experiment.attempt(experiment.records, scenario.conditions)

    list(repeats(HASH_SEEDS))  # so that each process has had its first run
    others = repeats(_repeats(experiment, first))
    if first.calls_hash or first.makes_sets:  # then it may be this process that hashes otherwise
        later = experiment.attempt(experiment.records, first.conditions)
    else:
        later = next(others)
    return not any(answers_differ(later, again) for again in others)


def _repeats(experiment: Experiment, first: Outcome) -> int:
    if experiment.is_slow:
        return 1
    if first.is_small or first.drew:
        return _REPEATS
    return HASH_SEEDS if first.may_hash else 2


def repeat_example(experiment: Experiment, example: Sequence[Outcome]) -> Finding | None:
    """Repeat both runs of another finding, in case it was only chance that told them apart."""
    for outcome in () if experiment.is_slow else example:
        for _ in range(_REPEATS if outcome.is_small else 1):
            again = attempt(experiment.job, outcome.records, outcome.conditions)
            if answers_differ(outcome, again):
                return explain(experiment, (outcome, again))
    return None


def explain(experiment: Experiment, example: Example) -> Finding:
    """Say which stage is the first to differ, and what it may have drawn on."""
    example = experiment.smallest(example, answers_differ, repeats=2 if experiment.is_slow else 8)
    titles = "one run", "the same run again"
    one, other = compare_runs(*example, titles)
    job, role = experiment.job, "reducer" if experiment.job.reducers else "mapper"
    for stage, earlier in (COMBINED, "combiner"), (MAPPED, "mapper"):
        if one.stages.get(stage) != other.stages.get(stage):
            role = earlier
    who = sentence(named(role, getattr(job, role)))

    first = example[0]
    repeat = attempt(job, first.records, first.conditions)
    is_steady_here = not first.drew and not answers_differ(first, repeat)
    if is_steady_here and first.makes_sets and not first.calls_hash:
        titles = "one Python process", "another process"
        cause = (
            f"{who} counts on the order of a set. Text hashes differently in every Python process, "
            "and a set's order follows its hashes. A notebook is one process, so the job looks "
            "steady here. On a cluster, each task has a process of its own."
        )
        fix = "Put the members in an order of your own first, with sorted(...)."
    elif is_steady_here and first.calls_hash:
        titles = "one Python process", "another process"
        cause = (
            f"{who} calls Python's hash() on text, which gives other numbers in every process. "
            "A notebook is one process, so the job looks steady here. On a cluster, each task has "
            "a process of its own."
        )
        fix = "Use a hash that never changes, such as mrlab.writables.hash_code(text)."
    elif is_steady_here and first.may_hash:
        titles = "one Python process", "another process"
        cause = (
            f"{who} uses a library that gives other results in every Python process, most likely "
            "because it calls hash() on text or goes through a set. A notebook is one process, so "
            "the job looks steady here. On a cluster, each task has a process of its own."
        )
        fix = "Sort what the library returns. For a hash, use mrlab.writables.hash_code(text)."
    else:
        cause = (
            f"{who} got the same input twice and gave two results, so it draws on something else, "
            "such as random numbers, the clock, or what a library remembers. A cluster reruns "
            "tasks that fail or lag, and counts on every attempt to give the same pairs."
        )
        fix = (
            "Work from the record alone. If you need chance, seed it with the record, as in "
            "random.Random(line)."
        )
    summary = "The same input and settings give two different answers."
    return Finding.of("nondeterministic", example, titles, (summary, cause, fix))
