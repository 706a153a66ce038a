import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from quartiles.warehouse.project import open_project
from tests.airflow.shop import ROWS_A_DAY, Shop, day

pytestmark = pytest.mark.slow
BUILD = "QuartilesBuildOperator(task_id='build', segmentation='order_size', project_dir=PROJECT, {})"
HOLD = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"


def test_running_a_date_again_counts_its_rows_once_and_stores_one_alert(shop, dags):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    dag = dags.define(shop.dir, BUILD.format(""))

    assert [dags.run(dag, day(number)).xcom("build")["judged_batches"] for number in (41, 41, 35)] == [1, 0, 0]
    with shop.open("order_size") as segmentation:
        [verdict] = segmentation.journal.verdicts()
        assert (verdict.rows, len(verdict.alerts)) == (ROWS_A_DAY, 1)


def test_a_run_with_no_logical_date_is_as_of_now(shop, dags):
    shop.load()
    run = dags.run(dags.define(shop.dir, BUILD.format(""), arguments="schedule=None"), None)

    as_of = datetime.fromisoformat(run.xcom("build")["as_of"]).replace(tzinfo=UTC)
    assert timedelta(0) <= run.run.run_after - as_of < timedelta(seconds=1)


def test_a_source_with_no_rows_yet_is_no_error(shop, dags):
    shop.load(days=0)
    tasks = "QuartilesTaskGroup('order_size', project_dir=PROJECT, check='stop', recluster=ReclusterRule(param='p'))"
    run = dags.run(dags.define(shop.dir, tasks), day(1), p=True)

    assert run.run.state == "success" and run.xcom("build")["version"] is None
    assert run.events("order_size_segments") == []


def test_bad_input_fails_at_once_and_nothing_follows(shop, dags):
    tasks = """
    QuartilesTaskGroup('absent', project_dir=PROJECT, recluster=ReclusterRule(param='p'), default_args={'retries': 2})
    """
    run = dags.run(dags.define(shop.dir, tasks), day(1), p=True)

    assert run.task("build").try_number == 1
    assert run.states == {
        "build": "failed",
        **dict.fromkeys(("check", "alert", "recluster", "done"), "upstream_failed"),
    }


def test_the_wait_for_a_duckdb_file_is_bounded(shop, dags):
    shop.load()
    dag = dags.define(shop.dir, BUILD.format("wait_seconds=1"))
    with subprocess.Popen([sys.executable, "-c", HOLD, shop.database], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        assert dags.run(dag, day(40)).states == {"build": "failed"}
    assert dags.run(dag, day(40)).states == {"build": "success"}


def test_relative_paths_start_at_the_dag_file_and_a_duckdb_path_at_the_project(dags):
    shop = Shop(dags.folder / "dbt")
    shop.load()
    (shop.dir / "profiles.yml").unlink()
    output = {"type": "duckdb", "path": "{{ env_var('FILE') }}"}
    shop.write("../profiles/profiles.yml", yaml.safe_dump({"sandbox": {"target": "dev", "outputs": {"prod": output}}}))
    arguments = "profiles_dir='profiles', target='{{ params.target }}', env={'FILE': 'warehouse.duckdb'}"
    dag = dags.define("dbt", BUILD.format(arguments), arguments="params={'target': 'prod'}")
    before = Path.cwd()

    assert dags.run(dag, day(40)).xcom("build")["version"] == 1
    assert Path.cwd() == before and "FILE" not in os.environ


def test_a_task_that_times_out_leaves_no_child_on_the_warehouse(dags):
    shop = Shop(dags.folder / "dbt")
    shop.load()
    shop.never_finish()
    dag = dags.define(shop.dir, BUILD.format("execution_timeout=timedelta(seconds=4)"))

    assert dags.run(dag, day(40)).states == {"build": "failed"}
    with open_project(shop.dir, wait_seconds=5) as project:
        assert not project.exists(project.relation("endless"))
