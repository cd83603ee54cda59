"""A candidate's Python files while they run for one exercise, and what their variables hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mrlab.classroom.marking.assignment import Assignment
from mrlab.classroom.marking.candidates import Candidate
from mrlab.classroom.marking.marks import Mark, not_marked
from mrlab.classroom.marking.module import Fault, Module
from mrlab.classroom.marking.naming import meant_for
from mrlab.classroom.marking.needs import setting_up
from mrlab.errors import MRLabError
from mrlab.loading import as_job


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


@dataclass(frozen=True)
class StudentCode:
    """A module for each of a candidate's files. Only `mapper.py` and its like come as several."""

    candidate: Candidate
    modules: Sequence[Module]
    exercise: str  # the name of its variable in the lecturer's file
    assignment: Assignment

    @property
    def title(self) -> str:
        """The exercise's title."""
        return self.assignment.exercises[self.exercise].title

    def names_this_exercise(self, name: str) -> bool:
        """Say whether a name of the student's spells out this exercise."""
        return self.exercise in meant_for(name, self.assignment.exercises)

    def names_another_exercise(self, name: str) -> bool:
        """Say whether a name of the student's spells out another exercise, and not this one."""
        called = meant_for(name, self.assignment.exercises)
        return bool(called) and self.exercise not in called

    def variable(self, module: Module, name: str, *, is_named: bool = False) -> Found:
        """Return what a variable holds now, with any fault or doubt that lies behind it."""
        found = Found(f"`{name}` in {self.candidate.label}", module.names.get(name))
        found.variable, found.is_named = name, is_named
        found.faults = module.faults_behind([name])
        found.doubt = module.doubt_about(name, setting_up(module.source, name, self.title))
        if name in module.spoilt:
            found.mark = module.spoilt[name].mark
        elif refusal := _refusal(found.answer):
            found.mark = not_marked(refusal)
        return found


def _refusal(value: object) -> str:
    """Return why a system cannot run something of its own, such as an mrjob class with LIBJARS."""
    try:
        as_job(value)
    except MRLabError as error:
        return str(error)
    return ""
