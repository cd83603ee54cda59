"""`mrlab getmerge`: join a job's parts into one file."""

import click

from mrlab.formats.merge import getmerge


@click.command("getmerge")
@click.argument("source")
@click.argument("target")
@click.option("-nl", "newline", is_flag=True, help="Add a line ending after each file.")
def command(source: str, target: str, newline: bool) -> None:
    """Join the parts of an output folder into one file.

    SOURCE is a folder or a glob, and TARGET a new file. Compressed parts are unpacked; TARGET is
    compressed if its name ends in .gz, .bz2, .deflate, .snappy or .lz4.
    """
    getmerge(source, target, newline=newline)
