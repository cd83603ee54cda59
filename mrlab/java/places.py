"""Says which absolute paths are this computer's own, and which stand for a place on a cluster.

A path that the user gave means what it says. One that is fixed in the source was written for
another machine, so it is put under the root folder. guard.py applies the list.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_ADDRESS = re.compile(r"[a-z][a-z0-9]+:/")
_VARIABLE = "\x01"  # in a string literal, where javac joins a variable to it


class Place(NamedTuple):
    """Paths that start with `prefix` are this computer's own, or else lie under the root."""

    prefix: str
    is_local: bool


def places(
    args: Sequence[str], literals: Iterable[str], own: Sequence[Path], home: Path, root: Path | None
) -> list[Place]:
    """Return the places in the order in which they are to be tried. `own` are mrlab's folders."""
    given = [path for path in _given_paths(args, home) if _is_local(path, root)]
    fixed = filter(None, map(fixed_path, [*literals, *filter(_ADDRESS.match, args)]))
    # A driver may make a path of its own beside one that it was given, such as "out_temp".
    beside = [path.parent for path in given if path.parent != path.parent.parent]
    # The longest prefix wins. Among equals, the earlier in this list does.
    found = [
        *(Place(prefix=str(path), is_local=True) for path in given),
        *(Place(prefix=path, is_local=False) for path in fixed),
        *(Place(prefix=str(path), is_local=True) for path in [home, *beside]),
    ]
    certain = [Place(prefix=str(path), is_local=True) for path in own]
    return certain + sorted(found, key=lambda place: -len(place.prefix))


def words_of(args: Iterable[str]) -> Iterator[str]:
    """Yield whatever in a driver's arguments could be a path.

    >>> list(words_of(["-Dstop=words.txt#stop", "a,b"]))
    ['-Dstop', 'words.txt', 'stop', 'a', 'b']
    """
    for arg in args:
        parts = re.split("[,=#]", arg)
        yield from filter(None, parts)


def _given_paths(args: Sequence[str], home: Path) -> Iterator[Path]:
    for word in [*args, *words_of(args)]:
        path = unquote(urlsplit(word).path) if word.startswith("file:") else word
        if not _ADDRESS.match(path):
            yield Path(os.path.normpath(home / re.split(r"[*?{]", path)[0]))


def _is_local(path: Path, root: Path | None) -> bool:
    """Lab sheets give paths such as /user/ann/in, which mean a cluster although they are typed."""
    if os.path.lexists(path):
        return path != path.parent
    top = path.parts[1]
    return Path(path.anchor, top).exists() and not (root and (root / top).exists())


def fixed_path(literal: str) -> str | None:
    """Return the absolute path that a string literal starts with, if it does.

    >>> fixed_path("hdfs://localhost:9000/user/ann/in"), fixed_path("/"), fixed_path("in")
    ('/user/ann/in', None, None)
    """
    path = re.sub(r"^[a-z][a-z0-9]+:(//[^/]*)?", "", literal.partition(_VARIABLE)[0])
    if not path.startswith("/") or not path.strip("/"):
        return None
    return os.path.normpath("/" + re.split(r"[*?{]", path)[0].lstrip("/"))
