"""Load a student's Python, and pick out what may be the answer to one exercise."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mrlab.classroom.exercises.verdicts import Checked
from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.candidates import Candidate
from mrlab.classroom.marking.guard import Guard
from mrlab.classroom.marking.loose_jobs import loose_jobs, noting_runs
from mrlab.classroom.marking.marks import not_marked
from mrlab.classroom.marking.module import Module
from mrlab.classroom.marking.naming import meant_for
from mrlab.classroom.marking.needs import needed_for
from mrlab.classroom.marking.statements import Statement
from mrlab.classroom.marking.student_code import Found, StudentCode
from mrlab.errors import MRLabError
from mrlab.job import Chain, Loop
from mrlab.loading import as_job
from mrlab.systems import Program, Runnable


class PythonAnswers:
    """A candidate's Python files, run as far as one exercise needs."""

    def __init__(
        self, candidate: Candidate, name: str, assignment: Assignment, guard: Guard, seconds: float
    ) -> None:
        self._candidate, self._name, self._assignment = candidate, name, assignment
        self._modules = [Module(source, guard, seconds) for source in candidate.sources]
        self._module, self._source = self._modules[0], candidate.sources[0]
        self._code = StudentCode(candidate, self._modules, name, assignment)
        self._title = self._code.title
        # Jobs whose variable was later given another job, by the variable's name.
        self._replaced: dict[str, list[Found]] = defaultdict(list)

    def find(self) -> list[Found]:
        """Return each thing that may be the answer. There is always at least one."""
        takes_job = self._assignment.takes_job(self._name)
        started: list[object] = []
        with noting_runs(started):
            for module in self._modules:
                self._run(module, needed_for(module.source, self._name, self._title))
            if self._source.answer_cell(self._title):
                return [self._marked_cell()]
            if self._needs_main(takes_job):
                self._run(self._module, self._source.main)
        for module in self._modules:
            if self._is_whole_answer(module, takes_job):
                last = self._code.variable(module, self._name, is_named=True)
                return [last, *self._replaced[self._name]]
        found: list[Found] = []
        if takes_job:
            found = self._jobs() or loose_jobs(self._code, started)
            self._note_rivals(found)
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
                    earlier = self._code.variable(module, name)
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
        if self._name in module.spoilt:
            return not (takes_job and _is_a_run(module.source.last_definition(self._name)))
        if self._name not in module.names or isinstance(module.names[self._name], Checked):
            return False
        value = module.names[self._name]
        return not takes_job or value is ... or _is_job(value)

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
        parts = [self._code.variable(self._module, name, is_named=True) for name in names]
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
        module, code = self._module, self._code
        jobs = {name: value for name, value in module.names.items() if _is_job(value)}
        parts = [part for job in jobs.values() for part in _parts(job)]
        names = [name for name, job in jobs.items() if not any(job is part for part in parts)]
        names += (name for name in module.spoilt if name not in jobs and self._would_be_job(name))
        unique = {id(jobs.get(name, name)): name for name in names}.values()
        found = []
        for name in unique:
            if not code.names_another_exercise(name):
                found.append(code.variable(module, name, is_named=code.names_this_exercise(name)))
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
        source = self._source
        names = [name for name in source.binds if not _is_a_run(source.last_definition(name))]
        named = {each for name in names for each in meant_for(name, exercises)}
        unanswered = (exercises - named) | {self._name}
        loaded = [each for each in found if each.mark is None]
        if len(loaded) > len(unanswered):
            for each in found:  # `job` is the one that `mrlab run` takes, so it is the choice
                each.has_rivals = not each.is_named and each.variable != "job"

    def _would_be_job(self, name: str) -> bool:
        pattern = rf"^{name} *= *[\w.]*\b(Job|Chain|Loop|from_\w+)\(|^class {name}\(.*MRJob"
        text = self._source.last_definition(name)
        if _is_a_run(text):
            return False
        return name == "job" or bool(re.search(pattern, text))

    def _functions(self) -> list[Found]:
        """An RDD answer is a plain function, so try those that no other function calls."""
        own = self._source.functions
        defining = [each for each in self._source.statements if each.binds & own]
        helpers = {name for each in defining for name in each.mentions - each.binds}
        for_others = {n for n in own if meant_for(n, self._assignment.exercises) - {self._name}}
        found = [
            self._code.variable(self._module, name) for name in sorted(own - helpers - for_others)
        ]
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


def _is_a_run(definition: str) -> bool:
    """Say whether code is like `result = Job(...).run(...)`, whose variable holds no job."""
    return bool(re.search(r"\)\s*\.run\(", definition))


def _parts(job: object) -> Iterator[object]:
    """Yield a chain's or loop's steps at any depth, or the classes that an mrjob class extends."""
    if isinstance(job, type):
        yield from job.__mro__[1:]
    elif isinstance(job, Chain | Loop):
        for step in job.steps:
            yield step
            yield from _parts(step)
