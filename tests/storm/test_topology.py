import pandas
import pytest

from mrlab.errors import JobError
from mrlab.storm import Bolt, Spout, Topology, fields

LINES = Spout("lines", ["cat"], fields="line")


def split(**settings):
    return Bolt("split", str.split, **{"reads": {"lines": "shuffle"}, **settings})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Spout("lines", iter(["cat"])), "without calling it"),
        (lambda: Spout("lines", "book.txt"), "not the str 'book.txt'"),
        (lambda: Spout("lines", {"cat", "dog"}), "not the set"),
        (lambda: Spout("lines", pandas.DataFrame({"a": [1]})), "not the DataFrame"),
        (lambda: Spout("lines", [], rate=0), "rate of 'lines' must be a number above 0"),
        (lambda: Spout(["cat"], "lines"), "starts with its name"),
        (lambda: split(tasks=65), "from 1 to 64"),
        (lambda: split(fields="word word"), "different names"),
        (lambda: split(reads="lines"), "what it reads and how"),
        (lambda: split(reads={"lines": "direct"}), "no grouping 'direct'"),
        (lambda: split(window=5), "tumbling"),
        (lambda: Bolt("count", dict, reads={"lines": "all"}), "execute method"),
        (lambda: fields(["word"]), "one or more names"),
        (lambda: Topology(), "at least one Spout"),
        (lambda: Topology([LINES]), "made of Spouts and Bolts"),
        (lambda: Topology(LINES, LINES), "Two components"),
        (lambda: Topology(split(), LINES), "nothing listed before it"),
        (lambda: Topology(LINES, split(reads={"line": "all"})), "Did you mean 'lines'"),
        (lambda: Topology(LINES, split(reads={"lines": fields("word")})), r"declares \['line'\]"),
        (lambda: Topology(Spout("a", [], reliable=False), max_pending=1), "cannot hold back"),
        (lambda: Topology(LINES).replace(tasks=2), "itself has no setting 'tasks'"),
        (lambda: Topology(LINES).replace("line", tasks=2), "Did you mean 'lines'"),
        (lambda: Topology(LINES).run(0), "ticks must be a whole number"),
        (lambda: Topology(LINES).run(drop=1), r"drop=\[3\]"),
        (lambda: Topology(LINES, split()).run(drop=[2]), "only 1 were sent"),
        (lambda: Topology(LINES).run().emitted("lines", task=1), "from 0 to 0"),
        (lambda: Topology(LINES).run().instances("lines"), "no instances"),
        (lambda: Topology(LINES).run().picture(9), "tick must be"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(JobError, match=message):
        mistake()


def test_replace_leaves_the_original_alone():
    original = Topology(LINES, split(), timeout=7)
    changed = original.replace("split", tasks=3)
    assert (original.components["split"].tasks, changed.components["split"].tasks) == (1, 3)
    assert changed.timeout == 7
