"""Which lines belong to a split, and those lines as records. Mirrors LineRecordReader.

A split is a range of bytes, and cuts through lines. The rule that makes this work: every split
but the first skips to the end of the line that it starts in, and every split reads on to the end
of the line that it ends in.
"""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise, takewhile
from pathlib import Path

from mrlab.formats import bzip2
from mrlab.formats.codecs import BZIP2, codec_of, contents
from mrlab.formats.reading import FileBytes, opened
from mrlab.inputs.base import Pair, Records
from mrlab.inputs.encoding import Encoding, count_endings, with_lf
from mrlab.inputs.files import FileSplit, Reader

ENDING = re.compile(rb"\r\n?|\n")
_CHUNK = 1 << 16  # bytes turned into records at a time


def next_line(data: FileBytes | bytearray, position: int) -> int:
    """Return where the first line that starts after `position` starts.

    >>> next_line(b"Cat\\nDog\\nPig", 3), next_line(b"Cat\\nDog\\nPig", 4)
    (4, 8)
    """
    ending = ENDING.search(data, position)
    return ending.end() if ending else len(data)


def _chunks(data: FileBytes, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
    """Yield runs of whole lines, each with its position."""
    while start < stop:
        end = min(next_line(data, start + _CHUNK), stop)
        yield start, data[start:end]
        start = end


def count_lines(data: FileBytes, stop: int) -> int:
    """Count the lines that start before `stop`. The last needs no ending."""
    return sum(count_endings(c) + (c[-1] not in b"\r\n") for _, c in _chunks(data, 0, stop))


class LineRecords(Records):
    """Whole lines, kept as the bytes that they were read as. Records are made a chunk at a time,
    by calls that loop in C."""

    are_lines = True

    def __init__(self, split: FileSplit, data: bytes, offset: int, encoding: Encoding) -> None:
        self._split, self._encoding = split, encoding
        self._modified = _modified(split.path)
        stop = 0 if offset == 0 and data == codecs.BOM_UTF8 else len(data)
        self._chunks = [(offset + at, chunk) for at, chunk in _chunks(data, 0, stop)]
        for number, (_, chunk) in enumerate(self._chunks):  # fail now, not halfway through a task
            encoding.decode(chunk, partial(self._locate_in_chunk, number))

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(zip(*self._columns(*chunk)) for chunk in self._chunks)

    def pick(self, indexes: Sequence[int]) -> list[Pair]:
        picked: list[Pair] = []
        for chunk, (first, stop) in zip(self._chunks, pairwise(self._firsts)):
            wanted = indexes[len(picked) : bisect_left(indexes, stop)]
            if len(wanted):
                records = list(zip(*self._columns(*chunk)))
                picked += [records[index - first] for index in wanted]
        return picked

    def locate(self, index: int) -> str:
        name = self._split.path.name
        if self._lines_before is None:
            return f"{name} line {index + 1} of the split at byte {self._split.start}"
        return f"{name} line {self._lines_before + index + 1}"

    def file(self, index: int) -> Path:
        return self._split.path

    def _locate_in_chunk(self, number: int, line: int) -> str:
        return self.locate(self._firsts[number] + line)

    def _columns(self, offset: int, chunk: bytes) -> tuple[Iterator[int], list[str]]:
        text = chunk.decode(self._encoding.name, self._encoding.errors)
        if offset == 0:
            text = text.removeprefix("\ufeff")
        lines = with_lf(text).split("\n")
        if chunk.endswith((b"\n", b"\r")):
            lines.pop()
        return accumulate(map(len, chunk.splitlines(keepends=True)), initial=offset), lines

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


@dataclass(frozen=True)
class LineReader(Reader):
    """Reads `(byte offset, line)`."""

    encoding: Encoding
    always_skips: bool = False  # even at byte 0, where n_lines starts the split after a blank line

    def can_split(self, path: Path) -> bool:
        return codec_of(path) in (None, BZIP2) and not self.encoding.is_wide

    def read(self, split: FileSplit, data: FileBytes) -> Records:
        if self.encoding.is_wide:
            text = self.encoding.decode_file(contents(split.path, data, split.limit), split.path)
            as_utf8 = Encoding(errors="surrogatepass")
            return LineRecords(split, text.encode(as_utf8.name, as_utf8.errors), 0, as_utf8)
        if split.length == len(data):
            offset, lines = 0, contents(split.path, data, split.limit)
        elif codec_of(split.path):
            offset, lines = _bzip2_lines(split, data)
        else:
            self.encoding.check_start(data[:4], split.path)
            offset, lines = _plain_lines(split, data, skips=split.start > 0 or self.always_skips)
        if offset == 0:
            self.encoding.check_start(lines[:4], split.path)
        return LineRecords(split, lines, offset, self.encoding)


def _plain_lines(split: FileSplit, data: FileBytes, skips: bool) -> tuple[int, bytes]:
    if skips and not ENDING.search(data, split.start, split.end):
        return split.end, b""  # it lies inside one line, which need not be searched to its end
    offset = next_line(data, split.start) if skips else 0
    return offset, data[offset : next_line(data, split.end)]


def _bzip2_lines(split: FileSplit, data: FileBytes) -> tuple[int, bytes]:
    """Apply the rule to the blocks that begin in the split. As on Hadoop, offsets then count from
    the split's start in the compressed file, so they are not the lines' true offsets."""
    text, own = bytearray(), 0
    for position, block in bzip2.blocks(data, split.start):
        if position >= split.end and (not own or next_line(text, own) < len(text)):
            break
        text += bzip2.expand(block, split.limit - len(text))
        own = len(text) if position < split.end else own
    if not own:
        return split.start, b""
    if _holds_first_block(split, data):
        return 0, bytes(text[: next_line(text, own)])
    skipped = next_line(text, 0)
    return split.start + skipped, bytes(text[skipped : next_line(text, own)])


def _holds_first_block(split: FileSplit, data: FileBytes) -> bool:
    return split.start <= next(bzip2.blocks(data, 0))[0]


def _bzip2_lines_before(split: FileSplit, data: FileBytes) -> int:
    count, last = 1, b""  # the line that this split skipped counts too
    for _, block in takewhile(lambda block: block[0] < split.start, bzip2.blocks(data, 0)):
        text = bzip2.expand(block, split.limit)
        count += count_endings(last + text) - count_endings(last)
        last = text[-1:]
    own = bzip2.expand(next(bzip2.blocks(data, split.start))[1], split.limit)
    return count - (last + own[:1] == b"\r\n")
