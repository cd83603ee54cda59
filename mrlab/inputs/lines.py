"""Which lines belong to a split, and those lines as records. Mirrors LineRecordReader.

A split is a range of bytes, and cuts through lines. The rule that makes this work: every split
but the first skips to the end of the line that it starts in, and every split reads on to the end
of the line that it ends in. The same holds when a job chooses its own record delimiter.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, chain, repeat, takewhile
from operator import add
from pathlib import Path

from mrlab.formats import bzip2
from mrlab.formats.codecs import BZIP2, codec_of, contents
from mrlab.formats.reading import FileBytes, opened
from mrlab.inputs.base import Pair, Records, by_piece
from mrlab.inputs.delimited import DelimitedRecords, can_overlap, next_record
from mrlab.inputs.encoding import Encoding, count_endings, with_lf
from mrlab.inputs.files import FileSplit, Reader
from mrlab.inputs.memory import record_delimiter
from mrlab.settings import Conf

ENDING = re.compile(rb"\r\n?|\n")
_CHUNK = 1 << 16  # bytes turned into records at a time


@dataclass(frozen=True)
class LineReader(Reader):
    """Reads `(byte offset, line)`."""

    encoding: Encoding
    delimiter: bytes = b""  # what ends a record, if not a line ending
    always_skips: bool = False  # even at byte 0, where n_lines starts the split after a blank line

    def configured(self, conf: Conf) -> "LineReader":
        delimiter = record_delimiter(conf)
        return replace(self, delimiter=self.encoding.encode(delimiter)) if delimiter else self

    def can_split(self, path: Path) -> bool:
        codec = codec_of(path)
        if codec is BZIP2 and can_overlap(self.delimiter):
            return False  # `next_record` would have to look back into an earlier block
        return codec in (None, BZIP2) and not self.encoding.is_wide

    def read(self, split: FileSplit, data: FileBytes) -> Records:
        encoding = self.encoding
        if encoding.is_wide:
            text = encoding.decode_file(contents(split.path, data, split.limit), split.path)
            encoding = Encoding(errors="surrogatepass")
            offset, lines = 0, text.encode(encoding.name, encoding.errors)
        elif split.length == len(data):
            offset, lines = 0, contents(split.path, data, split.limit)
        elif codec_of(split.path):
            offset, lines = self._bzip2_lines(split, data)
        else:
            encoding.check_start(data, split.path)
            offset, lines = self._plain_lines(split, data)
        if offset == 0:
            encoding.check_start(lines, split.path)
            if lines == codecs.BOM_UTF8:
                lines = b""
        if self.delimiter:
            return DelimitedRecords(split.path, lines, offset, encoding, self.delimiter)
        return LineRecords(split, lines, offset, encoding)

    def _next(self, data: FileBytes | bytearray, position: int) -> int:
        if self.delimiter:
            return next_record(data, position, self.delimiter)
        return next_line(data, position)

    def _plain_lines(self, split: FileSplit, data: FileBytes) -> tuple[int, bytes]:
        """Return the split's lines, and the offset of the first."""
        if split.start == 0 and not self.always_skips:
            return 0, data[: self._next(data, split.end)]
        if not (self.delimiter or ENDING.search(data, split.start, split.end)):
            return split.end, b""  # it lies inside one line, which need not be searched to its end
        offset = self._next(data, split.start)
        return offset, data[offset : self._next(data, split.end)]

    def _bzip2_lines(self, split: FileSplit, data: FileBytes) -> tuple[int, bytes]:
        """Apply the rule to the blocks that begin in the split. As on Hadoop, offsets then count
        from the split's start in the compressed file, so they are not the lines' true offsets."""
        text = bytearray()
        own = 0  # how much of the text is from the split's own blocks
        for position, block in bzip2.blocks(data, split.start):
            if position >= split.end and not own:
                break
            if position >= split.end:  # the last line most likely ends at the start of this block
                tail = text[own:] + bzip2.peek(block)
                if (end := self._next(tail, 0)) < len(tail):
                    text[own:] = tail[:end]
                    break
            text += BZIP2.decompress(block, split.limit - len(text))
            if position < split.end:
                own = len(text)
        if not own:
            return split.start, b""
        if split.start <= next(bzip2.blocks(data, 0))[0]:  # it holds the file's first block
            return 0, bytes(text[: self._next(text, own)])
        skipped = self._next(text, 0)
        return split.start + skipped, bytes(text[skipped : self._next(text, own)])


def next_line(data: FileBytes | bytearray, position: int) -> int:
    """Return where the first line that starts after `position` starts.

    >>> next_line(b"Cat\\nDog\\nPig", 3), next_line(b"Cat\\nDog\\nPig", 4)
    (4, 8)
    """
    ending = ENDING.search(data, position)
    return ending.end() if ending else len(data)


def count_lines(data: FileBytes, stop: int) -> int:
    """Count the lines that start before `stop`. The last needs no ending."""
    count = 0
    for _, chunk in _chunks(data, stop):
        count += count_endings(chunk)
        if not chunk.endswith((b"\r", b"\n")):
            count += 1
    return count


def _chunks(data: FileBytes, stop: int) -> Iterator[tuple[int, bytes]]:
    """Yield runs of whole lines, each with its position."""
    start = 0
    while start < stop:
        end = min(next_line(data, start + _CHUNK), stop)
        yield start, data[start:end]
        start = end


class LineRecords(Records):
    """Whole lines, kept as the bytes that they were read as, and decoded a chunk at a time."""

    are_lines = True

    def __init__(self, split: FileSplit, data: bytes, offset: int, encoding: Encoding) -> None:
        self._split, self.path, self._encoding = split, split.path, encoding
        self._modified = _modified(split.path)
        self._chunks = [(offset + at, chunk) for at, chunk in _chunks(data, len(data))]
        for number, (_, chunk) in enumerate(self._chunks):  # fail now, not halfway through a task
            encoding.decode(chunk, partial(self._locate_in_chunk, number))

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(map(self._records, self._chunks))

    def pick(self, indexes: Sequence[int]) -> list[Pair]:
        picked: list[Pair] = []
        for number, wanted in by_piece(indexes, self._firsts):
            records = list(self._records(self._chunks[number]))
            picked += [records[index] for index in wanted]
        return picked

    def locate(self, index: int) -> str:
        name = self._split.path.name
        if self._lines_before is None:
            return f"{name} line {index + 1} of the split at byte {self._split.start}"
        return f"{name} line {self._lines_before + index + 1}"

    def _locate_in_chunk(self, number: int, line: int) -> str:
        return self.locate(self._firsts[number] + line)

    def _records(self, chunk: tuple[int, bytes]) -> Iterator[Pair]:
        offset, data = chunk
        text = data.decode(self._encoding.name, self._encoding.errors)
        if offset == 0:
            text = text.removeprefix("\ufeff")
        text = with_lf(text)
        lines = text.split("\n")
        if data.endswith((b"\n", b"\r")):
            lines.pop()
        if data.isascii() and len(text) == len(data):  # a byte for each character and each ending
            sizes = map(add, map(len, lines), repeat(1))
        else:
            sizes = map(len, data.splitlines(keepends=True))
        return zip(accumulate(sizes, initial=offset), lines)

    @cached_property
    def _firsts(self) -> list[int]:
        """The index of each chunk's first record, and last the number of records."""
        counts = (count_lines(chunk, len(chunk)) for _, chunk in self._chunks)
        return list(accumulate(counts, initial=0))

    @cached_property
    def _lines_before(self) -> int | None:
        """Count the earlier splits' lines only when someone asks, if the file is still as read."""
        split = self._split
        if self._chunks and self._chunks[0][0] == 0:
            return 0
        if _modified(split.path) != self._modified:
            return None
        with opened(split.path) as data:
            if codec_of(split.path):
                return _bzip2_lines_before(split, data)
            return count_lines(data, next_line(data, split.start))


def _modified(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _bzip2_lines_before(split: FileSplit, data: FileBytes) -> int:
    count, last = 1, b""  # the line that this split skipped counts too
    for _, block in takewhile(lambda block: block[0] < split.start, bzip2.blocks(data, 0)):
        text = BZIP2.decompress(block, split.limit)
        count += count_endings(last + text) - count_endings(last)
        last = text[-1:]
    own = bzip2.peek(next(bzip2.blocks(data, split.start))[1])
    if last + own[:1] == b"\r\n":  # One ending is cut in two, and its CR was counted.
        return count - 1
    return count
