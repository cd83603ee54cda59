"""The surroundings of a kernel that runs a notebook, to refresh its outputs or to check them."""

import os
import sysconfig
from pathlib import Path

from tests.runners.loopback import loopback


def kernel_environment(scratch):
    """Return variables that start a kernel in an empty folder, free of the user's IPython set-up.

    nbval starts each kernel beside its notebook, where the files that a lesson writes would
    litter the repository. A start-up script moves it away.
    """
    work, ipython = Path(scratch, "work"), Path(scratch, "ipython")
    startup = ipython / "profile_default" / "startup"
    work.mkdir()
    startup.mkdir(parents=True)
    (startup / "move.py").write_text(f"__import__('os').chdir({str(work)!a})\n", encoding="ascii")
    return {
        "IPYTHONDIR": str(ipython),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "TQDM_DISABLE": "1",
        **loopback(scratch),
    }
