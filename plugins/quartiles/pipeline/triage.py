"""What people do with alerts: list them, acknowledge one, or mute a pattern for a time."""

from dataclasses import dataclass
from datetime import datetime

from quartiles.core.alerts import Alert
from quartiles.core.regions import Region, pattern_region
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.journal import region_from_json, region_to_json, utc_now


@dataclass(frozen=True)
class Mute:
    """It keeps the pattern's region, by attribute name, so it still means the same after a change of definition."""

    pattern: str
    region: Region
    until: datetime

    def covers(self, alert: Alert) -> bool:
        return alert.batch < self.until and alert.region.within(self.region)


@dataclass(frozen=True)
class Listed:
    """An alert as it stood in its latest batch."""

    alert: Alert
    is_acknowledged: bool
    is_muted: bool


def list_alerts(segmentation: Segmentation) -> list[Listed]:
    """Every alert, the latest first."""
    latest = {alert.id: alert for alert in segmentation.journal.alerts()}
    seen, muting = acknowledged_ids(segmentation), mutes(segmentation)
    alerts = sorted(latest.values(), key=lambda alert: (alert.batch, alert.opened), reverse=True)
    return [Listed(alert, alert.id in seen, any(mute.covers(alert) for mute in muting)) for alert in alerts]


def acknowledged_ids(segmentation: Segmentation) -> set[str]:
    return {row["alert_id"] for row in segmentation.journal.read("acknowledged")}


def acknowledge(segmentation: Segmentation, alert_id: str, note: str | None = None) -> None:
    if not segmentation.journal.read("alert", [("alert_id", "=", alert_id)]):
        raise InputError(f"{segmentation.name} has no alert {alert_id!r}. `quartiles alerts --all` lists their ids.")
    entry = {"entry": "acknowledged", "alert_id": alert_id, "note": note, "recorded_at": utc_now()}
    segmentation.journal.append([entry])


def mutes(segmentation: Segmentation) -> list[Mute]:
    """The latest mute of each pattern."""
    rows = sorted(segmentation.journal.read("muted"), key=lambda row: row["recorded_at"])
    latest = {row["region"]: row for row in rows}
    return [Mute(row["pattern"], region_from_json(region), row["muted_until"]) for region, row in latest.items()]


def mute(segmentation: Segmentation, pattern: str, until: datetime, note: str | None = None) -> None:
    """Send no alert that lies within `pattern` for batches before `until`. This replaces the pattern's last mute."""
    region = region_to_json(pattern_region(segmentation.tables.grid(), pattern))
    entry = {"entry": "muted", "pattern": pattern, "region": region, "muted_until": until, "note": note}
    segmentation.journal.append([{**entry, "recorded_at": utc_now()}])
