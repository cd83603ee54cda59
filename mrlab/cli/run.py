"""`mrlab run`: a job defined in a file, as `hadoop jar` runs a driver through ToolRunner."""

import copy
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from mrlab.cli.submit import check_launch, summarise, tidy_when_killed
from mrlab.engine.context import SIDE_FILES, side_files
from mrlab.engine.origins import is_student_file
from mrlab.errors import JobError, brief
from mrlab.inputs import text
from mrlab.job import Chain, Job, Loop
from mrlab.job.job import RUNNERS
from mrlab.settings import Conf
from mrlab.streaming.generic import job_conf, read_settings

Runnable = Job | Chain | Loop

_MODULE = "mrlab_job"  # not "__main__", so that the file's own driver stays quiet
_STAGES = {"mapper": "map", "reducer": "reduc", "combiner": "combin", "partitioner": "partition"}
_ARGUMENTS = (*_STAGES, "reducers", "sort_key", "group_key", "conf")


@click.command("run")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("paths", metavar="INPUT...", nargs=-1, required=True)
@click.argument("output")
@click.option("-D", "definitions", multiple=True, metavar="NAME=VALUE", help="A setting.")
@click.option("-conf", "--conf", multiple=True, metavar="FILE.xml", help="A file of settings.")
@click.option("-files", "--files", multiple=True, metavar="A,B#NAME", help="Side files.")
@click.option("--mappers", type=int, help="About how many map tasks to make.")
@click.option("--runner", type=click.Choice(RUNNERS), default="kernel", help="Where tasks run.")
def command(
    file: Path,
    paths: tuple[str, ...],
    output: str,
    definitions: tuple[str, ...],
    conf: tuple[str, ...],
    files: tuple[str, ...],
    mappers: int | None,
    runner: str,
) -> None:
    """Run the job that a Python file defines.

    FILE sets `job` to a Job, Chain or Loop, or only defines `mapper` and `reducer`. It may set
    `input_format` to one of mrlab.inputs. -D beats -conf, which beats the job's own conf.
    """
    settings = job_conf(read_settings(conf, definitions), ",".join(files).split(","))
    names = _load(file)
    job = _configured(_find_job(names, file), settings)
    source = _input_format(names, file)(*paths)
    first: Any = job
    while not isinstance(first, Job):
        first = first.steps[0]
    check_launch(first, source, output)
    with tidy_when_killed():
        run = job.run(source, mappers=mappers, output=output, runner=runner)
    summarise(run, output)


def _load(file: Path) -> dict[str, Any]:
    """Run the file as a module that can import its neighbours, and return its names."""
    file = file.resolve()
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(file)
    sys.path.insert(0, str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))  # leaves no __pycache__
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        where = traceback.format_list(
            [frame for frame in frames if is_student_file(frame.filename)]
        )
        what = traceback.format_exception_only(error)
        raise JobError("".join([f"Cannot load {file.name}.\n", *where, *what]).rstrip()) from None
    return vars(module)


def _find_job(names: Mapping[str, Any], file: Path) -> Runnable:
    jobs = {name: value for name, value in names.items() if isinstance(value, Runnable)}
    if "job" in jobs or len(jobs) == 1:
        return jobs.get("job") or jobs.popitem()[1]
    if jobs:
        raise JobError(f"{file.name} defines {', '.join(jobs)}. Call the one to run `job`.")
    if not any(role in names for role in _STAGES):
        raise JobError(f"{file.name} defines no job. Add a line: job = mrlab.Job(mapper, reducer)")
    _refuse_near_misses(names, file)
    return Job(**{name: names[name] for name in _ARGUMENTS if name in names})


def _refuse_near_misses(names: Mapping[str, Any], file: Path) -> None:
    """A stage under another name would give way to the identity, and nobody would be told."""
    own = [name for name, value in names.items() if getattr(value, "__module__", "") == _MODULE]
    for role, stem in _STAGES.items():
        for name in own:
            if role not in names and name not in _ARGUMENTS and stem in name.lower():
                raise JobError(
                    f"{file.name} defines `{name}` but no `{role}`. Rename it, or say what "
                    "to run with a line such as: job = mrlab.Job(mapper, reducer)"
                )


def _input_format(names: Mapping[str, Any], file: Path) -> Any:
    reader = names.get("input_format", text)
    if not callable(reader):
        raise JobError(
            f"input_format in {file.name} is {brief(reader)}. It must be a function of the "
            "input paths, as in: input_format = mrlab.inputs.table"
        )
    return reader


def _configured(job: Any, settings: Mapping[str, Any]) -> Any:
    """Give the settings to a job, or to every job of a chain. Side files add to its own."""
    if not isinstance(job, Job):
        job = copy.copy(job)
        job.steps = tuple(_configured(step, settings) for step in job.steps)
        return job
    conf = {**(job.conf or {}), **settings}
    if SIDE_FILES in settings:
        own = [f"{path}#{name}" for name, path in side_files(Conf(job.conf)).items()]
        conf[SIDE_FILES] = [*own, *settings[SIDE_FILES]]
    return job.replace(conf=conf)
