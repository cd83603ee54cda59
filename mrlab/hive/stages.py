"""Step 4, the job plan: cut the logical plan wherever rows must meet, since that takes a shuffle.

GROUP BY, a join and a sort each need a job. Every other operator takes one row at a time, so it
rides along in a mapper or a reducer.
"""

from dataclasses import dataclass, field

from mrlab.hive import plan
from mrlab.hive.plan import Operator, Plan

Shuffle = plan.Group | plan.Join | plan.Sort


@dataclass(eq=False)
class Feed:
    """One input of a job, and the operators that its mapper applies."""

    source: "plan.Scan | plan.Values | Stage"
    branch: str | None = None  # which rows of a multi-table insert's first job
    upstream: list[Operator] | None = None  # the end of the job before, while it can take more
    steps: list[Operator] = field(default_factory=list)
    side: int = 0  # of a join


@dataclass(eq=False)
class Stage:
    """One MapReduce job. Without a shuffle it is map-only."""

    feeds: list[Feed]
    shuffle: Shuffle | None = None
    after: list[Operator] = field(default_factory=list)  # what the reducer goes on to apply
    branches: dict[str, list[Operator]] = field(default_factory=dict)  # of a multi-table insert
    is_local: bool = False  # only loads the small side of a map join, so Hive runs no job for it


class JobPlan:
    """The stages of a statement in the order that they run, and where each sink finds its rows."""

    def __init__(self, whole: Plan) -> None:
        self.stages: list[Stage] = []
        self.small_sides: dict[plan.Join, Feed] = {}
        self.shared = whole.shared
        self._fork = self._output(whole.shared).source if whole.shared else None
        self.outputs: dict[plan.Sink, Feed] = {}
        for number, sink in enumerate(whole.sinks, 1):
            self._branch = f"{number}: {sink.table}"
            self.outputs[sink] = self._output(sink.child)

    @property
    def jobs(self) -> list[Stage]:
        return [stage for stage in self.stages if not stage.is_local]

    def _output(self, node: Operator, is_local: bool = False) -> Feed:
        """Return where a node's rows will be. If no job ends with them, add a map-only one."""
        feeds = self._feeds(node)
        if len(feeds) == 1 and feeds[0].upstream is not None:
            return feeds[0]
        self.stages.append(Stage(feeds, is_local=is_local))
        return Feed(self.stages[-1])

    def _feeds(self, node: Operator) -> list[Feed]:
        match node:
            case plan.Scan() | plan.Values():
                return [Feed(node)]
            case plan.Shared():
                assert isinstance(self._fork, Stage) and self.shared
                steps: list[Operator] = [plan.Select(self.shared, {c: c for c in node.columns})]
                self._fork.branches[self._branch] = steps
                return [Feed(self._fork, self._branch, steps)]
            case plan.Union():
                return [feed for part in node.parts for feed in self._feeds(part)]
            case plan.Join(small=int(small)):
                self.small_sides[node] = self._output(node.sides[small], is_local=True)
                feeds = self._feeds(node.sides[1 - small])
                for feed in feeds:
                    feed.upstream = None
                return _then(feeds, node)
            case plan.Group() | plan.Join() | plan.Sort():
                return [self._shuffle(node)]
        return _then(self._feeds(node.children[0]), node)

    def _shuffle(self, node: Shuffle) -> Feed:
        stage = Stage([], node)
        for side, child in enumerate(node.children):
            for feed in self._feeds(child):
                feed.side = side
                stage.feeds.append(feed)
        self.stages.append(stage)
        return Feed(stage, upstream=stage.after)


def _then(feeds: list[Feed], step: Operator) -> list[Feed]:
    """Apply a step as early as possible: in the job before, if there is one."""
    for feed in feeds:
        (feed.steps if feed.upstream is None else feed.upstream).append(step)
    return feeds
