"""The folder of an answer's process, through which it also reports to the one that started it."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from mrlab.classroom.marking.marks import Mark, Reading


class Home:
    """The one folder that an answer's process may write in. It leaves its report there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / "submission"
        self.inputs = folder / "inputs"
        self.temporary = folder / "tmp"

    def write_report(self, readings: list[Reading]) -> None:
        """Leave the readings."""
        self._write("report.json", readings)

    def read_report(self) -> list[Reading]:
        """Return the readings, or none if the process did not get so far."""
        return self._read("report.json")

    def write_begun(self, reading: Reading) -> None:
        """Say what is about to be judged, in case the process does not live to report."""
        self._write("begun.json", [reading])

    def read_begun(self) -> Reading | None:
        """Return what is being judged, or None while the answer is still loading."""
        return next(iter(self._read("begun.json")), None)

    def _write(self, name: str, readings: list[Reading]) -> None:
        text = json.dumps([asdict(each) for each in readings])
        # These paths mean nothing to a reader.
        shown = {f"{self.work}{os.sep}": "", str(self.work): "the submission", str(self.inputs): ""}
        for path, words in shown.items():
            text = text.replace(json.dumps(path).strip('"'), words)
        (self.folder / name).write_text(text, encoding="utf-8")

    def _read(self, name: str) -> list[Reading]:
        try:
            readings = json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError):
            return []
        return [Reading(**{**each, "mark": Mark(**each["mark"])}) for each in readings]
