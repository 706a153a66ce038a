"""How surprising a batch's counts are, given how far earlier batches strayed from their own forecasts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from quartiles.monitor.forecast import forecast, terms
from quartiles.monitor.tables import TINY, Floats, Tables, deviance
from quartiles.monitor.window import Baseline

#: However many rows make it significant, a count must differ from the expected one by this factor.
LEAST_CHANGE = 1.1
#: Until there is history to learn the dispersion from, a batch counts as at most this many independent rows.
WARM_UP_ROWS = 10
#: The variance granted to the changes of an entity table that has stood still.
STILL_VARIANCE = 0.5


@dataclass(frozen=True)
class Surprise:
    """For the tests that were worth a close look."""

    tests: np.ndarray
    #: By cell and test.
    observed: Floats
    expected: Floats
    #: The chance of so large a difference in this direction, and its squared size in standard deviations.
    p: Floats
    strength: Floats

    def of(self, cell: int, column: int, limit: float) -> tuple[int, float, float, float]:
        """The observed and expected rows, the doubt and the strength, as a `Finding` takes them."""
        observed, expected = round(self.observed[cell, column]), float(self.expected[cell, column])
        return observed, expected, float(self.p[column] / limit), float(self.strength[column])


def assess(tables: Tables, baseline: Baseline, limit: float = 1.0, least_change: float = LEAST_CHANGE) -> Surprise:
    """Test the last batch of `tables`. Tests whose p is plainly above `limit` may be left out."""
    tests = np.arange(tables.cells.shape[2])
    if limit < 0.5 and baseline.versions is None:
        tests = _screen(tables, baseline, limit)
        tables = tables.take(slice(None), tests)
    today = tables.take(slice(-1, None))
    if not len(tests):
        return Surprise(tests, today.cells[:, 0], today.cells[:, 0], np.zeros(0), np.zeros(0))
    expected, strength, freedom = (_levels if baseline.versions is None else _changes)(tables, baseline)
    observed, cells = today.cells[:, 0], today.shifted(expected - today.cells[0])[:, 0]
    large = (np.maximum(observed, cells) >= least_change * np.minimum(observed, cells)).any(axis=0)
    p = ndtr(-np.sqrt(strength)) if baseline.is_short else stdtr(freedom, -np.sqrt(strength))
    return Surprise(tests, observed, cells, np.where(large, p, 1.0), strength)


def _counting_deviance(today: Tables, expected: Floats) -> Floats:
    """With half a row taken off the difference, since counts are whole."""
    gap = expected - today.cells[0]
    return deviance(today.shifted(np.clip(gap, -0.5, 0.5)), today.shifted(gap)).sum(axis=0)[0]


def _screen(tables: Tables, baseline: Baseline, limit: float) -> np.ndarray:
    """The tests that counting noise alone cannot explain, against the whole history or its latest batches."""
    hits, chances = terms(tables, baseline)
    today = tables.take(slice(-1, None))
    strengths = [
        _counting_deviance(today, today.expect(hits[since:].sum(axis=0) / chances[since:].sum(axis=0)))
        for since in (0, -1 - baseline.times.new_normal)
    ]
    return np.flatnonzero(np.maximum(*strengths) >= ndtri(limit) ** 2)


def _levels(tables: Tables, baseline: Baseline) -> tuple[Floats, Floats, Floats]:
    """An event table: a quasi-likelihood test, whose dispersion is that of the forecast's past errors."""
    expected = forecast(tables, baseline)
    squares = ((tables.cells[0] - expected) ** 2 / tables.variance(expected))[:-1]
    size = baseline.rows[:, None] if tables.exposure is None else expected
    extra = np.maximum(squares.sum(axis=0) / max(len(squares) - 1, 1) - 1, 0)
    extra *= np.maximum(size[-1] / (size[:-1].mean(axis=0) + TINY), 1)
    if baseline.is_short:
        extra = np.maximum(extra, size[-1] / WARM_UP_ROWS)
    strength = _counting_deviance(tables.take(slice(-1, None)), expected[-1]) / (1 + extra)
    return expected[-1], strength, np.full(len(strength), max(len(squares) - 1.0, 1))


def _changes(tables: Tables, baseline: Baseline) -> tuple[Floats, Floats, Floats]:
    """An entity table: the change since the last ordinary run, against the changes between earlier runs."""
    assert baseline.versions is not None
    reclusters = np.diff(baseline.versions) != 0
    tables = tables.spliced(np.flatnonzero(reclusters))
    hits, chances = tables.terms(np.full((1, 1), 1e-3))
    ratio, ordinary = hits / chances, baseline.ordinary
    steps = np.flatnonzero((ordinary[1:] & ordinary[:-1] & ~reclusters & (np.diff(baseline.eras) == 0))[:-1])
    later = tables.take(steps + 1)
    squares = (later.cells[0] - later.expect(ratio[steps])) ** 2
    reference = np.flatnonzero(ordinary[:-1])[-1]
    today = tables.take(slice(-1, None))
    expected = today.expect(ratio[reference])
    variance = np.maximum(squares.sum(axis=0) / max(len(steps), 1), STILL_VARIANCE)
    if baseline.is_short:  # as if every row were drawn afresh
        variance = np.maximum(variance, 2 * today.variance(expected)[0])
    variance *= np.count_nonzero(~reclusters[reference:])
    moved = np.maximum(np.abs(today.cells[0] - expected)[0] - 0.5, 0)
    return expected[0], deviance(variance + moved, variance), np.full(len(moved), max(len(steps), 1.0))
