"""`mrlab lab`: put the course in a working folder and open it in JupyterLab."""

import os
import sysconfig
from pathlib import Path

import click

from mrlab.datasets import shipped
from mrlab.errors import OutputError, plural

DEFAULT_FOLDER = "mrlab-course"
FIRST_NOTEBOOK = "00-start-here.ipynb"


@click.command("lab", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FOLDER]")
@click.option("--copy-only", is_flag=True, help="Fill the folder, but do not start JupyterLab.")
@click.option("--port", type=click.IntRange(0, 65535), help="The port for JupyterLab.")
def command(arguments: tuple[str, ...], copy_only: bool, port: int | None) -> None:
    """Open the course in JupyterLab.

    The lessons and exercises are copied to FOLDER (./mrlab-course unless you name one). A file
    that is already there is never overwritten: delete or rename it to get a fresh copy.

    Other options go to JupyterLab, such as --no-browser. Write their values as --name=value.
    """
    folder, options = _folder_and_options(arguments)
    if port is not None:
        options.append(f"--port={port}")
    if copy_only and options:
        raise click.UsageError(f"--copy-only starts no JupyterLab, so it cannot use {options[0]}.")
    copied, kept = copy_course(folder)
    click.echo(f"The course is in {folder}: {plural(copied, 'notebook')} copied, {kept} kept.")
    if not copy_only:
        _start_jupyterlab(folder, options)


def _folder_and_options(arguments: tuple[str, ...]) -> tuple[Path, list[str]]:
    """Tell the folder from JupyterLab's options, refusing to guess at `--ip 127.0.0.1`."""
    options = [word for word in arguments if word.startswith("-")]
    folders = [word for word in arguments if not word.startswith("-")]
    if len(folders) > 1 or (folders and folders[0] != arguments[0]):
        raise click.UsageError(
            f"Cannot tell what {folders[-1]!r} is. Name one folder, before JupyterLab's options, "
            "and write their values as --name=value."
        )
    return Path(folders[0] if folders else DEFAULT_FOLDER).expanduser().resolve(), options


def copy_course(folder: Path) -> tuple[int, int]:
    """Copy the notebooks that a folder lacks; return how many were copied and how many kept."""
    course = shipped("notebooks")
    notebooks = [*course.glob("*.ipynb"), *course.glob("exercises/*.ipynb")]
    try:
        copied = sum(_copy_new(path, folder / path.relative_to(course)) for path in notebooks)
    except OSError as error:
        raise OutputError(
            f"Cannot put the course in {folder}: {error.strerror}. "
            "Name a folder that you can write to: mrlab lab FOLDER"
        ) from None
    return copied, len(notebooks) - copied


def _copy_new(source: Path, target: Path) -> bool:
    """Copy a file unless its name is taken. Half a copy would be kept for ever, so none is left."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(source.read_bytes())
    except BaseException:
        target.unlink()
        raise
    return True


def _start_jupyterlab(folder: Path, options: list[str]) -> None:
    """Run the server, leaving its token, address and other safeguards as Jupyter sets them."""
    from jupyterlab.labapp import LabApp

    # `!mrlab` and `!python` in a cell must find this environment, even if it was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(folder)
    start = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"]
    LabApp.launch_instance([*start, *options])  # type: ignore[no-untyped-call]
