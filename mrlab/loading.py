"""Turn what a user hands in, an object or a Python file, into a job, with the systems' help."""

import importlib
import re
import sys
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from mrlab.errors import JobError, brief
from mrlab.job import Job
from mrlab.streaming.system import is_mrjob_class
from mrlab.student_code import is_student_file
from mrlab.systems import Program, Runnable, System

_MODULE = "mrlab_job"  # not "__main__", so that the file's own driver does not run
_STAGES = {"mapper": "map", "reducer": "reduc", "combiner": "combin", "partitioner": "partition"}
JOB_ARGUMENTS = (*_STAGES, "reducers", "sort_key", "group_key", "conf")  # that a file may define


@cache
def _systems_by_name() -> dict[str, System]:
    """Find every package that has a module `system`, which must be quick to import."""
    names = sorted(file.parent.name for file in Path(__file__).parent.glob("*/system.py"))
    return {name: importlib.import_module(f"mrlab.{name}.system").SYSTEM for name in names}


def systems() -> list[System]:
    """Return every system."""
    return list(_systems_by_name().values())


def system_named(name: str) -> System:
    """Return one system, such as "spark"."""
    known = _systems_by_name()
    if name not in known:
        raise JobError(f"There is no system {brief(name)}. Choose from {', '.join(known)}.")
    return known[name]


def as_job(thing: Any) -> Any:
    """Return the job or program that a system makes of an object, or else the object itself."""
    if isinstance(thing, Runnable | Program):
        return thing
    for system in systems():
        if (adopted := system.adopt(thing)) is not None:
            return adopted
    return thing


def run_file(file: Path) -> dict[str, Any]:
    """Run the file as a module that can import its neighbours, and return its names."""
    if file.suffix in (".java", ".jar"):
        raise JobError(f"{file.name} is Java. Run it with: mrlab java {file} INPUT OUTPUT")
    file = file.resolve()
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(file)
    sys.path.insert(0, str(file.parent))
    try:
        source = file.read_bytes()
        if b"mrjob" in source:  # with no `if __name__`, this would start mrjob's own runner
            source = re.sub(rb"(?m)^\w+\.run\(\)", b"pass", source)
        exec(compile(source, file, "exec"), vars(module))  # leaves no __pycache__
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = traceback.format_list([f for f in frames if is_student_file(f.filename)])
        lines += traceback.format_exception_only(error)
        said = "".join(lines)
        lines += (system.advice_on_loading(error, said) for system in systems())
        raise JobError("".join([f"Cannot load {file.name}.\n", *lines]).rstrip()) from None
    return vars(module)


def find_job(names: Mapping[str, Any], file: Path) -> Any:
    """Return the job, or the mrjob class, among the names of a file."""
    jobs = {name: value for name, value in names.items() if isinstance(value, Runnable)}
    if not jobs:
        jobs = {name: value for name, value in names.items() if is_mrjob_class(value)}
        started = re.findall(rb"(?m)^[^#\n]*?(\w+)\.run\(\)", file.read_bytes())
        jobs = {n: cls for n, cls in jobs.items() if n == "job" or n.encode() in started} or jobs
    if "job" in jobs or len(jobs) == 1:
        return jobs.get("job") or jobs.popitem()[1]
    if jobs:
        raise JobError(f"{file.name} defines {', '.join(jobs)}. Call the one to run `job`.")
    if not any(role in names for role in _STAGES):
        raise JobError(f"{file.name} defines no job. Add a line: job = mrlab.Job(mapper, reducer)")
    _refuse_near_misses(names, file)
    return Job(**{name: names[name] for name in JOB_ARGUMENTS if name in names})


def _refuse_near_misses(names: Mapping[str, Any], file: Path) -> None:
    """Refuse a stage under another name, which the identity would silently replace."""
    own = [name for name, value in names.items() if getattr(value, "__module__", "") == _MODULE]
    for role, stem in _STAGES.items():
        for name in own:
            if role not in names and name not in JOB_ARGUMENTS and stem in name.lower():
                raise JobError(
                    f"{file.name} defines `{name}` but no `{role}`. Rename it, or say what "
                    "to run with a line such as: job = mrlab.Job(mapper, reducer)"
                )
