"""The traps of a system that runs jobs itself, such as a Java `reduce` that overrides nothing."""

from mrlab.classroom.exercises.cases import Case
from mrlab.systems import SystemJob, Trap
from mrlab.trials.trial import Outcome, attempt


def traps_behind(case: Case, job: SystemJob) -> list[Trap]:
    """Return the traps that a wrong case certainly has, or else the first that changes it."""
    outcome = case.outcome
    traps = job.traps(outcome.splits)
    if certain := [trap for trap in traps if trap.sides is None]:
        return certain

    def tried(variant: SystemJob) -> Outcome:
        return attempt(variant, outcome.records, outcome.conditions)

    def differs(other: Outcome) -> bool:
        if other.error:
            return False
        return bool(outcome.error) or not case.comparison.are_equal(outcome.pairs, other.pairs)

    for trap in traps:
        if trap.sides and differs(tried(trap.sides[0])):
            is_erratic = not trap.is_certain and differs(tried(job))
            return [] if is_erratic else [trap]
    return []


def hint_on(trap: Trap, case: Case, *, may_quote: bool) -> str:
    """Name a trap. Only a crash is told its fix, as it would be outside an exercise."""
    words = [trap.summary]
    if may_quote:  # a cause may show a key or a value
        words.append(trap.cause)
    if case.outcome.error:
        words.append(trap.fix)
    return " ".join(words)
