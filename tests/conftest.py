"""Settings for property tests, and the fixtures that several parts share."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

# "quick" draws the same examples on every run. `--hypothesis-profile thorough` looks for new ones.
_UNTIMED = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _UNTIMED, max_examples=40, derandomize=True)
settings.register_profile("thorough", _UNTIMED, max_examples=2000, derandomize=False)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")


@pytest.fixture
def run_pytest(tmp_path, pytestconfig):
    """Run pytest, set up as it is here, on new files in `tmp_path` and with an empty PATH."""
    root = pytestconfig.rootpath

    def run(files, *options):
        for name in ["conftest.py", "pyproject.toml"]:
            shutil.copy(root / name, tmp_path)
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        environment = os.environ | {"PATH": "", "PYTHONPATH": str(root), "PYTEST_ADDOPTS": ""}
        command = [sys.executable, "-m", "pytest", *files, *options]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        return result.stdout.decode(errors="replace")

    return run
