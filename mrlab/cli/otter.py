"""`mrlab otter`: the configuration with which otter-grader marks a solved notebook's copies."""

import json
from pathlib import Path

import click

from mrlab import atomic

_EMPTY_TEST = """# otter needs a file here. The real tests are in otter_config.json.
OK_FORMAT = False
name = "{name}"
"""


@click.command("otter")
@click.argument("solved", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(solved: Path, folder: Path) -> None:
    """Prepare a solved notebook for otter-grader and Gradescope.

    It writes FOLDER/otter_config.json, which holds the hidden tests: do not hand it out.
    """
    from mrlab.classroom.marking.otter_config import otter_config
    from mrlab.classroom.marking.otter_plugin import PLACEHOLDER

    config = json.dumps(otter_config(solved), indent=1)
    atomic.write(folder / "otter_config.json", config, parents=True)
    test = folder / "tests" / f"{PLACEHOLDER}.py"
    atomic.write(test, _EMPTY_TEST.format(name=PLACEHOLDER), replace=True, parents=True)
    click.echo(f"Now run `otter generate` in {folder}, to make autograder.zip.")
