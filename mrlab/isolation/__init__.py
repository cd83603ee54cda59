"""Tasks share nothing, by one rule: each gets a pickled copy of your code and all that it reaches.

Your code is whatever no installed library holds: the functions and classes of a notebook or of your
own files, with their globals, closures and attributes, and the modules of yours that they import.
Every runner makes the copy in this way, so they all agree, and your own objects are never touched.

    freezing       pickles the code, once for a run
    thawing        makes a task's copy of it
    imports        gives that copy its own versions of your modules
    changes        tells whether a task changed its copy. If not, the copy serves the next task too.
    classes        pairs each class of yours with the tasks' copy of it
    parcels        carries data from the one to the other
    handing_back   does that for a run's results, in place if it can
    seeds          gives each task its own random numbers

A library is not copied. In the kernel, nor is a thing that no pickle can hold, such as a lock.
"""

from mrlab.isolation.classes import TaskClasses
from mrlab.isolation.freezing import freeze
from mrlab.isolation.handing_back import hand_back
from mrlab.isolation.parcels import Parcel, pack
from mrlab.isolation.seeds import Seeds, seeded
from mrlab.isolation.thawing import Copy, Frozen

__all__ = [
    "Copy",
    "Frozen",
    "Parcel",
    "Seeds",
    "TaskClasses",
    "freeze",
    "hand_back",
    "pack",
    "seeded",
]
