"""Make jobs of a student's functions that are called `mapper` and `reducer`, or nearly so."""

from collections.abc import Callable
from types import ModuleType

from mrlab.classroom.marking.marks import not_marked
from mrlab.classroom.marking.module import Module
from mrlab.classroom.marking.source import STAGES
from mrlab.classroom.marking.stage_families import stage_families
from mrlab.classroom.marking.student_code import Found, StudentCode
from mrlab.errors import MRLabError
from mrlab.job import Job
from mrlab.loading import JOB_ARGUMENTS

Stages = dict[str, tuple[Module, str]]  # for each argument of a job, its module and its name there


def jobs_of_stages(code: StudentCode) -> list[Found]:
    """Return the job of the plainly named functions, and one for each family of the others."""
    first = code.modules[0]
    families = stage_families(first.source)
    unused = {name: module for module in code.modules for name in module.source.functions}
    for family in families:
        for name in family.values():
            unused.pop(name, None)
    chosen, doubt = _chosen_stages(code, unused)
    found = []
    if "mapper" in chosen and ("reducer" in chosen or not families):
        plain = _job_of(code, chosen, "the functions", doubt)
        plain.variable = "job"  # as `mrlab run` would take them
        found.append(plain)
    for family in families:
        names = " and ".join(f"`{name}`" for name in family.values())
        if code.names_another_exercise(names):
            continue
        chosen = {role: (first, name) for role, name in family.items()}
        job = _job_of(code, chosen, names, _doubt_about_family(code, family, names))
        job.is_named = code.names_this_exercise(names)
        found.append(job)
    return found


def _doubt_about_family(code: StudentCode, family: dict[str, str], names: str) -> str:
    """A family is surely the whole answer if it has the exercise's name, and nothing is left."""
    if not code.names_this_exercise(names):
        return f"{names} were taken for one job."
    for name in sorted(code.modules[0].source.binds - set(family.values())):
        fills_a_gap = name in JOB_ARGUMENTS and name not in family
        if fills_a_gap or code.names_this_exercise(name):
            return f"`{name}` may be a part of the job, and was not used."
    return ""


def _chosen_stages(code: StudentCode, unused: dict[str, Module]) -> tuple[Stages, str]:
    """Return where each argument of a job is defined, and any doubt about that."""
    chosen: Stages = {}
    for role in JOB_ARGUMENTS:
        for module in code.modules:
            is_import = isinstance(module.names.get(role), ModuleType)  # such as conf.py
            if (role in module.names or role in module.spoilt) and not is_import:
                chosen[role] = module, role
                unused.pop(role, None)
    doubt = ""
    for role, stem in STAGES.items():
        near = [name for name in sorted(unused) if stem in name.lower()]
        if near and role not in chosen:
            chosen[role] = unused.pop(near[0]), near[0]
            doubt = f"`{near[0]}` was taken for the {role}."
    if any(module.source.redefines(name) for module, name in chosen.values()):
        doubt = "A stage is defined more than once, and the last was used."
    elif code.modules[0].source.makes_job:
        doubt = "The job that the file makes was not found, so its functions were used."
    elif "reducer" not in chosen and (unused or not code.candidate.is_whole_submission):
        doubt = "No function is called `reducer`."
    return chosen, doubt


def _job_of(code: StudentCode, chosen: Stages, label: str, doubt: str) -> Found:
    found = Found(f"{label} in {code.candidate.label}")
    parts = {role: code.variable(module, name) for role, (module, name) in chosen.items()}
    found.faults = [fault for part in parts.values() for fault in part.faults]
    found.mark = next((part.mark for part in parts.values() if part.mark), None)
    found.doubt = doubt or next((part.doubt for part in parts.values() if part.doubt), "")
    try:
        make: Callable[..., Job] = Job
        found.answer = make(**{role: part.answer for role, part in parts.items()})
    except MRLabError as error:
        reason = f"The functions in {code.candidate.label} do not make a job. {error}"
        found.mark = found.mark or not_marked(reason)
        found.is_answer = any(part.mark for part in parts.values())
    return found
