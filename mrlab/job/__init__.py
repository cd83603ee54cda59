"""The objects that a user holds: a Job, its Run, and chains of them."""

from mrlab.job.chains import Chain, Loop
from mrlab.job.job import Job
from mrlab.job.lineage import Lineage
from mrlab.job.run import Run

__all__ = ["Chain", "Job", "Lineage", "Loop", "Run"]
