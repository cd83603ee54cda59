import pytest

from tests.browser.lab import browser_page, jupyter_lab


@pytest.fixture(scope="module")
def page():
    with browser_page() as page:
        yield page


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def lab(page, folder):
    with jupyter_lab(folder) as lab:
        yield lab
