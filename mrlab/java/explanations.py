"""What Java's and Hadoop's exceptions mean, in the terms of a student's own classes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mrlab.java.heap import heap_megabytes
from mrlab.java.program import Program
from mrlab.java.recording import Outline, Thrown
from mrlab.java.signatures import uncalled_methods
from mrlab.java.values import short_name

SAME_FIELDS = (
    "`readFields` must read the fields that `write` writes: the same types, in the same order. "
    "It must also empty any list first, since Hadoop reads into one object again and again."
)


@dataclass(frozen=True)
class Explanation:
    """Why something was thrown. It has a `kind` if it is one of the traps that `diagnose` names."""

    cause: str
    fix: str = ""
    kind: str = ""
    summary: str = ""


@dataclass(frozen=True)
class Evidence:
    """The first exception in a failure, and the job that it came from, if any."""

    thrown: Thrown
    program: Program
    outline: Outline | None

    def is_in(self, *methods: str) -> bool:
        """Say whether one of these methods was running."""
        return any(frame.method in methods for frame in self.thrown.frames)


def explanation(evidence: Evidence) -> Explanation | None:
    """Return the first explanation that fits."""
    return next(filter(None, (rule(evidence) for rule in _RULES)), None)


def _type_mismatch(evidence: Evidence) -> Explanation | None:
    pattern = r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)"
    found = re.match(pattern, evidence.thrown.message)
    if not found or evidence.outline is None:
        return None
    side, expected, received = found[1], short_name(found[2]), short_name(found[3])
    summary = f"Type mismatch in {side} from map: expected {expected}, received {received}."
    mapper = evidence.outline.classes["mapper"]
    for method in uncalled_methods(evidence.program, mapper):
        if method.meant == "map":
            cause = f"{method.summary} {method.cause}"
            return Explanation(cause, method.fix, "signature", summary)
    if mapper is None:
        cause = "The driver sets no mapper, so Hadoop's own passes on each offset and line."
        return Explanation(cause, "Call job.setMapperClass(...).", "type_mismatch", summary)
    setter = f"{side.capitalize()}Class"
    cause = f"The mapper writes {received} {side}s, but the driver declares {expected}."
    if evidence.outline.classes[f"map_{side}"] is None:
        cause += f" With no setMapOutput{setter}, Hadoop takes the class from setOutput{setter}."
    fix = f"In the driver, write: job.setMapOutput{setter}({received}.class);"
    return Explanation(cause, fix, "type_mismatch", summary)


def _combiner_types(evidence: Evidence) -> Explanation | None:
    pattern = r"wrong (key|value) class: class (\S+) is not class (\S+)"
    found = re.match(pattern, evidence.thrown.message)
    if not found or not evidence.is_in("combine"):
        return None
    side, written, expected = found[1], short_name(found[2]), short_name(found[3])
    return Explanation(
        f"The combiner writes {written} {side}s, but the mapper's are {expected}. A combiner's "
        "output goes on in place of the mapper's, so it must have the same types.",
        "Remove setCombinerClass, or write a combiner whose output types are its input types.",
        "combiner",
        f"The combiner changes the type of the {side}s.",
    )


def _constructor(evidence: Evidence) -> Explanation | None:
    found = re.match(r"([\w.$]+)\.<init>\(\)", evidence.thrown.message)
    if evidence.thrown.name != "NoSuchMethodException" or not found:
        return None
    name, outer = short_name(found[1]), found[1].rpartition("$")[0]
    file = evidence.program.classes.get(found[1])
    if file is None:
        return Explanation(
            f"Hadoop makes a {name} to read each one into, and {name} has no empty constructor.",
            f"Write a class that extends {name}, with an empty constructor that calls super(...).",
            "constructor",
            f"Hadoop cannot make a `{name}`.",
        )
    first_parameter = f"(L{outer.replace('.', '/')};"
    constructors = [each.descriptor for each in file.methods if each.name == "<init>"]
    if outer and all(each.startswith(first_parameter) for each in constructors):
        return Explanation(
            f"`{name}` is an inner class that is not static, so it can only be made from an "
            f"object of `{short_name(outer)}`. A task has no such object.",
            f"Write: public static class {name}",
            "not_static",
            f"The class `{name}` is not static, so Hadoop cannot make one.",
        )
    return Explanation(
        "Hadoop makes such objects itself, with no arguments. Java gives a class an empty "
        "constructor only if it has no other.",
        f"Add: public {name}() {{}}",
        "constructor",
        f"The class `{name}` has no empty constructor, so Hadoop cannot make one.",
    )


def _reading_fields(evidence: Evidence) -> Explanation | None:
    classes = evidence.program.classes
    owners = [f.owner for f in evidence.thrown.frames if f.method == "readFields"]
    if not (own := [owner for owner in owners if owner in classes]):
        return None
    name = short_name(own[0])
    if evidence.thrown.name == "NullPointerException":
        return Explanation(
            f"Hadoop makes a `{name}` with its empty constructor, and then calls `readFields`.",
            "Have the empty constructor make each field, as in: first = new Text();",
            "constructor",
            f"`{name}.readFields` reads into a field that is null.",
        )
    return Explanation(
        "`readFields` went past the bytes that `write` wrote, or took them for something else.",
        SAME_FIELDS,
        "serialization",
        f"`{name}.write` and `{name}.readFields` disagree.",
    )


def _cast(evidence: Evidence) -> Explanation | None:
    if evidence.thrown.name != "ClassCastException":
        return None
    if evidence.is_in("asSubclass"):
        return Explanation(
            "Keys are sorted, so the map output key must be a WritableComparable. Is it a String, "
            "or is its import wrong? Text is org.apache.hadoop.io.Text."
        )
    frames = evidence.thrown.frames
    if frames and frames[0].method == "map":
        return Explanation(
            "Do the first two types after `extends Mapper` fit the input format? The usual one "
            "gives each line as (LongWritable offset, Text line)."
        )
    if frames and frames[0].method == "reduce":
        return Explanation(
            "Are the first two types after `extends Reducer` those of the mapper's output?"
        )
    return None


def _null(evidence: Evidence) -> Explanation | None:
    frames = evidence.thrown.frames
    if evidence.thrown.name != "NullPointerException" or not frames:
        return None
    if frames[0].owner.endswith(".WritableComparator"):
        return Explanation("A comparator's constructor must call super(YourKey.class, true).")
    if frames[0].owner.endswith("$MapOutputBuffer") and frames[0].method == "init":
        return Explanation(
            "Map output keys and values must be Writables: Text, not String, and so on."
        )
    if frames[0].owner.endswith("$MapOutputBuffer"):
        return Explanation("A mapper cannot write null. For no value, use NullWritable.get().")
    statics = [name for _, name in evidence.program.assigned_statics]
    if evidence.outline and (named := [n for n in statics if f'.{n}"' in evidence.thrown.message]):
        return Explanation(
            f"Each task has its own static fields, so what the driver or another task put in "
            f"`{named[0]}` is not there.",
            "Pass it with conf.set(...) in the driver, and read it in setup.",
        )
    return None


def _partition(evidence: Evidence) -> Explanation | None:
    if not evidence.thrown.message.startswith("Illegal partition") or evidence.outline is None:
        return None
    return Explanation(
        f"With {evidence.outline.reducers} reducers, getPartition must return a number from 0 to "
        f"{evidence.outline.reducers - 1}.",
        "A hash may be negative. End with: (code & Integer.MAX_VALUE) % reducers",
    )


_SHORT_LINE = "Does this line have fewer fields? Java's split drops empty fields at the end."
_BY_NAME = {
    "NumberFormatException": "Is this a header, an empty field, or a number beside a space?",
    "ArrayIndexOutOfBoundsException": _SHORT_LINE,
    "NoSuchElementException": "Is this line empty, or were the values used up by an earlier loop?",
    "StackOverflowError": "Does a method call itself for ever?",
    "ExitInTask": "That would end the task's own JVM. To fail the job, throw an exception.",
}


def _memory(evidence: Evidence) -> Explanation | None:
    if evidence.thrown.name != "OutOfMemoryError":
        return None
    question = "Does a loop keep adding to a list, and never end?"
    return Explanation(f"Java may use {heap_megabytes():,} MB. {question}")


def _by_name(evidence: Evidence) -> Explanation | None:
    is_in_task = evidence.outline is not None
    hint = _BY_NAME.get(evidence.thrown.name)
    return Explanation(hint) if hint and is_in_task else None


_RULES: Sequence[Callable[[Evidence], Explanation | None]] = (
    _type_mismatch,
    _combiner_types,
    _constructor,
    _reading_fields,
    _cast,
    _null,
    _partition,
    _memory,
    _by_name,
)
