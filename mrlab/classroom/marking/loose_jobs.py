"""Find the jobs that no global variable holds, such as one that is made inside `main`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from unittest import mock

from mrlab.classroom.marking.marks import not_marked
from mrlab.classroom.marking.stage_jobs import jobs_of_stages
from mrlab.classroom.marking.student_code import Found, StudentCode
from mrlab.classroom.marking.written_jobs import VARIABLE, written_jobs
from mrlab.job import Chain, Job, Loop

_NO_VARIABLE = "No variable of the file holds the job. Put it in one called `job`."


def loose_jobs(code: StudentCode, started: Sequence[object]) -> list[Found]:
    """Return the jobs that the file started or wrote out, or else those of its functions.

    Right functions do not make up for a job that puts them together wrongly.
    """
    jobs = _started(code, started) or _written(code)
    if whole := [each for each in jobs if _has_reducer(each)]:
        return whole
    # A mapper that is run alone may be the answer, or only a trial of one stage.
    of_stages = jobs_of_stages(code)
    if any(map(_has_reducer, of_stages)):
        return of_stages
    return jobs or of_stages


def _started(code: StudentCode, jobs: Sequence[object]) -> list[Found]:
    label = f"the job that {code.candidate.label} runs"
    unique = {id(job): job for job in jobs}.values()
    return [Found(label, job, doubt=_NO_VARIABLE) for job in unique]


def _written(code: StudentCode) -> list[Found]:
    module = code.modules[0]
    found = []
    for statement, function in written_jobs(module.source):
        if code.names_another_exercise(function):
            continue
        module.names.pop(VARIABLE, None)
        module.run(statement)
        job = code.variable(module, VARIABLE, is_named=code.names_this_exercise(function))
        job.label = f"the job at {code.candidate.label} {statement.place}"
        job.doubt = _NO_VARIABLE
        if job.mark:
            job.mark = not_marked(f"mrlab could not make {job.label}. {_NO_VARIABLE}")
        found.append(job)
    return found


def _has_reducer(found: Found) -> bool:
    """A chain, a loop, and a job that could not be made are all taken to have one."""
    return not isinstance(found.answer, Job) or found.answer.reducer is not None


@contextmanager
def noting_runs(started: list[object]) -> Iterator[None]:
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
