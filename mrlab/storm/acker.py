"""The acker: it knows when a spout's tuple and all that grew from it have been processed.

It keeps one 64-bit number for each such tree, however large. Every tuple's random id is XORed in
twice, when it is sent and when it is acked, so the number is zero again just when none is left.
"""

from collections import OrderedDict
from dataclasses import dataclass

from mrlab.storm.groupings import Values


@dataclass
class Tree:
    """A spout's tuple that is not yet known to be done, kept so that it can be replayed."""

    spout: str
    task: int
    values: Values
    deadline: int
    checksum: int = 0


class Acker:
    """The pending trees, oldest first. Mirrors org.apache.storm.daemon.Acker."""

    def __init__(self) -> None:
        self.pending: OrderedDict[int, Tree] = OrderedDict()
        self._roots = 0

    def track(self, tree: Tree) -> int:
        """Start on a tree, and return the id of its root. A replay is a new tree."""
        self._roots += 1
        self.pending[self._roots] = tree
        return self._roots

    def ack(self, root: int | None, ids: int) -> Tree | None:
        """XOR in a tuple's id and its children's. Return the tree if that completes it."""
        if root is None or root not in self.pending:
            return None
        self.pending[root].checksum ^= ids
        return None if self.pending[root].checksum else self.pending.pop(root)

    def fail(self, root: int | None) -> Tree | None:
        """Give up on a tree at once, and return it if it was still pending."""
        return None if root is None else self.pending.pop(root, None)

    def expire(self, tick: int) -> list[Tree]:
        """Give up on the trees whose time is over, and return them."""
        expired = []
        while self.pending and next(iter(self.pending.values())).deadline <= tick:
            expired.append(self.pending.popitem(last=False)[1])
        return expired
