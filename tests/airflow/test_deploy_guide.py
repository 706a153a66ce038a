"""docs/guides/deploy.md, followed with its paths and its Slack address replaced by ours."""

import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from quartiles.pipeline.initializing import initialize
from tests.airflow.shop import day, make_orders
from tests.support.manual import code_blocks
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.slow


def block_with(words):
    [code] = [code for _, code in code_blocks("guides/deploy.md", in_lists=True) if words in code]
    return code.replace("/opt/quartiles/bin", str(Path(sys.executable).parent))


def team(folder, orders, production):
    """A project that `init` set up. Its default target is not production, and has no data."""
    sandbox = Sandbox(folder)
    shutil.rmtree(folder / "dbt_packages")
    (folder / "packages.yml").unlink()
    sandbox.load_frame("orders", orders)
    sandbox.write("models/paid_orders.sql", f"select * from {{{{ {sandbox.source('orders')} }}}}")
    assert sandbox.dbt("build").success
    initialize("order_size", "paid_orders", {"attributes": ["amount", "items"], "time": "ordered_at"}, folder)
    with sandbox.open("order_size") as segmentation:
        segmentation.run(orders["ordered_at"].max().to_pydatetime())
    outputs = {"dev": {"type": "duckdb", "path": ":memory:"}, "prod": {"type": "duckdb", "path": production}}
    sandbox.write("profiles.yml", yaml.safe_dump({"sandbox": {"target": "dev", "outputs": outputs}}))
    return sandbox


def test_the_crontab_line_sends_yesterdays_alert_although_a_dbt_test_fails(tmp_path, inboxes):
    orders = make_orders(41, missing={"amount": [40]})
    yesterday = datetime.now(UTC).replace(tzinfo=None, hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)
    orders["ordered_at"] += yesterday - day(40)
    sandbox = team(tmp_path / "dbt", orders, "warehouse.duckdb")
    sandbox.write("tests/no_gaps.sql", "select * from {{ ref('paid_orders') }} where amount is null")
    hook = f"json://127.0.0.1:{inboxes.http_port}/"
    sandbox.write("environment.sh", block_with("export PATH").replace("slack://TOKEN_A/TOKEN_B/TOKEN_C", hook))

    line = block_with("cd /srv/dbt").split(maxsplit=5)[-1].replace("/srv/dbt", str(sandbox.dir))
    as_under_cron = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    done = subprocess.run(["/bin/sh", "-c", line], env=as_under_cron, capture_output=True, text=True, check=False)
    assert (done.returncode, "FAIL" in done.stdout) == (0, True), done.stdout + done.stderr
    assert "More rows with amount missing" in inboxes.slack[0]
    assert len(inboxes.slack) == 1


def test_the_managed_dag_runs_an_uploaded_project_with_its_connection(tmp_path, dags, inboxes, monkeypatch):
    sandbox = team(tmp_path / "dbt", make_orders(41, missing={"amount": [40]}), "{{ env_var('DBT_CONN_HOST') }}")
    assert sandbox.dbt("deps").success
    shutil.copytree(sandbox.dir, dags.folder / "dbt", ignore=shutil.ignore_patterns("*.duckdb", "target", "logs"))
    monkeypatch.setenv("AIRFLOW_CONN_WAREHOUSE", json.dumps({"conn_type": "generic", "host": str(sandbox.database)}))
    run = dags.run(dags.load(block_with("QuartilesTaskGroup(")), day(41))

    assert run.run.state == "success"
    [message] = inboxes.slack
    assert "More rows with amount missing" in message
