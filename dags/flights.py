"""An event table: tag each day's flights, check the clusters, and alert. Recluster on lasting drift, or by hand."""

import os
import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

from quartiles.airflow import QuartilesTaskGroup, ReclusterRule, Route

PROJECT = Path(__file__).resolve().parents[1] / "dbt_project"
DBT = f"{shlex.quote(sys.executable)} -m dbt.cli.main"
#: With an address here, alerts are mailed through the connection smtp_default. They are in the task's log either way.
MAIL_TO = os.environ.get("FLIGHTS_MAIL_TO")

with DAG(
    "flights",
    doc_md=__doc__,
    schedule="@daily",
    start_date=datetime(2013, 2, 1, tzinfo=UTC),
    end_date=datetime(2014, 1, 1, tzinfo=UTC),
    catchup=True,
    default_args={"retries": 2, "retry_delay": timedelta(seconds=30)},
) as dag:
    departures = BashOperator(task_id="departures", bash_command=f"{DBT} run --select departures", cwd=str(PROJECT))

    departures >> QuartilesTaskGroup(
        "flights",
        project_dir=PROJECT,
        routes=[Route("mail", SmtpNotifier(to=MAIL_TO), severities=["warning", "critical"])] if MAIL_TO else [],
        recluster=ReclusterRule(drift_batches=7, param="recluster"),
    )
