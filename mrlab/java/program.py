"""A student's program: what they handed in, and the classes that it compiles to."""

import re
import shutil
import tempfile
import textwrap
import weakref
import zipfile
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mrlab.errors import JobError, UnavailableError, did_you_mean
from mrlab.java.classfiles import MAIN, PUTSTATIC, TOOLS_RUN, ClassFile
from mrlab.java.compile_errors import compile_error
from mrlab.java.jvm import Jvm
from mrlab.java.redirects import calls_in, redirected
from mrlab.java.sources import (
    SourceFile,
    choose_driver,
    java_files,
    needed_by,
    package_root,
    with_neighbours,
)
from mrlab.java.stand_ins import StandIns
from mrlab.java.toolchain import joined
from mrlab.java.values import short_name

# A jar may carry these libraries along. Their classes are not the student's.
_BUNDLED = re.compile(
    r"META-INF/|module-info|javax?/|scala/|org/slf4j/|com/(google|fasterxml|sun)/|"
    r"org/apache/(?!hadoop/examples/)|org/(codehaus|eclipse|mortbay|jboss)/|io/netty/|it/unimi/"
)


@dataclass(frozen=True)
class Method:
    """A method as the student wrote it."""

    owner: str
    name: str
    parameters: Sequence[str]
    file: SourceFile
    first: int  # its lines
    last: int

    @property
    def text(self) -> str:
        """Its source, moved to the left."""
        lines = self.file.text.split("\n")[self.first - 1 : self.last]
        return textwrap.dedent("\n".join(lines).expandtabs(4))


@dataclass(frozen=True)
class Project:
    """A .java file, a folder or a jar, as it is now. Two are equal if nothing has been edited."""

    source: Path
    main: str
    files: tuple[SourceFile, ...]  # none for a jar
    classpath: tuple[Path, ...]  # the jar itself, resources and libraries
    stamps: tuple[Hashable, ...]  # of those

    @classmethod
    def read(
        cls, source: Path, main: str | None, libraries: Sequence[Path] = (), also: str = ""
    ) -> "Project":
        """Find the driver and what it needs, and any class that `also` names."""
        check_source(source)
        if source.suffix == ".jar" and source.is_file():
            main, files, own = _jar_driver(source, main), list[SourceFile](), [source]
        else:
            main, files = _driver_and_files(source, main, also)
            root = package_root(files[0])
            top = source if source.is_dir() else source.parent
            resources = [root.parent / "resources"] if root.name == "java" else []
            own = [*filter(Path.is_dir, resources), *sorted(top.glob("lib/*.jar"))]
        classpath = (*own, *libraries)
        stamps = tuple((path.stat().st_mtime_ns, path.stat().st_size) for path in classpath)
        return cls(source, main, tuple(files), classpath, stamps)


def check_source(source: Path) -> None:
    """Refuse what cannot be a Java job."""
    if not source.exists():
        near = did_you_mean(source.name, (each.name for each in source.parent.glob("*")))
        raise JobError(f"There is no file or folder {source}.{near}")
    if not source.is_dir() and source.suffix not in (".java", ".jar"):
        raise JobError(f"A Java job is a .java file, a folder or a jar, and {source.name} is not.")


def names_driver(source: Path, word: str) -> bool:
    """Say whether a word is the name of one of the drivers in a source, and of no file."""
    if not re.fullmatch(r"[\w.$]+", word) or Path(word).exists():
        return False
    try:
        return bool(Project.read(source, word))
    except JobError:
        return False


def settings_in(args: Sequence[str]) -> str:
    """Return the arguments that are settings, since one may name a class to compile."""
    return " ".join(arg for arg in args if "=" in arg)


def library_paths(classpath: Sequence[str | Path]) -> tuple[Path, ...]:
    """Return the jars and folders that a user named. As for Java, lib/* means its jars."""
    paths: list[Path] = []
    for entry in map(Path, classpath):
        is_pattern = "*" in entry.name
        found = sorted(entry.parent.glob(entry.name)) if is_pattern else [entry]
        if not (found and found[0].exists()):
            raise JobError(f"The classpath names {entry}, which does not exist.")
        for path in found:
            if path.suffix == ".jar" or not is_pattern:
                paths += [path, *sorted(path.glob("*.jar"))]
    return tuple(path.absolute() for path in paths)


def _driver_and_files(source: Path, main: str | None, also: str) -> tuple[str, list[SourceFile]]:
    if source.is_file():
        file = SourceFile.read(source)
        if main is None or _has_driver(file, main):
            return choose_driver(file.drivers, main, source), with_neighbours(file, also)
    folder = source if source.is_dir() else source.parent
    paths = java_files(folder) if source.is_dir() else sorted(folder.glob("*.java"))
    files = list(map(SourceFile.read, paths))
    if not files:
        raise JobError(f"The folder {source} has no .java file.")
    drivers = [file for file in files if file.drivers]
    if main is None:  # a program that only makes test data, say, is not meant
        drivers = [file for file in drivers if starts_a_job(file, files)] or drivers
    main = choose_driver([name for file in drivers for name in file.drivers], main, source)
    holders = [file for file in drivers if main in file.drivers]
    if len(holders) > 1:
        names = ", ".join(str(file.path.relative_to(folder)) for file in holders)
        raise JobError(f"Several files have the driver {main}: {names}. Name one as the source.")
    return main, needed_by(holders[0], files, also)


def _has_driver(file: SourceFile, main: str) -> bool:
    return any(f".{name}".endswith(f".{main}") for name in file.drivers)


def starts_a_job(driver: SourceFile, others: Sequence[SourceFile]) -> bool:
    """Say whether a class with a main method has anything to do with Hadoop."""
    return driver.uses_hadoop or any(file.uses_hadoop for file in needed_by(driver, others))


def jar_classes(jar: Path) -> Iterator[ClassFile]:
    """Yield the student's own classes in a jar."""
    try:
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                if name.endswith(".class") and not _BUNDLED.match(name) and "/._" not in name:
                    yield ClassFile(archive.read(name))
    except (zipfile.BadZipFile, KeyError) as error:
        raise JobError(f"{jar.name} is not a jar, or it is damaged.") from error


def jar_drivers(jar: Path) -> tuple[list[str], str | None]:
    """Return the classes in a jar that have a main method, and the one that its manifest names."""
    drivers = [each.name for each in jar_classes(jar) if each.has_main]
    manifest = zipfile.Path(jar, "META-INF/MANIFEST.MF")
    text = manifest.read_text(encoding="utf-8", errors="replace") if manifest.exists() else ""
    named = re.search(r"(?m)^Main-Class: *(\S+)", text.replace("\n ", ""))  # long lines are folded
    stated = named[1].replace("/", ".") if named else None
    return drivers, stated if stated in drivers else None


def _jar_driver(jar: Path, main: str | None) -> str:
    drivers, stated = jar_drivers(jar)
    return choose_driver(drivers, main or stated, jar)


class Program:
    """A project's classes, ready to run. They lie in a folder that goes when this object does."""

    def __init__(self, project: Project, jvm: Jvm) -> None:
        self.project = project
        self._folder = Path(tempfile.mkdtemp(prefix="classes-", dir=jvm.scratch))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self.methods: list[Method] = []
        if project.files:
            self.methods = self._compile(jvm)
            found = [ClassFile(path.read_bytes()) for path in self._folder.rglob("*.class")]
        else:
            found = list(jar_classes(project.source))
        self.classes: Mapping[str, ClassFile] = {each.name: each for each in found}
        self._ready = self._guarded(jvm)
        self._write_classes()

    def _javac(self, jvm: Jvm, sources: Mapping[str, str]) -> Any:
        classpath = joined([*jvm.toolchain.jars, *self.project.classpath, jvm.recorder])
        return jvm.ask({"sources": sources, "classpath": classpath, "folder": str(self._folder)})

    def _compile(self, jvm: Jvm) -> list[Method]:
        files = {str(file.path): file for file in self.project.files}
        result = self._javac(jvm, {path: file.text for path, file in files.items()})
        if error := compile_error(result["errors"], files):
            raise error
        return [Method(**each | {"file": files[each["file"]]}) for each in result["methods"]]

    def _guarded(self, jvm: Jvm) -> dict[str, bytes]:
        """Return the classes as they are to be run, with the stand-ins that they call."""
        files = self.classes.values()
        stand_ins = StandIns(call for file in files for call in calls_in(file).values())
        ready = {file.name: redirected(file, stand_ins.for_call) for file in files}
        if stand_ins.source:
            for error in self._javac(jvm, {"StandIns.java": stand_ins.source})["errors"]:
                raise UnavailableError(
                    "The job calls a method for files that is not in this computer's libraries.\n"
                    + error["message"]
                )
            for path in self._folder.glob("mrlab/StandIns*.class"):
                ready[f"mrlab.{path.stem}"] = path.read_bytes()
        return ready

    def _write_classes(self) -> None:
        for name, data in self._ready.items():
            path = self._folder / (name.replace(".", "/").lstrip("/") + ".class")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def classpath(self, jvm: Jvm) -> list[str]:
        """Return where a JVM finds the classes. One that is new gets its own copy of them."""
        if self._folder.parent != jvm.scratch:
            self._folder = Path(tempfile.mkdtemp(prefix="classes-", dir=jvm.scratch))
            self._write_classes()
        return list(map(str, [self._folder, *self.project.classpath]))

    @cached_property
    def strings(self) -> set[str]:
        """Every string literal."""
        return {text for file in self.classes.values() for text in file.strings}

    @cached_property
    def assigned_statics(self) -> list[tuple[str, str]]:
        """The class and name of each static field that some method assigns to."""
        files = self.classes.values()
        return sorted({each for file in files for each in file.used_statics(PUTSTATIC)})

    @cached_property
    def ignores_arguments(self) -> bool:
        """Whether the driver never looks at its arguments, so that its paths are in its source."""
        driver = self.classes[self.project.main]
        if not driver.has_main:
            return False
        uses = driver.uses_of_parameter(*MAIN)
        tools = [file for file in self.classes.values() if file.declares(*TOOLS_RUN)]
        if uses == 1 and tools and ("org.apache.hadoop.util.ToolRunner", "run") in driver.called:
            uses = sum(tool.uses_of_parameter(*TOOLS_RUN) for tool in tools)
        return uses == 0

    def named(self, name: str) -> list[str]:
        """Return the classes that a name may mean. It may leave out the package."""
        return [
            own for own in self.classes if name in (own, own.replace("$", "."), short_name(own))
        ]

    def ancestry(self, name: str | None) -> list[ClassFile]:
        """Return a class and those that it extends, as far as they are the student's."""
        if name is None or name not in self.classes:
            return []
        return [self.classes[name], *self.ancestry(self.classes[name].parent)]

    def method(self, owner: str | None, name: str) -> Method | None:
        """Return a class's method of this name, its own or inherited, or its longest overload."""
        owners = [file.name for file in self.ancestry(owner)]
        fitting = [each for each in self.methods if each.owner in owners and each.name == name]
        fitting.sort(key=lambda each: (owners.index(each.owner), -len(each.parameters)))
        return fitting[0] if fitting else None

    def line(self, owner: str, file_name: str | None, number: int) -> str:
        """Return the line that a stack frame points to, if the source is at hand."""
        package = owner.rpartition(".")[0]
        for file in self.project.files:
            if (file.path.name, file.package) == (file_name, package):
                return file.line(number).strip()
        return ""
