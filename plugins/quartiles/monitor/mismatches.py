"""Rows in all of a pair's unlikely combinations at once: a bad join scatters a few rows into each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quartiles.core.grid import MISSING
from quartiles.monitor.dispersion import Floor
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.sample import Sample
from quartiles.monitor.scan import finding
from quartiles.monitor.splits import Bands
from quartiles.monitor.surprise import assess, screen
from quartiles.monitor.tables import TINY, Floats, Tables, deviance

#: A combination's *lift* is its rows over those that unrelated attributes would put there. Each of these limits on
#: the lift makes one test.
UNLIKELY = np.array([1 / 8, 1 / 64])
#: A looser limit lets in more ordinary variation. It is tested only where it has this many times the next one's room.
WIDER = 4
#: Added to the rows and the room, so that an empty combination is under the strict limit once it has room for 8 rows.
LIFT_PRIOR = 1 / 8
MOVING_SHARES = 2.0


def mismatches(sample: Sample, budget: float) -> Iterator[Finding]:
    pairs = [_Pair(sample, pair) for pair in sample.lookup.pairs]
    limit = budget / max(sum(len(pair.levels) for pair in pairs), 1)
    for pair in pairs:
        if len(pair.levels):
            yield from pair.findings(limit)


class _Pair:
    """Rows that have both values, by batch and combination of bands."""

    def __init__(self, sample: Sample, positions: tuple[int, int]) -> None:
        self.sample, self.positions, weights = sample, positions, sample.baseline.weights
        whole = sample.pair(*positions)
        self.table = whole[:, 1:, 1:]
        self.firsts = (sample.histogram(positions[0]) - whole[:, :, MISSING])[:, 1:]
        seconds = (sample.histogram(positions[1]) - whole[:, MISSING])[:, 1:]
        self.seconds = seconds / (np.einsum("bj->b", seconds)[:, None] + TINY)
        self.rows = np.tensordot(weights, whole, 1)[1:, 1:]
        self.room = (weights * self.firsts.T) @ self.seconds
        self.lift = (self.rows + LIFT_PRIOR) / (self.room + LIFT_PRIOR)
        rooms = np.array([self.room[self.lift < level].sum() for level in UNLIKELY])
        self.levels = UNLIKELY[rooms > WIDER * np.append(rooms[1:], 0)]

    def findings(self, limit: float) -> Iterator[Finding]:
        baseline = self.sample.baseline
        if self.table[-1][self.lift < self.levels[0]].sum() < 2:
            return
        unrelated = self.firsts[:, :, None] * self.seconds[:, None, :]
        # Each batch is measured on combinations chosen without it, as the last one is. An entity table's runs share
        # their rows, so there they are all measured on the same ones.
        own = baseline.weights[:, None, None] * (not baseline.is_entity)
        lifts = (self.rows - own * self.table + LIFT_PRIOR) / (self.room - own * unrelated + LIFT_PRIOR)
        chosen = (lifts < self.levels[:, None, None, None]).astype(float)
        observed, exposure = (np.einsum("lbij,bij->bl", chosen, values) for values in (self.table, unrelated))
        tables = Tables(observed[None], exposure)
        tests = screen(tables.summed(baseline.views), baseline, limit * LINGER)
        tests = tests[(baseline.weights @ exposure)[tests] > 1]
        for surprise in assess(tables.take(slice(None), tests), baseline, limit * LINGER, self._floor, robust=True):
            rows, expected, doubt, strength = surprise.figures(limit)
            if rows > expected:
                fullest = self._fullest(unrelated[-1], self.levels[tests[surprise.test]])
                found = finding(self.sample, *fullest, doubt, strength)
                remark = f"among {rows} rows in unlikely combinations of the two" if rows > found.observed else ""
                yield replace(found, scattered=rows - expected, remark=remark)

    def _floor(self, _: int) -> Floor:
        """A small extra in the populated regions is their shares moving, not clumps, and says nothing of these."""
        floor = self.sample.floor(self.positions)
        return Floor(floor.likeness, max(floor.clump - MOVING_SHARES, 0))

    def _fullest(self, unrelated: Floats, level: float) -> tuple[dict[int, Bands], int, float]:
        """The region that shows the mismatch best, with its observed and expected rows."""
        spans, masks = [], []
        for position in self.positions:
            splits = self.sample.lookup.splits[position]
            sides = [splits.sides[split][side] for split in range(1, len(splits)) for side in splits.nameable(split)]
            spans.append(sides + [(band,) for band in splits.values])
            masks.append(splits.masks(spans[-1])[:, 1:])
        observed, expected, room = (
            masks[0] @ v @ masks[1].T for v in (self.table[-1], unrelated * self.lift, unrelated)
        )
        scores = np.where((observed > expected) & (expected <= level * room), deviance(observed, expected + TINY), 0)
        a, b = np.unravel_index(scores.argmax(), scores.shape)
        region = dict(zip(self.positions, (spans[0][a], spans[1][b]), strict=True))
        return region, int(observed[a, b]), float(expected[a, b])
