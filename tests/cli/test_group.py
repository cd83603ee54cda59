import os
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from mrlab.cli import COMMANDS, main


def test_help_lists_every_command():
    result = subprocess.run([sys.executable, "-m", "mrlab", "--help"], capture_output=True)
    listed = result.stdout.decode("utf-8").partition("Commands:")[2].split()
    assert result.stdout.startswith(b"Usage: mrlab")
    assert set(COMMANDS) <= set(listed)


def test_a_command_loads_no_other():
    script = (
        "import sys; from mrlab.cli import main; main(['lab', '-h'], standalone_mode=False);"
        "print([name for name in sys.modules if name.startswith(('mrlab.cli.', 'jupyterlab'))])"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script]).split()[-1] == b"['mrlab.cli.lab']"
    )


def test_help_loads_no_large_library():
    script = (
        "import sys; from mrlab.cli import main; main(['--help'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"IPython", "matplotlib", "nbformat", "pandas", "sqlglot"} & set(loaded)


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["labs"])
    assert result.exit_code == 2
    assert "Did you mean 'lab'?" in result.output


def test_a_quoted_glob_reaches_its_command_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    for number in "01":
        (tmp_path / "out" / f"part-0000{number}").write_text(f"{number}\n", encoding="utf-8")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["mrlab", "getmerge", "out/part-*", "all.txt"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert (tmp_path / "all.txt").read_text(encoding="utf-8") == "0\n1\n"
