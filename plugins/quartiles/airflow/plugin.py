"""The report as a tab of each DAG and run. Every Airflow process imports this, so the app loads later."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


async def _app(scope: Any, receive: Any, send: Any) -> None:
    from quartiles.airflow.ui.app import app

    await app(scope, receive, send)


class QuartilesPlugin(AirflowPlugin):
    name = "quartiles"
    fastapi_apps = [{"name": "Quartiles", "app": _app, "url_prefix": "/quartiles"}]  # noqa: RUF012
    # The link is relative to the UI's base, which need not be the server's root.
    external_views = [  # noqa: RUF012
        {"name": "Quartiles", "href": "quartiles/dags/{DAG_ID}", "destination": "dag", "url_route": "quartiles"},
        {
            "name": "Quartiles",
            "href": "quartiles/dags/{DAG_ID}?run_id={RUN_ID}",
            "destination": "dag_run",
            "url_route": "quartiles-run",
        },
    ]
