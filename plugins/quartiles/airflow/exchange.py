"""What tasks and the tab hand each other through Airflow's database, which every executor can reach.

A task stores its report in an XCom. The tab queues people's decisions on alerts in a Variable, for the next task to
write to the journal. Both are named after a *subject*: a segmentation, with its target if the task names one.
"""

import base64
import gzip
from dataclasses import dataclass
from typing import Any

REPORT_KEY_PREFIX = "quartiles_report."


def subject_of(segmentation: str, target: str | None) -> str:
    return f"{segmentation}.{target}" if target else segmentation


def queue_key(dag_id: str, subject: str) -> str:
    return f"quartiles_triage__{dag_id}__{subject}"


@dataclass(frozen=True)
class StoredReport:
    page: str
    #: The open alerts as JSON, the most harmful first.
    alerts: list[dict[str, Any]]

    def to_xcom(self) -> dict[str, Any]:
        return {"alerts": self.alerts, "page": base64.b64encode(gzip.compress(self.page.encode())).decode()}

    @classmethod
    def from_xcom(cls, value: dict[str, Any]) -> "StoredReport":
        return cls(gzip.decompress(base64.b64decode(value["page"])).decode(), value["alerts"])
