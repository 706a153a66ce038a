"""What earlier batches lead one to expect of every figure, by each of a few simple forecasts."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from quartiles.core.record import Floats
from quartiles.monitor.figures import Figures
from quartiles.monitor.series import TINY, TRIALS

#: What a baseline leaves out seldom changes, so it is worked out for this many entries ahead.
AHEAD = 48


@dataclass(frozen=True)
class Span:
    """An incident's entries. `end` is past the record while it is open."""

    start: int
    end: int
    topics: tuple[str, ...]
    is_resolved: bool


class Forecaster:
    """Each forecast is a weighted mean of the baseline: plain, of the latest batches, or at one place in a cycle."""

    def __init__(self, figures: Figures) -> None:
        self.figures, self.context = figures, figures.context
        self.totals = figures.values * figures.weights
        seen = self.context.earlier_total(figures.values[:, figures.is_first_news] > 0, self.context.times.errors)
        self.is_unseen = np.zeros(figures.values.shape, dtype=bool)
        self.is_unseen[:, figures.is_first_news] = seen < self.context.constants.habit_batches
        times, lags = self.context.times, np.arange(self.context.times.baseline)[::-1]
        half_lives = self.context.constants.half_lives if self.context.policy.every else ()
        self._levels = np.array([np.exp2(-lags / half_life) for half_life in (np.inf, *half_lives)])
        self._cycles = [(cycle, np.exp2(-(lags // cycle) / 1.5), lags < cycle) for cycle in times.cycles]
        self.count = len(self._levels) + 4 * len(times.cycles)
        #: The forecasts from this one on follow the calendar.
        self.first_seasonal = len(self._levels)
        #: The last baseline that left anything out: the reasons, its entries, and its totals and weights.
        self._masked: tuple[object, range, Floats, Floats] = (None, range(0), self.totals, figures.weights)

    def forecasts(self, entry: int, spans: Collection[Span]) -> Floats:
        """By forecast and figure; NaN without a baseline."""
        window = slice(max(entry - self.context.times.baseline, 0), entry)
        totals, weights = self._baseline(window, spans)
        kernels = self._kernels(entry, window)
        if not self.context.policy.every:
            # An entity table's rows stay, so its last run is the forecast.
            is_last = (weights > 0) & ((weights[::-1] > 0).cumsum(axis=0)[::-1] == 1)
            latest = (totals * is_last).sum(axis=0), (weights * is_last).sum(axis=0)
        totals, weights = kernels @ totals, kernels @ weights

        # A share is never held impossible, and a forecast from few of its rows is drawn toward the plain mean.
        constants, is_share = self.context.constants, self.figures.is_share
        is_news = self.is_unseen[entry] & (weights[0] >= constants.never_rows)
        prior = np.where(is_news, TINY, constants.prior_rows) * is_share
        mean = (totals[0] + prior) / np.where(weights[0] > 0, weights[0] + 2 * prior, np.nan)
        pull = np.where(is_share, 1 / np.maximum(np.abs(mean * (1 - mean)), 1e-30), 1e-30)
        means = (totals + pull * mean) / (weights + pull)
        if not self.context.policy.every:
            return ((latest[0] + prior) / np.where(latest[1] > 0, latest[1] + 2 * prior, np.nan))[None]

        # A forecast that follows the calendar has nothing to say of a place that it has not seen.
        means[self.first_seasonal :: 4] = np.where(
            weights[self.first_seasonal :: 4] > 0, means[self.first_seasonal :: 4], np.nan
        )
        found, levels = [means[: self.first_seasonal]], means[self.first_seasonal - 1]
        for at_place, lately, last_cycle, at_last_places in means[self.first_seasonal :].reshape(-1, 4, len(mean)):
            moved = (self._moved(at_place, mean, last_cycle), self._moved(at_place, at_last_places, levels))
            found.append(np.array([at_place, lately + 0 * at_place, *moved]))
        return np.concatenate(found)

    def usual(self, entry: int, figure: int, forecast: int, expected: float) -> tuple[float, ...]:
        """`expected`, carried over to each place of the longest cycle if the forecast follows the calendar."""
        unit = TRIALS if self.figures.is_rate[figure] else 1.0
        if forecast < self.first_seasonal:
            return (expected * unit,)
        cycle = self.context.times.cycles[(forecast - self.first_seasonal) // 4]
        window, places = (
            slice(max(entry - self.context.times.baseline, 0), entry),
            self.context.calendar.periods % cycle,
        )
        totals, weights = (
            np.bincount(places[window], values[window, figure], cycle) for values in (self.totals, self.figures.weights)
        )
        pull = weights.mean() / 1000
        means = (totals + pull * totals.sum() / weights.sum()) / (weights + pull)
        own = means[places[entry]]
        if self.figures.is_share[figure]:
            return tuple((np.minimum(expected * (means + 1e-30) / (own + 1e-30), 1) * unit).tolist())
        return tuple((expected + means - own).tolist())

    def _baseline(self, window: slice, spans: Collection[Span]) -> tuple[Floats, Floats]:
        """Its totals and weights, without what other boundaries measured and the incidents that were resolved by then.

        While a change lasts, a second fault is a change from that, so the baseline soon starts again with it.
        """
        first, entry, versions = window.start, window.stop, self.context.record.versions
        ended = {span for span in spans if span.is_resolved and first < span.end <= entry}
        settled = {span for span in spans if first < span.start <= entry - self.context.times.settling} - ended
        if not (ended or settled or (versions[window] != versions[entry]).any()):
            return self.totals[window], self.figures.weights[window]

        reasons, entries, totals, weights = self._masked
        if reasons != (ended, settled, versions[entry]) or first < entries.start or entry > entries.stop:
            entries, ahead = range(first, entry + AHEAD), slice(first, entry + AHEAD)
            is_usable = np.ones(self.totals[ahead].shape, dtype=bool)
            is_usable[versions[ahead] != versions[entry]] = ~self.figures.needs_version
            for span in settled:
                is_usable[: span.start - first] &= ~self.figures.disturbed_by(span.topics)
            for span in ended:
                is_usable[max(span.start - first, 0) : span.end - first] &= ~self.figures.disturbed_by(span.topics)
                if first <= span.start < span.end:
                    is_usable[span.start - first] = False
            totals, weights = self.totals[ahead] * is_usable, self.figures.weights[ahead] * is_usable
            self._masked = ((ended, settled, versions[entry]), entries, totals, weights)
        own = slice(first - entries.start, entry - entries.start)
        return totals[own], weights[own]

    def _kernels(self, entry: int, window: slice) -> Floats:
        periods, recent = self.context.calendar.periods, slice(self.context.times.baseline - entry + window.start, None)
        kernels = [*self._levels[:, recent]]
        for cycle, fading, is_last_cycle in self._cycles:
            places = periods[window] % cycle
            is_alike = places == periods[entry] % cycle
            # The latest batches' own places, weighted as the quickest forecast weighs those batches.
            like_latest = np.bincount(places, self._levels[-1, recent], cycle)[places]
            kernels += [is_alike, is_alike * fading[recent], is_last_cycle[recent], like_latest]
        return np.array(kernels) * ~self.context.calendar.has_holiday[window]

    def _moved(self, values: Floats, before: Floats, after: Floats) -> Floats:
        """`values`, moved as the level has: by a factor on a share's odds, and by a difference otherwise."""
        moved, shares = values + after - before, self.figures.shares
        odds = np.prod(
            [(v[shares] / (1 + TINY - v[shares])) ** p for v, p in ((values, 1), (after, 1), (before, -1))], 0
        )
        moved[shares] = odds / (1 + odds)
        return moved
