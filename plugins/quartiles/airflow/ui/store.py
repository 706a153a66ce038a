"""The tab's end of `exchange`. This module alone reads Airflow's database, for which a plugin has no other interface.

The REST API would not do: on Airflow 3.1 it cannot give the latest XCom, and those who may trigger a DAG need not be
allowed to write Variables.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from airflow.models import DagModel, Variable
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from sqlalchemy import func, select

from quartiles.airflow.exchange import REPORT_KEY_PREFIX, StoredReport, queue_key


@dataclass(frozen=True)
class Found:
    subject: str
    run_id: str
    stored_at: datetime
    report: StoredReport


def subjects(dag_id: str, run_id: str | None = None) -> list[str]:
    """Those for which the DAG, or one run of it, has stored a report."""
    is_report = XComModel.key.startswith(REPORT_KEY_PREFIX, autoescape=True)
    with create_session() as session:
        keys = session.scalars(select(XComModel.key).where(is_report, *_of(dag_id, run_id)).distinct())
        return sorted(key.removeprefix(REPORT_KEY_PREFIX) for key in keys)


def latest_report(dag_id: str, subject: str, run_id: str | None = None) -> Found | None:
    """The time is found first, so that the database sorts no pages."""
    conditions = (XComModel.key == REPORT_KEY_PREFIX + subject, *_of(dag_id, run_id))
    with create_session() as session:
        time = session.scalar(select(func.max(XComModel.timestamp)).where(*conditions))
        query = select(XComModel.run_id, XComModel.timestamp, XComModel.value)
        row = session.execute(query.where(*conditions, XComModel.timestamp == time)).first()
    return Found(subject, row.run_id, row.timestamp, StoredReport.from_xcom(row.value)) if row else None


def queued_decisions(dag_id: str, subject: str) -> list[dict[str, Any]]:
    with create_session() as session:
        return _queue(session, queue_key(dag_id, subject))


def queue_decision(dag_id: str, subject: str, decision: dict[str, Any]) -> None:
    key = queue_key(dag_id, subject)
    with create_session() as session:
        # The lock on the DAG's row keeps two API servers from overwriting each other's decisions.
        session.execute(select(DagModel.dag_id).where(DagModel.dag_id == dag_id).with_for_update())
        description = "Decisions on alerts, made in the Quartiles tab. The DAG's next run records and removes them."
        Variable.set(key, [*_queue(session, key), decision], description, serialize_json=True, session=session)


def _queue(session: Any, key: str) -> list[dict[str, Any]]:
    variable = session.scalar(select(Variable).where(Variable.key == key))
    return json.loads(variable.val) if variable else []


def _of(dag_id: str, run_id: str | None) -> list[Any]:
    return [XComModel.dag_id == dag_id, *([XComModel.run_id == run_id] if run_id else [])]
