"""`mrlab java`: compile a Java job and run it, as `hadoop jar` would."""

import os
import sys
from pathlib import Path

import click

from mrlab.errors import MRLabError

_OPTIONS = {"--main", "--classpath", "--root", "--may-change", "--page"}


@click.command("java", context_settings={"allow_interspersed_args": False})
@click.option("--main", metavar="CLASS", help="The driver, if there are several.")
@click.option(
    "--classpath",
    "-cp",
    multiple=True,
    metavar="JARS",
    help="Other libraries, written as for java: a.jar:lib/*",
)
@click.option(
    "--root",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    help="A folder that stands for HDFS, and for absolute paths that are fixed in the source.",
)
@click.option(
    "--may-change",
    multiple=True,
    type=click.Path(resolve_path=True, path_type=Path),
    help="A file or folder of your own that the driver may delete or overwrite.",
)
@click.option(
    "--page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Also save the explorer, with its sliders, as a web page.",
)
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def command(
    main: str | None,
    classpath: tuple[str, ...],
    root: Path | None,
    may_change: tuple[Path, ...],
    page: Path | None,
    source: Path,
    args: tuple[str, ...],
) -> None:
    """Run a Java job on real Hadoop, with no cluster.

    SOURCE is a .java file, a folder or a jar. Everything after it goes to the driver, so the
    options below come before it. The exit status is the driver's.

    \b
        mrlab java WordCount.java books counts
        mrlab java --main Join project -D mapreduce.job.reduces=3 sales people joined
    """
    from mrlab.java.command import Command
    from mrlab.java.program import library_paths

    if page and page.suffix != ".html":
        raise click.BadParameter("its name must end in .html", param_hint="--page")
    entries = [entry for given in classpath for entry in given.split(os.pathsep) if entry]
    libraries = library_paths(entries)
    typed = Command(source.absolute(), main, args, root and root.resolve(), libraries, may_change)
    for misplaced in sorted(_OPTIONS.intersection(args)):
        advice = f"If it is meant for mrlab, put it before {source}."
        click.echo(f"Warning: {misplaced} goes to the driver. {advice}", err=True)
    try:
        typed = typed.with_class_argument().with_libjars()
        outcome = typed.run()
        if page:
            from mrlab.java.page import save_page

            click.echo("Running it again for the page's sliders, for up to a minute.", err=True)
            save_page(typed, outcome.jobs, page)
            click.echo(f"Saved the explorer as {page}", err=True)
    except MRLabError as error:
        raise click.ClickException(error.problem) from None
    sys.exit(outcome.status)
