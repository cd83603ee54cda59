"""What the flow picture shows, before anything has a place: a bounded window on a trace."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mrlab.views.flow.paths import Focus
from mrlab.views.theme import Tone

STAGES = ("input", "map", "combine", "partition", "shuffle", "reduce")
TITLES = dict(zip(STAGES, ["Input", "Mapper", "Combiner", "Partitioner", "Shuffle", "Reducer"]))
OTHERS = -1  # stands for all the tasks that are not drawn
LIT, SPARE = -1, 1_000_000  # the ranks of a lit chip, and of one that only fills a box


@dataclass
class Chip:
    """A record, a pair, or a key with its values."""

    id: str  # the same before and after a control moves, so that the chip can glide
    key: str
    value: str
    tone: Tone | None  # None for an input record, whose key has no colour to keep
    focus: Focus  # what a click on it lights
    rank: int  # where there is not room for all, the lowest are drawn
    hint: str = ""
    tally: str = ""  # follows the value if the value has to be cut
    partition: int | None = None
    sources: list["Chip"] = field(default_factory=list)  # the chips that it came from

    @property
    def lit(self) -> bool:
        return self.rank == LIT


@dataclass
class Box:
    """One task's share of one stage: the first chips of `total`."""

    chips: list[Chip]
    total: int
    noun: str


@dataclass
class Task:
    """A map task or a reduce task, with a box for each stage that it reached."""

    number: int
    title: str
    boxes: dict[str, Box]
    failed: bool = False


@dataclass
class Side:
    """The map side or the reduce side: its stages, and the tasks that are drawn of `count`."""

    stages: list[str]
    tasks: list[Task]
    count: int
    noun: str


@dataclass
class Scene:
    """Both sides, and the pairs that cross between them."""

    sides: list[Side]  # a map-only job has one
    subtitles: dict[str, str]  # by stage, in order
    traffic: dict[tuple[int, int], int]  # pairs by map task and reducer
    lanes: bool = False  # whether the combiner's box shows each partition apart
    focused: bool = False  # whether a path is lit, and the rest is dimmed
    badged: tuple[str, ...] = ()  # the stages whose chips show their partition
    hidden: frozenset[str] = frozenset()

    def chips(self) -> Iterator[tuple[str, Chip]]:
        """Yield each chip with its stage."""
        for side in self.sides:
            for stage in side.stages:
                for task in side.tasks:
                    if stage in task.boxes:
                        yield from ((stage, chip) for chip in task.boxes[stage].chips)
