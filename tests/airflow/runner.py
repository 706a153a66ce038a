"""Running a DAG file in this process, with Airflow's own `dag.test`."""

import runpy
import textwrap
import uuid
from dataclasses import dataclass
from datetime import UTC
from typing import Any

_HEAD = """
import os
from datetime import datetime, timedelta

from airflow.providers.slack.notifications.slack_webhook import SlackWebhookNotifier
from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

from quartiles.airflow import *

MAIL = SmtpNotifier(to="team@example.com")
SLACK = SlackWebhookNotifier(text="{{ digest }}")
"""
#: Added to the end of any DAG file, this has its quartiles tasks start the tests' quick command.
QUICK = """
import os

for each in dag.tasks:
    if hasattr(each, "executable"):
        each.executable = os.environ["TEST_EXECUTABLE"]
"""


def dag_file(dag_id, project_dir, tasks, arguments="schedule='@daily'"):
    """The text of a DAG file, in which `tasks` can use PROJECT, MAIL, SLACK and all that the provider exports."""
    defaults = "default_args={'retry_delay': timedelta(0), 'executable': os.environ.get('TEST_EXECUTABLE')}"
    return (
        f"{_HEAD}PROJECT = {str(project_dir)!r}\n\n"
        f"with DAG({dag_id!r}, {defaults}, {arguments}) as dag:\n" + textwrap.indent(textwrap.dedent(tasks), "    ")
    )


@dataclass
class Finished:
    run: Any

    @property
    def states(self):
        """Each task's state, by its name within its group."""
        return {ti.task_id.rpartition(".")[2]: ti.state for ti in self.run.get_task_instances()}

    def task(self, name):
        return next(ti for ti in self.run.get_task_instances() if ti.task_id.rpartition(".")[2] == name)

    def xcom(self, name, key="return_value"):
        return self.task(name).xcom_pull(self.task(name).task_id, key=key)

    def events(self, asset):
        """The `extra` of each event that this run gave an asset."""
        from airflow.models.asset import AssetEvent
        from airflow.utils.session import create_session

        with create_session() as session:
            events = session.query(AssetEvent).filter_by(source_dag_id=self.run.dag_id, source_run_id=self.run.run_id)
            return [event.extra for event in events.order_by(AssetEvent.id) if event.asset.name == asset]


class DagRunner:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def define(self, project_dir, tasks, **options):
        return self.load(dag_file(f"dag_{uuid.uuid4().hex[:8]}", project_dir, tasks, **options))

    def load(self, text):
        path = self.folder / f"{uuid.uuid4().hex[:8]}.py"
        path.write_text(text, encoding="utf-8")
        return runpy.run_path(str(path))["dag"]

    def run(self, dag, time, **conf):
        return Finished(dag.test(logical_date=time and time.replace(tzinfo=UTC), run_conf=conf))
