"""The environment variables and the working folder of a task's script."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mrlab.engine.context import Context
from mrlab.runners.scratch import SCRATCH
from mrlab.settings import OLD_NAMES
from mrlab.writables import to_text

_JOB = "local_0001"
_NOT_IN_A_NAME = re.compile(r"\W", re.ASCII)
_LONGEST = 100_000  # Linux starts no program that has a variable of 128 KiB


def environment(context: Context) -> dict[str, str]:
    """Return this process's variables, and those that describe the job and the task."""
    inherited = {**os.environ, "PYTHONUTF8": "1"}  # the lines are UTF-8 whatever the locale is
    inherited.pop("PYTHONUNBUFFERED", None)  # it would cost a system call for every pair
    inherited.pop("PYTHONIOENCODING", None)
    return inherited | task_variables(context)


def task_variables(context: Context) -> dict[str, str]:
    """Return the variables that describe the job and the task."""
    return as_variables({**context.conf, **_task_settings(context)})


def as_variables(settings: Mapping[str, Any]) -> dict[str, str]:
    """Return a variable for each setting, under its new name and its old one.

    >>> as_variables({"mapreduce.task.ismap": True})
    {'mapreduce_task_ismap': 'true', 'mapred_task_is_map': 'true'}
    """
    older = {old: settings[new] for old, new in OLD_NAMES.items() if new in settings}
    variables = {}
    for name, value in {**settings, **older}.items():
        text = _text(value)
        if len(text) < _LONGEST:
            variables[_NOT_IN_A_NAME.sub("_", name)] = text
    return variables


@contextmanager
def variables_set(variables: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for a while. Afterwards, undo all changes, the task's own too."""
    # Copying os.environ itself decodes every variable, which took a fifth of a small task's time.
    encoded = os.environ._data  # type: ignore[attr-defined]
    before = encoded.copy()
    try:
        os.environ.update(variables)
        yield
    finally:
        for name in encoded.keys() - before.keys():
            del os.environ[os.fsdecode(name)]
        for name, value in before.items() - encoded.items():
            os.environ[os.fsdecode(name)] = os.fsdecode(value)


def _task_settings(context: Context) -> dict[str, Any]:
    task = f"{_JOB}_{'m' if context.is_map else 'r'}_{context.task:06}"
    settings = {
        "mapreduce.job.id": f"job_{_JOB}",
        "mapreduce.job.reduces": context.reducers,
        "mapreduce.task.id": f"task_{task}",
        "mapreduce.task.attempt.id": f"attempt_{task}_0",
        "mapreduce.task.ismap": context.is_map,
        "mapreduce.task.partition": context.task,
    }
    split = context.split
    if split and split.path:
        settings["mapreduce.map.input.file"] = file_uri(split.path)
        settings["mapreduce.map.input.start"] = split.start
        settings["mapreduce.map.input.length"] = split.length
    return settings


def file_uri(path: str | Path) -> str:
    """Write a path as Hadoop does: file:/home/a b.txt, or file:/C:/a.txt."""
    return "file:/" + Path(path).absolute().as_posix().removeprefix("/")


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return to_text(value) if isinstance(value, bool) else str(value)


@contextmanager
def task_folder(context: Context) -> Iterator[Path]:
    """Yield a folder that has each side file under its name: the working folder, if it does."""
    here, files = Path.cwd(), context.side_files
    if all((here / name).resolve() == path for name, path in files.items()):
        yield here
        return
    with tempfile.TemporaryDirectory(
        prefix="mrlab-task-", dir=SCRATCH.get(), ignore_cleanup_errors=True
    ) as folder:
        for name, path in files.items():
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, Path(folder, Path(name).name))
        yield Path(folder)
