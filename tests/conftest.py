"""Settings for property tests, and the fixtures that several parts share."""

import pytest
from hypothesis import HealthCheck, settings

from tests.tools import find_chromium

# "quick" draws the same examples on every run. `--hypothesis-profile thorough` looks for new ones.
_UNTIMED = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _UNTIMED, max_examples=40, derandomize=True)
settings.register_profile("thorough", _UNTIMED, max_examples=2000, derandomize=False)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")


@pytest.fixture(scope="session")
def chromium_path():
    """The browser's executable, for a test that has the `chromium` marker."""
    return find_chromium()
