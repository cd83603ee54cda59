import pytest

from mrlab.storm import Bolt, Spout, Topology, fields


class Count:
    def __init__(self):
        self.counts = {}

    def execute(self, word):
        self.counts[word] = self.counts.get(word, 0) + 1
        yield word, self.counts[word]


@pytest.fixture(scope="session")
def word_count():
    def build(lines=("cat dog", "cat pig bird", "dog cat"), **settings):
        return Topology(
            Spout("lines", lines, fields="line"),
            Bolt("split", str.split, reads={"lines": "shuffle"}, fields="word", tasks=2),
            Bolt("count", Count, reads={"split": fields("word")}, fields="word count", tasks=2),
            **settings,
        )

    return build
