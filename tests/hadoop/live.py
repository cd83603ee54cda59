"""Compare mrlab with real Hadoop on every case: `python -m tests.hadoop.live --help`."""

import sys
import tempfile
from pathlib import Path

import click

from tests.hadoop import recording
from tests.hadoop.cases import NAMES, make_case
from tests.hadoop.comparison import ask_hadoop, differences


@click.command()
@click.argument("prefixes", nargs=-1)
@click.option("--seed", default=recording.SEED, help="Draw other inputs and settings.")
@click.option("--record", is_flag=True, help="Store Hadoop's answers for pytest to replay.")
@click.option("--keep", type=Path, help="Work in this new folder, and leave the files there.")
def main(prefixes, seed, record, keep):
    """Run every case, or those whose names start with one of PREFIXES, on Hadoop and on mrlab."""
    if record and (prefixes or seed != recording.SEED):
        raise click.UsageError("--record takes every case, with the usual seed.")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} already exists.")
    cases = {name: make_case(name, seed) for name in NAMES if name.startswith(prefixes or "")}
    if not cases:
        raise click.UsageError("No case has such a name. Try one like spills or lines-07.")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(keep or scratch).resolve()
        version, verdicts = ask_hadoop(cases, home)
        found = {name: differences(cases[name], verdicts[name], home / name) for name in cases}
    if record:
        recording.save(version, verdicts)

    wrong = [name for name in cases if found[name] and not cases[name].differs]
    for name in wrong:
        click.echo("\n    ".join([name, *found[name]]))
    meant = sum(map(bool, found.values())) - len(wrong)
    click.echo(
        f"{version}, seed {seed}: {len(cases) - len(wrong) - meant} cases agree, "
        f"{meant} differ on purpose, {len(wrong)} disagree."
    )
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
