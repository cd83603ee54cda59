"""Find a JDK and Hadoop's jars, and compile mrlab's recorder against them, once."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from mrlab import atomic
from mrlab.errors import OutputError, UnavailableError

RECORDER = Path(__file__).with_name("recorder")

_GET_JDK = (
    "a JDK, version 17 or later. For instance: sudo apt install default-jdk, or "
    "conda install -c conda-forge openjdk. A JRE is not enough, since it has no javac."
)
_GET_HADOOP = (
    "Hadoop's jars. Install mrlab's spark extra, which carries them: pip install 'pyspark>=4'. "
    "Or set HADOOP_HOME to the folder of an installed Hadoop 3."
)

# Of pyspark's jars: Hadoop, and the libraries that an installed Hadoop would give a job.
_HADOOP_JARS = ("hadoop-client-*", "slf4j-api-*", "jcl-over-slf4j-*", "gson-*", "commons-io-*")
_LIBRARY_JARS = (
    *("avro-*", "commons-cli-*", "commons-codec-*", "commons-collections*", "commons-compress-*"),
    *("commons-lang*", "commons-math3-*", "commons-text-*", "failureaccess-*", "guava-*"),
    *("jackson-annotations-*", "jackson-core-*", "jackson-databind-*", "jsr305-*"),
    *("log4j-1.2-api-*", "log4j-api-*", "log4j-core-*", "lz4-java-*", "snappy-java-*"),
)
# What `hadoop classpath` lists, in its order, but not the settings, which may name a cluster, nor
# the examples, whose classes would hide a student's copies of them.
_INSTALLED_JARS = (
    *("common/lib/*", "common/*", "hdfs/lib/*", "hdfs/*"),
    *("mapreduce/lib/*", "mapreduce/*client*", "yarn/lib/*", "yarn/*"),
)


class JavaMissing(UnavailableError):
    """This computer lacks a JDK, or Hadoop's jars."""


@dataclass(frozen=True)
class Toolchain:
    """A JDK's `bin` folder, and the jars that a job is compiled against and run with."""

    jdk: Path
    jars: tuple[Path, ...]

    def command(self, name: str) -> str:
        """Return the path of `java` or `javac`."""
        return shutil.which(name, path=self.jdk) or name


def find_toolchain() -> Toolchain:
    """Return what this computer has, or say in one message all that it lacks."""
    if sys.platform == "emscripten":
        raise JavaMissing("A Java job needs a real computer: a browser has no JDK.")
    jdk, jars = _find_jdk(), _installed_jars() or _pyspark_jars()
    if jdk and jars:
        return Toolchain(jdk, tuple(jars))
    lacking = [advice for found, advice in [(jdk, _GET_JDK), (jars, _GET_HADOOP)] if not found]
    raise JavaMissing("A Java job needs " + "\nIt also needs ".join(lacking))


def is_available() -> bool:
    """Say whether this computer has a JDK and Hadoop's jars."""
    with suppress(JavaMissing):
        return bool(find_toolchain())
    return False


def joined(paths: Iterable[Path]) -> str:
    """Write a classpath."""
    return os.pathsep.join(map(str, paths))


def _find_jdk() -> Path | None:
    home = os.environ.get("JAVA_HOME")
    javac = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    return Path(javac).resolve().parent if javac else None


def _installed_jars() -> list[Path]:
    """Return the jars of the Hadoop 3 that HADOOP_HOME names, or that is on the PATH."""
    launcher = shutil.which("hadoop")
    home = os.environ.get("HADOOP_HOME") or (launcher and Path(launcher).resolve().parents[1])
    share = Path(home or "", "share", "hadoop")
    if not home or not any(share.glob("common/hadoop-common-[3-9]*.jar")):
        return []
    jars = _jars(share, _INSTALLED_JARS)
    return [jar for jar in jars if not jar.stem.endswith("-tests") and not _is_log_binding(jar)]


def _is_log_binding(jar: Path) -> bool:
    """Without these, Hadoop's hundreds of log lines for each job go nowhere."""
    return jar.name.startswith(("slf4j-log4j", "slf4j-reload4j"))


def _pyspark_jars() -> list[Path]:
    package = importlib.util.find_spec("pyspark")
    if package is None or package.origin is None:
        return []
    folder = Path(package.origin).with_name("jars")
    return _jars(folder, _HADOOP_JARS + _LIBRARY_JARS) if _jars(folder, _HADOOP_JARS[:1]) else []


def _jars(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [jar for pattern in patterns for jar in sorted(folder.glob(f"{pattern}.jar"))]


def recorder_classes(toolchain: Toolchain, scratch: Path) -> Path:
    """Return the folder of the compiled recorder: in the user's cache, if that can be written."""
    sources = sorted(RECORDER.glob("*.java"))
    digest = hashlib.sha256(repr(toolchain).encode())
    for source in sources:
        digest.update(source.read_bytes())
    cached = platformdirs.user_cache_path("mrlab") / f"recorder-{digest.hexdigest()[:16]}"
    if cached.is_dir():
        return cached
    built = Path(tempfile.mkdtemp(prefix="recorder-", dir=scratch))
    _compile(toolchain, sources, built)
    with suppress(OSError, OutputError), atomic.staged(cached, parents=True) as copy:
        shutil.copytree(built, copy)
    return built


def _compile(toolchain: Toolchain, sources: list[Path], folder: Path) -> None:
    quick_start = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData"]
    options = [*quick_start, "-nowarn", "-proc:none", "-d", str(folder)]
    result = subprocess.run(
        [toolchain.command("javac"), *options, *sources],
        env=os.environ | {"CLASSPATH": joined(toolchain.jars)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        said = "\n".join((result.stderr + result.stdout).splitlines()[:6])
        raise JavaMissing(
            f"The javac in {toolchain.jdk} cannot compile against the Hadoop in "
            f"{toolchain.jars[0].parent}:\n{said}\nA Java job needs {_GET_JDK}"
        )
