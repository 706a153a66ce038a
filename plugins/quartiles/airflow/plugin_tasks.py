"""Finding a DAG's segmentations in Airflow's database. Nothing in a request can name a folder or a connection."""

from pathlib import Path
from typing import Any

from airflow.exceptions import AirflowNotFoundException
from airflow.models import Connection, TaskInstance
from airflow.models.renderedtifields import RenderedTaskInstanceFields
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from sqlalchemy import select

from quartiles.airflow.environment import connection_variables
from quartiles.airflow.plugin_render import Place
from quartiles.errors import InputError

_FIELDS = ("segmentation", "project_dir", "profiles_dir", "target", "conn_id", "env")


def find_segmentations(dag_id: str) -> dict[str, str]:
    """For each segmentation, one of its tasks and its name."""
    first: dict[str, Any] = {}
    for task in _tasks(dag_id):
        first.setdefault(repr([getattr(task, field, None) for field in _FIELDS[:4]]), task)
    return {task.task_id: str(getattr(task, "segmentation", task.task_id)) for task in first.values()}


def locate(dag_id: str, task_id: str) -> Place | None:
    task = next((task for task in _tasks(dag_id) if task.task_id == task_id), None)
    if task is None:
        return None
    fields: dict[str, Any] = {field: getattr(task, field, None) for field in _FIELDS}
    if templated := [field for field, value in fields.items() if "{{" in str(value) or "{%" in str(value)]:
        rendered = _last_rendered(dag_id, task_id)
        fields |= {field: rendered.get(field) for field in templated}
    folder, profiles = Path(task.dag.fileloc).parent, fields["profiles_dir"]
    variables = _connection(fields["conn_id"]) if fields["conn_id"] else {}
    return Place(
        name=fields["segmentation"],
        project_dir=str(folder / fields["project_dir"]),
        profiles_dir=str(folder / profiles) if profiles else None,
        target=fields["target"] or None,
        variables=variables | {name: str(value) for name, value in (fields["env"] or {}).items()},
    )


def _tasks(dag_id: str) -> list[Any]:
    """Known by their fields, so that a user's subclass counts too. A mapped task has no one segmentation."""
    dag = SerializedDagModel.get_dag(dag_id)
    tasks = sorted(dag.tasks, key=lambda task: len(task.upstream_task_ids)) if dag else []
    return [task for task in tasks if set(_FIELDS) <= set(task.template_fields) and not task.is_mapped]


def _last_rendered(dag_id: str, task_id: str) -> dict[str, Any]:
    started = TaskInstance.start_date
    query = select(TaskInstance).filter_by(dag_id=dag_id, task_id=task_id).where(started.is_not(None))
    with create_session() as session:
        last = session.scalars(query.order_by(started.desc()).limit(1)).first()
        rendered = last and RenderedTaskInstanceFields.get_templated_fields(last, session=session)
    if not rendered:
        raise InputError(f"The settings of {task_id} are templates. The report can be shown once the task has run.")
    return rendered


def _connection(conn_id: str) -> dict[str, str]:
    try:
        return connection_variables(Connection.get_connection_from_secrets(conn_id))
    except AirflowNotFoundException:
        raise InputError(f"The API server has no connection called {conn_id!r}.") from None
