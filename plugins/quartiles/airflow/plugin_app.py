"""The plugin's pages. Airflow leaves a plugin's app open to anyone, so this one checks the DAG's permission."""

import asyncio
from typing import Any

from airflow.api_fastapi.core_api.security import requires_access_dag
from airflow.configuration import conf
from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from quartiles.airflow.plugin_render import render_in_child
from quartiles.airflow.plugin_tasks import find_segmentations, locate
from quartiles.errors import InputError, RunError
from quartiles.report.layout import fill

app = FastAPI(openapi_url=None, dependencies=[Depends(requires_access_dag("GET"))])
#: Each report is a process that parses a dbt project.
_renderers = asyncio.Semaphore(2)


@app.get("/dags/{dag_id}")
async def dag_page(dag_id: str) -> HTMLResponse:
    """The report of the DAG's one segmentation, or links to those of several."""
    tasks = await run_in_threadpool(find_segmentations, dag_id)
    if len(tasks) == 1:
        return await report_page(dag_id, next(iter(tasks)))
    if not tasks:
        return _notice("No segmentation", f"{dag_id} has no quartiles task.", 404)
    return _notice(
        "Segmentations", f"{dag_id} has {len(tasks)}.", 200, [(f"./{dag_id}/{t}", n) for t, n in tasks.items()]
    )


@app.get("/dags/{dag_id}/{task_id}")
async def report_page(dag_id: str, task_id: str) -> HTMLResponse:
    if not _is_allowed():
        return _notice(
            "The report is turned off",
            "It would run the DAG's dbt project on the API server. If the authors of DAGs may do that, "
            "an administrator can set AIRFLOW__QUARTILES__REPORT_PAGE=true there.",
            403,
        )
    try:
        if (place := await run_in_threadpool(locate, dag_id, task_id)) is None:
            return _notice("No segmentation", f"{dag_id} has no quartiles task called {task_id}.", 404)
        async with _renderers:
            return _page(await render_in_child(place), 200)
    except (InputError, RunError) as error:
        return _notice("No report", str(error), 409 if isinstance(error, InputError) else 503)


def _is_allowed() -> bool:
    """A dbt project is code. Under LocalExecutor, a DAG's code already runs with Airflow's own settings."""
    return conf.getboolean("quartiles", "report_page", fallback=conf.get("core", "executor") == "LocalExecutor")


def _notice(title: str, words: str, status: int, links: Any = ()) -> HTMLResponse:
    return _page(fill("notice.html", title=title, words=words, links=links), status)


def _page(html: str, status: int) -> HTMLResponse:
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})
