"""Incidents: each alert with all that happened to it, and how much harm it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from quartiles.core.alerts import SEVERITIES, Alert, Severity, lives
from quartiles.pipeline import triage
from quartiles.pipeline.segmentation import Segmentation


@dataclass(frozen=True)
class Incident:
    segmentation: str
    #: The alert as it stands now.
    listed: triage.Listed
    #: The alert as it stood in each batch in which it was open, oldest first.
    events: Sequence[Alert]
    #: The rows that it affected: the distance between the observed and the expected rows, over its batches.
    size: int

    @property
    def id(self) -> str:
        return self.listed.alert.id

    @property
    def is_open(self) -> bool:
        return self.listed.alert.is_open

    @property
    def first(self) -> Alert:
        return self.events[0]

    @property
    def worst(self) -> Alert:
        return max(self.events, key=lambda event: event.misplaced_rows)

    @property
    def until(self) -> datetime:
        """The last batch in which it was open."""
        return self.events[-1].batch

    @property
    def severity(self) -> Severity:
        return self.listed.alert.severity


def read_incidents(segmentation: Segmentation) -> list[Incident]:
    """Every incident, in the order of `by_harm`."""
    events = lives(segmentation.journal.alerts())
    incidents = []
    for listed in triage.list_alerts(segmentation) if events else []:
        life = events[listed.alert.id]
        # Where a batch was judged again, the first verdict tells what happened. `listed` tells how it stands now.
        active = list({event.batch: event for event in reversed(life) if event.is_open}.values()) or life
        active.sort(key=lambda event: event.batch)
        # An entity table's runs, and the windows in which drift is measured, hold the same rows again and again.
        has_own_rows = not segmentation.definition.is_entity_table and listed.alert.kind != "boundary_drift"
        size = (sum if has_own_rows else max)(event.misplaced_rows for event in active)
        incidents.append(Incident(segmentation.name, listed, active, round(size)))
    return sorted(incidents, key=by_harm)


def by_harm(incident: Incident) -> tuple[int, ...]:
    """A key for sorting. Open alerts lead, by severity and then size, with muted ones last. The rest follow by size."""
    if not incident.is_open:
        return (2, 0, -incident.size)
    return (incident.listed.is_muted, -SEVERITIES.index(incident.severity), -incident.size)
