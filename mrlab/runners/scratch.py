"""Where a task keeps its temporary files. A worker that is killed cannot remove them itself."""

from contextvars import ContextVar
from pathlib import Path

# In a worker, a folder that the driver removes. None means the system's temporary folder.
SCRATCH: ContextVar[Path | None] = ContextVar("SCRATCH", default=None)
