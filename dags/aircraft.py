"""An entity table: the recency, frequency and miles of each aircraft, retagged weekly and reclustered quarterly."""

import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

from quartiles.airflow import QuartilesTaskGroup, ReclusterRule, as_of

PROJECT = Path(__file__).resolve().parents[1] / "dbt_project"
DBT = f"{shlex.quote(sys.executable)} -m dbt.cli.main"

with DAG(
    "aircraft",
    doc_md=__doc__,
    schedule="@weekly",
    start_date=datetime(2013, 2, 1, tzinfo=UTC),
    end_date=datetime(2014, 1, 1, tzinfo=UTC),
    catchup=True,
    default_args={"retries": 2, "retry_delay": timedelta(seconds=30)},
    user_defined_macros={"as_of": as_of},
) as dag:
    # The table is worked out from the flights, so it can be built as it stood at any time.
    activity = BashOperator(
        task_id="activity",
        bash_command=DBT + " build --select +aircraft_activity --vars 'quartiles_as_of: {{ as_of(dag_run) }}'",
        cwd=str(PROJECT),
    )

    activity >> QuartilesTaskGroup(
        "aircraft",
        project_dir=PROJECT,
        recluster=ReclusterRule(schedule="0 0 1 */3 *", param="recluster"),
    )
