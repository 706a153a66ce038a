"""Alerts open, go on and resolve."""

from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np

from quartiles.core.alerts import Alert, Severity, Status
from quartiles.core.grid import Attribute
from quartiles.core.labels import region_label
from quartiles.core.regions import Region, region_pattern
from quartiles.monitor.causes import overlap
from quartiles.monitor.findings import Finding
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.surprise import assess
from quartiles.monitor.tables import Tables
from quartiles.monitor.window import Window

#: An open alert's own region is one test and not a scan, so this p-value is enough to keep it open.
STILL_ODD = 0.01
#: A finding this many times as strong as an open alert on the same attribute is a new cause.
ESCALATION = 4.0
#: An alert is critical when this share of the batch is out of place.
CRITICAL_SHARE = 0.2


class Ledger:
    """The alert events of one batch. Each method settles one sort of open alert and opens new ones."""

    def __init__(self, lookup: Lookup, window: Window, group: str | None) -> None:
        self.lookup, self.grid, self.window, self.group = lookup, lookup.grid, window, group
        self.events: list[Alert] = []
        self.open: list[Alert] = []
        for alert in {alert.id: alert for alert in window.past}.values():
            if alert.status == "resolved":
                continue
            region = self._carried(alert)
            if region is None:
                whole = Finding(alert.kind, Region(), window.rows, window.rows)
                self._record(whole, "resolved", alert, label=f"{alert.label}; the definition has changed")
            else:
                self.open.append(replace(alert, region=region))

    def settle_shifts(self, causes: list[Finding], findings: list[Finding]) -> None:
        """`causes` may open alerts. The weaker `findings` can only keep one open."""
        for alert in self.open:
            if "age" not in alert.memory or alert.kind == "volume":
                continue
            own = self._retest(alert)
            if self.window.has_lasted(alert):
                self._record(replace(own, remark="now taken as normal"), "resolved", alert)
                continue
            same = [cause for cause in causes if _is_same_cause(alert, own, cause)]
            causes = [cause for cause in causes if cause not in same]
            alike = [f for f in findings if not f.is_cluster and f.region.names == alert.region.names]
            if not self.window.rows or self._persists(alert, own):
                self._record(own, "ongoing", alert)
            elif same or alike:
                self._record(same[0] if same else min(alike, key=lambda f: f.doubt), "ongoing", alert)
            else:
                self._record(own, "resolved", alert)
        for cause in causes:
            effect = cause.excess / self.window.rows
            self._record(cause, "opened", memory={"age": 1, "effect": effect, "strength": cause.strength})

    def settle_volume(self, finding: Finding, budget: float) -> None:
        alert = next((alert for alert in self.open if alert.kind == "volume"), None)
        if alert is None:
            if finding.doubt <= 1:
                self._record(finding, "opened", memory={"age": 1})
        elif self.window.has_lasted(alert):
            self._record(replace(finding, remark="now taken as normal"), "resolved", alert)
        else:
            # A period that is usually empty says nothing about an outage that spans it.
            goes_on = finding.doubt * budget <= STILL_ODD or not (finding.observed or alert.observed)
            self._record(finding, "ongoing" if goes_on else "resolved", alert)

    def settle_drift(self, alert: Alert | None, finding: Finding | None) -> None:
        if finding:
            self._record(finding, "ongoing" if alert else "opened", alert)
        elif alert:
            self._record(self._retest(alert), "resolved", alert)

    def settle_requested(self, findings: list[Finding]) -> None:
        """These last exactly as long as their rule holds. A cluster that alerts already gets no second alert."""
        taken = {event.region for event in self.events if event.status != "resolved"}
        wanted = {(f.kind, f.region): f for f in findings if f.kind == "watched" or f.region not in taken}
        for alert in self.open:
            if "age" not in alert.memory and alert.kind != "boundary_drift":
                finding = wanted.pop((alert.kind, alert.region), None)
                self._record(finding or self._retest(alert), "ongoing" if finding else "resolved", alert)
        for finding in wanted.values():
            self._record(finding, "opened")

    def _carried(self, alert: Alert) -> Region | None:
        """The alert's region under this version, where it still has a meaning. A refit can renumber a category."""
        attributes = {attribute.name: attribute for attribute in self.grid.attributes}
        spans = []
        for name, bands in alert.region.spans:
            if name not in attributes:
                return None
            now = _band_names(attributes[name])
            then = alert.memory.get("bands", {}).get(name, now)
            if max(bands) >= len(then) or not {then[band] for band in bands} <= set(now):
                return None
            spans.append((name, tuple(sorted(now.index(then[band]) for band in bands))))
        return Region(tuple(sorted(spans, key=lambda span: self.grid.names.index(span[0]))))

    def _retest(self, alert: Alert) -> Finding:
        """The alert's own region in this batch. Its doubt is a plain p-value."""
        baseline = self.window.shares
        rows = self.lookup.region_rows(alert.region, baseline.entries)[:, None].astype(float)
        is_cluster = alert.memory.get("is_cluster", False)
        if not (baseline.size and self.window.rows):
            return Finding(alert.kind, alert.region, int(rows[-1, 0]), 0.0, 1.0, is_cluster=is_cluster)
        result = assess(Tables(np.stack([rows, baseline.rows[:, None] - rows])), baseline)
        return Finding(alert.kind, alert.region, *result.of(0, 0, 1.0), is_cluster=is_cluster)

    def _persists(self, alert: Alert, own: Finding) -> bool:
        if alert.kind == "new_cluster":
            return own.observed > 0
        return own.doubt <= STILL_ODD and own.excess / self.window.rows / alert.memory["effect"] >= 0.5

    def _record(
        self,
        finding: Finding,
        status: Status,
        alert: Alert | None = None,
        *,
        label: str | None = None,
        memory: dict[str, Any] | None = None,
    ) -> None:
        window = self.window
        memory = dict(alert.memory if alert else memory or {})
        if status == "ongoing" and "age" in memory:
            memory["age"] += 1
        if alert and "effect" in memory and status == "ongoing" and finding.region != alert.region:
            memory["effect"] = finding.excess / window.rows
        memory["is_cluster"] = finding.is_cluster
        memory["bands"] = {a.name: _band_names(a) for a in self.grid.attributes if a.name in finding.region.names}
        identity = repr(
            (self.grid.segmentation, finding.kind, finding.region.spans, self.group, window.batch.isoformat())
        )
        event = Alert(
            id=alert.id if alert else sha256(identity.encode()).hexdigest()[:12],
            kind=alert.kind if alert else finding.kind,
            severity=alert.severity if alert else _severity(finding, window.rows, is_scanned="age" in memory),
            status=status,
            version=window.version,
            batch=window.batch,
            opened=alert.opened if alert else window.batch,
            region=finding.region,
            pattern=region_pattern(self.grid, finding.region),
            label=label or self._label(finding),
            observed=finding.observed,
            expected=round(float(finding.expected), 3),
            group=self.group,
            memory=memory,
        )
        self.events.append(event)

    def _label(self, finding: Finding) -> str:
        remarks = [finding.remark, finding.also and f"{', '.join(finding.also)} moved with it"]
        label = region_label(self.grid, finding.region) + "".join(f" ({remark})" for remark in remarks if remark)
        return label if self.group is None else f"{self.group}: {label}"


def _band_names(attribute: Attribute) -> list[str]:
    """Names that are equal across versions only where the bands mean the same."""
    if attribute.is_category:
        return ["X", "C0", *(f"={level}" for level in attribute.levels)]
    return ["X", *(f"{band}/{len(attribute.tokens)}" for band in range(1, len(attribute.band_tokens)))]


def _is_same_cause(alert: Alert, own: Finding, cause: Finding) -> bool:
    if cause.region == alert.region:
        return True
    if own.is_cluster and not cause.is_cluster and not overlap(alert.region, cause.region):
        return False
    return bool(own.names & cause.names) and cause.strength <= ESCALATION * max(own.strength, alert.memory["strength"])


def _severity(finding: Finding, rows: int, *, is_scanned: bool) -> Severity:
    if not is_scanned:
        return "warning" if finding.kind == "watched" else "info"
    if finding.kind == "volume":
        return "critical" if finding.observed <= finding.expected / 2 else "warning"
    return "critical" if abs(finding.excess) >= CRITICAL_SHARE * rows else "warning"
