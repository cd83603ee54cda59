"""One run of a driver. The recorder asks what to do as it goes, and this answers."""

import dataclasses
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mrlab.java.file_calls import check_call
from mrlab.java.guard import Guard, Refusal
from mrlab.java.jvm import Jvm
from mrlab.java.places import places
from mrlab.java.program import Program
from mrlab.java.recording import JobRecord, Thrown, read_job, read_thrown
from mrlab.java.request import Request, extra_jars
from mrlab.java.shell import check_command
from mrlab.java.submission import SETTINGS_READ, Submission


@dataclass
class Outcome:
    """What a driver did."""

    jobs: list[JobRecord] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    printed: str = ""  # the end of it
    status: int = 0
    failure: Sequence[Thrown] = ()  # what main threw, then its cause, and so on
    is_crowded: bool = False  # whether this and earlier drivers have left much of the heap in use

    @property
    def ran_out_of_memory(self) -> bool:
        """Whether the driver or a task used up the heap."""
        failures = [self.failure, *(job.failure for job in self.jobs)]
        return any(thrown.name == "OutOfMemoryError" for chain in failures for thrown in chain)


class Console:
    """Where a driver's printing goes, and where its keyboard input comes from."""

    def write(self, stream: str, text: str) -> None:
        """Show what the driver or a task printed on "stdout" or "stderr"."""
        print(text, end="", file=sys.stdout if stream == "stdout" else sys.stderr, flush=True)

    def read_line(self) -> str:
        """Return a line for System.in. An empty one ends the input."""
        return ""


class _Silence(Console):
    def write(self, stream: str, text: str) -> None:
        pass


SILENCE = _Silence()


def run_driver(
    jvm: Jvm,
    program: Program,
    request: Request,
    console: Console,
    on_job: Callable[[JobRecord], None] | None = None,
) -> Outcome:
    """Run the driver to its end. `on_job` hears of each job as soon as it has finished."""
    own = [jvm.scratch, *request.given, *filter(None, [request.root])]
    guard = Guard(
        jvm.home,
        jvm.scratch,
        places(request.args, program.strings, own, jvm.home, request.root),
        request.root,
        request.scratch_only,
        request.may_change,
    )
    listener = _Listener(request, guard, console, on_job)
    try:
        result = jvm.ask(_message(jvm, program, request), listener)
    finally:
        listener.close()
    outcome = listener.outcome
    outcome.status, outcome.failure = result["status"], read_thrown(result.get("failure"))
    outcome.is_crowded = result["isCrowded"]
    return outcome


def _message(jvm: Jvm, program: Program, request: Request) -> dict[str, Any]:
    """Return the fields of recorder/Driver.java."""
    names = (each.name for each in dataclasses.fields(request))
    only_for_python = ("root", "given", "may_change", "old_results", "pieces")
    message = {_camel_case(n): getattr(request, n) for n in names if n not in only_for_python}
    return message | {
        "main": program.project.main,
        "classpath": program.classpath(jvm) + list(map(str, extra_jars(request.args, jvm.home))),
        "settingsToSend": SETTINGS_READ,
    }


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)


class _Listener:
    def __init__(
        self,
        request: Request,
        guard: Guard,
        console: Console,
        on_job: Callable[[JobRecord], None] | None,
    ) -> None:
        self.outcome = Outcome()
        self._request, self._guard, self._console, self._on_job = request, guard, console, on_job
        self._submission: Submission | None = None
        self._old_results = set(request.old_results)
        self._columns = guard.scratch / "columns"
        self._columns.unlink(missing_ok=True)

    def hear(self, event: str, content: Any) -> None:
        if event == "job":
            self._finish_job(content)
        else:
            self.outcome.printed = (self.outcome.printed + content)[-500:]
            self._console.write(event, content)

    def answer(self, question: Sequence[Any]) -> list[Any]:
        try:
            return [self._decide(question)]
        except Refusal as refusal:
            self.outcome.refusals.append(refusal)
        except (OSError, ValueError) as error:  # such as a folder that cannot be read
            self.outcome.refusals.append(Refusal("error", "", str(error)))
        return []

    def _decide(self, question: Sequence[Any]) -> Any:
        guard = self._guard
        match question:
            case "line", *_:
                return self._console.read_line()
            case "locate", name, address:
                return str(guard.locate(name, address))
            case "change", name:
                guard.check_change(Path(name))
            case "write", name:
                guard.check_change((guard.home / name).resolve())
                guard.check_write(Path(name))
            case "destroy", name:
                guard.check_destroy(Path(name))
            case "call", method, arguments:
                check_call(guard, method, arguments)
            case "command", words, folder:
                return check_command(guard, words, folder)
            case "output", name:
                with suppress(Refusal):  # Hadoop will ask about that path too
                    self._make_room(guard.locate(name, name))
            case "submit", number, settings:
                self._close_submission()
                self._submission = Submission(number, settings, self._request, guard)
                return self._submission.instructions()
            case "splits", made if self._submission:
                return self._submission.cut(made)
        return None

    def _make_room(self, output: Path) -> None:
        """Hadoop would refuse to write where the copy of an earlier run's output lies."""
        if output in self._old_results:
            self._old_results.remove(output)
            shutil.rmtree(output, ignore_errors=True)  # the driver may have deleted it already

    def _finish_job(self, content: Mapping[str, Any]) -> None:
        assert self._submission
        self._close_submission()
        self.outcome.jobs.append(read_job(content, self._submission.setup, self._columns))
        if self._on_job:
            self._on_job(self.outcome.jobs[-1])

    def _close_submission(self) -> None:
        if self._submission:
            self._submission.close()

    def close(self) -> None:
        self._close_submission()
        self._guard.finish()
