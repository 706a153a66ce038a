"""What an event table's history leads one to expect of each count, batch by batch."""

from collections.abc import Iterator

import numpy as np

from quartiles.monitor.baseline import Baseline
from quartiles.monitor.tables import TINY, Floats, Positions, Tables

#: The rows that every cell is taken to have held in the whole history, besides its own.
PRIOR_ROWS = 0.5
#: A forecast from part of the history is drawn toward the whole with the weight of this many rows.
SHRINK_ROWS = 2.0
HALF_LIVES = (4.0, 1.0)
#: A more elaborate forecast is taken only if it leaves under this share of the error.
IMPROVEMENT = 0.9


def _terms(tables: Tables, baseline: Baseline) -> tuple[Floats, Floats]:
    """Hits and chances of each batch. Incidents have none, nor has the batch under judgement."""
    rows = baseline.rows[:, None] + 1.0
    hits, chances = tables.terms(PRIOR_ROWS * rows / (baseline.weights @ rows))
    return hits * baseline.weights[:, None], chances * baseline.weights[:, None]


def forecast(tables: Tables, baseline: Baseline) -> Floats:
    """Expected counts for every batch, each test by the forecast that did best on its own history."""
    hits, chances = _terms(tables, baseline)
    ratio = np.broadcast_to(hits.sum(axis=0) / chances.sum(axis=0), hits.shape)
    best = tables.expect(ratio)
    if baseline.is_short:
        return best
    variance = tables.variance(best)[:-1]
    weight = baseline.weights[:-1, None] / (variance + variance.mean(axis=0))

    def error(expected: Floats) -> Floats:
        return ((tables.cells[0, :-1] - expected[:-1]) ** 2 * weight).sum(axis=0)

    least = error(best)
    if baseline.eras[0] != baseline.eras[-1]:
        same = (baseline.eras[:, None] == np.unique(baseline.eras)).astype(float)
        pad = TINY * chances.mean(axis=0)
        by_era = same @ ((same.T @ hits + pad * ratio[0]) / (same.T @ chances + pad))
        changed = error(tables.expect(by_era)) < IMPROVEMENT * least
        ratio = np.where(changed, by_era, ratio)
        best = tables.expect(ratio)
        least = error(best)
    shrink = SHRINK_ROWS * hits.sum(axis=0) / (baseline.weights[:-1] @ variance)
    for candidate in _candidates(ratio, hits, chances, shrink, baseline):
        expected = tables.expect(candidate)
        errors = error(expected)
        better = errors < IMPROVEMENT * least
        best, least = np.where(better, expected, best), np.where(better, errors, least)
    return best


def _candidates(ratio: Floats, hits: Floats, chances: Floats, shrink: Floats, baseline: Baseline) -> Iterator[Floats]:
    """The ratio corrected for the place in a cycle, for the latest batches, or both; never from a batch's own rows."""
    ratios = [ratio]
    for cycle in baseline.times.cycles:
        if baseline.entries[-1] - baseline.entries[0] >= 2 * cycle:
            places = (baseline.entries - baseline.entries[-1]) % cycle
            seen, due = (_sum_of_others(values, places) for values in (hits, ratio * chances))
            ratios.append(ratio * (seen + shrink) / (due + shrink))
    yield from ratios[1:]
    for half_life in HALF_LIVES:
        seen = _sum_of_earlier(hits, half_life) + shrink
        for base in ratios:
            yield base * seen / (_sum_of_earlier(base * chances, half_life) + shrink)


def _sum_of_others(values: Floats, places: Positions) -> Floats:
    slots = (places[:, None] * values.shape[1] + np.arange(values.shape[1])).ravel()
    return np.maximum(np.bincount(slots, values.ravel())[slots].reshape(values.shape) - values, 0)


def _sum_of_earlier(values: Floats, half_life: float) -> Floats:
    growth = np.exp2(np.arange(len(values) - 1) / half_life)[:, None]
    sums = np.zeros_like(values)
    sums[1:] = np.cumsum(values[:-1] * growth, axis=0) / growth
    return sums
