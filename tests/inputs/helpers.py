"""Files to read, and an input's records without a job around them."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from mrlab.formats.output import Output
from mrlab.settings import Conf

KIND = "mapreduce.output.fileoutputformat.compress.type"


def splits(source, mappers=None, conf=None):
    return source.splits(mappers, Conf(conf))


def in_file_order(source, mappers=None, conf=None):
    return sorted(splits(source, mappers, conf), key=lambda split: (str(split.path), split.start))


def records(source, mappers=None, conf=None):
    return [record for split in in_file_order(source, mappers, conf) for record in split.read()]


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@contextmanager
def scratch():
    """A folder for one hypothesis example, since `tmp_path` lasts for all of them."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def part(folder, pairs, format, codec=None, conf=None):
    """Save pairs as one part file, and return its path."""
    with Output(folder / "out", format, codec, Conf(conf)) as output:
        return output.write("part-r-00000", [k for k, _ in pairs], [v for _, v in pairs])
