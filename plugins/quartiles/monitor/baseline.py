"""The earlier batches that a test learns from, and the times that the monitor keeps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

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
    """Entries, as positions in the counts. The last of them is the batch under judgement."""

    entries: NDArray[np.intp]
    rows: NDArray[np.int64]
    versions: NDArray[np.int64]
    #: How many lasting changes came before each entry.
    eras: NDArray[np.intp]
    #: False for the entries of an incident, and for the last.
    ordinary: NDArray[np.bool_]
    times: Times
    is_entity: bool

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        return self.ordinary.astype(float)

    @cached_property
    def size(self) -> int:
        """How many earlier batches there are to learn from."""
        return int(self.ordinary.sum())

    @property
    def is_short(self) -> bool:
        return self.size < self.times.warm_up

    @cached_property
    def views(self) -> NDArray[np.float64]:
        """Weights that sum entries into a few rough baselines, and lastly the batch itself.

        They are the whole history, its latest batches, and those at the batch's own place in each cycle.
        """
        latest = self.ordinary & (np.cumsum(self.ordinary) > self.size - self.times.new_normal)
        alike = [self.ordinary & ((self.entries[-1] - self.entries) % cycle == 0) for cycle in self.times.cycles]
        views = [self.ordinary, latest, *(view for view in alike if view.any()), self.entries == self.entries[-1]]
        return np.array(views, dtype=float)

    def take(self, chosen: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Baseline":
        arrays = ("entries", "rows", "versions", "eras", "ordinary")
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})
