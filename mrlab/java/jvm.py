"""The one JVM that compiles and runs a process's Java jobs. It stays up, so later runs are quick.

Its other end is recorder/Server.java, which halts as soon as this process's pipe to it closes.
"""

import atexit
import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from mrlab.errors import UnavailableError
from mrlab.java.heap import heap_megabytes
from mrlab.java.toolchain import RECORDER, find_toolchain, joined, recorder_classes

_EVENT = b"\x1e"  # what comes before this on a line was printed by a child process
_MOST_REQUESTS = 1000  # Hadoop keeps a little of every task's classes, so a JVM then retires
_POLL_SECONDS = 0.1  # a wait must return to Python this often, for a time limit to be noticed
_OPTIONS = (
    "--add-opens=java.base/java.lang=ALL-UNNAMED",  # for recorder/Variables.java
    "-Xms400m",
    "-Xmn288m",  # room for a map task's buffer of 100 MB
    "-XX:+UseSerialGC",
    # The optimising compiler makes a large job twice as quick, and would only delay a small one.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
    "-XX:-UsePerfData",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
)


class Listener(Protocol):
    """Follows a request while the JVM works on it."""

    def hear(self, event: str, content: Any) -> None:
        """Take an event that needs no answer."""

    def answer(self, question: Sequence[Any]) -> list[Any]:
        """Return a list of the one answer, or an empty list to refuse."""


class JvmEnded(UnavailableError):
    """The JVM stopped in the middle of a request."""


class Jvm:
    """A running JVM. `scratch` is its own folder, and `home` its working folder."""

    def __init__(self, home: Path | None = None) -> None:
        self.toolchain = find_toolchain()
        self.scratch = Path(tempfile.mkdtemp(prefix="mrlab-java-")).resolve()
        self.home = home or self.scratch / "home"
        self.requests = 0
        self._owner = os.getpid()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._log = self.scratch / "jvm.log"
        try:
            self.recorder = recorder_classes(self.toolchain, self.scratch)
            self._process = self._start()
        except BaseException:
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise
        threading.Thread(target=self._read_lines, daemon=True).start()
        atexit.register(self.stop)

    def _start(self) -> "subprocess.Popen[bytes]":
        self.home.mkdir(exist_ok=True)
        classpath = joined([self.recorder, RECORDER / "resources", *self.toolchain.jars])
        folders = ("mrlab.scratch", "java.io.tmpdir", "hadoop.tmp.dir")
        options = [f"-D{name}={self.scratch}" for name in folders]
        options.append(f"-Xmx{heap_megabytes()}m")
        with self._log.open("wb") as log:
            return subprocess.Popen(
                [self.toolchain.command("java"), *_OPTIONS, *options, "mrlab.Server"],
                cwd=self.home,
                env=os.environ | {"CLASSPATH": classpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # so that interrupting some other cell does not end it
            )

    def _read_lines(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                printed, is_event, event = line.partition(_EVENT)
                if printed:
                    text = printed.decode(errors="replace")
                    self._lines.put(json.dumps(["stdout", text]).encode() + b"\n")
                if is_event:
                    self._lines.put(event)
        self._lines.put(b"")

    @property
    def is_running(self) -> bool:
        """Whether this process can still send it requests. A forked process cannot."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, request: Mapping[str, Any], listener: Listener | None = None) -> Any:
        """Send a request, pass on its events, and return its result.

        Java has no safe way to stop a thread, so an interruption or a time limit stops the JVM.
        """
        self.requests += 1
        try:
            self.send(request)
            while True:
                event, content = self._next_event()
                if event == "done":
                    return content
                if event == "crash":
                    kind, message, _ = content[-1]
                    raise JvmEnded(f"Java could not run Hadoop. {kind}: {message}")
                if event == "question":  # with no listener, from a thread that a driver left
                    self.send(listener.answer(content) if listener else [])
                elif listener:
                    listener.hear(event, content)
        except BaseException:
            self.stop()
            raise

    def wait_for_hadoop(self) -> None:
        """Return when Hadoop's classes have been loaded."""
        self.ask({})

    def send(self, message: object) -> None:
        """Write one line to the JVM. If it has ended, the next read says so."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _next_event(self) -> Any:
        while (line := self._next_line()) is None:
            pass
        if not line.endswith(b"\n"):
            said = self._log.read_text(errors="replace")[-500:] if self._log.exists() else ""
            raise JvmEnded(f"Java stopped, with exit status {self._process.wait()}.\n{said}")
        return json.loads(line)

    def _next_line(self) -> bytes | None:
        with suppress(queue.Empty):
            return self._lines.get(timeout=_POLL_SECONDS)
        return None

    def stop(self) -> None:
        """End the JVM, and remove its folder."""
        if self._owner != os.getpid():
            return
        atexit.unregister(self.stop)
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)


_shared: Jvm | None = None
_turn = threading.RLock()


@contextmanager
def shared_jvm() -> Iterator[Jvm]:
    """Lend this process's JVM to one thread at a time. It is started when it is first needed."""
    global _shared
    with _turn:
        if _shared and _shared.requests >= _MOST_REQUESTS:
            _shared.stop()
        if _shared is None or not _shared.is_running:
            _shared = Jvm()
        yield _shared
