import gc
import os
from pathlib import Path

import pytest
from dbt_common.tests import enable_test_caching

os.environ.update(DO_NOT_TRACK="1", GX_ANALYTICS_ENABLED="false", OPENBLAS_NUM_THREADS="1")
# As in the command: with dbt loaded, frequent collections take a fifth of the time.
gc.set_threshold(500_000)
# As in dbt's own tests: each macro's text is parsed once, and not for every project.
enable_test_caching()


def pytest_addoption(parser):
    parser.addoption("--engine", default="duckdb", help="The engine that tests/conformance runs on.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test on Postgres is slow. The longest files start first, so that no worker is left alone with one."""
    for item in items:
        if "pg" in item.fixturenames or (hasattr(item, "callspec") and item.callspec.params.get("shop") == "pg"):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.name not in ("test_interruptions.py", "test_scheduler.py", "test_demo.py"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def quick_command():
    """A `quartiles` command that has imported its libraries already, which saves each call a few seconds."""
    from tests.support.forking import forking_command

    with forking_command() as command:
        yield command


@pytest.fixture
def sandbox(tmp_path):
    """An empty dbt project on DuckDB."""
    from tests.support.sandbox import Sandbox

    return Sandbox(tmp_path / "project")


@pytest.fixture
def local():
    """An empty DuckDB in memory, on which the macros run without dbt, and many times faster than through it."""
    from quartiles.warehouse.local import LocalWarehouse, connect

    with connect() as database:
        yield LocalWarehouse(database)
