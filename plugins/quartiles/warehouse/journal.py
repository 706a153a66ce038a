"""The journal: judged batches and their alerts, acknowledgements, mutes and deliveries. It is only appended to."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from quartiles.core.alerts import Alert, Restatement, Tracking, Verdict
from quartiles.core.findings import Finding
from quartiles.core.regions import Region
from quartiles.warehouse.tables import Condition, Tables

#: Trino and BigQuery refuse a statement of over a million characters, and each engine limits the depth of a union.
_STATEMENT_CHARACTERS, _STATEMENT_ENTRIES = 300_000, 200
_SAME_NAME = ("kind", "severity", "status", "version", "batch", "opened", "pattern", "label", "observed", "expected")
#: The entries of a first verdict on a batch, and of a later one.
_VERDICTS = ("judged", "judged_again")

Row = dict[str, Any]


@dataclass(frozen=True)
class Judgements:
    """All that the journal holds of verdicts and alerts, as it stood at one moment."""

    #: In the order in which they were given, and without their alerts.
    verdicts: list[Verdict]
    #: Every event of every alert, in the order in which they happened.
    alerts: list[Alert]
    #: The number of the last write. The next takes the number after it.
    step: int

    @property
    def last_judged(self) -> datetime | None:
        return max((verdict.batch for verdict in self.verdicts), default=None)


class Journal:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def read(self, entry: str | Sequence[str], where: Sequence[Condition] = ()) -> list[Row]:
        """The entries of one kind or of several, as plain values, with None for null."""
        frame = self._tables.select(
            "journal", where=[("entry", "=" if isinstance(entry, str) else "in", entry), *where]
        )
        values = frame.to_numpy(dtype=object)
        values = np.where(pd.isna(values), np.array(None), values)
        return [dict(zip(frame.columns, map(_plain, row), strict=True)) for row in values]

    def append(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Store all of `entries` or none. Each maps columns of the journal to values."""
        texts = [{name: str(value) for name, value in entry.items() if value is not None} for entry in entries]
        if texts:
            self._tables.append("journal", self._tables.project.calls.journal_entries(entries=texts))

    def judgements(self) -> Judgements:
        # Where an engine has no lock, two runs can store one step, until the later one takes its rows back.
        rows = sorted(self.read([*_VERDICTS, "alert"]), key=lambda row: row["written_at"] or datetime.min)
        written = {row["step"]: row["written_at"] for row in reversed(rows)}
        rows = [row for row in rows if row["step"] is None or row["written_at"] == written[row["step"]]]
        rows.sort(
            key=lambda row: (row["step"] or 0, row["batch"], row["opened"] or row["batch"], row["alert_id"] or "")
        )
        verdicts = [_verdict(row) for row in rows if row["entry"] != "alert"]
        alerts = _alerts((row for row in rows if row["entry"] == "alert"), {own.batch: own.rows for own in verdicts})
        return Judgements(verdicts, alerts, int(max((row["step"] or 0 for row in rows), default=0)))

    def last_judged(self) -> datetime | None:
        found = self._tables.select("journal", ["max(batch) as batch"], [("entry", "in", _VERDICTS)]).iloc[0, 0]
        return None if pd.isna(found) else _plain(found)

    def alerts(self, since: datetime | None = None) -> list[Alert]:
        """Every event in a batch from `since`, in the order in which they happened."""
        return [alert for alert in self.judgements().alerts if alert.batch >= (since or datetime.min)]

    def verdicts(self, since: datetime | None = None) -> list[Verdict]:
        """The latest verdict on each batch from `since`, with each alert as it last stood in that batch."""
        judgements = self.judgements()
        alerts: dict[datetime, dict[str, Alert]] = {}
        for alert in judgements.alerts:
            alerts.setdefault(alert.batch, {})[alert.id] = alert
        latest = {own.batch: own for own in judgements.verdicts if own.batch >= (since or datetime.min)}
        return [replace(latest[batch], alerts=tuple(alerts.get(batch, {}).values())) for batch in sorted(latest)]

    def record(self, verdicts: Iterable[Verdict], after: int | None = None) -> bool:
        """Store verdicts that were reached when the journal's last step was `after` (by default, its last now).

        A verdict and its alerts share a statement, so a kill never parts them. If another run or a person has taken
        a step meanwhile, this stops and returns False: the verdicts rest on a state that is out of date.
        """
        for entries in _statements(verdicts):
            after = self.judgements().step if after is None else after
            if not self.take_step(entries, after):
                return False
            after += 1
        return True

    def take_step(self, entries: Sequence[Mapping[str, Any]], after: int) -> bool:
        """Store `entries` as the step that follows `after`, unless another write has taken it. Say whether it did."""
        now = utc_now()
        self.append({"recorded_at": now, **entry, "step": after + 1} for entry in entries)
        mine = [("step", "=", after + 1), ("recorded_at", "=", entries[0].get("recorded_at", now))]
        return not self._tables.select("journal", ["step"], mine, distinct=True).empty


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def region_to_json(region: Region) -> str:
    return json.dumps(dict(region.spans))


def region_from_json(text: str) -> Region:
    return Region(tuple((name, tuple(bands)) for name, bands in json.loads(text).items()))


def slice_columns(where: Mapping[str, str | None] | None) -> Row:
    """The journal's columns for a slice."""
    column, value = next(iter(where.items())) if where else (None, None)
    return {"slice_column": column, "slice_value": value}


def stored_slice(row: Row) -> dict[str, str | None] | None:
    return {row["slice_column"]: row["slice_value"]} if row["slice_column"] else None


def alert_entry(alert: Alert) -> Row:
    return {
        **{name: getattr(alert, name) for name in (*_SAME_NAME, "note", "since", "revision")},
        **slice_columns(alert.where),
        "entry": "alert",
        "alert_id": alert.id,
        "group_key": alert.group,
        "region": region_to_json(alert.region),
        "rows_sql": alert.sql,
        "memory": json.dumps(asdict(alert.state), default=str) if alert.state else None,
        "recorded_by": alert.by,
    }


def _statements(verdicts: Iterable[Verdict]) -> Iterator[list[Row]]:
    pending: list[Row] = []
    size = 0
    for verdict in verdicts:
        judged = {name: getattr(verdict, name) for name in ("batch", "version", "note", "revision")}
        entry = {"entry": _VERDICTS[verdict.is_repeat], "row_count": verdict.rows, **judged}
        entries = [entry, *map(alert_entry, verdict.alerts)]
        # Within a step, an alert's events are ordered by their batches.
        is_second = bool(pending) and pending[-1]["batch"] == verdict.batch
        if is_second or size > _STATEMENT_CHARACTERS or len(pending) > _STATEMENT_ENTRIES:
            yield pending
            pending, size = [], 0
        pending += entries
        size += len(str(entries))
    if pending:
        yield pending


def _plain(value: Any) -> Any:
    return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value


def _verdict(row: Row) -> Verdict:
    revision, is_repeat = int(row["revision"] or 0), row["entry"] != "judged"
    return Verdict(row["batch"], int(row["version"]), int(row["row_count"]), (), row["note"], revision, is_repeat)


def _alerts(rows: Iterable[Row], batch_rows: Mapping[datetime, int]) -> list[Alert]:
    alerts: list[Alert] = []
    latest: dict[str, Alert] = {}
    for row in rows:
        alert = Alert(
            **{name: row[name] for name in _SAME_NAME} | {name: int(row[name]) for name in ("version", "observed")},
            id=row["alert_id"],
            group=row["group_key"],
            region=region_from_json(row["region"]),
            where=stored_slice(row),
            note=row["note"],
            by=row["recorded_by"],
            sql=row["rows_sql"] or "",
            revision=int(row["revision"] or 0),
        )
        if row["step"] is None:
            alert = _from_format_1(alert, latest.get(alert.id), batch_rows.get(alert.batch, 0))
        elif row["memory"]:
            alert = replace(alert, state=_tracking(json.loads(row["memory"])))
        alerts.append(alert)
        latest[alert.id] = alert
    return alerts


def _tracking(stored: Row) -> Tracking:
    restatement = None
    if found := stored["restatement"]:
        restatement = Restatement(**found | {"batches": tuple(map(datetime.fromisoformat, found["batches"]))})
    opening, latest = (Finding.from_json(stored[name]) for name in ("opening", "latest"))
    return Tracking(opening, latest, datetime.fromisoformat(stored["last_wrong"]), restatement)


def _from_format_1(alert: Alert, before: Alert | None, rows: int) -> Alert:
    """Format 1 stored only a region and its rows. It also said `resolved` of a change that had lasted."""
    finding = Finding.of_region(
        alert.kind, alert.severity, alert.version, alert.region, alert.observed, alert.expected, rows
    )
    finding = replace(finding, label=alert.label)
    state = Tracking(finding, finding, alert.batch)
    if before and before.state:
        is_same_place = (before.state.opening.version, before.state.opening.rows) == (finding.version, finding.rows)
        opening = before.state.opening if is_same_place or not alert.is_open else finding
        state = Tracking(opening, finding, alert.batch if alert.is_open else before.batch)
    has_lasted = not alert.is_open and "now taken as normal" in alert.label
    return replace(alert, state=state, status="accepted" if has_lasted else alert.status)
