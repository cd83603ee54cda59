"""Everything that a task needs to know about its job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mrlab.engine.limits import Limits
from mrlab.engine.signatures import check_code
from mrlab.engine.stages import Stage, UserPartitioner, stage_of
from mrlab.inputs.base import Split
from mrlab.partitioners import KeyPartitioner
from mrlab.settings import Conf
from mrlab.trace.spills import spill_limit, spills_to_combine_again


@dataclass(kw_only=True, eq=False)
class Plan:
    """A job with its functions wrapped as stages, and the choices made for one run."""

    mapper: Stage
    combiner: Stage | None
    reducer: Stage
    partitioner: KeyPartitioner | UserPartitioner
    reducers: int
    sort_key: Callable[[Any], Any] | None
    group_key: Callable[[Any], Any] | None
    conf: Conf
    combiner_passes: int = 1
    # What `conf` says, read once:
    spill_limit: int | None = field(init=False)
    spills_to_combine_again: int = field(init=False)
    limits: Limits = field(init=False)

    holds_code = True  # so each task gets a copy of the plan

    def __post_init__(self) -> None:
        self.spill_limit = spill_limit(self.conf)
        self.spills_to_combine_again = spills_to_combine_again(self.conf)
        self.limits = Limits(self.conf)

    def mapper_for(self, split: Split) -> Stage:
        """Return the mapper for one split, whose input may have named its own."""
        if split.mapper is None:
            return self.mapper
        check_code(split.mapper, "mapper")
        return stage_of(split.mapper, "mapper")

    @property
    def reads_order(self) -> bool:
        """Whether a step after the mapper goes through its pairs in emit order."""
        return bool(self.spill_limit or self.sort_key or not self.places_whole_keys)

    @property
    def places_whole_keys(self) -> bool:
        """Whether all of a key's pairs are sure to go to one reducer."""
        return self.reducers == 1 or isinstance(self.partitioner, KeyPartitioner)
