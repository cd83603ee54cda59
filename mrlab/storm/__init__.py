"""A deterministic model of Apache Storm for teaching: spouts and bolts, one tick at a time."""

from typing import TYPE_CHECKING

from mrlab.storm.components import Bolt, Fail, Spout
from mrlab.storm.groupings import fields
from mrlab.storm.topology import Topology
from mrlab.storm.windows import sliding, tumbling

if TYPE_CHECKING:
    from mrlab.storm.live import StreamExplorer

__all__ = ["Bolt", "Fail", "Spout", "Topology", "explore", "fields", "sliding", "tumbling"]


def explore(topology: Topology, *, tick: int = 1, ticks: int = 100) -> "StreamExplorer":
    """Return a live view of a topology's first `ticks`, open at `tick`.

    >>> lines = Spout("lines", ["cat dog"])
    >>> view = explore(Topology(lines, Bolt("split", str.split, reads={"lines": "shuffle"})))
    >>> view.controls["tasks"].value = 3
    >>> view.topology.components["split"].tasks
    3
    """
    from mrlab.storm.live import StreamExplorer  # it loads ipywidgets

    return StreamExplorer(topology, tick, ticks)
