"""The journal: judged batches and their alerts, acknowledgements, mutes and deliveries. It is only appended to."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.regions import Region
from quartiles.warehouse.tables import Condition, Tables

#: Trino and BigQuery refuse a statement of over a million characters.
_STATEMENT_CHARACTERS = 300_000
_ENTRY_OVERHEAD = 900
_SAME_NAME = ("kind", "severity", "status", "version", "batch", "opened", "pattern", "label", "observed", "expected")


class Journal:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def read(self, entry: str, where: Sequence[Condition] = ()) -> list[dict[str, Any]]:
        """The entries of one kind, as plain values, with None for null."""
        frame = self._tables.select("journal", where=[("entry", "=", entry), *where])
        return [{str(name): _plain(value) for name, value in row.items()} for row in frame.to_dict("records")]

    def append(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Store all of `entries` or none. Each maps columns of the journal to values."""
        texts = [{name: str(value) for name, value in entry.items() if value is not None} for entry in entries]
        if texts:
            project, journal = self._tables.project, self._tables.definition.relation("journal")
            project.execute(project.macro("_append_entries", journal=journal, entries=texts))

    def last_judged(self) -> datetime | None:
        return _plain(self._tables.select("journal", ["max(batch) as batch"], [("entry", "=", "judged")]).iloc[0, 0])

    def alerts(self, since: datetime | None = None) -> list[Alert]:
        """Each alert as it stood in each batch from `since`, oldest first."""
        rows = self.read("alert", [("batch", ">=", since)] if since else [])
        return sorted(map(_alert, rows), key=lambda alert: (alert.batch, alert.opened, alert.id, not alert.is_open))

    def verdicts(self, since: datetime | None = None) -> list[Verdict]:
        alerts: dict[datetime, list[Alert]] = {}
        for alert in self.alerts(since):
            alerts.setdefault(alert.batch, []).append(alert)
        rows = sorted(self.read("judged", [("batch", ">=", since)] if since else []), key=lambda row: row["batch"])
        return [
            Verdict(r["batch"], int(r["version"]), int(r["row_count"]), tuple(alerts.get(r["batch"], ())), r["note"])
            for r in rows
        ]

    def record(self, verdicts: Iterable[Verdict]) -> None:
        """Store verdicts in order. A verdict and its alerts share a statement, so a kill never parts them."""
        pending: list[dict[str, Any]] = []
        size = 0
        for verdict in verdicts:
            judged = {"batch": verdict.batch, "version": verdict.version, "row_count": verdict.rows}
            entries = [{"entry": "judged", **judged, "note": verdict.note}, *map(alert_entry, verdict.alerts)]
            pending += entries
            size += sum(_ENTRY_OVERHEAD + len(entry.get("rows_sql", "")) for entry in entries)
            if size > _STATEMENT_CHARACTERS:
                self.append(pending)
                pending, size = [], 0
        self.append(pending)


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def region_to_json(region: Region) -> str:
    return json.dumps(dict(region.spans))


def region_from_json(text: str) -> Region:
    return Region(tuple((name, tuple(bands)) for name, bands in json.loads(text).items()))


def _plain(value: Any) -> Any:
    if pd.isna(value):
        return None
    return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value


def alert_entry(alert: Alert) -> dict[str, Any]:
    return {
        **{name: getattr(alert, name) for name in _SAME_NAME},
        "entry": "alert",
        "alert_id": alert.id,
        "group_key": alert.group,
        "region": region_to_json(alert.region),
        "rows_sql": alert.sql,
        "slice": json.dumps(alert.where) if alert.where else None,
        "note": alert.note,
        "recorded_by": alert.by,
        "memory": json.dumps(alert.memory),
    }


def _alert(row: dict[str, Any]) -> Alert:
    whole_numbers = {name: int(row[name]) for name in ("version", "observed")}
    return Alert(
        **{name: row[name] for name in _SAME_NAME} | whole_numbers,
        id=row["alert_id"],
        group=row["group_key"],
        region=region_from_json(row["region"]),
        sql=row["rows_sql"] or "",
        where=json.loads(row["slice"] or "null"),
        note=row["note"],
        by=row["recorded_by"],
        memory=json.loads(row["memory"]),
    )
