"""What `mrlab slides` and `mrlab handout` share: their arguments, and writing the page."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mrlab import atomic
from mrlab.errors import OutputError

if TYPE_CHECKING:
    from mrlab.publish.lectures import Page

notebook_argument = click.argument("notebook", type=click.Path(dir_okay=False, path_type=Path))
out_argument = click.argument(
    "out", metavar="OUT.html", type=click.Path(dir_okay=False, path_type=Path)
)
run_option = click.option(
    "--no-run", is_flag=True, help="Run nothing: use only the outputs saved in the notebook."
)


def write_page(out: Path, make: Callable[[], "Page"]) -> None:
    """Make a page and write it. A bad name is refused first, since making it may take a while."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise OutputError(f"Cannot save as {str(out)!r}: give a name that ends in .html.")
    page = make()
    atomic.write(out, page.html, replace=True, parents=True)
    for warning in page.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"Wrote {out}.")
