"""Alerts, and the verdict on a batch."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, get_args

from quartiles.core.regions import Region

if TYPE_CHECKING:
    from quartiles.core.findings import Finding

Kind = Literal[
    "new_cluster",
    "rare_cluster",
    "vanished_cluster",
    "share_shift",
    "boundary_drift",
    "volume",
    "duplicates",
    "restated",
    "watched",
]
Severity = Literal["info", "warning", "critical"]
#: `resolved`: the data is right again. `accepted`: the change is the new normal.
Status = Literal["opened", "ongoing", "resolved", "accepted"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


@dataclass(frozen=True)
class Restatement:
    """How the source differs from the record of the batches that were judged."""

    #: The count of the record that it was compared with.
    build_id: str
    #: The judged batches that have changed, in order.
    batches: tuple[datetime, ...] = ()
    #: The rows that the source has gained, or if negative lost, in batches that are too old to be read again.
    older_rows: int = 0
    #: Whether most of the recent batches changed at once, as after a deploy. New batches then share the change.
    is_widespread: bool = False

    @property
    def stands(self) -> bool:
        """Whether anything still differs."""
        return bool(self.batches or self.older_rows)


@dataclass(frozen=True)
class Tracking:
    """What the monitor needs of an alert to judge later batches."""

    #: What opened it. Later batches are held to its expectation.
    opening: "Finding"
    #: What this event found. Its `rows` are those that the alert's query selects.
    latest: "Finding"
    #: The last batch that was found wrong. A mend to it ends the alert.
    last_wrong: datetime
    restatement: Restatement | None = None


@dataclass(frozen=True)
class Alert:
    """One event in the life of an alert. It keeps its `id` and `kind` to its end, and its severity can only rise.

    An alert that has ended never opens again. One batch can have several events, if it was judged again.
    """

    id: str
    kind: Kind
    severity: Severity
    status: Status
    version: int
    batch: datetime
    opened: datetime
    region: Region
    pattern: str | None
    label: str
    #: The rows that `sql` selects, and how many the record led one to expect.
    observed: int
    expected: float
    group: str | None = None
    #: The slice that holds the misplaced rows, as {column: value as text}.
    where: dict[str, str | None] | None = None
    #: How the alert ended, in words, where its status does not say all.
    note: str | None = None
    #: The person who accepted it.
    by: str | None = None
    #: Filled in by the pipeline, which knows the source.
    sql: str = ""
    #: The latest revision of the record when this event was made.
    revision: int = 0
    state: Tracking | None = field(default=None, repr=False)

    @property
    def is_open(self) -> bool:
        return self.status in ("opened", "ongoing")

    @property
    def headline(self) -> str:
        return self.label.partition("\n")[0]

    @property
    def finding(self) -> "Finding | None":
        return self.state.latest if self.state else None

    @property
    def restatement(self) -> Restatement | None:
        return self.state.restatement if self.state else None

    @property
    def since(self) -> datetime:
        """The first batch that the alert is about."""
        return min((self.opened, *(self.restatement.batches if self.restatement else ())))

    @property
    def misplaced_rows(self) -> float:
        return max(abs(self.observed - self.expected), self.finding.misplaced if self.finding else 0)

    def to_json(self) -> dict[str, Any]:
        plain = ("id", "kind", "severity", "status", "version", "pattern", "label", "observed", "expected", "group")
        return {
            **{name: getattr(self, name) for name in plain},
            "batch": batch_text(self.batch),
            "opened": batch_text(self.opened),
            "region": {name: list(bands) for name, bands in self.region.spans},
            "where": self.where,
            "note": self.note,
            "sql": self.sql,
        }


@dataclass(frozen=True)
class Verdict:
    batch: datetime
    version: int
    rows: int
    alerts: tuple[Alert, ...] = ()
    #: Set where the batch could not be judged in full, such as with too little history.
    note: str | None = None
    #: The latest revision of the record when the batch was judged.
    revision: int = 0
    #: Whether this follows an earlier verdict, or none was due, and the source has changed.
    is_repeat: bool = False

    def to_json(self) -> dict[str, Any]:
        alerts = [alert.to_json() for alert in self.alerts]
        return {"batch": batch_text(self.batch), "rows": self.rows, "alerts": alerts, "note": self.note}


def lives(events: Iterable[Alert]) -> dict[str, list[Alert]]:
    """By id, each alert's events in the order given."""
    by_id: dict[str, list[Alert]] = {}
    for event in events:
        by_id.setdefault(event.id, []).append(event)
    return by_id


def batch_text(batch: datetime) -> str:
    """An ISO date, or an ISO time where the batch does not start at midnight."""
    return batch.isoformat().removesuffix("T00:00:00")
