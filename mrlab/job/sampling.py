"""Sample a job's keys before it runs, to choose the cuts of a total order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from mrlab.errors import JobError, brief
from mrlab.inputs.base import Pair, Records, Split
from mrlab.partitioners.samplers import Sampler


@dataclass(frozen=True)
class _Some(Records):
    """Some of a split's records. An error still names the line that each came from."""

    whole: Records
    indexes: Sequence[int]

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.whole.pick(self.indexes))

    def locate(self, index: int) -> str:
        return self.whole.locate(self.indexes[index])

    def file(self, index: int) -> Path | None:
        return self.whole.file(self.indexes[min(index, len(self.indexes) - 1)])


@dataclass(frozen=True, kw_only=True)
class _Thinned(Split):
    whole: Split
    indexes: Sequence[int]

    def read(self) -> Records:
        return _Some(self.whole.read(), self.indexes)


def sampled_splits(splits: Sequence[Split], sampler: Sampler) -> list[Split]:
    """Return splits that hold only the records which the sampler chooses."""
    if not isinstance(sampler, Sampler):
        raise JobError(
            f"{brief(sampler)} is not a sampler. Use RandomSampler(count), SplitSampler(count) "
            "or IntervalSampler(frequency), from mrlab.partitioners."
        )
    splits = sorted(splits, key=lambda split: (str(split.path), split.start))  # not by size

    def positions(number: int) -> Iterator[tuple[int, int]]:
        for index, _ in enumerate(splits[number].read()):
            yield number, index

    chosen = sorted(sampler.choose([positions(number) for number in range(len(splits))]))
    return [
        _thin(splits[number], [index for _, index in group])
        for number, group in groupby(chosen, itemgetter(0))
    ]


def _thin(whole: Split, indexes: Sequence[int]) -> Split:
    return _Thinned(
        whole=whole,
        indexes=indexes,
        length=whole.length,
        path=whole.path,
        start=whole.start,
        mapper=whole.mapper,
    )
