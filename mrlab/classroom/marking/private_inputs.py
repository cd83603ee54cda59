"""Give an answer copies of the input files, so that it is told no path of the lecturer's.

The records were read when the lecturer's file ran. A task sees a path only as `context.input_file`,
or as the variable `mapreduce_map_input_file`.
"""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mrlab.classroom.marking.originals import Stamp
from mrlab.inputs.base import Split
from mrlab.trials.sample import Origin


class PrivateInputs:
    """Points these origins at copies in a folder. Use it only in the answer's own process."""

    def __init__(self, origins: Iterable[Origin], folder: Path) -> None:
        self._folder = folder
        self._stamps: dict[Path, Stamp | None] = {}
        for origin in origins:
            origin.splits = list(map(self._moved, origin.splits))

    @property
    def are_changed(self) -> bool:
        """Whether any copy has been written to."""
        return any(Stamp.of(copy) != stamp for copy, stamp in self._stamps.items())

    def _moved(self, split: Split) -> Split:
        file = file_of(split)
        if file is None:
            return split
        # A job may read a year or a table's name from the folders, so the copy keeps them all.
        whole = Path(os.path.normpath(file))
        copy = self._folder / whole.relative_to(whole.anchor)
        if copy not in self._stamps:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            self._stamps[copy] = Stamp.of(copy)
        return replace(split, path=copy)


def file_of(split: Split) -> Path | None:
    """Return the file that a split was read from. A list that passes for a file has only a name."""
    path = split.path
    return path if path and path.is_absolute() and path.is_file() else None
