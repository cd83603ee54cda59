"""The mistakes that Java and Hadoop invite, as `diagnose` looks for them.

Some show in the classes, or in an exception. Others are only suspected: the job is then run again
as students often imagine Hadoop to work, and has the mistake if its answer changes.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.inputs.base import Split
from mrlab.java.classfiles import GETSTATIC
from mrlab.java.execution import Execution
from mrlab.java.explanations import SAME_FIELDS
from mrlab.java.failures import JavaTaskError
from mrlab.java.program import Program
from mrlab.java.recording import JobRecord
from mrlab.java.signatures import uncalled_in, unprintable_class
from mrlab.java.stages import key_class
from mrlab.java.values import short_name
from mrlab.job.outputs import unmatched
from mrlab.systems import Choices, SystemJob, Trap

Varied = Callable[..., SystemJob]  # gives the job with some fields of its Request changed
StaticField = tuple[str, str]  # its class and its name

FIXES = {
    "nondeterministic": (
        "Work from the record alone. If you need chance, seed it with the record, as in "
        "new Random(line.hashCode())."
    ),
    "partitioner": (
        "Choose the reducer from the key alone or, with a grouping comparator, from the part of "
        "the key that makes the group: (part.hashCode() & Integer.MAX_VALUE) % reducers"
    ),
    "value_order": (
        "Copy the values into a list and sort it, or choose among them by a rule that leaves no "
        "ties. If there are too many, put what orders them into the key: a secondary sort."
    ),
    "reducers": (
        "If the answer needs all the keys in one place, as a top ten, a rank or a grand total "
        "does, call job.setNumReduceTasks(1), or add a second job that merges the parts."
    ),
}

_REALLY = "as Hadoop runs it"
_DRIVER = "the driver"
_REVERSED = 1  # an order of values: see Reordering


def find_traps(execution: Execution, varied: Varied) -> list[Trap]:
    """Return the traps that a run shows for certain, and those that it leaves possible."""
    program, jobs = execution.program, execution.outcome.jobs
    traps: list[Trap] = []
    for job in jobs:
        traps += _signatures(program, job)
        traps += _misread(job)
        traps += _lost_fields(job)
        traps += _hash_code(program, job, varied)
        traps += _to_string(job)
    traps += _failure(execution, {trap.kind for trap in traps})
    traps += _static_state(execution, varied)
    traps += _reading_values(varied)
    traps = list({(trap.kind, trap.summary): trap for trap in traps}.values())
    if not any(trap.is_certain for trap in traps):
        traps += _reuse_hidden_by_luck(execution.staged.splits, varied)
    return traps


def _signatures(program: Program, job: JobRecord) -> Iterator[Trap]:
    for method in uncalled_in(program, job):
        yield Trap("signature", method.summary, method.cause, method.fix)


def _failure(execution: Execution, found: set[str]) -> Iterator[Trap]:
    error = execution.error()
    why = error.explanation if isinstance(error, JavaTaskError) else None
    if why and why.kind and why.kind not in found:
        yield Trap(why.kind, why.summary, why.cause, why.fix)


def _misread(job: JobRecord) -> Iterator[Trap]:
    for facts in filter(None, [job.keys.misread, job.values.misread]):
        if facts.get("error") != "java.lang.NullPointerException":  # that is its constructor's
            name = short_name(facts["type"])
            summary = f"`{name}.write` and `{name}.readFields` disagree."
            yield Trap("serialization", summary, _how_misread(facts), SAME_FIELDS)


def _how_misread(facts: Mapping[str, Any]) -> str:
    wrote = f"`write` turns {brief(facts['wrote'])} into {facts['size']:,} bytes"
    if "error" in facts:
        return f"{wrote}. Reading those, `readFields` throws {short_name(facts['error'])}."
    unread = f", and leaves {facts['unread']:,} of them unread" if facts["unread"] else ""
    return f"{wrote}. From those, `readFields` makes {brief(facts['read'])}{unread}."


def _lost_fields(job: JobRecord) -> Iterator[Trap]:
    """Find a number or a text that both methods leave out, and that shows in the object's text."""
    for sent, copy in [*job.keys.copies, *job.values.copies]:
        if not dataclasses.is_dataclass(sent) or str(sent) == str(copy):
            continue
        for field in dataclasses.fields(sent):
            before, after = getattr(sent, field.name), getattr(copy, field.name)
            is_number = isinstance(before, int | float) and repr(before) != repr(after)
            if is_number or (isinstance(before, str) and before and not after):
                yield Trap(
                    "serialization",
                    f"The field `{type(sent).__name__}.{field.name}` is lost in the shuffle.",
                    f"Only what `write` writes reaches the reducer. The mapper's {brief(sent)} "
                    f"arrives as {brief(copy)}.",
                    "Write the field in `write`, and read it at the same place in `readFields`.",
                )
                return


def _hash_code(program: Program, job: JobRecord, varied: Varied) -> Iterator[Trap]:
    key, partitioner = key_class(job.outline), job.outline.classes["partitioner"]
    ancestry = program.ancestry(key)
    if not job.outline.reducers or not ancestry or ancestry[-1].parent != "java.lang.Object":
        return
    if any(file.declares("hashCode", "()I") for file in ancestry):
        return
    called = {method for file in program.ancestry(partitioner) for method in file.called}
    is_default = partitioner is None or short_name(partitioner) == "HashPartitioner"
    if not (is_default or ("java.lang.Object", "hashCode") in called):
        return
    yield Trap(
        "hash_code",
        f"The key `{short_name(key)}` has no hashCode, so equal keys go to different reducers.",
        "The partitioner chooses a reducer by key.hashCode(). Object's own hashCode is a number "
        "for each object, whatever it holds. With one reducer, nothing shows.",
        "Write hashCode from the fields that compareTo uses: return Objects.hash(first, second);",
        sides=(varied(reducers=1, least_reducers=1), varied(reducers=5, least_reducers=1)),
        titles=("1 reducer", "5 reducers"),
        needs_splits=True,
    )


def _to_string(job: JobRecord) -> Iterator[Trap]:
    if name := unprintable_class(job):
        yield Trap(
            "to_string",
            f"`{name}` has no toString, so the part files hold text such as {name}@1b6d35.",
            "Hadoop writes each result with toString. Object's own shows none of the fields.",
            f"Give `{name}` a method: public String toString()",
        )


def _reused_object(varied: Varied) -> Trap:
    return Trap(
        "reused_object",
        "The job keeps a Writable that Hadoop reuses.",
        "Hadoop reads every key into one object, and every value into another. So what the job "
        "has kept, in a list or in a variable, changes as the next one is read.",
        "Keep a copy, such as new Text(value), or what is inside it, such as value.get().",
        is_certain=False,
        sides=(varied(fresh_objects=True), varied()),
        titles=("if each were a new object", _REALLY),
    )


def _reading_values(varied: Varied) -> Iterator[Trap]:
    yield _reused_object(varied)
    yield Trap(
        "second_loop",
        "The job makes a second loop over the values, which gets none.",
        "The values stream past once, since they may not fit in memory. A second loop starts "
        "where the first one ended, and Java gives no error.",
        "Do the work in one loop, or copy each value into a list in the first.",
        is_certain=False,
        sides=(varied(repeatable_values=True), varied()),
        titles=("if values could be read twice", _REALLY),
    )


def _reuse_hidden_by_luck(splits: Sequence[Split], varied: Varied) -> Iterator[Trap]:
    """A kept object shows the value that came last, which may be the right one. So reverse them."""
    trap = _reused_object(partial(varied, value_order=_REVERSED))
    assert trap.sides
    with suppress(MRLabError):
        fresh, reused = (job.run_splits(splits, Choices()) for job in trap.sides)
        if any(unmatched(fresh.output, reused.output)):
            yield trap


def static_fields(program: Program) -> list[StaticField]:
    """Return the static fields that some method reads. javac's own have a $ in their names."""
    declared = {
        (file.name, field.name)
        for file in program.classes.values()
        for field in file.fields
        if field.is_static and "$" not in field.name
    }
    return sorted(
        declared & {f for file in program.classes.values() for f in file.used_statics(GETSTATIC)}
    )


def _static_state(execution: Execution, varied: Varied) -> Iterator[Trap]:
    program, jobs = execution.program, execution.outcome.jobs
    passed, carried = [], []
    for number, field in enumerate(execution.request.statics):
        changers = {who for job in jobs for who in _changers(job, number)}
        readers = _readers(program, jobs, field)
        if changers and readers - changers:
            passed.append(field)
        elif changers - {_DRIVER}:
            carried.append(field)
    trap = Trap(
        "static_field",
        "",
        "On a cluster, the driver and each task have a JVM of their own, and so their own static "
        "fields. Hadoop's local runner hides this, since it has just one JVM.",
        "From the driver, pass a value with conf.set(...). From a task, send it through the "
        "shuffle as pairs, or add it up with a counter.",
        is_certain=False,
        sides=(varied(shared_statics=True), varied()),
        titles=("if static fields were shared", "as on a cluster"),
    )
    if passed:
        summary = (
            f"The job passes state in the static field {_names(passed)}, but it never arrives."
        )
        yield dataclasses.replace(trap, summary=summary)
    if passed or carried:
        names = _names(carried or passed)
        summary = f"The job keeps state in the static field {names}, but each task has its own."
        yield dataclasses.replace(trap, summary=summary, needs_splits=True)


def _changers(job: JobRecord, number: int) -> Iterator[str | None]:
    """Yield the driver, and each mapper or reducer class, that changed a static field."""
    fresh = repr(job.fresh_statics[number])
    if repr(job.driver_statics[number]) != fresh:
        yield _DRIVER
    for task in job.tasks:
        if task.statics is not None and repr(task.statics[number]) != fresh:
            classes = job.outline.classes
            yield task.split.mapper or classes["mapper"] if task.split else classes["reducer"]


def _readers(program: Program, jobs: list[JobRecord], field: StaticField) -> set[str | None]:
    """Return the driver, and each mapper or reducer class, that may read a static field."""
    stages = {job.outline.classes[role] for job in jobs for role in ("mapper", "reducer")}
    stages |= {task.split.mapper for job in jobs for task in job.tasks if task.split}
    stages.discard(None)
    readers: set[str | None] = set()
    for file in program.classes.values():
        if field in file.used_statics(GETSTATIC):
            users = {stage for stage in stages if file in program.ancestry(stage)}
            is_driver = file.name == program.project.main
            readers |= users or stages | (
                {_DRIVER} if is_driver else set()
            )  # any may call a helper
    return readers


def _names(fields: list[StaticField]) -> str:
    return " or ".join(f"`{short_name(owner)}.{name}`" for owner, name in fields[:3])
