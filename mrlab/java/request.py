"""How a driver is to be run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

PAIR_LIMIT = 10_000_000


class Piece(TypedDict):
    """A range of bytes in a file, for one map task."""

    path: str
    start: int
    length: int


@dataclass(frozen=True, kw_only=True)
class Request:
    """How to run a driver. With the defaults, its jobs run just as it sets them up."""

    args: Sequence[str]
    root: Path | None = None  # the folder that stands for a cluster's file system
    given: Sequence[Path] = ()  # files that it may read, besides those that its arguments name
    scratch_only: bool = False  # whether it may change nothing outside the JVM's own folder
    may_change: Sequence[Path] = ()  # the user's own files that it may delete or overwrite
    old_results: Sequence[Path] = ()  # copies of earlier output, which a job may write over
    record: bool = False  # whether to keep every pair
    pair_limit: int = PAIR_LIMIT  # on the pairs that one job may record

    # Changes to its jobs
    only_job: int = 0  # if not 0, the changes are for this job alone, and the driver then stops
    input: str | None = None  # for the first job to read, in place of the one path that it names
    conf: Mapping[str, str] = field(default_factory=dict)
    reducers: int | None = None
    least_reducers: int = 0  # a job that has fewer keeps its own number
    combiner: str | None = None  # a class, or "" for none
    partitioner: str | None = None  # a class, or "" for Hadoop's default

    # What a cluster may choose
    pieces: Sequence[Piece] = ()
    combiner_passes: int = 1
    value_order: int | None = None  # see recorder/HeldPairs.java; None is Hadoop's own order

    # Experiments that no cluster makes
    shared_statics: bool = False  # the driver and all tasks have one set of static fields
    fresh_objects: bool = False  # no key or value object is used again
    repeatable_values: bool = False  # a second loop over a reducer's values gets them again
    check_writables: bool = False  # each shuffled Writable is read back, and compared
    reversed_shuffle: bool = False  # reducers get their pairs last first; needs a value_order
    watch_variables: bool = False  # a reducer's variables are noted as it reads its values
    statics: Sequence[tuple[str, str]] = ()  # fields to describe after each task, by class and name


def extra_jars(args: Sequence[str], home: Path) -> list[Path]:
    """Return the jars that Hadoop's own option -libjars gives to the tasks."""
    lists = (jars for option, jars in pairwise(args) if option == "-libjars")
    return [home / jar for jars in lists for jar in jars.split(",")]
