"""Finds a static field that one part of a job sets and another reads, from the classes alone.

Such a job is right in Hadoop's local runner, and so in a student's IDE, but not here or on a
cluster. This names only the certain cases. `diagnose` finds others, by running the job again.
"""

from collections import defaultdict
from collections.abc import Iterator

from mrlab.java.classfiles import (
    GETSTATIC,
    MAIN,
    PUTSTATIC,
    STATIC_INITIALISER,
    TOOLS_RUN,
    ClassFile,
    Member,
)
from mrlab.java.program import Program
from mrlab.java.recording import JobRecord
from mrlab.java.values import short_name

_DRIVER, _MAP, _REDUCE, _UNKNOWN = "the driver", "a map task", "a reduce task", ""


def undelivered_statics(program: Program, job: JobRecord) -> Iterator[str]:
    """Yield a remark on each field that a task reads, and that only other parts of the job set."""
    classes = job.outline.classes
    mappers = [classes["mapper"], *(task.split.mapper for task in job.tasks if task.split)]
    stages = {
        _MAP: [*dict.fromkeys(mappers), classes["combiner"], classes["partitioner"]],
        _REDUCE: [classes["reducer"]] if job.outline.reducers else [],
    }
    files = {
        part: [file for name in names for file in program.ancestry(name)]
        for part, names in stages.items()
    }

    def parts_that_run(file: ClassFile, method: Member) -> set[str]:
        if (method.name, method.descriptor) in (MAIN, TOOLS_RUN):
            return {_DRIVER}
        tasks = {part for part in files if file in files[part] and not method.is_static}
        return tasks or {_UNKNOWN}

    setters: dict[tuple[str, str], set[str]] = defaultdict(set)
    readers: dict[tuple[str, str], set[str]] = defaultdict(set)
    for file in program.classes.values():
        for method in file.methods if program.assigned_statics else ():
            if method.name != STATIC_INITIALISER:
                for opcode, users in (PUTSTATIC, setters), (GETSTATIC, readers):
                    for field in file.statics_in(method, opcode):
                        users[field] |= parts_that_run(file, method)

    for (owner, name), parts in sorted(setters.items()):
        left_out = readers[owner, name].intersection(files) - parts
        if left_out and _UNKNOWN not in parts:
            yield (
                f"The static field `{short_name(owner)}.{name}` is set in {min(parts)} and read "
                f"in {min(left_out)}. As on a cluster, each task has its own static fields, so "
                "the value never arrives. Pass it with conf.set(...), or through the shuffle."
            )
