"""The scan of regions on one and two attributes."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.grid import MISSING, Attribute
from quartiles.core.regions import Region
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.forecast import PRIOR_ROWS
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.surprise import Surprise, assess
from quartiles.monitor.tables import TINY, Floats, Tables, deviance
from quartiles.monitor.window import Baseline

Bands = tuple[int, ...]
#: A combination is *unlikely* where it holds under these parts of what unrelated attributes would put there.
UNLIKELY = (1 / 4, 1 / 16, 1 / 64)
BLATANT_ROWS, BLATANT_SHARE = 5, 0.9


def splits(attribute: Attribute) -> list[tuple[Bands, Bands]]:
    """The ways to part an attribute's rows in two: missing or not, at each cut, and one bin against the others."""
    values = tuple(range(1, len(attribute.band_tokens)))
    if attribute.is_category:
        sides = [(band,) for band in values]
    else:
        sides = [values[:cut] for cut in range(1, len(values))]
    return [((MISSING,), values), *((side, tuple(b for b in values if b not in side)) for side in sides)]


class Scan:
    def __init__(self, lookup: Lookup, rare_share: float) -> None:
        grid, counts = lookup.grid, lookup.counts
        self.grid, self.counts, self.rare_share = grid, counts, rare_share
        self.splits = [splits(attribute) for attribute in grid.attributes]
        #: For each attribute, by side, split and band: whether the side holds the band.
        self.sides = [
            np.stack([_masks(attribute, [split[side] for split in own]) for side in (0, 1)])
            for attribute, own in zip(grid.attributes, self.splits, strict=True)
        ]
        self.histograms = lookup.histograms
        self.pairs = list(combinations(range(len(grid.attributes)), 2))

    def singles(self, baseline: Baseline, budget: float) -> Iterator[Finding]:
        tests = [(i, split) for i, own in enumerate(self.splits) for split in own]
        cells = [h[baseline.entries] @ s.transpose(0, 2, 1) for h, s in zip(self.histograms, self.sides, strict=True)]
        limit = budget / (2 * len(tests))
        result = assess(Tables(np.concatenate(cells, axis=2)), baseline, limit * LINGER)
        for test, cell, column in _telling(result, limit):
            position, split = tests[test]
            yield self._finding(baseline, {position: split[cell]}, *result.of(cell, column, limit))

    def blatant(self, baseline: Baseline) -> Iterator[Finding]:
        """Nearly all rows in an outermost band, or missing, where no earlier batch had more than half of its own."""
        if baseline.rows[-1] < BLATANT_ROWS:
            return
        for position, (attribute, histogram) in enumerate(zip(self.grid.attributes, self.histograms, strict=True)):
            rows = histogram[baseline.entries]
            band = int(rows[-1].argmax())
            is_outer = band <= 1 or (band == rows.shape[1] - 1 and not attribute.is_category)
            shares = rows[:, band] / baseline.rows
            earlier = shares[:-1][baseline.ordinary[:-1]]
            if is_outer and shares[-1] >= BLATANT_SHARE and earlier.max() <= 0.5:
                expected = earlier.mean() * baseline.rows[-1]
                yield self._finding(baseline, {position: (band,)}, rows[-1, band], expected, 0.0, 0.0)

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
                yield self._finding(baseline, spans, *result.of(cell, column, limit))

    def mismatches(self, baseline: Baseline, budget: float) -> Iterator[Finding]:
        """Rows in all of a pair's unlikely combinations at once: a bad join scatters a few rows into each."""
        if not self.pairs:
            return
        observed, exposure, usual = [], [], []
        for pair in self.pairs:
            table = self.counts.pairs[pair][baseline.entries][:, 1:, 1:].astype(float)
            firsts, seconds = table.sum(axis=2, keepdims=True), table.sum(axis=1, keepdims=True)
            unrelated = firsts * (seconds / (seconds.sum(axis=2, keepdims=True) + TINY))
            # Each batch is measured on combinations chosen without it, as the last one is.
            others = [values[:-1].sum(axis=0) - values for values in (table, unrelated)]
            others[0][-1] += table[-1]
            others[1][-1] += unrelated[-1]
            lift = (others[0] + PRIOR_ROWS) / (others[1] + PRIOR_ROWS)
            chosen = (lift.reshape(len(table), 1, -1) < np.array(UNLIKELY)[:, None]).astype(float)
            observed.append((chosen @ table.reshape(len(table), -1, 1))[..., 0])
            exposure.append((chosen @ unrelated.reshape(len(table), -1, 1))[..., 0])
            usual.append((table[-1], unrelated[-1], lift[-1]))
        tables = Tables(np.hstack(observed)[None], np.hstack(exposure))
        live = np.flatnonzero(np.hstack(exposure)[:-1].all(axis=0))
        limit = budget / max(len(live), 1)
        result = assess(tables.take(slice(None), live), baseline, limit * LINGER)
        for test, _, column in _telling(result, limit):
            if result.observed[0, column] > result.expected[0, column]:
                pair, level = divmod(live[test], len(UNLIKELY))
                spans, rows, expected = self._fullest(self.pairs[pair], *usual[pair], UNLIKELY[level])
                yield self._finding(baseline, spans, rows, expected, result.p[column] / limit, result.strength[column])

    def _fullest(
        self, pair: tuple[int, int], table: Floats, unrelated: Floats, lift: Floats, level: float
    ) -> tuple[dict[int, Bands], float, float]:
        """The region that shows a mismatch best, with its observed and expected rows."""
        spans = [
            [side for split in self.splits[p][1:] for side in split] + [(b,) for b in self.splits[p][0][1]]
            for p in pair
        ]
        first, second = (_masks(self.grid.attributes[p], own)[:, 1:] for p, own in zip(pair, spans, strict=True))
        observed, expected, room = (first @ values @ second.T for values in (table, unrelated * lift, unrelated))
        score = np.where((observed > expected) & (expected <= level * room), deviance(observed, expected + TINY), 0)
        a, b = np.unravel_index(score.argmax(), score.shape)
        return {pair[0]: spans[0][a], pair[1]: spans[1][b]}, observed[a, b], expected[a, b]

    def _finding(
        self,
        baseline: Baseline,
        spans: dict[int, Bands],
        observed: float,
        expected: float,
        doubt: float,
        strength: float,
    ) -> Finding:
        attributes = [(self.grid.attributes[position], bands) for position, bands in spans.items()]
        kind: Kind = "share_shift"
        if len(spans) > 1 and expected < min(observed, self.rare_share * baseline.rows[-1]):
            kind = "rare_cluster"
        elif not observed and all(a.bands(*(a.band_tokens[b] for b in bands)) == bands for a, bands in attributes):
            kind = "vanished_cluster"
        region = Region(tuple((attribute.name, bands) for attribute, bands in attributes))
        return Finding(kind, region, int(observed), float(expected), float(doubt), float(strength))


def _masks(attribute: Attribute, spans: list[Bands]) -> Floats:
    """By span and band: 1 where the span holds the band."""
    return np.array([[band in span for band in range(len(attribute.band_tokens))] for span in spans], dtype=float)


def _telling(result: Surprise, limit: float) -> Iterator[tuple[int, int, int]]:
    """For each test that found something: the test, the cell that differs most, and the column in `result`."""
    for column in np.flatnonzero(result.p <= limit * LINGER):
        cell = deviance(result.observed[:, column], result.expected[:, column]).argmax()
        yield int(result.tests[column]), int(cell), int(column)
