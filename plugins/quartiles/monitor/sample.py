"""The histograms of one baseline, and the floors on dispersion that they imply."""

from collections.abc import Sequence

import numpy as np

from quartiles.monitor.baseline import Baseline
from quartiles.monitor.dispersion import Floor, clump, likeness
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.tables import Floats

#: A pair's floor is learned from this many of the latest batches at most, to bound the cost.
FLOOR_BATCHES = 168


class Sample:
    def __init__(self, lookup: Lookup, baseline: Baseline, rare_share: float) -> None:
        self.lookup, self.baseline, self.rare_share = lookup, baseline, rare_share
        self._floors: dict[tuple[int, ...], Floor] = {}

    def histogram(self, position: int) -> Floats:
        return self.lookup.histograms[position].take(self.baseline.entries, axis=0).astype(float)

    def pair(self, i: int, j: int) -> Floats:
        return self.lookup.counts.pairs[i, j].take(self.baseline.entries, axis=0).astype(float)

    def floor(self, positions: Sequence[int]) -> Floor:
        """For a region on these attributes."""
        key = tuple(positions)
        if key not in self._floors:
            self._floors[key] = self._learn(key) if self.baseline.size > 1 else Floor()
        return self._floors[key]

    def _learn(self, positions: tuple[int, ...]) -> Floor:
        splits = self.lookup.splits
        if len(positions) == 1:
            tables = splits[positions[0]].single(self.histogram(positions[0])).take(slice(None), slice(1, None))
            return Floor(likeness(tables, self.baseline), clump(tables, self.baseline))
        alone = [self.floor([position]) for position in positions]
        if len(positions) == 2:
            i, j = positions
            latest = slice(np.flatnonzero(self.baseline.ordinary)[-FLOOR_BATCHES:][0], None)
            tables = splits[i].crossed(splits[j], self.pair(i, j)[latest])
            return Floor(min(floor.likeness for floor in alone), clump(tables, self.baseline.take(latest)))
        # A cluster is as restless as its most restless attribute; the pair of the two worst stands for its clumps.
        worst = sorted(sorted(positions, key=lambda position: self.floor([position]).clump)[-2:])
        return Floor(max(floor.likeness for floor in alone), self.floor(worst).clump)
