"""Java jobs, as the teaching tools meet them."""

import os
from collections.abc import Sequence
from pathlib import Path

from mrlab.java.heap import fit_heap_within
from mrlab.systems import Answer, Runnable, System

_SUFFIXES = (".java", ".jar")


class Java(System):
    """Hadoop's own API."""

    def adopt(self, thing: object) -> Runnable | None:
        if not (isinstance(thing, str | os.PathLike) and str(thing).endswith(_SUFFIXES)):
            return None
        from mrlab.java.job import from_java

        return from_java(thing)

    def answers_in(self, folder: Path, files: Sequence[Path]) -> list[Answer]:
        """Each driver is an answer. A jar counts only where there is no source for it."""
        if not any(file.suffix in _SUFFIXES for file in files):
            return []
        from mrlab.java.answers import answers_in

        return answers_in(folder, files)

    def limit_memory(self, megabytes: int) -> None:
        fit_heap_within(megabytes)


SYSTEM = Java()
