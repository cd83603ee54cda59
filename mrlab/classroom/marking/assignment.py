"""The lecturer's file of exercises. It runs once, before any answer."""

from collections.abc import Sequence
from contextlib import chdir, suppress
from pathlib import Path

from mrlab.arguments import check_number
from mrlab.classroom.exercises.exercise import Exercise
from mrlab.classroom.exercises.faults import Obstacle
from mrlab.classroom.exercises.verdicts import Checked
from mrlab.classroom.marking.lecturers_modules import LecturersModules
from mrlab.classroom.marking.private_inputs import file_of
from mrlab.errors import JobError, brief
from mrlab.loading import run_file, system_named
from mrlab.systems import System
from mrlab.trials.sample import Origin


class Assignment:
    """The exercises that a lecturer's file defines, by their variables' names, and their points."""

    def __init__(self, file: Path, side_files: Sequence[Path] = ()) -> None:
        self.file, self.side_files = file, side_files
        self.modules = LecturersModules(file, shared=side_files)
        with chdir(file.parent), self.modules.loading():
            names = run_file(file)
            self.exercises: dict[str, Checked] = {
                name: value
                for name, value in names.items()
                if isinstance(value, Checked) and not name.startswith("_")
            }
            for exercise in self.exercises.values():
                if isinstance(exercise, Exercise):
                    with suppress(Exception):  # each answer meets it again, and is not marked
                        exercise.prepare()
        if not self.exercises:
            raise JobError(f"{file.name} defines no exercise. Add: word_count = Exercise(...)")
        points = names.get("points", {})
        if not (isinstance(points, dict) and set(points) <= set(self.exercises)):
            known = dict.fromkeys(self.exercises, 1)
            raise JobError(f"points is a dict such as {known}, not {brief(points)}.")
        for name, number in points.items():
            check_number(f"points[{name!r}]", number)
        self.points: dict[str, float] = {name: points.get(name, 1) for name in self.exercises}

    @property
    def files(self) -> set[Path]:
        """The lecturer's files that marking is known to read: code, side files and inputs."""
        origins = (origin for name in self.exercises for origin in self.origins(name))
        inputs = (file_of(split) for origin in origins for split in origin.splits)
        return {*self.modules.files, *self.side_files, *filter(None, inputs)}

    def origins(self, name: str) -> set[Origin]:
        """Return the files and lists that an exercise's inputs were read from."""
        exercise = self.exercises[name]
        if isinstance(exercise, Exercise):
            with suppress(Obstacle):  # its `generate` fails, so no answer to it will be run
                return exercise.origins
        return set()

    def takes_job(self, name: str) -> bool:
        """Say whether an exercise's answer is a whole job, and not a value or a function."""
        exercise = self.exercises[name]
        return isinstance(exercise, Exercise) and exercise.takes_job

    def system(self, name: str) -> System | None:
        """Return the system that an exercise is set in, such as Spark, if it names one."""
        exercise = self.exercises[name]
        if isinstance(exercise, Exercise) and exercise.system:
            return system_named(exercise.system)
        return None

    def answer_form(self, name: str) -> str:
        """Say what counts as an answer to an exercise, for a submission in which none is found."""
        if self.system(name):
            return (
                f"It must be a function called `{name}`, or a script, not a notebook, "
                "that takes its input and output as arguments."
            )
        if self.takes_job(name):
            return (
                "It must be a job, an mrjob class, a mapper and a reducer in Python or as scripts, "
                "or a Hadoop driver in Java."
            )
        return f"It must be a variable called `{name}`."

    def __reduce__(self) -> tuple[type["Assignment"], tuple[Path, Sequence[Path]]]:
        """Windows cannot fork, so there each answer's process runs the file for itself."""
        return Assignment, (self.file, self.side_files)
