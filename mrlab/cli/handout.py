"""`mrlab handout`: a notebook as a page to print."""

from pathlib import Path

import click

from mrlab.cli._pages import notebook_argument, out_argument, run_option, write_page


@click.command("handout")
@notebook_argument
@out_argument
@click.option("--answers", is_flag=True, help="Make the lecturer's copy, which has the answers.")
@run_option
def command(notebook: Path, out: Path, answers: bool, no_run: bool) -> None:
    """Make a page to print, with room to write under each Predict.

    A notebook that has no saved outputs is run first, in its own folder. Its file is not changed.
    """
    from mrlab.publish.lectures import make_handout  # slow to load, and `--help` needs none of it

    write_page(out, lambda: make_handout(notebook, answers=answers, run=not no_run))
