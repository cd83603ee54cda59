"""One comparison: some files, and a job that both Hadoop and mrlab can run on them."""

import hashlib
import re
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

COUNTERS = [
    "MAP_INPUT_RECORDS",
    "MAP_OUTPUT_RECORDS",
    "MAP_OUTPUT_BYTES",
    "MAP_OUTPUT_MATERIALIZED_BYTES",
    "COMBINE_INPUT_RECORDS",
    "COMBINE_OUTPUT_RECORDS",
    "REDUCE_SHUFFLE_BYTES",
    "REDUCE_INPUT_GROUPS",
    "REDUCE_INPUT_RECORDS",
    "REDUCE_OUTPUT_RECORDS",
    "SPILLED_RECORDS",
    "SHUFFLED_MAPS",
    "MERGED_MAP_OUTPUTS",
]
PARTITION_FILE = "_partition.lst"

# Two class names; then no compression, no blocks and no metadata; then the sync marker.
_PLAIN_HEADER = re.compile(rb"SEQ\x06[^\0]+\0{6}(.{16})", re.DOTALL)


@dataclass(frozen=True)
class Setup:
    """A job. Its paths are relative to the case's folder."""

    mapper: Any = None
    reducer: Any = None
    _: KW_ONLY
    combiner: Any = None
    partitioner: Any = None
    sort_key: Any = None
    group_key: Any = None
    reducers: int = 1
    types: tuple[type, type] = (str, int)  # of the map output
    reader: str = "text"  # a name in mrlab.inputs
    paths: tuple[str, ...] = ("in/*",)  # Hadoop sorts a glob's matches, but not a folder's files
    mappers: tuple[Any, ...] = ()  # if each path has its own
    conf: dict = field(default_factory=dict)  # given to both
    arguments: dict = field(default_factory=dict)  # for mrlab's reader alone
    hadoop: dict = field(default_factory=dict)  # for Hadoop alone: the same, and declarations
    sampler: Any = None  # if given, this step only writes a partition file
    total_order: bool = False  # partition by the file that the first step wrote


@dataclass(frozen=True)
class Case:
    """With `first`, each engine writes some files, and then both run `job` on both sets."""

    files: dict[str, bytes]
    job: Setup
    first: Setup | None = None
    fails: bool = False
    differs: str = ""  # why mrlab does not follow Hadoop here

    @property
    def writers(self):
        """Who wrote what `job` reads, for each time that it runs."""
        return ["hadoop", "mrlab"] if self.first else ["nobody"]

    @property
    def bytes_vary(self):
        """Whether the files that mrlab writes depend on the version of some library."""
        words = " ".join(f"{name} {value}" for name, value in self.first.conf.items())
        return "compress" in words or "Avro" in words


def write_files(folder, files):
    """Create a folder's files. A name that ends with a slash is an empty folder."""
    for name, data in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(data)


def read_files(folder):
    """Return a folder's files, without the checksums that Hadoop's local disk adds."""
    return {p.name: p.read_bytes() for p in sorted(folder.iterdir()) if p.suffix != ".crc"}


def digest(data):
    return hashlib.sha256(data).hexdigest()[:12]


def answer(splits, counters, folder):
    """Put a job's results in the form that is compared. A counter that is missing counts as 0."""
    own = {name: count for name, count in sorted(counters.items()) if name.startswith("twins:")}
    return {
        "splits": splits,
        "counters": [counters.get(name, 0) for name in COUNTERS],
        "own": own,
        "files": {name: digest(_without_marker(data)) for name, data in read_files(folder).items()},
    }


def _without_marker(data):
    """Blank out the 16 random bytes that end the header of a plain SequenceFile."""
    plain = _PLAIN_HEADER.match(data)
    return data.replace(plain[1], bytes(16)) if plain else data
