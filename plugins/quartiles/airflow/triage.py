"""A task's end of the queue of decisions that people made in the tab."""

from typing import Any

from airflow.sdk import Variable

from quartiles.airflow.exchange import queue_key


def queued_decisions(dag_id: str, subject: str) -> list[dict[str, Any]]:
    return Variable.get(queue_key(dag_id, subject), default=[], deserialize_json=True)


def remove_decisions(dag_id: str, subject: str, written: list[dict[str, Any]]) -> None:
    """Keep only what was queued while the task ran."""
    if not written:
        return
    if later := [decision for decision in queued_decisions(dag_id, subject) if decision not in written]:
        Variable.set(queue_key(dag_id, subject), later, serialize_json=True)
    else:
        Variable.delete(queue_key(dag_id, subject))
