"""`-conf` and `-D`: settings from a command line. Mirrors GenericOptionsParser."""

from collections.abc import Iterable, Iterator, Mapping
from xml.etree import ElementTree

from mrlab.engine.context import SIDE_FILES
from mrlab.errors import JobError, brief
from mrlab.settings import Conf, present_name

# Settings about a cluster, and the values that describe what mrlab does anyway. None is any value:
# speculation is only ever a permission, and no reducer starts before every map task has ended.
_ALREADY_SO = {
    "fs.default.name": ("local", "file:///"),
    "fs.defaultFS": ("local", "file:///"),
    "mapreduce.framework.name": ("local",),
    "mapreduce.job.reduce.slowstart.completedmaps": None,
    "mapreduce.job.queuename": ("default",),
    "mapreduce.map.maxattempts": ("1",),
    "mapreduce.map.output.compress": ("false",),
    "mapreduce.map.speculative": None,
    "mapreduce.reduce.maxattempts": ("1",),
    "mapreduce.reduce.speculative": None,
}


def read_settings(conf_files: Iterable[str], definitions: Iterable[str]) -> dict[str, str]:
    """Return the settings under their present names. A definition beats a file.

    >>> read_settings([], ["mapred.reduce.tasks=2", "colour=red"])
    {'mapreduce.job.reduces': '2', 'colour': 'red'}
    """
    settings: dict[str, str] = {}
    final: set[str] = set()
    for file in conf_files:
        for name, value, is_final in _properties(file):
            name = present_name(name)
            if name not in final:
                settings[name] = value
            if is_final:
                final.add(name)
    for definition in definitions:
        name, value = assignment(definition)
        settings[present_name(name)] = value
    return settings


def assignment(text: str) -> tuple[str, str]:
    """Cut `name=value` at its first equals sign."""
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise JobError(f"{brief(text)} is not a setting. Write name=value, with no spaces.")
    return name.strip(), value


def job_conf(settings: Mapping[str, str], files: Iterable[str]) -> dict[str, object]:
    """Return a job's conf, with its side files, or refuse by name all that cannot be honoured."""
    refusals = [text for name, value in settings.items() if (text := _refusal(name, value))]
    if refusals:
        raise JobError("\n".join([*refusals, "Leave out what only a cluster can use."]))
    conf: dict[str, object] = {n: v for n, v in settings.items() if n not in _ALREADY_SO}
    listed = [*settings.get(SIDE_FILES, "").split(","), *files]
    if any(listed):
        conf[SIDE_FILES] = [local_path(file) for file in listed if file]
    return conf


def local_path(name: str) -> str:
    """Drop `file:` from the front of a path, and refuse any other file system."""
    scheme, marker, path = name.partition(":/")
    if not marker or len(scheme) < 2 or not scheme.isalnum():  # one letter is a Windows drive
        return name
    if scheme != "file":
        raise JobError(f"mrlab reads and writes local files, not {brief(name)}. Give a plain path.")
    return "/" + path.lstrip("/")


def _refusal(name: str, value: str) -> str | None:
    if name in _ALREADY_SO:
        allowed = _ALREADY_SO[name]
        if allowed and value.strip().lower() not in allowed:
            return f"mrlab can honour the setting {name!r} only as {allowed[0]!r}, not {value!r}."
        return None
    try:
        Conf({name: value})
    except JobError as error:
        return str(error)
    return None


def _properties(file: str) -> Iterator[tuple[str, str, bool]]:
    try:
        root = ElementTree.parse(file).getroot()
    except (OSError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise JobError(f"Cannot read -conf {file}: {getattr(error, 'strerror', error)}.") from None
    if root.tag != "configuration":
        raise JobError(f"-conf {file} must hold <configuration>, not <{root.tag}>.")
    for element in root:
        name, value = element.findtext("name", "").strip(), element.findtext("value")
        if element.tag != "property" or not name or value is None:
            raise JobError(
                f"-conf {file} has a <{element.tag}> that is not of the form "
                "<property><name>...</name><value>...</value></property>."
            )
        yield name, value, element.findtext("final", "").strip() == "true"
