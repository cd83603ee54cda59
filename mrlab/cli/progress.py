"""`mrlab progress`: how the exercises in a course folder stand."""

from pathlib import Path

import click


@click.command("progress")
@click.argument("folder", type=click.Path(path_type=Path), default=".")
def command(folder: Path) -> None:
    """Show which exercises are done.

    It reads the notebooks in FOLDER and FOLDER/exercises as they were last saved:
    [x] is correct, [!] is not yet, and [ ] is not attempted.
    """
    from mrlab.classroom import progress

    click.echo(progress(folder).text)
