import asyncio
import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.airflow.inboxes import Inboxes
from tests.airflow.runner import DagRunner
from tests.airflow.server import AirflowServer
from tests.airflow.shop import Shop

# Airflow reads its settings, and makes its folder, as it is imported.
_HOME = tempfile.mkdtemp(prefix="quartiles-airflow-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
os.environ.update(AIRFLOW_HOME=_HOME, AIRFLOW__CORE__LOAD_EXAMPLES="false")
# Cosmos reads its settings, and looks for dbt on the PATH, when Airflow loads it as a plugin.
os.environ.update(AIRFLOW__COSMOS__CACHE_DIR=f"{_HOME}/cosmos", AIRFLOW__COSMOS__ENABLE_TELEMETRY="false")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="module")
def airflow_server(tmp_path_factory, quick_command):
    """Not yet started: write DAGs with `write_dag`, then call `start()`, or `start(scheduler=False)`."""
    with AirflowServer(tmp_path_factory.mktemp("airflow")) as server:
        server.env["TEST_EXECUTABLE"] = quick_command
        yield server


@pytest.fixture(scope="session")
def airflow_home():
    from airflow import settings
    from airflow.utils.db import upgradedb

    upgradedb()
    yield Path(_HOME)
    # Airflow's own exit handler cannot close this engine's connections, and prints a traceback.
    asyncio.run(settings.async_engine.dispose())


@pytest.fixture
def dags(airflow_home, quick_command, monkeypatch):
    """Runs DAG files in this process, as `airflow dags test` does."""
    monkeypatch.setenv("TEST_EXECUTABLE", quick_command)
    runner = DagRunner(airflow_home / "dags")
    yield runner
    shutil.rmtree(runner.folder)


@pytest.fixture(scope="session")
def _parsed_shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop") / "dbt")
    with shop.project():
        return shop


@pytest.fixture
def shop(_parsed_shop):
    """A dbt project with the segmentation `order_size`, and an empty warehouse. Call `load` to fill it."""
    _parsed_shop.database.unlink(missing_ok=True)
    return _parsed_shop


@pytest.fixture
def inboxes(monkeypatch):
    """A mail server and a Slack webhook, behind Airflow's default connections."""
    with Inboxes() as inboxes:
        for name, value in inboxes.connections.items():
            monkeypatch.setenv(name, value)
        yield inboxes
