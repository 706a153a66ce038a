import pytest

from tests.support.engines import postgres
from tests.support.shop import Shop


@pytest.fixture(scope="session")
def postgres_server():
    with postgres() as engine:
        yield engine


@pytest.fixture
def duck(tmp_path):
    return Shop(tmp_path / "project")


@pytest.fixture
def pg(tmp_path, postgres_server):
    return Shop(tmp_path / "project", **postgres_server)


@pytest.fixture(params=["duck", "pg"])
def shop(request):
    return request.getfixturevalue(request.param)
