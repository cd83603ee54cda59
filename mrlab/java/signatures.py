"""Finds the methods that a student meant Hadoop to call, and that it never will.

Mapper and Reducer have working methods of their own. So a `reduce` with other parameters compiles,
as a new method, and Hadoop quietly runs its own, which passes every pair on.
"""

import dataclasses
from dataclasses import dataclass

from mrlab.java.classfiles import Member
from mrlab.java.program import Program
from mrlab.java.recording import JobRecord
from mrlab.java.statics import undelivered_statics
from mrlab.java.values import short_name

_MAPPER, _REDUCER = "org.apache.hadoop.mapreduce.Mapper", "org.apache.hadoop.mapreduce.Reducer"
_OBJECT, _ITERABLE = "Ljava/lang/Object;", "Ljava/lang/Iterable;"
# For each parent, what its methods take before the context, as the JVM sees them.
_PARAMETERS = {
    _MAPPER: {"map": _OBJECT + _OBJECT, "setup": "", "cleanup": ""},
    _REDUCER: {"reduce": _OBJECT + _ITERABLE, "setup": "", "cleanup": ""},
}
_THREADED_MAPPERS = ("ChainMapper", "MultithreadedMapper")
_RIGHT_PARAMETERS = {
    "map": "(key, value, Context), with the first two types that stand after `extends Mapper`",
    "reduce": (
        "(key, Iterable<value>, Context), with the first two types that stand after "
        "`extends Reducer`. That is Iterable, not Iterator"
    ),
    "setup": "one Context",
    "cleanup": "one Context",
}


@dataclass(frozen=True)
class Uncalled:
    """A method of the class `owner`, called `name`, that fails to override Hadoop's `meant`."""

    owner: str
    name: str
    meant: str

    @property
    def summary(self) -> str:
        """Say what happens."""
        outcome = "does nothing" if self.meant in ("setup", "cleanup") else "passes every pair on"
        return (
            f"Hadoop never calls `{short_name(self.owner)}.{self.name}`. It runs its own "
            f"`{self.meant}`, the identity, which {outcome}."
        )

    @property
    def cause(self) -> str:
        """Say why."""
        wrong = "signature" if self.name == self.meant else "name"
        return f"The method has the wrong {wrong}, so it does not override `{self.meant}`."

    @property
    def fix(self) -> str:
        """Say what to do."""
        return (
            f"Write @Override above it, so that javac checks it. `{self.meant}` takes "
            f"{_RIGHT_PARAMETERS[self.meant]}."
        )


def uncalled_methods(program: Program, java_class: str | None) -> list[Uncalled]:
    """Return the near misses in a mapper or reducer. The old API's are compile errors."""
    ancestry = program.ancestry(java_class)
    if not ancestry or ancestry[-1].parent not in _PARAMETERS:
        return []
    parent = ancestry[-1].parent
    context = f"L{parent.replace('.', '/')}$Context;"
    called = {name for file in ancestry for _, name in file.called}
    found = []
    for meant, parameters in _PARAMETERS[parent].items():
        if not any(file.declares(meant, f"({parameters}{context})V") for file in ancestry):
            found += [
                Uncalled(file.name, method.name, meant)
                for file in ancestry
                for method in file.methods
                if method.name not in called and _resembles(method, meant)
            ][:1]
    return found


def uncalled_in(program: Program, job: JobRecord) -> list[Uncalled]:
    """Return the near misses in all the classes that a job uses."""
    roles = ["mapper", "combiner", "reducer"] if job.outline.reducers else ["mapper"]
    used = [job.outline.classes[role] for role in roles]
    used += (task.split.mapper for task in job.tasks if task.split)
    return [each for name in dict.fromkeys(used) for each in uncalled_methods(program, name)]


def remarks(program: Program, job: JobRecord) -> list[str]:
    """Return what to say with a job's result, about the mistakes that raise no error."""
    said = [f"{each.summary} {each.cause} {each.fix}" for each in uncalled_in(program, job)]
    if name := unprintable_class(job):
        said.append(f"`{name}` has no toString, so Hadoop's part files do not show its fields.")
    mapper = short_name(job.outline.classes["mapper"] or "")
    if job.has_pairs and mapper in _THREADED_MAPPERS and not job.outline.old_api:
        said.append(
            f"`{mapper}` reads ahead, so a pair may be traced to a later record than its own."
        )
    return [*said, *undelivered_statics(program, job)]


def unprintable_class(job: JobRecord) -> str | None:
    """Return the class of a result that goes into a text file, and has no toString."""
    output_format = job.outline.classes["output"]
    if output_format is None or short_name(output_format) == "TextOutputFormat":
        for task in job.tasks:
            for result in filter(dataclasses.is_dataclass, task.calls.written[:2]):
                if "__str__" not in vars(type(result)):
                    return type(result).__name__
    return None


def _resembles(method: Member, meant: str) -> bool:
    name = method.name.lower()
    if meant in ("setup", "cleanup"):
        return name.replace("_", "") == meant
    takes_a_pair = method.descriptor.endswith("$Context;)V") and method.descriptor.count(";") == 3
    is_hidden = "$" in name  # javac's own, such as a lambda's
    return not is_hidden and (takes_a_pair or name in (meant, f"{meant}r", f"{meant}per"))
