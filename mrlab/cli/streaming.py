"""`mrlab streaming`: Hadoop Streaming's command line, on this machine."""

import click

from mrlab.cli.submit import check_launch, summarise, tidy_when_killed
from mrlab.streaming.example import COMMAND, write_example
from mrlab.streaming.flags import parse
from mrlab.streaming.stream_job import StreamJob

_WORTH_WORKERS = 2 * 2**20  # bytes of input; on less, starting them costs more than they save


class _Verbatim(click.Command):
    """Hadoop's flags follow none of click's rules, so they reach the command as typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.params["arguments"] = args
        return []


@click.command("streaming", cls=_Verbatim, add_help_option=False)
@click.pass_context
def command(ctx: click.Context, arguments: list[str]) -> None:
    """Run scripts as Hadoop Streaming does.

    \b
      -input PATH ...        files, folders or globs
      -output FOLDER         must not exist yet
      -mapper COMMAND
      -combiner COMMAND
      -reducer COMMAND       or aggregate, or NONE
      -numReduceTasks N      1 unless given
      -partitioner CLASS     KeyFieldBasedPartitioner, or a script as in madoop
      -inputformat CLASS     TextInputFormat unless given
      -outputformat CLASS    TextOutputFormat unless given
      -lazyOutput            write no empty part
      -D NAME=VALUE          a setting; also -jobconf
      -conf FILE.xml         a file of settings
      -files A,B#NAME        files for each task's folder; also -file
      -cmdenv NAME=VALUE     an environment variable
      -verbose               list the settings first
      --example              write a word count to start from

    Exit status: 1 for a failed job or a bad argument, 4 if the output exists, 5 for missing input.
    """
    flags = parse(arguments)
    if "help" in flags:
        click.echo(ctx.get_help())
    elif "version" in flags:
        ctx.find_root().command.main(["--version"], "mrlab")
    elif "example" in flags:
        write_example()
        click.echo(f"Made the folder example. Now try:\n{COMMAND}")
    else:
        _run(StreamJob.of(flags), "verbose" in flags)


def _run(stream: StreamJob, verbose: bool) -> None:
    job = stream.job
    if verbose:
        settings = (f"{name}={value}" for name, value in sorted(stream.settings.items()))
        click.echo("\n".join([repr(job), *settings]), err=True)
    if job.partitioner and job.reducers < 2:
        click.echo("With under 2 reducers no partitioner is asked. Set -numReduceTasks.", err=True)
    size = check_launch(job, stream.source, stream.output)
    runner = "processes" if size > _WORTH_WORKERS else "kernel"
    with tidy_when_killed():
        run = job.run(stream.source, output=stream.output, runner=runner)
    summarise(run, stream.output)
