"""What a table's batches do after they are first counted: rows come late, columns fill in, old rows roll off."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

import numpy as np

from quartiles.core.alerts import Alert
from quartiles.core.findings import Finding, State
from quartiles.core.grid import MISSING
from quartiles.core.history import History
from quartiles.core.record import Floats, Integers, Record
from quartiles.monitor.detection import Monitor

#: A habit is learned from the lookback and this many batches before it, and this many of them must have shown it.
LEARNED_FROM, SHOWN_BY = 21, 2
#: This many batches just before the lookback show what a batch looks like in the end.
SETTLED = 7


class Habits:
    """Learned from the batches that changed, and that no alert was about."""

    def __init__(self, history: History, monitor: Monitor, alerts: Sequence[Alert]) -> None:
        self._history, self._monitor, self._alerts = history, monitor, alerts

    def explain(self, finding: Finding, entry: int) -> bool:
        """Whether a finding only says how old its batch was when it was counted.

        Either young batches look like this and then settle, or this batch is older and has settled as others did.
        """
        history = self._history
        if not history.changed:
            return False
        if entry < history.start:
            return self._is_as_settled(finding)
        changes = self._changes(finding)
        if entry < len(history.record.batches) - 1 and changes["right", "wrong"] and self._is_as_settled(finding):
            return True
        # A habit that a new record has seen only once counts if no batch has broken it since.
        is_unbroken = entry > 0 and self._monitor.retest(finding, entry - 1).state == "wrong"
        return changes["wrong", "right"] >= SHOWN_BY - is_unbroken

    @cached_property
    def rewritten_shares(self) -> Floats:
        """For each column of `rewritten_rows`, the share of a batch that the table is used to having rewritten."""
        history = self._history
        entries = self._unalerted(history.changed_before)
        shares = rewritten_rows(history.record, history.examined)[entries] / history.record.rows[entries, None].clip(1)
        return np.sort(shares, axis=0)[-SHOWN_BY] if len(entries) >= SHOWN_BY else np.zeros(shares.shape[1])

    def is_alerted(self, entry: int) -> bool:
        """Whether the batch was wrong when it was judged, so that a change to it may be a mend."""
        batch = self._history.record.batches[entry]
        return any(
            alert.state.opening.topics and not alert.restatement and alert.opened <= batch <= alert.state.last_wrong
            for alert in self._alerts
            if alert.state
        )

    def _is_as_settled(self, finding: Finding) -> bool:
        """Whether the batches that had had the most time to change, by the last verdict, look the same."""
        history, end = self._history, self._history.start - self._history.lookback
        entries = self._unalerted(range(max(end - SETTLED, 0), max(end, 1)))
        states = Counter(self._state(finding, entry, history.examined) for entry in entries)
        return states["wrong"] > states["right"]

    def _changes(self, finding: Finding) -> Counter[tuple[State, State]]:
        """How many batches have gone from one state to another, as far as `finding` is concerned."""
        history = self._history
        return Counter(
            (self._state(finding, entry, history.record), self._state(finding, entry, history.latest))
            for entry in self._unalerted(history.changed)
        )

    def _state(self, finding: Finding, entry: int, record: Record) -> State:
        return self._monitor.retest(finding, entry, record.take([entry])).state

    def _unalerted(self, entries: Iterable[int]) -> list[int]:
        history, batches = self._history, self._history.record.batches
        # A change that was reported may also have reached batches nearby, too slightly to be listed.
        reported = [
            (history.entries.get(alert.since, 0) - history.lookback - 1, datetime.max if alert.is_open else alert.batch)
            for alert in self._alerts
            if alert.restatement and alert.restatement.batches and alert.status != "accepted"
        ]
        return [
            entry
            for entry in sorted(entries)
            if entry >= history.start - history.lookback - LEARNED_FROM
            and not self.is_alerted(entry)
            and not any(first <= entry and batches[entry] <= last for first, last in reported)
        ]


def rewritten_rows(before: Record, after: Record) -> Integers:
    """By entry, and then for each attribute and each pair: the least number of rows that lost or changed a value.

    Rows that were added, and missing values that were filled in, do not count.
    """
    present = slice(MISSING + 1, None)
    attributes = range(len(before.grid.attributes))
    singles = [(before.histogram(i) - after.histogram(i))[:, present].clip(0).sum(axis=1) for i in attributes]
    pairs = [
        (own - after.pairs[key])[:, present, present].clip(0).sum(axis=(1, 2)) for key, own in before.pairs.items()
    ]
    return np.column_stack([*singles, *pairs])
