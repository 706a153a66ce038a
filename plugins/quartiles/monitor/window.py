"""The batch under judgement, the earlier batches it is judged on, and the times that the monitor keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quartiles.core.alerts import Alert
from quartiles.core.counts import Counts
from quartiles.core.policy import Every


@dataclass(frozen=True)
class Times:
    """All in batches."""

    history: int = 91
    #: The lengths of the calendar's cycles.
    cycles: tuple[int, ...] = ()
    #: With fewer earlier batches than this, only blatant changes alert.
    warm_up: int = 7
    #: A change that has alerted for this long is taken as the new normal.
    new_normal: int = 7
    #: The recent batches on which drift is measured.
    drift: int = 28


TIMES: dict[Every | None, Times] = {
    "hour": Times(history=672, cycles=(24, 168), warm_up=24, new_normal=24, drift=168),
    "day": Times(cycles=(7,)),
    "week": Times(drift=13),
    "month": Times(cycles=(12,), drift=12),
    None: Times(drift=1),
}


@dataclass(frozen=True)
class Baseline:
    """The entries that one test reads, as positions in the counts. The last of them is the batch itself."""

    entries: NDArray[np.intp]
    #: For each of them, the rows, and how many lasting changes came before it.
    rows: NDArray[np.int64]
    eras: NDArray[np.intp]
    times: Times
    #: An entity table's versions. None for an event table.
    versions: NDArray[np.int64] | None
    #: False for the entries of an incident, which only an entity table's baseline holds.
    ordinary: NDArray[np.bool_]

    @cached_property
    def size(self) -> int:
        """How many earlier batches there are to learn from."""
        return int(self.ordinary[:-1].sum())

    @property
    def is_short(self) -> bool:
        return self.size < self.times.warm_up


class Window:
    """One entry and its history, with what earlier alerts say about that history."""

    def __init__(self, counts: Counts, every: Every | None, entry: int, past: Sequence[Alert]) -> None:
        self.counts, self.entry, self.times, self.is_entity = counts, entry, TIMES[every], every is None
        self.first = max(0, entry - self.times.history)
        self.batch, self.rows, self.version = (
            counts.batches[entry],
            int(counts.rows[entry]),
            int(counts.versions[entry]),
        )
        self.past = [alert for alert in past if counts.batches[self.first] <= alert.batch < self.batch]
        self.shares = self._baseline([a for a in self.past if "age" in a.memory and a.kind != "volume"], 1)
        self.volume = self._baseline([a for a in self.past if a.kind == "volume"], 0)

    def has_lasted(self, alert: Alert) -> bool:
        return alert.memory.get("age", 0) >= self.times.new_normal

    def _baseline(self, events: list[Alert], least_rows: int) -> Baseline:
        """An incident's batches are left out. Those of a change that lasted start a new era instead."""
        lasting = {alert.id: alert.opened for alert in events if self.has_lasted(alert)}
        incidents = {a.batch for a in events if a.status != "resolved" and a.id not in lasting}
        incidents -= {a.batch for a in events if a.id in lasting}
        batches = self.counts.batches[self.first : self.entry + 1]
        entries = np.arange(self.first, self.entry + 1)
        ordinary = np.array([batch not in incidents for batch in batches]) if incidents else entries >= 0
        eras = np.zeros(len(entries), dtype=np.intp)
        for opened in set(lasting.values()):
            eras += [batch >= opened for batch in batches]
        keep = (self.counts.rows[entries] >= least_rows) & (ordinary | self.is_entity)
        keep[-1] = True
        entries = entries[keep]
        versions = self.counts.versions[entries] if self.is_entity else None
        return Baseline(entries, self.counts.rows[entries], eras[keep], self.times, versions, ordinary[keep])
