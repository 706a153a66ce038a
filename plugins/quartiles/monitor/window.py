"""One batch and its history, with what earlier alerts say about that history."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from quartiles.core.alerts import Alert
from quartiles.core.policy import Every
from quartiles.monitor.baseline import TIMES, Baseline
from quartiles.monitor.findings import Finding
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.tables import TINY, deviance

#: A change that is undone within this many times `Times.new_normal` was an incident after all.
UNDO_PERIODS = 4
#: It is undone for good once this many batches in a row are as they were before it.
UNDO_BATCHES = 3
#: A small count is often low by chance. To be back, it must be this far from the changed level.
UNDO_DEVIANCE = 12


class Window:
    def __init__(self, lookup: Lookup, every: Every | None, entry: int, past: Sequence[Alert]) -> None:
        counts = lookup.counts
        self.lookup, self.every, self.entry, self.times = lookup, every, entry, TIMES[every]
        self.first = max(0, entry - self.times.history)
        self.batches = counts.batches[self.first : entry + 1]
        self.batch, self.rows, self.version = self.batches[-1], int(counts.rows[entry]), int(counts.versions[entry])
        self.past = [alert for alert in past if self.batches[0] <= alert.batch < self.batch]
        latest = {alert.id: alert for alert in past if alert.batch < self.batch}
        self.open = [alert for alert in latest.values() if alert.status != "resolved"]
        learned = [alert for alert in self.past if is_learned(alert) and alert.status != "resolved"]
        #: The baseline of the batch's size, and that of its shares, in which earlier empty batches have no part.
        self.volume = self._baseline([alert for alert in learned if alert.kind == "volume"])
        shares = self._baseline([alert for alert in learned if alert.kind != "volume"])
        self.shares = shares.take((shares.rows > 0) | (shares.entries == entry))

    def has_lasted(self, alert: Alert) -> bool:
        return alert.memory["age"] >= self.times.new_normal

    def is_monthly(self, finding: Finding) -> bool:
        """Whether the same day of the last two months, counted from their start or their end, stood out likewise."""
        if self.every != "day":
            return False
        for shift in (timedelta(0), timedelta(days=1)):
            days = [self.batch + shift - pd.DateOffset(months=months) - shift for months in (2, 1)]
            if days[0] < self.batches[0]:
                continue
            # Each is set against the week after it, or an ordinary day could pass for a monthly event.
            entries = self.first + np.array([self._positions(day).start + later for day in days for later in (0, 7)])
            scale = self.lookup.counts.rows[entries] / self.rows if finding.region.spans else np.ones(4)
            if scale.all():
                rows = self.lookup.region_rows(finding.region, entries) / scale
                if (abs(rows[::2] - rows[1::2] - finding.excess) < abs(finding.excess) / 2).all():
                    return True
        return False

    def _positions(self, batch: datetime) -> slice:
        return slice(bisect_left(self.batches, batch), bisect_right(self.batches, batch))

    def _baseline(self, events: list[Alert]) -> Baseline:
        """An incident's batches are set apart. A change that lasted starts a new era instead."""
        counts, entries = self.lookup.counts, np.arange(self.first, self.entry + 1)
        ordinary, eras = np.ones(len(entries), dtype=bool), np.zeros(len(entries), dtype=np.intp)
        for alert in events:
            ordinary[self._positions(alert.batch)] = False
        undone = np.zeros(len(entries), dtype=bool)
        for alert in filter(self.has_lasted, events):
            start, end = self._positions(alert.opened).start, self._positions(alert.batch).stop
            back = self._undone_at([event for event in events if event.id == alert.id], start, end)
            if back is None:
                ordinary[start:end] = True
                eras[start:] += 1
            else:
                undone[start:back] = True
        ordinary &= ~undone
        ordinary[-1] = False
        return Baseline(
            entries, counts.rows[entries], counts.versions[entries], eras, ordinary, self.times, not self.every
        )

    def _undone_at(self, events: list[Alert], start: int, end: int) -> int | None:
        """The position from which a lasting change is gone again. Of changes in volume, only an outage can be."""
        alert = events[-1]
        stop = min(start + UNDO_PERIODS * self.times.new_normal, len(self.batches))
        entries = self.first + np.arange(end, stop)
        if not start or not len(entries) or alert.version != self.lookup.grid.version:
            return None
        rows = self.lookup.counts.rows[entries]
        if alert.kind == "volume":
            filled = np.flatnonzero(rows)
            return end + int(filled[0]) if len(filled) and not any(event.observed for event in events) else None
        events = [event for event in events if event.region == alert.region]
        total = max(sum(self.lookup.counts.rows[self.first + self._positions(e.batch).start] for e in events), 1)
        usual, changed = sum(e.expected for e in events) / total, sum(e.observed for e in events) / total
        entries, rows = entries[rows > 0], rows[rows > 0]
        if not len(entries):
            return None
        found = self.lookup.region_rows(alert.region, entries).astype(float)
        is_back = abs(found - usual * rows) < abs(found - changed * rows) / 2
        is_back &= deviance(found, changed * rows + TINY) > UNDO_DEVIANCE
        for position in np.flatnonzero(is_back):
            run = is_back[position : position + UNDO_BATCHES]
            if run.all() and (len(run) == UNDO_BATCHES or entries[-1] == self.entry):
                return int(entries[position] - self.first)
        return None


def is_learned(alert: Alert) -> bool:
    """Whether the alert came from a test against the history, and not from drift or a user's rule."""
    return "age" in alert.memory
