"""Pictures. Python makes one SVG, which is both the still picture and the live one."""

import importlib
from typing import Any

# Pictures that users ask for by name, loaded on first use: name -> module.
_LAZY = {
    "explore_splits": "live_ruler",
    "sequence_file_bytes": "byte_map",
    "split_ruler": "ruler",
    "writable_bytes": "byte_map",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_LAZY)
