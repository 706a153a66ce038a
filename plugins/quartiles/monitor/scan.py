"""The scan of regions on one and two attributes."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.counts import Counts
from quartiles.core.grid import MISSING, TAIL_CUTS, Attribute, Grid
from quartiles.core.regions import Region
from quartiles.monitor.findings import Finding
from quartiles.monitor.surprise import Surprise, assess
from quartiles.monitor.tables import TINY, Floats, Tables, deviance
from quartiles.monitor.window import Baseline

Bands = tuple[int, ...]
#: A combination is *unlikely* where it holds under these parts of what unrelated attributes would put there.
UNLIKELY = (1 / 4, 1 / 16, 1 / 64)
#: Findings are kept up to this doubt, which is enough to keep an open alert going.
LINGER = 30.0


def splits(attribute: Attribute) -> list[tuple[Bands, Bands]]:
    """The ways to part an attribute's rows in two: missing or not, at each cut, and one bin against the others."""
    values = tuple(range(1, len(attribute.band_tokens)))
    if attribute.is_category:
        sides = [(band,) for band in values]
    else:
        sides = [values[:cut] for cut in range(1, len(values))]
        sides += [(band,) for band in values[TAIL_CUTS + 1 : -TAIL_CUTS - 1]]
    return [((MISSING,), values), *((side, tuple(b for b in values if b not in side)) for side in sides)]


class Scan:
    def __init__(self, grid: Grid, counts: Counts, rare_share: float) -> None:
        self.grid, self.counts, self.rare_share = grid, counts, rare_share
        self.splits = [splits(attribute) for attribute in grid.attributes]
        #: For each attribute, by side, split and band: whether the side holds the band.
        self.sides = [
            np.array(
                [[[band in split[side] for band in range(len(a.band_tokens))] for split in own] for side in (0, 1)],
                float,
            )
            for a, own in zip(grid.attributes, self.splits, strict=True)
        ]
        self.histograms = [counts.histogram(position) for position in range(len(grid.attributes))]
        self.pairs = list(combinations(range(len(grid.attributes)), 2))

    def singles(self, baseline: Baseline, budget: float) -> Iterator[Finding]:
        tests = [(i, split) for i, own in enumerate(self.splits) for split in own]
        cells = [h[baseline.entries] @ s.transpose(0, 2, 1) for h, s in zip(self.histograms, self.sides, strict=True)]
        limit = budget / (2 * len(tests))
        result = assess(Tables(np.concatenate(cells, axis=2)), baseline, limit * LINGER)
        for test, cell, column in _telling(result, limit):
            position, split = tests[test]
            yield self._finding(baseline, {position: split[cell]}, result, cell, column, limit)

    def crossed(self, baseline: Baseline, budget: float) -> Iterator[Finding]:
        for i, j in self.pairs:
            first, second = self.sides[i], self.sides[j]
            table = self.counts.pairs[i, j][baseline.entries].astype(float)
            cells = np.stack([a @ table @ b.T for a in first for b in second]).reshape(4, len(table), -1)
            limit = budget / (2 * len(self.pairs) * cells.shape[2])
            result = assess(Tables(cells), baseline, limit * LINGER)
            for test, cell, column in _telling(result, limit):
                a, b = divmod(test, len(self.splits[j]))
                spans = {i: self.splits[i][a][cell // 2], j: self.splits[j][b][cell % 2]}
                yield self._finding(baseline, spans, result, cell, column, limit)

    def _finding(
        self, baseline: Baseline, spans: dict[int, Bands], result: Surprise, cell: int, column: int, limit: float
    ) -> Finding:
        observed, expected = int(result.observed[cell, column]), float(result.expected[cell, column])
        kind: Kind = "share_shift"
        if len(spans) > 1 and expected < min(observed, self.rare_share * baseline.rows[-1]):
            kind = "rare_cluster"
        region = Region(tuple((self.grid.names[position], bands) for position, bands in spans.items()))
        return Finding(kind, region, observed, expected, result.p[column] / limit, result.strength[column])


def _telling(result: Surprise, limit: float) -> Iterator[tuple[int, int, int]]:
    """For each test that found something: the test, the cell that differs most, and the column in `result`."""
    for column in np.flatnonzero(result.p <= limit * LINGER):
        cell = deviance(result.observed[:, column], result.expected[:, column]).argmax()
        yield int(result.tests[column]), int(cell), int(column)
