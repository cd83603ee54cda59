"""A command that a driver starts is read first, and may not destroy the user's own files."""

import os
from pathlib import Path

import pytest

from mrlab.java.guard import Guard, Refusal
from mrlab.java.shell import check_command


def check(*words):
    """Check a command in a folder with "my in", which is the user's, and "out", a job's."""
    for name in "my in/words.txt", "out/part-r-00000", "out/_SUCCESS":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
        os.utime(name, (1, 1))
    home = Path.cwd().resolve()
    return check_command(Guard(home, home / "scratch", [], None, False, []), words, "")


@pytest.mark.parametrize(
    "script",
    [
        'rm -rf "$1"',
        "echo start; /bin/rm -f ${1}/* 2>/dev/null  # it's old",
        'OLD=$1\nif [ -d "$OLD" ]; then\n  sudo rm -r "$OLD"\nfi',
        'cd "$1" && rm *',
        'find "$1" -type f -delete',
        'echo done | tr a b >"$1/words.txt"',
        'cp out/part-r-00000 "$1"/words.txt',
        'touch words.txt; mv words.txt "$1"',
    ],
)
def test_a_script_may_destroy_only_what_a_job_wrote(script):
    Path("clean.sh").write_text(script)
    for command in ["sh", "-c", script, "sh"], ["bash", "clean.sh"], ["./clean.sh"]:
        assert check(*command, "out") is None
        with pytest.raises(Refusal, match="destroy"):
            check(*command, "my in")


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("for f in a b; do rm -r $f; done", "command"),
        ("rm -r $(ls)", "command"),
        ("ls | xargs rm -r", "command"),
        ("hadoop fs -cat out/* | sort", "hadoop"),
        ("yarn jar other.jar", "hadoop"),
    ],
)
def test_what_cannot_be_followed_is_refused(script, kind):
    with pytest.raises(Refusal) as raised:
        check("sh", "-c", script)
    assert raised.value.kind == kind


def test_hadoops_file_commands_go_to_its_own_shell():
    assert check("/opt/hadoop/bin/hadoop", "fs", "-rm", "out") == ["-rm", "out"]
    assert check("bash", "-c", "hdfs dfs -rm -r 'my out'") == ["-rm", "-r", "my out"]
