"""`mrlab slides`: a notebook as a deck in one HTML file."""

from pathlib import Path

import click

from mrlab.cli._pages import notebook_argument, out_argument, run_option, write_page


@click.command("slides")
@notebook_argument
@out_argument
@run_option
@click.option("--java", is_flag=True, help="Also run the cells that are tagged as needing Java.")
def command(notebook: Path, out: Path, no_run: bool, java: bool) -> None:
    """Make slides that need no kernel and no network.

    Slides follow the cells' slide types or, if there are none, the headings. What does not fit
    goes on to another slide.

    A notebook that has live views is run as far as the last one, in its own folder, so that they
    keep their sliders. One that has no saved outputs is run to the end. Its file is not changed.
    """
    from mrlab.publish.lectures import make_deck  # slow to load, and `--help` needs none of it

    write_page(out, lambda: make_deck(notebook, run=not no_run, java=java))
