"""A job's `conf`: the user's own parameters, and the Hadoop settings that mrlab honours.

Mirrors org.apache.hadoop.conf.Configuration, except that a Hadoop setting which would have no
effect here is refused.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from mrlab.errors import JobError, brief, did_you_mean

T = TypeVar("T")

_RESERVED = ("dfs.", "io.", "mapred.", "mapreduce.", "mrlab.", "stream.", "yarn.")
_OLD_NAME = " If Hadoop has renamed it, use the new name: mrlab.settings.HONOURED lists those."

# Every setting under a reserved prefix that some part of mrlab reads.
HONOURED = {
    # The job
    "mapreduce.job.name",
    "mapreduce.job.reduces",
    "mapreduce.job.cache.files",
    "mrlab.limit.pairs",
    "mrlab.limit.memory.mb",
    # Spills
    "mapreduce.task.io.sort.mb",
    "mapreduce.map.sort.spill.percent",
    "mapreduce.map.combine.minspills",
    "mrlab.spill.bytes",
    # Input
    "dfs.blocksize",
    "mapred.mapper.new-api",
    "mapreduce.job.maps",
    "mapreduce.input.fileinputformat.input.dir.recursive",
    "mapreduce.input.fileinputformat.split.maxsize",
    "mapreduce.input.fileinputformat.split.minsize",
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
    "mapreduce.input.lineinputformat.linespermap",
    "mrlab.limit.inflate.mb",
    # Output
    "io.seqfile.compress.blocksize",
    "mapreduce.job.outputformat.class",
    "mapreduce.output.fileoutputformat.compress",
    "mapreduce.output.fileoutputformat.compress.codec",
    "mapreduce.output.fileoutputformat.compress.type",
    "mapreduce.output.textoutputformat.separator",
    # Partitioners
    "mapreduce.job.output.key.comparator.class",
    "mapreduce.job.partitioner.class",
    "mapreduce.map.output.key.field.separator",
    "mapreduce.partition.keycomparator.options",
    "mapreduce.partition.keypartitioner.options",
    "mapreduce.totalorderpartitioner.path",
    # Streaming
    "mapreduce.map.memory.mb",
    "mapreduce.reduce.memory.mb",
    "mapreduce.task.timeout",
    "mrlab.output.lazy",
    "stream.map.input.field.separator",
    "stream.map.input.ignoreKey",
    "stream.map.output.field.separator",
    "stream.non.zero.exit.is.failure",
    "stream.num.map.output.key.fields",
    "stream.num.reduce.output.key.fields",
    "stream.reduce.input.field.separator",
    "stream.reduce.output.field.separator",
    "stream.stderr.reporter.prefix",
}


class Conf(Mapping[str, Any]):
    """Read-only settings. `-D` gives text, so the typed getters read text as well as numbers.

    >>> Conf({"age.limit": "20"}).get_int("age.limit")
    20
    """

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        if not isinstance(settings, Mapping | None):
            raise JobError(f"conf must be a dict of settings, not {brief(settings)}.")
        self._settings = dict(settings or {})
        for name in self._settings:
            if not isinstance(name, str):
                raise JobError(f"A setting's name must be a string, not {brief(name)}.")
            if name.startswith(_RESERVED) and name not in HONOURED:
                hint = _OLD_NAME if name.startswith("mapred.") else did_you_mean(name, HONOURED)
                raise JobError(f"mrlab cannot honour the setting {name!r}.{hint}")

    def __getitem__(self, name: str) -> Any:
        return self._settings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)

    def __repr__(self) -> str:
        return repr(self._settings)

    def get_int(self, name: str, default: int | None = None) -> int:
        """Return a setting as a whole number."""
        return self._parse(name, default, int, "a whole number")

    def get_float(self, name: str, default: float | None = None) -> float:
        """Return a setting as a float."""
        return self._parse(name, default, float, "a number")

    def get_bool(self, name: str, default: bool | None = None) -> bool:
        """Return a setting as True or False."""
        return self._parse(name, default, _boolean, "true or false")

    def _parse(self, name: str, default: T | None, parse: Callable[[str], T], wanted: str) -> T:
        if name not in self:
            if default is None:
                raise JobError(f"conf has no setting {name!r}.{did_you_mean(name, self)}")
            return default
        try:
            return parse(str(self[name]))
        except ValueError:
            raise JobError(
                f"The setting {name!r} must be {wanted}, not {brief(self[name])}."
            ) from None


def _boolean(text: str) -> bool:
    return bool(["false", "true"].index(text.strip().lower()))
