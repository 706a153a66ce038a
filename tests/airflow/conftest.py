import atexit
import os
import shutil
import tempfile

import pytest

from tests.airflow.server import AirflowServer

# Airflow reads its settings, and makes its folder, as it is imported.
_HOME = tempfile.mkdtemp(prefix="quartiles-airflow-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
os.environ.update(AIRFLOW_HOME=_HOME, AIRFLOW__CORE__LOAD_EXAMPLES="false")


@pytest.fixture(scope="module")
def airflow_server(tmp_path_factory):
    """Not yet started: write DAGs with `write_dag`, then call `start()`, or `start(scheduler=False)`."""
    with AirflowServer(tmp_path_factory.mktemp("airflow")) as server:
        yield server
