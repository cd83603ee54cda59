"""Which reducer gets a key. A partitioner is any function `(key, value, reducers) -> int`.

>>> [hadoop_hash(word, 1, 2) for word in ["Bird", "Cat", "Dog", "Pig"]]
[0, 1, 1, 1]
"""

from mrlab.partitioners.base import KeyPartitioner
from mrlab.partitioners.hashed import first_field, hadoop_hash, java_string_hash
from mrlab.partitioners.ranged import even_ranges, ranges

__all__ = [
    "KeyPartitioner",
    "even_ranges",
    "first_field",
    "hadoop_hash",
    "java_string_hash",
    "ranges",
]
