"""One suite for every engine. `--engine` chooses which; see tests/support/engines.py."""

import pytest

from tests.support.engines import ENGINES
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="session")
def engine(request):
    with ENGINES[request.config.getoption("--engine")]() as started:
        yield started


@pytest.fixture
def sandbox(engine, tmp_path):
    return Sandbox(tmp_path / "project", **engine)
