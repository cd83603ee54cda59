"""Run a MapReduce job as Hadoop would, and see every pair.

>>> import mrlab
>>> mrlab.Job(mrlab.library.token_count, mrlab.library.total).run(["Cat Dog Cat"]).output
[('Cat', 2), ('Dog', 1)]
"""

import importlib
from typing import Any

from mrlab import inputs, library, partitioners, testing, writables
from mrlab.errors import MRLabError
from mrlab.job import Chain, Job, Loop, Run
from mrlab.writables import descending

# Names that load on first use, since what lies behind them is slow to import: name -> module.
_LAZY = {
    "Script": "mrlab.streaming",
    "Cluster": "mrlab.cluster",
    "diagnose": "mrlab.diagnosis",
    "estimate": "mrlab.timeline",
    "explore": "mrlab.explorer",
    "explore_cluster": "mrlab.timeline",
    "simulate": "mrlab.timeline",
    "compare": "mrlab.job.comparison",
    "corpus": "mrlab.zipf",
    "dataset": "mrlab.datasets",
    "getmerge": "mrlab.formats.merge",
    "write_corpus": "mrlab.zipf",
}
_LAZY_MODULES = ("classroom", "cluster", "hive", "storm", "streaming", "views")

__all__ = [
    "Chain",
    "Job",
    "Loop",
    "MRLabError",
    "Run",
    "descending",
    "inputs",
    "library",
    "partitioners",
    "testing",
    "writables",
]


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(importlib.import_module(_LAZY[name]), name)
    if name in _LAZY_MODULES:
        return importlib.import_module(f"mrlab.{name}")
    raise AttributeError(f"module 'mrlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_LAZY, *_LAZY_MODULES])
