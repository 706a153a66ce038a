"""Addresses of the report on the API server."""

from typing import Any
from urllib.parse import quote

from airflow.sdk import BaseOperatorLink


class ReportLink(BaseOperatorLink):
    """A button on a task's page."""

    name = "Quartiles report"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return operator.report_url or ""


def dag_url(task_instance: Any) -> str:
    """The address of the DAG's reports. A worker knows the API server's from the `base_url` of `[api]`."""
    root = task_instance.log_url.partition(f"/dags/{task_instance.dag_id}/runs/")[0]
    return f"{root}/quartiles/dags/{quote(task_instance.dag_id)}"
