"""Load a student's Python, and pick out what may be the answer to one exercise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from unittest import mock

from mrlab.classroom.exercises.verdicts import Checked
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.candidates import Candidate
from mrlab.classroom.marking.guard import Guard
from mrlab.classroom.marking.marks import Mark, not_marked
from mrlab.classroom.marking.module import Fault, Module
from mrlab.classroom.marking.naming import meant_for
from mrlab.classroom.marking.needs import needed_for, setting_up
from mrlab.classroom.marking.source import STAGES
from mrlab.classroom.marking.statements import Statement
from mrlab.errors import MRLabError
from mrlab.job import Chain, Job, Loop
from mrlab.loading import JOB_ARGUMENTS, as_job
from mrlab.systems import Program, Runnable


@dataclass
class Found:
    """Something to judge, or else the mark that it has earned by failing to load."""

    label: str
    answer: object = None
    mark: Mark | None = None
    is_named: bool = False
    doubt: str = ""
    has_rivals: bool = False
    is_answer: bool = True
    variable: str = ""  # that holds it when the file has run to its end
    faults: Sequence[Fault] = field(default_factory=list)  # which may have left it incomplete


class PythonAnswers:
    """A candidate's Python files, run as far as one exercise needs."""

    def __init__(
        self, candidate: Candidate, name: str, assignment: Assignment, guard: Guard, seconds: float
    ) -> None:
        self._candidate, self._name, self._assignment = candidate, name, assignment
        self._modules = [Module(source, guard, seconds) for source in candidate.sources]
        self._module, self._source = self._modules[0], candidate.sources[0]
        self._title = assignment.exercises[name].title
        # Jobs whose variable was later given another job, by the variable's name.
        self._replaced: dict[str, list[Found]] = defaultdict(list)

    def find(self) -> list[Found]:
        """Return each thing that may be the answer. There is always at least one."""
        takes_job = self._assignment.takes_job(self._name)
        started: list[object] = []
        with _noting_runs(started):
            for module in self._modules:
                self._run(module, needed_for(module.source, self._name, self._title))
            if self._source.answer_cell(self._title):
                return [self._marked_cell()]
            if self._needs_main(takes_job):
                self._run(self._module, self._source.main)
        for module in self._modules:
            if self._name in module.spoilt or self._is_whole_answer(module, takes_job):
                last = self._variable(module, self._name, is_named=True)
                return [last, *self._replaced[self._name]]
        found: list[Found] = []
        if takes_job:
            kept = self._jobs()
            jobs = kept or self._started(started)
            self._note_rivals(jobs)
            found = kept or jobs + self._stages()
        elif self._assignment.system(self._name):
            found = self._functions()
        # The verdict that is shown comes first, before any other job has met a hidden input.
        found.sort(key=lambda each: not each.is_named)
        return found or [self._nothing()]

    def _run(self, module: Module, statements: Sequence[Statement]) -> None:
        # A notebook, or a file of several answers, often calls each of its jobs `job` in turn.
        for statement in statements:
            for name in sorted(statement.binds - statement.reads):
                if _is_job(module.names.get(name)) and name not in module.spoilt:
                    earlier = self._variable(module, name)
                    earlier.label, earlier.variable = f"an earlier {earlier.label}", ""
                    earlier.doubt = f"`{name}` is defined more than once."
                    self._replaced[name].append(earlier)
            module.run(statement)

    def _needs_main(self, takes_job: bool) -> bool:
        """Say whether the answer may be made under `if __name__ == "__main__":`."""
        is_missing = self._name not in self._module.names
        if is_missing and any(self._name in statement.binds for statement in self._source.main):
            return True
        return takes_job and self._source.makes_job and not self._jobs()

    def _is_whole_answer(self, module: Module, takes_job: bool) -> bool:
        """A variable with the exercise's name may also be a mapper, a result or an exercise."""
        if self._name not in module.names or isinstance(module.names[self._name], Checked):
            return False
        value = module.names[self._name]
        return not takes_job or value is ... or _is_job(value)

    def _variable(self, module: Module, name: str, *, is_named: bool = False) -> Found:
        found = Found(f"`{name}` in {self._candidate.label}", module.names.get(name))
        found.variable, found.is_named = name, is_named
        found.faults = module.faults_behind([name])
        found.doubt = module.doubt_about(name, setting_up(module.source, name, self._title))
        if name in module.spoilt:
            found.mark = module.spoilt[name].mark
        elif refusal := _refusal(found.answer):
            found.mark = not_marked(refusal)
        return found

    def _marked_cell(self) -> Found:
        """In one of the course's notebooks, the check under the answer says what it judges."""
        call = rf"""\bcheck\(\s*["']{re.escape(self._title)}["'],\s*(file=)?["']([^"']+)"""
        check = re.search(call, "\n".join(self._source.cells))
        if check and check[1]:
            return Found(check[2], check[2], is_named=True)
        cell = self._source.answer_cell(self._title)
        binds = {n for each in self._source.statements if each.cell == cell for n in each.binds}
        usual = self._name if self._name in binds else "job"
        names = re.findall(r"\w+", check[2]) if check else [usual]
        parts = [self._variable(self._module, name, is_named=True) for name in names]
        found = parts[0]
        if len(parts) > 1:
            found.answer = tuple(part.answer for part in parts)
            found.mark = next((part.mark for part in parts if part.mark), None)
            found.faults = self._module.faults_behind(names)
            found.doubt = next((part.doubt for part in parts if part.doubt), "")
        if missing := [name for name in names if name not in binds]:
            found.mark = not_marked(f"The answer cell does not define `{missing[0]}`.")
        return found

    def _jobs(self) -> list[Found]:
        """Return the jobs that are neither another's steps nor named for another exercise."""
        module, exercises = self._module, self._assignment.exercises
        jobs = {name: value for name, value in module.names.items() if _is_job(value)}
        parts = [part for job in jobs.values() for part in _parts(job)]
        names = [name for name, job in jobs.items() if not any(job is part for part in parts)]
        names += (name for name in module.spoilt if name not in jobs and self._would_be_job(name))
        unique = {id(jobs.get(name, name)): name for name in names}.values()
        found = []
        for name in unique:
            called = meant_for(name, exercises)
            if self._name in called or not called:
                found.append(self._variable(module, name, is_named=bool(called)))
        found += (job for earlier in self._replaced.values() for job in earlier)
        if len(found) > 1:
            for each in found:
                if not each.is_named:
                    each.doubt = f"{self._candidate.label} has more than one job."
        return found

    def _note_rivals(self, found: Sequence[Found]) -> None:
        """A file may have a job for each exercise. Any more are rival answers to one of them."""
        assignment = self._assignment
        exercises = set(filter(assignment.takes_job, assignment.exercises))
        named = {each for name in self._source.binds for each in meant_for(name, exercises)}
        unanswered = (exercises - named) | {self._name}
        loaded = [each for each in found if each.mark is None]
        if len(loaded) > len(unanswered):
            for each in found:  # `job` is the one that `mrlab run` takes, so it is the choice
                each.has_rivals = not each.is_named and each.variable != "job"

    def _would_be_job(self, name: str) -> bool:
        defining = [each for each in self._source.statements if name in each.binds]
        pattern = rf"^{name} *= *[\w.]*\b(Job|Chain|Loop|from_\w+)\(|^class {name}\(.*MRJob"
        text = defining[-1].text.strip()
        if re.search(r"\)\s*\.run\(", text):  # it would be the run of a job that has no variable
            return False
        return name == "job" or bool(re.search(pattern, text))

    def _started(self, jobs: Sequence[object]) -> list[Found]:
        doubt = "No variable of the file holds the job. Put it in one called `job`."
        label = f"the job that {self._candidate.label} runs"
        return [Found(label, job, doubt=doubt) for job in {id(job): job for job in jobs}.values()]

    def _chosen_stages(self) -> tuple[dict[str, tuple[Module, str]], str]:
        """Return where each argument of a job is defined, and any doubt about that."""
        unused = {name: each for each in self._modules for name in each.source.functions}
        chosen: dict[str, tuple[Module, str]] = {}
        for role in JOB_ARGUMENTS:
            for module in self._modules:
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
        elif self._source.makes_job:
            doubt = "The job that the file makes was not found, so its functions were used."
        elif "reducer" not in chosen and (unused or not self._candidate.is_whole_submission):
            doubt = "No function is called `reducer`."
        return chosen, doubt

    def _stages(self) -> list[Found]:
        """Make a job of functions called `mapper` and `reducer`, or nearly so."""
        chosen, doubt = self._chosen_stages()
        if "mapper" not in chosen:
            return []
        found = Found(f"the functions in {self._candidate.label}", doubt=doubt)
        parts = {role: self._variable(*place) for role, place in chosen.items()}
        found.faults = [fault for part in parts.values() for fault in part.faults]
        found.mark = next((part.mark for part in parts.values() if part.mark), None)
        found.doubt = found.doubt or next((p.doubt for p in parts.values() if p.doubt), "")
        try:
            make: Callable[..., Job] = Job
            found.answer = make(**{role: part.answer for role, part in parts.items()})
        except MRLabError as error:
            reason = f"The functions in {self._candidate.label} do not make a job. {error}"
            found.mark = found.mark or not_marked(reason)
            found.is_answer = any(part.mark for part in parts.values())
        return [found]

    def _functions(self) -> list[Found]:
        """An RDD answer is a plain function, so try those that no other function calls."""
        own = self._source.functions
        defining = [each for each in self._source.statements if each.binds & own]
        helpers = {name for each in defining for name in each.mentions - each.binds}
        for_others = {n for n in own if meant_for(n, self._assignment.exercises) - {self._name}}
        found = [self._variable(self._module, name) for name in sorted(own - helpers - for_others)]
        for each in found:
            each.doubt = f"No function is called `{self._name}`."
        return found

    def _nothing(self) -> Found:
        reason = f"{self._candidate.label} has no answer called `{self._name}`."
        if faults := [fault for module in self._modules for fault in module.faults]:
            reason += f" {faults[0].mark.headline}"
        return Found(self._candidate.label, mark=not_marked(reason), is_answer=bool(faults))


def _is_job(value: object) -> bool:
    try:
        return isinstance(as_job(value), Runnable | Program)
    except MRLabError:  # a system knows it, but cannot run it
        return True


def _refusal(value: object) -> str:
    """Return why a system cannot run something of its own, such as an mrjob class with LIBJARS."""
    try:
        as_job(value)
    except MRLabError as error:
        return str(error)
    return ""


def _parts(job: object) -> Iterator[object]:
    """Yield a chain's or loop's steps at any depth, or the classes that an mrjob class extends."""
    if isinstance(job, type):
        yield from job.__mro__[1:]
    elif isinstance(job, Chain | Loop):
        for step in job.steps:
            yield step
            yield from _parts(step)


@contextmanager
def _noting_runs(started: list[object]) -> Iterator[None]:
    """Note each job that is run in this block, since a `main` function keeps its own to itself."""

    def noting(run: Callable[..., object]) -> Callable[..., object]:
        def note_and_run(job: object, *arguments: object, **options: object) -> object:
            if not any(isinstance(earlier, Chain | Loop) for earlier in started):  # not its steps
                started.append(job)
            return run(job, *arguments, **options)

        return note_and_run

    with ExitStack() as stack:
        for kind in Job, Chain, Loop:
            stack.enter_context(mock.patch.object(kind, "run", noting(kind.run)))
        yield
