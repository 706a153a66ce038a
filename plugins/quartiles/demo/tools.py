"""Running dbt and Airflow for the demo, apart from any that the user has set up, and with their output in files.

These functions run in worker processes, which they are free to change. Airflow's stays up between DAG runs, because
starting Airflow takes longer than a run does.
"""

import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from quartiles.demo.folder import DemoFolder
from quartiles.errors import RunError

#: Settings that would lead a tool to the user's own database, mail server or lineage server.
_USER_SETTINGS = ("AIRFLOW", "DBT_", "OPENLINEAGE", "GX_", "OTEL_", "FLIGHTS_", "QUARTILES_")


def isolate(folder: DemoFolder) -> None:
    for name in [name for name in os.environ if name.startswith(_USER_SETTINGS)]:
        del os.environ[name]
    os.environ.update(
        AIRFLOW_HOME=str(folder.airflow),
        AIRFLOW__CORE__DAGS_FOLDER=str(folder.dags),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__OPENLINEAGE__DISABLED="true",
        DBT_USE_COLORS="false",
        DO_NOT_TRACK="1",
        GX_ANALYTICS_ENABLED="false",
        NO_COLOR="1",
    )
    os.chdir(folder.project)


def logged(log_name: str, work: Callable[..., Any], folder: DemoFolder, *arguments: Any) -> Any:
    """Call `work`, with all that this process and its children print going to a log."""
    path = folder.logs / f"{log_name}.log"
    with path.open("ab") as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    try:
        return work(folder, *arguments)
    except (Exception, SystemExit):
        traceback.print_exc()
        raise RunError(f"This step of the demo failed. Its log is {path}.") from None
    finally:
        sys.stdout.flush()


def dbt_build(folder: DemoFolder, as_of: datetime) -> None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    outcome = dbtRunner().invoke(["build", "--vars", json.dumps({"quartiles_as_of": as_of.isoformat()})])
    DuckDBConnectionManager.close_all_connections()
    if not outcome.success:
        raise RunError("dbt build failed.") from outcome.exception


def set_up_airflow(folder: DemoFolder) -> None:
    from airflow.utils.db import upgradedb

    upgradedb()


def run_dag(folder: DemoFolder, name: str, as_of: datetime, recluster: bool) -> list[dict[str, Any]]:
    """Run an example DAG as `airflow dags test` does, and return the results of its checks."""
    from quartiles.airflow.operators.check import CHECKS_KEY

    dag = runpy.run_path(str(folder.dags / f"{name}.py"))["dag"]
    run = dag.test(logical_date=as_of.replace(tzinfo=UTC), run_conf={"recluster": recluster})
    if run.state != "success":
        raise RunError("The DAG run failed.")
    return list(run.get_task_instance(f"{name}.check").xcom_pull(f"{name}.check", key=CHECKS_KEY))
