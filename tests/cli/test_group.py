import subprocess
import sys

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


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["labs"])
    assert result.exit_code == 2
    assert "Did you mean 'lab'?" in result.output
