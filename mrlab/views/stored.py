"""Shows the outputs that a notebook has stored for a cell which cannot be run here."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

Publish = Callable[[Any, Any], object]  # as IPython's: it takes data and metadata, by MIME type


def call_of(function: Callable[..., None], *arguments: str) -> list[str]:
    """Return the lines to run in place of a cell. They leave no name behind in the notebook."""
    module = f"__import__('sys').modules[{function.__module__!r}]"
    return [f"{module}.{function.__name__}({', '.join(map(repr, arguments))})\n"]


def replay(outputs: Iterable[Mapping[str, Any]], publish: Publish) -> None:
    """Print a cell's stored text and errors, and publish its pictures.

    >>> replay([{"output_type": "stream", "text": "3 words"}], print)
    3 words
    """
    for output in outputs:
        if output["output_type"] == "stream":
            print(output["text"], end="")
        elif output["output_type"] == "error":
            print(*output["traceback"], sep="\n")
        elif output["data"]:
            publish(output["data"], output["metadata"])
