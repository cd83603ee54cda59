"""Whose code is this: the student's, mrlab's or a library's?"""

import sysconfig
from functools import lru_cache
from pathlib import Path

_MRLAB = Path(__file__).parent.parent


def is_mrlab_file(filename: str) -> bool:
    """Say whether a file is part of this package."""
    return Path(filename).is_relative_to(_MRLAB)


@lru_cache(maxsize=1024)
def is_student_file(filename: str) -> bool:
    """Say whether code came from a notebook cell or a file that is not part of any library."""
    path = Path(filename)
    return not (
        is_mrlab_file(filename)
        or filename.startswith("<frozen ")
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    )
