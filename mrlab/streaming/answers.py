"""Find the Streaming jobs among the files that a student handed in. This runs none of them."""

import ast
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from pathlib import Path, PurePosixPath

from mrlab.job import Job
from mrlab.systems import Answer

# What runs a script that has no #! line.
_INTERPRETERS = {
    ".awk": ["awk", "-f"],
    ".js": ["node"],
    ".php": ["php"],
    ".pl": ["perl"],
    ".py": [sys.executable],
    ".r": ["Rscript"],
    ".rb": ["ruby"],
    ".sh": ["sh"],
    "": [sys.executable],
}
_NOTES = ("", ".sh", ".md", ".txt", ".bat", ".ipynb")
_LONGEST = 2**20  # bytes of a script or a note

_ROLES = {
    "combiner": re.compile(r"combin(er|e)?|(?<![a-z])comb(?![a-z])"),
    "reducer": re.compile(r"reduc(er|e)?|(?<![a-z])(red|^r)(?![a-z])"),
    "mapper": re.compile(r"map(per|er)?|^m(?![a-z])"),
}
_MAPREDUCE = re.compile(r"map.?reduce")
_READS_INPUT = re.compile(r"\bstdin\b|\bfileinput\b|\bopen\(0\b")
_IS_CODE = re.compile(r"\A#!|^\s*(import|from) \w", re.MULTILINE)
_NOT_A_SCRIPT = re.compile(r"^[^#\n]*(\b(Job|Chain|Loop)\(|\bMRJob\b|\bpyspark\b)", re.MULTILINE)
_STAGE_FUNCTION = re.compile(r"^def (mapper|reducer|combiner)\(\s*\w+\s*(:[^,]+)?,", re.MULTILINE)
_IMPORT = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)
# Another interpreter, a name that the module `site` supplies, or an import that cannot be read.
_NEEDS_SITE = re.compile(r"\A#!(?!.*python3?\s)|(?<!\.)\b(exit|quit)\b|__import__|importlib|pickle")
_PYTHON_ON_WINDOWS = re.compile(r"#!.*python3?\.exe")
_COMMAND = re.compile(r"-mapper\b|\|\s*sort\b")
_OPTION = re.compile(r"""-(mapper|combiner|reducer) +("[^"]*"|'[^']*'|\S+)""")
_NEEDS_SHELL = re.compile(r"""[|$]| ["']""")  # a pipe, a variable or a quoted argument
_CHANGES_THE_RESULT = re.compile(
    r"stream\.\w|key\.?field|comparator|-partitioner|-cmdenv|-inputformat"
    r"|\|\s*sort [^|\n]*[-\d][gnr]+\b"  # in a pipeline, by number or in reverse
)
# What a script may have been given where the student ran it. Hadoop's own variables start "map".
_GIVEN = {
    "its command line": re.compile(r"\bargv\[|\bargparse\b|\bgetopt\b"),
    "an environment variable": re.compile(r"""\b(environ\[|environ\.get\(|getenv\()["'](?!map)"""),
    "which files there are": re.compile(
        r"\b(exists|isfile|is_file)\(|\bexcept\b.*\b(IO|OS|FileNotFound)Error"
    ),
}


@dataclass(frozen=True)
class _Script:
    file: Path
    role: str  # or "" if its name does not tell
    rest: str  # of its name, such as "wc" in wc_mapper.py
    arguments: tuple[str, ...] = ()  # that the student's own command gives it


def answers_in(files: Sequence[Path]) -> list[Answer]:
    """Return a job for each set of scripts that belong together."""
    texts = {file: _text(file) for file in files}
    commands = "\n".join(text for file, text in texts.items() if _is_command(file, text))
    folders: dict[Path, list[_Script]] = defaultdict(list)
    for file, text in texts.items():
        if script := _as_script(file, text):
            folders[file.parent].append(script)
    if not folders:  # some forms take only text files
        for file, text in texts.items():
            if script := _as_renamed_script(file, text):
                folders[file.parent].append(script)
    imported = {name for text in texts.values() for name in _IMPORT.findall(text)}
    groups = [
        [each for each in scripts if each.file.stem not in imported or each.rest == ""]
        for scripts in folders.values()
    ]
    everywhere = [script for group in groups for script in group]
    roles = [script.role for script in everywhere]
    if all(len(group) == 1 for group in groups) and all(roles) and len(set(roles)) == len(roles):
        groups = [everywhere]  # one job, with a folder or an archive for each stage
    return [answer for group in groups for answer in _jobs(group, commands)]


def _text(file: Path) -> str:
    if file.suffix.lower() not in (*_INTERPRETERS, *_NOTES) or file.stat().st_size > _LONGEST:
        return ""
    text = file.read_text("utf-8-sig", "replace")
    if file.suffix.lower() == ".ipynb":  # whose commands stand in JSON strings
        return text.replace(r"\"", '"').replace(r"\n", "\n")
    return text


def _is_command(file: Path, text: str) -> bool:
    """Say whether a file tells how to run the scripts, as a README or a run.sh does."""
    suffix = file.suffix.lower()
    is_stage = suffix in _INTERPRETERS and bool(_role(file.stem)[0])  # such as reducer.sh
    return suffix in _NOTES and not is_stage and bool(_COMMAND.search(text))


def _as_script(file: Path, text: str) -> _Script | None:
    suffix = file.suffix.lower()
    if suffix not in _INTERPRETERS or file.match("test_*") or _is_command(file, text):
        return None
    if not (suffix or _IS_CODE.search(text)) or _NOT_A_SCRIPT.search(text):
        return None
    role, rest = _role(file.stem)
    reads_input = bool(_READS_INPUT.search(text))
    functions = set(_STAGE_FUNCTION.findall(text))
    if len(functions) > 1 or (functions and not reads_input):
        return None  # stages for mrlab.Job, in a file whose name only happens to fit
    return _Script(file, role, rest) if role or reads_input else None


def _as_renamed_script(file: Path, text: str) -> _Script | None:
    """Return a script that was handed in as `mapper.txt`, say."""
    role, rest = _role(file.stem)
    is_script = _IS_CODE.search(text) and _READS_INPUT.search(text)
    return _Script(file, role, rest) if file.suffix == ".txt" and role and is_script else None


def _role(stem: str) -> tuple[str, str]:
    """Return the role that a script's name tells, and the rest of the name.

    >>> _role("wc_red"), _role("Mapper2"), _role("mapreduce"), _role("sorted")
    (('reducer', 'wc'), ('mapper', '2'), ('', ''), ('', 'sorted'))
    """
    name = _MAPREDUCE.sub("", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", stem).lower())
    for role, pattern in _ROLES.items():
        if pattern.search(name):
            return role, pattern.sub("", name, count=1).strip(" _-.")
    return "", name


def _jobs(scripts: list[_Script], commands: str) -> Iterator[Answer]:
    doubt = ""
    if option := _CHANGES_THE_RESULT.search(commands):
        doubt = f"The student's own command has options that were not applied ({option[0]}…)."
    if any(_NEEDS_SHELL.search(command) for _, command in _OPTION.findall(commands)):
        doubt = "The student's own command needs a shell, and was not run as it stands."
    if stated := _stated_roles(scripts, commands):
        yield _answer(stated, scripts, doubt)
        return
    if others := [script.file.name for script in scripts if not script.role]:
        doubt = doubt or f"{others[0]} may be another step, and was not run."
    named = [script for script in scripts if script.role]
    roles = {script.role: script for script in named}
    if len(roles) < len(named):  # several jobs, which the rest of each name tells apart
        yield from _several_jobs(named, doubt)
    elif {"mapper", "reducer"} <= roles.keys():
        yield _answer(roles, named, doubt)
    elif len(scripts) == 2:
        guess = "The scripts' names do not say which is the mapper and which the reducer."
        for mapper, reducer in permutations(scripts):
            if mapper.role != "reducer" and reducer.role != "mapper":
                yield _answer({"mapper": mapper, "reducer": reducer}, scripts, guess)
    elif "mapper" in roles:
        yield _answer(roles, named, doubt)


def _several_jobs(scripts: list[_Script], doubt: str) -> Iterator[Answer]:
    for mapper in (script for script in scripts if script.role == "mapper"):
        roles = {script.role: script for script in scripts if script.rest == mapper.rest}
        if "reducer" in roles:
            yield _answer(roles, list(roles.values()), doubt)
            continue
        guess = f"No reducer's name matches that of {mapper.file.name}."
        for reducer in (script for script in scripts if script.role == "reducer"):
            yield _answer(roles | {"reducer": reducer}, [mapper, reducer], guess)


def _stated_roles(scripts: list[_Script], commands: str) -> dict[str, _Script]:
    """Follow the student's own Hadoop command, if there is one, and it names only these scripts."""
    options = {(role, _script_in(command, scripts)) for role, command in _OPTION.findall(commands)}
    roles = {role: script for role, script in options if script}
    is_whole = "mapper" in roles and len(roles) == len(options)
    return roles if is_whole and "reducer" in roles else {}


def _script_in(command: str, scripts: list[_Script]) -> _Script | None:
    """Return the script that a command such as "python3 src/count.py map" starts."""
    words = command.strip("\"'\\`, ").split()
    for place, word in enumerate(words):
        for script in scripts:
            if PurePosixPath(word).name == script.file.name:
                return replace(script, arguments=tuple(words[place + 1 :]))
    return None


def _answer(roles: dict[str, _Script], scripts: list[_Script], doubt: str) -> Answer:
    if "reducer" not in roles:
        doubt = doubt or "No reducer script was found."
    files = {script.file for script in roles.values()}
    used = [script.file for script in scripts if script.file in files]
    doubt = doubt or _what_was_not_given(used)
    return Answer(roles["mapper"].file.stem, used, partial(_load, roles), doubt)


def _what_was_not_given(files: Sequence[Path]) -> str:
    for file in files:
        for what, pattern in _GIVEN.items():
            if pattern.search(_text(file)):
                return f"{file.name} depends on {what}."
    return ""


def _load(roles: dict[str, _Script]) -> Job:
    from mrlab.streaming.stage import Script

    stages = {role: Script([*_words(each.file), *each.arguments]) for role, each in roles.items()}
    return Job(stages["mapper"], stages.get("reducer"), combiner=stages.get("combiner"))


def _words(file: Path) -> list[str]:
    text = _text(file)
    if file.suffix == ".py" and _needs_only_python(text):
        # A check starts each script dozens of times. Without site-packages, it starts far sooner.
        return [sys.executable, "-S", str(file)]
    if _PYTHON_ON_WINDOWS.match(text):
        return [sys.executable, str(file)]
    if text.startswith("#!") or file.suffix == ".py":
        return [str(file)]
    return [*_INTERPRETERS.get(file.suffix.lower(), [sys.executable]), str(file)]


def _needs_only_python(source: str) -> bool:
    """Say whether a script uses nothing but Python 3 and its standard library.

    >>> _needs_only_python("import re, sys"), _needs_only_python("import sys, nltk")
    (True, False)
    """
    if _NEEDS_SITE.search(source):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return False
    modules = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return all(module.partition(".")[0] in sys.stdlib_module_names for module in modules)
