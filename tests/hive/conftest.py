from contextlib import chdir

import pytest

from mrlab.hive import Warehouse
from tests.hive import corpus


def filled(folder=None):
    warehouse = Warehouse(folder)
    with chdir(corpus.HERE):
        warehouse.sql(";".join(corpus.SET_UP))
    return warehouse


@pytest.fixture(scope="session")
def shared():
    """The corpus's tables, for tests that leave them as they are."""
    return filled()


@pytest.fixture
def warehouse(tmp_path):
    return filled(tmp_path / "warehouse")
