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
    #: The alert as it stood each time that it found the data wrong, oldest first.
    events: Sequence[Alert]
    #: The last batch in which it was open.
    until: datetime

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
    def size(self) -> int:
        """The rows that were wrong, extra or lost at its worst. A sum would let a slight, long shift lead."""
        return round(self.worst.misplaced_rows)

    @property
    def severity(self) -> Severity:
        return self.listed.alert.severity


def read_incidents(segmentation: Segmentation, alerts: Sequence[Alert] | None = None) -> list[Incident]:
    """Every incident, in the order of `by_harm`. `alerts` are the journal's events, if they have been read."""
    events, incidents = lives(segmentation.journal.alerts() if alerts is None else alerts), []
    for listed in triage.list_alerts(segmentation) if events else []:
        # A run may have opened an alert since `alerts` were read.
        life = events.get(listed.alert.id, [listed.alert])
        opened = [event for event in life if event.is_open] or life
        # A batch that could not tell, such as an empty one, keeps an alert open and adds nothing to it.
        wrong = [event for event in opened if not event.state or event.state.last_wrong == event.batch] or opened[:1]
        incidents.append(Incident(segmentation.name, listed, wrong, opened[-1].batch))
    return sorted(incidents, key=by_harm)


def open_incidents(segmentation: Segmentation) -> list[Incident]:
    """Those that are open, the most harmful first. On a day with none, this takes one query."""
    alerts = segmentation.journal.alerts() if segmentation.definition.settings["is_monitored"] else []
    if not any(life[-1].is_open for life in lives(alerts).values()):
        return []
    return [incident for incident in read_incidents(segmentation, alerts) if incident.is_open]


def by_harm(incident: Incident) -> tuple[int, ...]:
    """A key for sorting. Open alerts lead, by severity and then size, with muted ones last. The rest follow by size."""
    if not incident.is_open:
        return (2, 0, -incident.size)
    return (incident.listed.is_muted, -SEVERITIES.index(incident.severity), -incident.size)
