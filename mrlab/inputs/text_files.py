"""The inputs that read a file line by line."""

from mrlab.inputs.base import Input
from mrlab.inputs.encoding import Encoding
from mrlab.inputs.files import Files
from mrlab.inputs.lines import LineReader
from mrlab.inputs.listing import PathName


def text(
    *paths: PathName, split_size: int | None = None, encoding: str = "utf-8", errors: str = "strict"
) -> Input:
    """Read files as `(byte offset, line)`, like TextInputFormat."""
    return Files(paths, LineReader(Encoding.of(encoding, errors)), split_size)
