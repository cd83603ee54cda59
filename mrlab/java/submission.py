"""One job that a driver has submitted: how it is set up, and how the recorder is to run it."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from filecmp import cmp
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from mrlab.java.guard import Guard, Refusal
from mrlab.java.recording import Outline, Setup, SplitRecord
from mrlab.java.request import Request

Settings = Mapping[str, str | None]  # None takes a setting back to Hadoop's default

# The settings that name a job's classes: in the mapreduce API, and in the old mapred API.
_ROLES = {
    "mapper": ("mapreduce.job.map.class", "mapred.mapper.class"),
    "combiner": ("mapreduce.job.combine.class", "mapred.combiner.class"),
    "partitioner": ("mapreduce.job.partitioner.class", "mapred.partitioner.class"),
    "reducer": ("mapreduce.job.reduce.class", "mapred.reducer.class"),
    "input": ("mapreduce.job.inputformat.class", "mapred.input.format.class"),
    "output": ("mapreduce.job.outputformat.class", "mapred.output.format.class"),
}
_ROLES_IN_BOTH = {
    "runner": "mapred.map.runner.class",
    "sort": "mapreduce.job.output.key.comparator.class",
    "group": "mapreduce.job.output.group.comparator.class",
    "map_key": "mapreduce.map.output.key.class",
    "map_value": "mapreduce.map.output.value.class",
    "output_key": "mapreduce.job.output.key.class",
    "output_value": "mapreduce.job.output.value.class",
}
_NAME, _REDUCERS = "mapreduce.job.name", "mapreduce.job.reduces"
_NEW_MAPPER, _NEW_REDUCER = "mapred.mapper.new-api", "mapred.reducer.new-api"
_CACHE = "mapreduce.job.cache."

SETTINGS_READ = r"^mapred.*\.(class|new-api|job\.name|job\.reduces|cache\.files|cache\.archives)$"
_AS_EMITTED = 0  # see recorder/HeldPairs.java


class Submission:
    """A job on its way through the recorder. It must be closed, to take its cache files away."""

    def __init__(self, number: int, settings: Settings, request: Request, guard: Guard) -> None:
        self._request, self._guard = request, guard
        self._is_chosen = request.only_job in (0, number)
        self._own = settings
        self._changes = self._asked_changes() if self._is_chosen else {}
        self._passes = request.combiner_passes if self._is_chosen else 1
        self._splits: list[SplitRecord] = []
        self._links: list[Path] = []

    @property
    def setup(self) -> Setup:
        """How the job was run."""
        changed = _outline({**self._own, **self._changes})
        name = self._own.get(_NAME) or ""
        return Setup(name, changed, _outline(self._own), self._passes, self._splits)

    def _asked_changes(self) -> Settings:
        request, own = self._request, self._own
        changes: dict[str, str | None] = {}
        if request.reducers is not None and _outline(own).reducers >= request.least_reducers:
            changes[_REDUCERS] = str(request.reducers)
            changes[_NEW_REDUCER] = own.get(_NEW_REDUCER, own.get(_NEW_MAPPER))
        for role, chosen in ("combiner", request.combiner), ("partitioner", request.partitioner):
            if chosen is not None:
                changes[_setting(own, role)] = chosen or None
        return changes

    def instructions(self) -> dict[str, Any]:
        """Link the cache files, and return the fields of Setup in recorder/JobRecord.java."""
        settings = {**self._own, **self._changes}
        # The recorder's own classes take the place of the student's, which they find by these.
        students = {f"mrlab.{role}": name for role, name in _outline(settings).classes.items()}
        order = self._request.value_order
        if order is not None and not self._is_chosen:
            order = _AS_EMITTED
        return {
            "job": {**self._changes, **students, **self._link_cache()},
            "mapTasks": _map_watchers(settings, self._passes),
            "reduceTasks": _reduce_watchers(settings),
            "combinerPasses": self._passes,
            "valueOrder": order,
        }

    def cut(self, made: Sequence[Mapping[str, Any]]) -> list[tuple[int, int, int]]:
        """Return the split of each map task: which of Hadoop's, with what start and length."""
        kept: list[tuple[int, SplitRecord]] = []
        asked: dict[int, list[tuple[int, SplitRecord]]] = {}
        pieces_of: dict[str, list[int]] = {}
        for place, piece in enumerate(self._request.pieces):
            pieces_of.setdefault(piece["path"], []).append(place)
        for number, each in enumerate(made):
            path = Path(each["path"]) if each["path"] else None
            split = SplitRecord(path, each["start"], each["length"], each["mapper"], None)
            if not (each["mayCut"] and each["path"] in pieces_of):
                kept.append((number, split))
            elif split.start == 0:  # the pieces cover the file's later splits too
                for place in pieces_of[each["path"]]:
                    piece = self._request.pieces[place]
                    part = replace(split, start=piece["start"], length=piece["length"], asked=place)
                    asked.setdefault(place, []).append((number, part))
        chosen = kept + [each for place in sorted(asked) for each in asked[place]]
        self._splits = [split for _, split in chosen]
        return [(number, split.start, split.length) for number, split in chosen]

    def _link_cache(self) -> Settings:
        """While a job runs, each file of its distributed cache has a link in the working folder."""
        local = {}
        for kind in "files", "archives":
            paths = []
            for address in filter(None, (self._own.get(_CACHE + kind) or "").split(",")):
                parts = urlsplit(address)
                file = self._guard.locate(unquote(parts.path), address)
                target = self._unpacked(file) if kind == "archives" else file
                self._link(unquote(parts.fragment) or file.name, target)
                paths.append(str(target))
            local[f"{_CACHE}local.{kind}"] = ",".join(paths) or None
        return local

    def _unpacked(self, archive: Path) -> Path:
        """Hadoop leaves a file as it is, if it is no archive."""
        is_zip = zipfile.is_zipfile(archive)
        if not (is_zip or tarfile.is_tarfile(archive)):
            return archive
        folder = Path(tempfile.mkdtemp(prefix="archive-", dir=self._guard.scratch))
        if is_zip:
            shutil.unpack_archive(archive, folder, "zip")
        else:
            shutil.unpack_archive(archive, folder, "tar", filter="data")
        return folder

    def _link(self, name: str, target: Path) -> None:
        link = self._guard.home / name
        if not (link.is_symlink() or link.exists()):
            link.symlink_to(target)
            self._links.append(link)
        elif link not in self._links and not (link.samefile(target) or cmp(link, target, False)):
            raise Refusal("cache", name, str(target))

    def close(self) -> None:
        """Remove the links."""
        while self._links:
            self._links.pop().unlink(missing_ok=True)


def _uses_new_api(settings: Settings, role: str) -> bool:
    if role == "combiner" and settings.get(_ROLES[role][1]):
        return False
    return settings.get(_NEW_REDUCER if role == "reducer" else _NEW_MAPPER) == "true"


def _setting(settings: Settings, role: str) -> str:
    """Return the name of the setting that holds a role's class."""
    new, old = _ROLES[role]
    return new if _uses_new_api(settings, role) else old


def _outline(settings: Settings) -> Outline:
    names = {role: _setting(settings, role) for role in _ROLES} | _ROLES_IN_BOTH
    classes = {role: settings.get(name) for role, name in names.items()}
    reducers = int(settings.get(_REDUCERS) or 1)
    return Outline(classes, reducers, old_api=not _uses_new_api(settings, "mapper"))


def _watcher(settings: Settings, role: str) -> Settings:
    api = "NewApi" if _uses_new_api(settings, role) else "OldApi"
    return {_setting(settings, role): f"mrlab.{api}$Watched{role.capitalize()}"}


def _map_watchers(settings: Settings, combiner_passes: int) -> Settings:
    watchers: dict[str, str | None] = {
        "mapreduce.job.map.output.collector.class": "mrlab.Shuffled$Buffer",
        "map.sort.class": "mrlab.Shuffled$Sorter",
    }
    if _uses_new_api(settings, "mapper"):
        watchers |= _watcher(settings, "mapper")
    else:
        watchers[_ROLES_IN_BOTH["runner"]] = "mrlab.OldApi$WatchedMapRunner"
    combiner = _setting(settings, "combiner")
    if not combiner_passes:
        watchers[combiner] = None
    elif settings.get(combiner):
        watchers |= _watcher(settings, "combiner")
    return watchers


def _reduce_watchers(settings: Settings) -> Settings:
    fetcher = {"mapreduce.job.reduce.shuffle.consumer.plugin.class": "mrlab.Shuffled$Fetcher"}
    return {**fetcher, **_watcher(settings, "reducer")}
