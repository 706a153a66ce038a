"""How surprising a batch's counts are, given how far earlier batches strayed from their own forecasts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr

from quartiles.monitor.baseline import Baseline
from quartiles.monitor.dispersion import LEAST_EXTRA, Floor, own_extra
from quartiles.monitor.forecast import PRIOR_ROWS, forecast
from quartiles.monitor.tables import TINY, Floats, Positions, Tables, deviance

#: However many rows make it significant, a count must differ from the expected one by this factor.
LEAST_CHANGE = 1.2
#: Real batches stray with heavy tails: those of Student's t with this many degrees of freedom.
TAIL_FREEDOM = 10
#: Until there is history to learn the dispersion from, a batch counts as at most this many independent rows.
WARM_UP_ROWS = 10
#: The variance granted to the changes of an entity table that has stood still.
STILL_VARIANCE = 0.5


@dataclass(frozen=True)
class Surprise:
    """One test's result."""

    test: int
    #: By cell.
    observed: Floats
    expected: Floats
    #: The chance of so large a difference in this direction, and its squared size in standard deviations.
    p: float
    strength: float

    def figures(self, limit: float, cell: int = 0) -> tuple[int, float, float, float]:
        """The observed and expected rows, the doubt and the strength, as a `Finding` takes them."""
        return round(self.observed[cell]), float(self.expected[cell]), self.p / limit, self.strength


def screen(views: Tables, baseline: Baseline, limit: float) -> Positions:
    """The tests worth a close look: those that counting noise cannot explain, against one of `Baseline.views`."""
    if baseline.is_entity:
        return np.arange(views.cells.shape[2])
    hits, chances = views.take(slice(-1)).terms(PRIOR_ROWS)
    today = views.take(slice(-1, None))
    return np.flatnonzero(today.deviance(today.expect(hits / chances)).max(axis=0) >= ndtri(min(limit, 0.5)) ** 2)


def assess(
    tables: Tables,
    baseline: Baseline,
    limit: float = 1.0,
    floor: Callable[[int], Floor] = lambda _: Floor(),
    *,
    least_change: float = LEAST_CHANGE,
    robust: bool = False,
    also_usual: Floats | None = None,
) -> list[Surprise]:
    """Test the last batch of `tables`, and give the results whose p is at most `limit`.

    Anything between the forecast and `also_usual`, where that is a number, counts as expected.
    A floor is costly and can only raise p, so `floor` is asked only about tests that would pass without one.
    """
    if not tables.cells.size:
        return []
    today = tables.take(slice(-1, None))
    if baseline.is_entity:
        expected, strength, p = _test_changes(tables, baseline)
    else:
        expected, strength, p = _test_levels(tables, baseline, limit, floor, robust, also_usual)
    observed, cells = today.cells[:, 0], today.shifted(expected - today.cells[0])[:, 0]
    is_large = (np.maximum(observed, cells) >= least_change * np.minimum(observed, cells)).any(axis=0)
    p = np.where(is_large, p, 1.0)
    return [
        Surprise(int(test), observed[:, test], cells[:, test], float(p[test]), float(strength[test]))
        for test in np.flatnonzero(p <= limit)
    ]


def _p_value(strength: Floats, learned: Floats, baseline: Baseline) -> Floats:
    """`learned` is the part of the variance that is not counting noise. Satterthwaite's rule gives the freedom."""
    freedom = np.minimum(TAIL_FREEDOM / (learned**2 + TINY), baseline.size - 1)
    return stdtr(np.inf if baseline.is_short else freedom, -np.sqrt(strength))


def _test_levels(
    tables: Tables,
    baseline: Baseline,
    limit: float,
    floor: Callable[[int], Floor],
    robust: bool,
    also_usual: Floats | None,
) -> tuple[Floats, Floats, Floats]:
    """An event table: the deviance from the forecast, over the dispersion of the forecast's past errors."""
    expected = forecast(tables, baseline)
    if also_usual is not None:
        expected[-1] = np.clip(
            tables.cells[0, -1], np.fmin(expected[-1], also_usual), np.fmax(expected[-1], also_usual)
        )
    variance, rows = tables.variance(expected), int(baseline.rows[-1])
    # Variation between batches is relative, so it weighs more on a count that is larger than usual.
    growth = np.maximum(variance[-1] / (baseline.weights @ variance), 1 / baseline.size) * baseline.size
    extra = np.maximum(own_extra(tables, expected, baseline, robust=robust) * growth, LEAST_EXTRA * variance[-1] ** 0.5)
    if baseline.is_short:
        extra = np.maximum(extra, max(rows, expected[-1].max()) / WARM_UP_ROWS)
    counting = tables.take(slice(-1, None)).deviance(expected[-1])[0]
    for test in np.flatnonzero(_p_value(counting / (1 + extra), extra / (1 + extra), baseline) <= limit):
        least = floor(int(test))
        # A crossed table's margins already hold a large clump, which then decides the whole table.
        scale = growth[test] if len(tables.cells) == 4 else 1.0
        evidence = float(baseline.weights @ variance[:, test])
        extra[test] = least.raised(extra[test], variance[-1, test], evidence, rows, scale)
    strength = counting / (1 + extra)
    return expected[-1], strength, _p_value(strength, extra / (1 + extra), baseline)


def _test_changes(tables: Tables, baseline: Baseline) -> tuple[Floats, Floats, Floats]:
    """An entity table: the change since the last ordinary run, against the changes between earlier runs."""
    reclusters, ordinary = np.diff(baseline.versions) != 0, baseline.ordinary
    tables = tables.spliced(np.flatnonzero(reclusters))
    hits, chances = tables.terms(1e-3)
    ratio = hits / chances
    steps = np.flatnonzero(ordinary[1:] & ordinary[:-1] & ~reclusters & (np.diff(baseline.eras) == 0))
    later = tables.take(steps + 1)
    learned = ((later.cells[0] - later.expect(ratio[steps])) ** 2).sum(axis=0) / max(len(steps), 1)
    reference, today = np.flatnonzero(ordinary)[-1], tables.take(slice(-1, None))
    expected = today.expect(ratio[reference])
    variance = learned + STILL_VARIANCE
    if baseline.is_short:  # as if every row were drawn afresh
        variance = np.maximum(variance, 2 * today.variance(expected)[0])
    wander = variance * max(np.count_nonzero(~reclusters[reference:]), 1)
    strength = deviance(wander + np.maximum(np.abs(today.cells[0] - expected)[0] - 0.5, 0), wander)
    return expected[0], strength, _p_value(strength, learned / variance, baseline)
