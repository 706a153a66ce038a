"""How alerts open, go on and end."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import count

from quartiles.core.alerts import SEVERITIES, Alert, Restatement, Status, Tracking, batch_text
from quartiles.core.findings import Finding, Incident
from quartiles.core.history import History
from quartiles.core.policy import Every, Policy
from quartiles.core.regions import region_pattern
from quartiles.monitor.detection import Monitor
from quartiles.monitor.habits import Habits

#: A warning that has lasted this many days is accepted. It is a time, so that running more often does not hasten it.
DAYS_TO_ACCEPT: dict[Every | None, int] = {"hour": 7, "day": 28, "week": 56, "month": 180, None: 28}


class Lifecycle:
    """The alerts of one group, or of all rows together. Each method returns the events that it adds."""

    def __init__(
        self, history: History, policy: Policy, past: Sequence[Alert] = (), group: str | None = None, scans: int = 1
    ) -> None:
        self.history, self.policy, self.group = history, policy, group
        self.monitor = Monitor(history.record, policy, group=group, scans=scans)
        #: Each alert's latest event.
        self.alerts = {alert.id: alert for alert in past}
        self.habits = Habits(history, self.monitor, list(self.alerts.values()))
        self._incidents = {alert.id: self._incident(alert) for alert in self.alerts.values() if not alert.restatement}

    @property
    def open(self) -> list[Alert]:
        return [alert for alert in self.alerts.values() if alert.is_open]

    def incidents(self, entry: int) -> list[Incident]:
        """Those that had opened by the entry's batch."""
        batches = self.history.record.batches
        return [
            incident
            for incident in self._incidents.values()
            if incident.opened <= batches[entry] and (incident.ended or datetime.max) >= batches[0]
        ]

    def judge(self, entry: int) -> list[Alert]:
        """Hold each open alert to its expectation in a new batch, then look for new causes."""
        events = [self._follow(alert, entry) for alert in self.open]
        findings = self.monitor.detect(entry, self.incidents(entry))
        return events + [self.begin(finding, entry) for finding in findings if self._is_news(finding, entry)]

    def judge_again(self, entry: int) -> list[Alert]:
        """With no new batch, a mend to the last one ends its alerts. Return only the events that are news.

        If that batch has come late, or is an entity table's state, its rows are examined as a new batch's are.
        """
        was_missing = any(alert.kind == "volume" for alert in self.open) or not self.history.record.rows[entry]
        events = [self._follow(alert, entry) for alert in self.open if not alert.restatement]
        if entry in self.history.changed & self.history.recounted and (was_missing or not self.policy.every):
            findings = self.new_findings(entry)
            events += [self.begin(finding, entry) for finding in findings if self._is_news(finding, entry)]
        return [event for event in events if event.status != "ongoing"]

    def new_findings(self, entry: int) -> list[Finding]:
        """What is wrong with a batch as it is now, and was not when it was judged."""
        findings = self.monitor.detect(entry, self.incidents(entry), self.history.latest.take([entry]))
        return [own for own in findings if own.topics and self.monitor.retest(own, entry).state != "wrong"]

    def begin(self, finding: Finding, entry: int, restatement: Restatement | None = None) -> Alert:
        record, batch = self.history.record, self.history.record.batches[entry]
        kind = "restated" if restatement else finding.kind
        identity = repr((record.grid.segmentation, kind, finding.rows, self.group, batch.isoformat()))
        # A batch that is judged again can have the same fault a second time.
        ids = (sha256(f"{identity}{repeat}".encode()).hexdigest()[:12] for repeat in count())
        alert = Alert(
            id=next(own for own in ids if own not in self.alerts),
            kind=kind,
            severity=finding.severity,
            status="opened",
            version=finding.version,
            batch=batch,
            opened=batch,
            region=finding.rows.region,
            pattern=None,
            label=finding.label,
            observed=finding.observed,
            expected=finding.expected,
            group=self.group,
            state=Tracking(finding, finding, batch, restatement),
        )
        return self.update(alert, finding, entry, "opened")

    def update(self, alert: Alert, found: Finding, entry: int, status: Status, note: str | None = None) -> Alert:
        """The alert's next event. Its words, slice and severity follow `found` only while that is wrong."""
        batch = self.history.record.batches[entry]
        grid = self.history.earlier_versions.get(found.version, self.history).record.grid
        event = replace(
            alert,
            status=status,
            batch=batch,
            version=found.version,
            region=found.rows.region,
            pattern=region_pattern(grid, found.rows.region),
            observed=int(found.observed),
            expected=round(float(found.expected), 3),
            note=note,
            sql="",
            state=replace(_tracking(alert), latest=found),
        )
        if found.state == "wrong":
            event = replace(
                event,
                label=found.label,
                severity=max(alert.severity, found.severity, key=SEVERITIES.index),
                where=dict([found.where]) if found.where else alert.where,
                state=replace(_tracking(event), last_wrong=batch),
            )
        return self._keep(self._accept_if_lasting(event))

    def abandon(self, alert: Alert, entry: int) -> Alert:
        """End an alert that cannot be tested any more, because a person has taken its subject out of the definition."""
        return self.repeat(alert, entry, "accepted", "What it was about is no longer in the definition.")

    def _follow(self, alert: Alert, entry: int) -> Alert:
        opening = _tracking(alert).opening
        if alert.restatement:
            return self.repeat(alert, entry, "ongoing")
        if alert.kind == "boundary_drift" and opening.version != self.history.record.versions[entry]:
            return self.repeat(alert, entry, "resolved", "The boundaries have been fitted again.")
        if not self._is_defined(alert):
            return self.abandon(alert, entry)

        found = self.retest(opening, entry)
        if found is None:
            return self._look_afresh(alert, entry)
        if found.state == "unknown" and self._is_mended(alert):
            note = f"The batch of {batch_text(_tracking(alert).last_wrong)} has been mended."
            return self.update(alert, found, entry, "resolved", note)
        return self.update(alert, found, entry, "resolved" if found.state == "right" else "ongoing")

    def retest(self, opening: Finding, entry: int) -> Finding | None:
        """The latest count of a batch, held to `opening`. None if it is no longer counted under that version."""
        history, version = self.history, int(self.history.record.versions[entry])
        if opening.version == version or not (opening.topics and opening.needs_version):
            recount = history.latest.take([entry]) if entry in history.changed else None
            return self.monitor.retest(replace(opening, version=version), entry, recount)
        recount = history.count_under(opening.version, history.record.batches[entry])
        if recount is None:
            return None
        return replace(self.monitor.retest(opening, entry, recount), version=opening.version)

    def _is_mended(self, alert: Alert) -> bool:
        """Whether the last batch that was wrong is right now. It decides where a later one cannot tell."""
        entry = self.history.entries.get(_tracking(alert).last_wrong)
        found = self.retest(_tracking(alert).opening, entry) if entry in self.history.recounted else None
        return found is not None and found.state == "right"

    def _look_afresh(self, alert: Alert, entry: int) -> Alert:
        """After a change of definition, the alert goes on if its cause is found under the new one."""
        state, batch = _tracking(alert), self.history.record.batches[entry]
        own = self._incidents[alert.id]
        incidents = [replace(own, ended=batch) if other is own else other for other in self.incidents(entry)]
        for found in self.monitor.detect(entry, incidents, self.history.latest.take([entry])):
            if set(found.topics) & set(state.opening.topics):
                return self.update(replace(alert, state=replace(state, opening=found)), found, entry, "ongoing")
        # A fault that reached all of the history is in its new count too, until those batches change once more.
        restatements = (other.restatement for other in self.open if other.restatement)
        is_hidden = any(own.is_widespread and not self.history.have_changed(own.batches) for own in restatements)
        can_tell = self.history.latest.rows[entry] and not (is_hidden or self.monitor.note(entry))
        return self.repeat(alert, entry, "resolved" if can_tell else "ongoing")

    def _is_defined(self, alert: Alert) -> bool:
        """Whether the definition still has the attributes and the slice that the alert is about."""
        opening, grid, slices = _tracking(alert).opening, self.history.record.grid, self.history.slice_columns
        for rows in (opening.rows, opening.expectation.figure.rows):
            if not {*rows.region.names, *rows.attributes} <= set(grid.names):
                return False
            if rows.where and slices is not None and rows.where.column not in slices:
                return False
        if opening.topics or opening.version == grid.version:
            return True
        # A watched pattern goes on under the new version, if it still names the same bins.
        bands = {attribute.name: len(attribute.band_tokens) for attribute in grid.attributes}
        fits = all(max(own) < bands[name] for name, own in alert.region.spans)
        return fits and region_pattern(grid, alert.region) == alert.pattern

    def _is_news(self, finding: Finding, entry: int) -> bool:
        if finding.kind == "boundary_drift":
            accepted = (alert for alert in self.alerts.values() if alert.status == "accepted")
            return not any((alert.kind, alert.version) == (finding.kind, finding.version) for alert in accepted)
        return not (finding.topics and (self._is_mend(finding, entry) or self.habits.explain(finding, entry)))

    def _is_mend(self, finding: Finding, entry: int) -> bool:
        """An entity table that was reclustered during an incident has only faulty counts under its new version."""
        batch = self.history.record.batches[entry]
        return not self.policy.every and any(
            (alert.status, alert.batch) == ("resolved", batch)
            and _tracking(alert).opening.version != finding.version
            and set(_tracking(alert).opening.topics) & set(finding.topics)
            for alert in self.alerts.values()
        )

    def repeat(self, alert: Alert, entry: int, status: Status, note: str | None = None) -> Alert:
        """An event with nothing new to measure. It keeps the last figures, and the query that gave them."""
        event = replace(alert, status=status, batch=self.history.record.batches[entry], note=note)
        return self._keep(self._accept_if_lasting(event))

    def _accept_if_lasting(self, event: Alert) -> Alert:
        """Only a person accepts a critical alert, a feed or slice that has stopped, or what a policy asked for."""
        state, days = _tracking(event), DAYS_TO_ACCEPT[self.policy.every]
        if event.status != "ongoing" or event.severity != "warning" or event.kind == "watched":
            return event
        if (event.batch - event.opened).days < days or state.opening.has_stopped or state.latest.has_stopped:
            return event
        return replace(event, status="accepted", note=f"Accepted as the new normal, because it has lasted {days} days.")

    def _keep(self, event: Alert) -> Alert:
        self.alerts[event.id] = event
        if not event.restatement:
            self._incidents[event.id] = self._incident(event)
        return event

    def _incident(self, alert: Alert) -> Incident:
        state, ended = _tracking(alert), None if alert.is_open else alert.batch
        if alert.status == "resolved" and self.policy.every:
            # The record keeps a batch as it was first judged, so one that was mended later is part of the incident.
            ended = max(alert.batch, state.last_wrong + timedelta(seconds=1))
        return Incident(state.opening, alert.opened, ended, alert.status == "accepted")


def _tracking(alert: Alert) -> Tracking:
    if alert.state is None:
        raise ValueError(f"The alert {alert.id} was not made by the monitor.")
    return alert.state
