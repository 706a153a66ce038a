"""What people do with alerts: list them, acknowledge or accept one, or mute some for a time.

Each action takes a `note`, the person it was done `by`, and the time `at` which they asked for it. An action that
the journal already holds from that person and time is not stored again, so a queued request may be applied twice.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from quartiles.core.alerts import KINDS, Alert, batch_text
from quartiles.core.regions import Region, pattern_region
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.journal import (
    alert_entry,
    region_from_json,
    region_to_json,
    slice_columns,
    stored_slice,
    utc_now,
)


@dataclass(frozen=True)
class Mute:
    """It covers the alerts that match all that it names: a pattern, a kind and a slice.

    It keeps the pattern's region, by attribute name, so it still means the same after a change of definition.
    """

    pattern: str | None
    region: Region
    until: datetime
    since: datetime | None = None
    kind: str | None = None
    where: Mapping[str, str | None] | None = None
    by: str | None = None

    def covers(self, alert: Alert) -> bool:
        return (
            (self.since or datetime.min) <= alert.batch < self.until
            and alert.region.within(self.region)
            and self.kind in (None, alert.kind)
            and (self.where or {}).items() <= (alert.where or {}).items()
        )

    @property
    def words(self) -> str:
        """Such as `volume alerts where store = north are muted from 2024-12-24 until 2024-12-27`."""
        parts = [f"{self.kind} alerts" if self.kind else "Alerts"]
        parts += [f"within {self.pattern}"] if self.pattern else []
        parts += [f"where {column} = {value}" for column, value in (self.where or {}).items()]
        parts += ["are muted", *([f"from {batch_text(self.since)}"] if self.since else [])]
        return f"{' '.join(parts)} until {batch_text(self.until)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "pattern": self.pattern,
            "kind": self.kind,
            "where": self.where,
            "from": batch_text(self.since) if self.since else None,
            "until": batch_text(self.until),
            "by": self.by,
        }


@dataclass(frozen=True)
class Listed:
    """An alert's latest event."""

    alert: Alert
    is_acknowledged: bool
    is_muted: bool

    def to_json(self) -> dict[str, Any]:
        return {**self.alert.to_json(), "acknowledged": self.is_acknowledged, "muted": self.is_muted}


def list_alerts(segmentation: Segmentation) -> list[Listed]:
    """Every alert, the latest first."""
    latest = {alert.id: alert for alert in segmentation.journal.alerts()}
    seen, muting = acknowledged_ids(segmentation), mutes(segmentation)
    alerts = sorted(latest.values(), key=lambda alert: (alert.batch, alert.opened), reverse=True)
    return [Listed(alert, alert.id in seen, any(mute.covers(alert) for mute in muting)) for alert in alerts]


def acknowledged_ids(segmentation: Segmentation) -> set[str]:
    return {row["alert_id"] for row in segmentation.journal.read("acknowledged")}


def acknowledge(
    segmentation: Segmentation,
    alert_id: str,
    note: str | None = None,
    *,
    by: str | None = None,
    at: datetime | None = None,
) -> None:
    """Record that someone has seen an alert."""
    _latest_event(segmentation, segmentation.journal.alerts(), alert_id)
    _store_once(segmentation, {"entry": "acknowledged", "alert_id": alert_id, "note": note}, by, at)


def accept(
    segmentation: Segmentation,
    alert_id: str,
    note: str | None = None,
    *,
    by: str | None = None,
    at: datetime | None = None,
) -> None:
    """End an open alert, and take its change as the new normal. Accepting it again changes nothing."""
    # A run that stores a verdict in the same moment comes first, and then the alert is read again.
    while True:
        judgements = segmentation.journal.judgements()
        alert = _latest_event(segmentation, judgements.alerts, alert_id)
        if alert.status == "accepted":
            return
        if alert.status == "resolved":
            raise InputError(f"The alert {alert_id} resolved on {batch_text(alert.batch)}: there is nothing to accept.")
        if alert.kind == "watched":
            raise InputError(f"The alert {alert_id} is on a limit that the definition sets. Change that, or mute it.")
        entry = alert_entry(replace(alert, status="accepted", note=note, by=by))
        if segmentation.journal.take_step([{**entry, "recorded_at": at or utc_now()}], after=judgements.step):
            return


def mutes(segmentation: Segmentation) -> list[Mute]:
    """The mutes that no later one has replaced."""
    rows = sorted(segmentation.journal.read("muted"), key=lambda row: row["recorded_at"])
    latest = {
        (row["region"], row["kind"], row["slice_column"], row["slice_value"], row["muted_from"]): row for row in rows
    }
    return [
        Mute(
            pattern=row["pattern"],
            region=region_from_json(row["region"]),
            until=row["muted_until"],
            since=row["muted_from"],
            kind=row["kind"],
            where=stored_slice(row),
            by=row["recorded_by"],
        )
        for row in latest.values()
    ]


def mute(
    segmentation: Segmentation,
    pattern: str | None,
    until: datetime,
    note: str | None = None,
    *,
    since: datetime | None = None,
    kind: str | None = None,
    where: Mapping[str, str | None] | None = None,
    by: str | None = None,
    at: datetime | None = None,
) -> None:
    """Send no alert within `pattern`, of `kind` and in the slice `where`, for batches from `since` and before `until`.

    This replaces an earlier mute that differs only in its end, so an end in the past lifts that one.
    """
    if kind is not None and kind not in KINDS:
        raise InputError(f"{kind!r} is no kind of alert. The kinds are {', '.join(KINDS)}.")
    region = pattern_region(segmentation.tables.grid(), pattern) if pattern is not None else Region()
    entry = {
        "entry": "muted",
        "pattern": pattern,
        "region": region_to_json(region),
        "kind": kind,
        **slice_columns(_known_slice(segmentation, where or {})),
        "muted_from": since,
        "muted_until": until,
        "note": note,
    }
    is_lifting = any(own.since == since for own in mutes(segmentation))
    if since and until <= since and not is_lifting:
        raise InputError(f"The mute would end on {batch_text(until)}, before it starts on {batch_text(since)}.")
    _store_once(segmentation, entry, by, at)


def _known_slice(segmentation: Segmentation, where: Mapping[str, str | None]) -> dict[str, str | None]:
    """`where` with its column spelled as in the definition, which is how alerts name it."""
    columns = {column.lower(): column for column in segmentation.definition.settings["slices"]}
    if len(where) > 1:
        raise InputError("An alert names one slice, so a mute takes one column and one value.")
    for column in where:
        if column.lower() not in columns:
            known = ", ".join(columns.values()) or "none"
            raise InputError(f"{column!r} is not among the slices of {segmentation.name}. It has: {known}.")
    return {columns[column.lower()]: value for column, value in where.items()}


def _latest_event(segmentation: Segmentation, alerts: list[Alert], alert_id: str) -> Alert:
    events = [alert for alert in alerts if alert.id == alert_id]
    if not events:
        raise InputError(f"{segmentation.name} has no alert {alert_id!r}. `quartiles alerts --all` lists their ids.")
    return events[-1]


def _store_once(segmentation: Segmentation, entry: dict[str, Any], by: str | None, at: datetime | None) -> None:
    entry = {**entry, "recorded_by": by, "recorded_at": at or utc_now()}
    if not any(entry.items() <= row.items() for row in segmentation.journal.read(entry["entry"])):
        segmentation.journal.append([entry])
