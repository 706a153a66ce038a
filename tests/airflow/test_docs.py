"""Every example of docs/airflow.md, run as it stands."""

import re
import shutil

import pytest
from airflow.sdk import Connection

from quartiles.airflow.environment import connection_variables
from quartiles.pipeline.initializing import initialize
from quartiles.warehouse.project import Project
from tests.airflow.runner import QUICK
from tests.airflow.shop import Shop, day
from tests.support.manual import code_blocks

pytestmark = pytest.mark.slow
BLOCKS = code_blocks("airflow.md")
DAGS = {re.search(r'DAG\("(\w+)"', code)[1]: code for language, code in BLOCKS if language == "python"}
[PROFILE] = [code for language, code in BLOCKS if language == "yaml"]


@pytest.fixture
def beside_the_dags(airflow_home):
    yield airflow_home / "dbt"
    shutil.rmtree(airflow_home / "dbt")


@pytest.mark.parametrize("dag_id", sorted(set(DAGS) - {"orders_with_cosmos"}))
def test_an_example_runs(dag_id, shop, beside_the_dags, dags, inboxes):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    shutil.copytree(shop.dir, beside_the_dags, ignore=shutil.ignore_patterns("*.duckdb"))
    run = dags.run(dags.load(DAGS[dag_id] + QUICK), day(41))

    assert run.run.state == "success"
    assert len(inboxes.mail) == len(inboxes.slack) == (dag_id == "orders_with_alerts")


def test_the_group_follows_cosmos_in_a_project_that_init_set_up(beside_the_dags, dags):
    shop = Shop(beside_the_dags)
    shop.load()
    for folder in ("dbt_packages", "macros", "snapshots", "models/order_size"):
        shutil.rmtree(shop.dir / folder)
    (shop.dir / "packages.yml").unlink()
    for file in ("dbt_project.yml", "profiles.yml"):
        shop.write(file, (shop.dir / file).read_text().replace("sandbox", "shop"))
    shop.write("models/paid_orders.sql", "select * from {{ source('raw', 'orders') }}")
    initialize("order_size", "paid_orders", {"attributes": ["amount", "items"], "time": "ordered_at"}, shop.dir)
    run = dags.run(dags.load(DAGS["orders_with_cosmos"] + QUICK), day(40))

    assert run.states == dict.fromkeys(("paid_orders_run", "build", "check", "alert", "done"), "success")
    with shop.open("order_size") as segmentation:
        assert segmentation.tables.version() == 1


def test_the_profile_reads_a_connection(shop, tmp_path, monkeypatch):
    (tmp_path / "profiles.yml").write_text(PROFILE.replace("shop:", "sandbox:"))
    fields = {"host": "127.0.0.1", "port": 1, "login": "etl", "password": "it's {{ 007 }}", "schema": "sales"}
    variables = connection_variables(Connection(conn_id="warehouse", conn_type="postgres", **fields))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = Project([f"--project-dir={shop.dir}", f"--profiles-dir={tmp_path}"]).adapter.config.credentials
    assert [found.host, found.port, found.user, found.password, found.database] == list(fields.values())
