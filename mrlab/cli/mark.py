"""`mrlab mark`: mark a class's programs against a file of exercises."""

import signal
import tempfile
from pathlib import Path

import click

from mrlab import atomic
from mrlab.errors import plural

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
_MOST_REASONS = 10


@click.command("mark")
@click.argument("exercises", type=_FILE)
@click.argument("submissions", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--seconds", default=60, type=click.IntRange(1), help="For each answer: 60.")
@click.option("--megabytes", default=1024, type=click.IntRange(1), help="For each answer: 1024.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=_FILE,
    help="A side file or module to put beside each answer. Repeat it for more.",
)
@click.option("--class-list", type=_FILE, help="A gradebook: adds those who handed in nothing.")
@click.option("--column", "columns", multiple=True, help="Its heading to take names from.")
@click.option("--encoding", default="utf-8", help="Of the class list, such as cp1252.")
def command(
    exercises: Path,
    submissions: Path,
    output: Path,
    seconds: int,
    megabytes: int,
    files: tuple[Path, ...],
    class_list: Path | None,
    columns: tuple[str, ...],
    encoding: str,
) -> None:
    """Mark a class's jobs, scripts, notebooks, and Spark and Java programs.

    EXERCISES is a Python file that defines each Exercise. SUBMISSIONS is the download from Canvas,
    Moodle or Blackboard, zipped or not, or a folder with a file, folder or archive for each
    student. The new folder OUTPUT gets grades.csv, overview.html and a feedback page for each
    student. An answer that could not be found or run is "Not marked", and the exit status is 1.

    This is no sandbox. The students' code can read all that you can, so use an account or a
    virtual machine that holds nothing of value.
    """
    from mrlab.classroom.marking.assignment import Assignment
    from mrlab.classroom.marking.attendance import with_absent
    from mrlab.classroom.marking.class_list import read_class
    from mrlab.classroom.marking.class_report import ClassReport, describe
    from mrlab.classroom.marking.judging import Limits
    from mrlab.classroom.marking.mark_class import mark_class
    from mrlab.classroom.marking.pages import write_report
    from mrlab.classroom.marking.safekeeping import safekeeping
    from mrlab.classroom.marking.submissions import read_download
    from mrlab.classroom.marking.workers import Workers
    from mrlab.views.text import visible

    # Being told to stop must clean up as Ctrl+C does, since the answers have their own processes.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, usual))
    with (
        atomic.staged(output, parents=True) as folder,
        tempfile.TemporaryDirectory(prefix="mrlab-mark-", ignore_cleanup_errors=True) as temporary,
    ):
        scratch = Path(temporary).resolve()
        assignment = Assignment(exercises, files)
        own_files = {*assignment.modules.files, *files, *filter(None, [class_list])}
        download = read_download(submissions, scratch, own_files)
        students = download.submissions
        if class_list:
            students = with_absent(download, read_class(class_list, columns, encoding))
        with atomic.writing(output):
            folder.mkdir()  # now, so that a folder that cannot be written wastes no marking
        click.echo("\n".join(describe(download)))
        saved = output.absolute().with_name(f"{output.name}-changed-files")
        with safekeeping(assignment, submissions, saved) as safe:
            workers = Workers(assignment, Limits(seconds, megabytes), scratch, safe)
            marks = mark_class(students, workers)
        report = ClassReport(assignment, download, marks, list(safe.notices.values()))
        write_report(folder, report)
    click.echo("\n".join(report.lines()))
    for notice in report.notices:
        click.echo(visible(notice), err=True)
    click.echo(f"Open {output / 'overview.html'}. The grades are in {output / 'grades.csv'}.")
    if report.unmarked:
        reasons = [
            visible(f"  {student.label}, {name}: {mark.headline}")
            for student, name, mark in report.unmarked[:_MOST_REASONS]
        ]
        summary = (
            f"Not marked: {plural(len(report.unmarked), 'answer')} could not be marked, so those "
            "totals are empty. The overview starts with every reason."
        )
        raise click.ClickException("\n".join([summary, *reasons]))
