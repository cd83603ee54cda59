"""Which reducer gets a key. A partitioner is any function `(key, value, reducers) -> int`.

>>> [hadoop_hash(word, 1, 2) for word in ["Bird", "Cat", "Dog", "Pig"]]
[0, 1, 1, 1]
"""

from mrlab.partitioners.base import KeyPartitioner
from mrlab.partitioners.fields import key_field_order, key_fields
from mrlab.partitioners.hashed import first_field, hadoop_hash, java_string_hash
from mrlab.partitioners.partition_file import total_order, write_partition_file
from mrlab.partitioners.ranged import cut_points, even_ranges, ranges
from mrlab.partitioners.samplers import IntervalSampler, RandomSampler, SplitSampler

__all__ = [
    "IntervalSampler",
    "KeyPartitioner",
    "RandomSampler",
    "SplitSampler",
    "cut_points",
    "even_ranges",
    "first_field",
    "hadoop_hash",
    "java_string_hash",
    "key_field_order",
    "key_fields",
    "ranges",
    "total_order",
    "write_partition_file",
]
