"""The one scorer: how far each figure lies from its best forecast, given how far earlier batches did."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from quartiles.core.findings import Incident
from quartiles.core.record import Floats, Record
from quartiles.monitor.figures import Figures
from quartiles.monitor.forecasting import Forecaster, Span
from quartiles.monitor.series import TINY, TRIALS, deviations

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
#: The mean of the square root of a standard normal variable's size.
ROOT_MEAN = 0.822
#: Only figures this many rough standard deviations off are looked at closely.
SCREEN = 2.5
#: A family of fewer figures is tested as strictly as one of this many.
LEAST_TESTS = 8
#: Errors are kept for this many more entries than one score needs.
SPARE = 32


@dataclass(frozen=True)
class Scores:
    """By figure, for one batch."""

    values: Floats
    weights: Floats
    #: The best forecast's number and value.
    forecasts: Places
    expected: Floats
    #: The standard deviation of an ordinary error, relative to sampling, and this batch's error in those units.
    dispersion: Floats
    deviations: Floats
    #: The evidence, as a multiple of what it takes to alert.
    scores: Floats


class Scorer:
    def __init__(self, figures: Figures, false_alarm_rate: float) -> None:
        self.figures, self.context, self.rate = figures, figures.context, false_alarm_rate
        self.constants, self.times, self.forecaster = self.context.constants, self.context.times, Forecaster(figures)
        self.size = min(self.times.errors + SPARE, len(figures.values))
        shape = (self.size, self.forecaster.count, len(figures.items))
        # Rings, by entry: each forecast's value and error, and whether an incident disturbed the figure.
        self.expected, self.errors = np.zeros(shape, dtype=np.float32), np.zeros(shape, dtype=np.float32)
        self.is_disturbed = np.zeros(shape[::2], dtype=bool)
        self.stored = np.full(self.size, -1)
        self.spans: frozenset[Span] = frozenset()
        self._spans = cache(self._span)
        #: The entry that `losses` is for, and the sum and number of each forecast's past losses.
        self.summed, self.losses, self.counts = -1, np.zeros(shape[1:]), np.zeros(shape[2])
        self.handicaps = np.full((shape[1], 1), self.constants.handicap)
        self.handicaps[0] = 1.0
        self._latest: tuple[int, Floats] = (-1, np.zeros(0))

    def score(self, entry: int, incidents: Sequence[Incident], recount: Record | None) -> Scores:
        self._learn(entry, incidents)
        figures, (values, weights) = self.figures, self.figures.of(entry, recount)
        forecasts = ((self.losses + TINY) * self.handicaps).argmin(axis=0)
        chosen = (forecasts, np.arange(len(forecasts)))
        expected = self._forecasts(entry)[chosen]
        errors = self._errors(values, weights, expected)
        is_judged = (weights > 0) & ~np.isnan(expected) & (figures.is_share | (self.counts >= self.times.warm_up))
        is_judged &= figures.is_tested[entry]
        # The sampling variance of a share, in rows.
        variance = np.where(figures.is_share, weights * expected * (1 - expected), weights)

        rough = (self.losses[chosen] / np.maximum(self.counts, 1) / ROOT_MEAN) ** 2
        floor = self._least_dispersion(variance)
        dispersion, scores = np.maximum(rough, floor), np.zeros(len(values))
        is_stopped = figures.is_rate & (values == 0) & (variance > 0.2)
        close = np.flatnonzero(is_judged & ((np.abs(errors) > SCREEN * dispersion) | is_stopped))
        close = close[self._is_large(close, values[close], weights[close], expected[close]) | is_stopped[close]]
        if len(close):
            past, signs = Past(self, entry, close, forecasts[close]), np.sign(errors[close])
            dispersion[close] = past.dispersion(signs, dispersion[close], floor[close], variance[close], weights[close])
            evidence = (np.abs(errors[close]) - past.echo(signs, dispersion[close])) / dispersion[close]
            # An empty slice is one sharp hypothesis, whose chance is known however wild the slice's peaks are.
            is_empty = (figures.is_size & figures.is_sliced & (values == 0))[close]
            freedom = np.where(is_empty, self.constants.light_tails, figures.freedom[close])
            freedom[(figures.least_rows[close] > 0) & (values[close] == 0)] = self.constants.medium_tails
            tests = np.bincount(figures.families, is_judged & (~figures.is_share | (variance >= 2)))
            scores[close] = evidence / self._limits(freedom, close, tests)
            if is_stopped[close].any():
                absence = past.absence(variance[close], dispersion[close]) * is_stopped[close]
                scores[close] = np.maximum(scores[close], absence / self._limits(figures.freedom[close], close, tests))
        if not self.context.policy.every:
            # An entity table has gone on changing since the last run before an incident.
            scores /= np.sqrt(1 + max((span.end - span.start for span in self.spans if span.end == entry), default=0))
        if self.context.calendar.has_holiday[entry]:
            scores = scores / self.constants.holiday_factor * ~(figures.is_size & bool(self.times.cycles))
        found = np.where(is_judged, errors / dispersion, 0)
        return Scores(values, weights, forecasts, expected, dispersion, found, scores)

    def ordinary_entries(self, entry: int) -> Places:
        """The latest entries before this one that have its version and rows, outside incidents if there are any."""
        record, entries = self.context.record, np.arange(max(entry - self.times.baseline, 0), entry)
        entries = entries[(record.versions[entries] == record.versions[entry]) & (record.rows[entries] > 0)]
        is_ordinary = np.ones(len(entries), dtype=bool)
        for span in self.spans:
            is_ordinary &= (entries < span.start) | (entries >= span.end)
        return (entries[is_ordinary] if is_ordinary.any() else entries)[-self.times.drift :]

    def _errors(self, values: Floats, weights: Floats, expected: Floats) -> Floats:
        """In standard deviations of sampling for a share, and in those of one row otherwise."""
        errors, shares = (values - expected) * np.sqrt(weights), self.figures.shares
        errors[..., shares] = deviations(values[shares], expected[..., shares], weights[shares])
        return errors

    def _least_dispersion(self, variance: Floats) -> Floats:
        """Large counts can be steadier than sampling, as where each country sends one row. Small ones are not."""
        constants = self.constants
        least = constants.least_dispersion if self.context.policy.every else constants.least_entity_dispersion
        rows = np.where(self.figures.is_rate & (variance > 3), 0.2, 1)
        sparse = np.clip(rows / np.sqrt(np.abs(variance) + TINY), least, 1)
        return np.where(self.figures.is_share, np.nan_to_num(sparse, nan=1.0), constants.least_spread * least)

    def _is_large(self, places: Places, values: Floats, weights: Floats, expected: Floats) -> Mask:
        """Whether each change is in the direction that alerts, and large enough to matter."""
        figures, change = self.figures, values - expected
        least = figures.least_change[places]
        smaller = np.minimum(np.minimum(values, expected), 1 - np.maximum(values, expected))
        is_large = np.abs(change) >= np.where(figures.is_share[places], (least - 1) * smaller, least)
        is_large &= np.abs(change) * weights >= figures.least_rows[places]
        # Slices come and go. One that has had hardly any rows has no usual size.
        least_rows = np.where(figures.is_sliced[places], 1, self.constants.least_expected_rows)
        is_large &= ~figures.is_size[places] | (expected * weights >= least_rows)
        return is_large & (change * figures.side[places] >= 0)

    def _limits(self, freedom: Floats, places: Places, tests: NDArray) -> Floats:
        """In standard deviations. The tests of a family share its part of the false alarm rate."""
        counts, chance = self.counts[places], self.rate * self.constants.family_part
        freedom = np.where(counts < self.times.warm_up, self.constants.medium_tails, np.minimum(counts, freedom))
        chances = chance * self.figures.parts[places] / np.maximum(tests[self.figures.families[places]], LEAST_TESTS)
        return np.array([_limit(*pair) for pair in zip(freedom.tolist(), chances.tolist(), strict=True)])

    def _learn(self, entry: int, incidents: Sequence[Incident]) -> None:
        """Bring the errors and losses up to `entry`, and forget those that other incidents gave."""
        spans = frozenset(self.span(incident) for incident in incidents if incident.finding.topics)
        if changed := spans ^ self.spans:
            # An incident that has ended before the record no longer matters.
            first = min((span.start for span in changed if span.end > 0), default=entry)
            self.stored[self.stored >= first] = -1
            self.spans, self._latest = spans, (-1, np.zeros(0))
            self.summed = self.summed if self.summed <= first else -1
        window = np.arange(max(entry - self.times.errors, 0), entry)
        if 0 <= self.summed == entry - 1 and entry > self.times.errors:
            self._add_losses(window[:1] - 1, -1)
        for earlier in window[self.stored[window % self.size] != window].tolist():
            self._store(earlier)
        if not 0 <= self.summed == entry - 1 and self.summed != entry:
            self.losses[:], self.counts[:] = 0, 0
            self._add_losses(window, 1)
        elif self.summed != entry:
            self._add_losses(window[-1:], 1)
        self.summed = entry

    def span(self, incident: Incident) -> Span:
        return self._spans(incident.opened, incident.ended, incident.is_accepted, incident.finding.topics)

    def _span(self, opened: datetime, ended: datetime | None, is_accepted: bool, topics: tuple[str, ...]) -> Span:
        batches = self.context.record.batches
        start = bisect_left(batches, opened) if opened >= batches[0] else -len(batches)
        end = bisect_left(batches, ended) if ended else len(batches)
        if is_accepted:
            end = max(end, start + 2 * self.times.settling)
        return Span(start, end, topics, is_resolved=ended is not None and not is_accepted)

    def _store(self, entry: int) -> None:
        slot, expected, weights = entry % self.size, self._forecasts(entry), self.figures.weights[entry]
        errors = self._errors(self.figures.values[entry], weights, expected)
        is_known = (weights > 0) & ~self.context.calendar.has_holiday[entry]
        self.expected[slot], self.errors[slot] = expected, np.where(is_known, errors, np.nan)
        self.stored[slot], self.is_disturbed[slot] = entry, False
        for span in self.spans:
            if span.start <= entry < (span.end if span.is_resolved else span.start + self.times.settling):
                self.is_disturbed[slot] |= self._disturbed(span, entry) & ~self.figures.is_extreme

    def _disturbed(self, span: Span, entry: int) -> Mask | bool:
        """The batch that opens an alert may be off in any way. Later ones are ordinary but for its topics."""
        return entry == span.start or self.figures.disturbed_by(span.topics)

    def _add_losses(self, entries: Places, sign: int) -> None:
        """The loss is the square root of an error's size, so that a few large ones do not choose the forecast."""
        errors = self.errors[entries % self.size]
        is_ordinary = ~self.is_disturbed[entries % self.size] & ~np.isnan(errors[:, 0])
        errors = np.where(np.isnan(errors), errors[:, :1], errors)
        # Rounded losses add up exactly, and so the same in any order.
        losses = np.where(is_ordinary[:, None], np.rint(np.sqrt(np.abs(errors)) * 2**16), 0)
        self.losses += sign * losses.sum(axis=0, dtype=float) / 2**16
        self.counts += sign * is_ordinary.sum(axis=0)

    def _forecasts(self, entry: int) -> Floats:
        if self._latest[0] != entry:
            self._latest = (entry, self.forecaster.forecasts(entry, self.spans))
        return self._latest[1]


class Past:
    """The earlier errors of a few figures, each by its best forecast. Arrays go by entry and figure."""

    def __init__(self, scorer: Scorer, entry: int, places: Places, forecasts: Places) -> None:
        self.scorer, self.entry, self.places, self.constants = scorer, entry, places, scorer.constants
        self.entries = np.arange(max(entry - scorer.times.errors, 0), entry)
        slots, figures = self.entries[:, None] % scorer.size, scorer.figures
        errors, expected = (ring[slots, forecasts, places].astype(float) for ring in (scorer.errors, scorer.expected))
        self.errors, self.is_known = np.nan_to_num(errors), ~np.isnan(errors)
        self.is_ordinary = self.is_known & ~scorer.is_disturbed[slots, places]
        self.is_share, weights = figures.is_share[places], figures.weights[self.entries[:, None], places]
        self.variance = np.nan_to_num(np.where(self.is_share, weights * expected * (1 - expected), weights))

    def dispersion(self, signs: Floats, rough: Floats, floor: Floats, variance: Floats, weights: Floats) -> Floats:
        """From the errors' root mean square, and from those in this batch's direction, since many figures are skewed.

        Clipping lets neither a missed fault nor an incident blunt it, and an incident counts once however long it is.
        """
        is_opening = np.diff(self.is_known & ~self.is_ordinary, axis=0, prepend=False) & self.is_known
        clips = np.where(self.is_ordinary, self.constants.clip, self.constants.incident_clip * is_opening)
        counts, known = self.is_ordinary.sum(axis=0), np.maximum(np.count_nonzero(clips, axis=0), 1)
        for _ in range(2):
            squares = np.minimum(np.abs(self.errors), clips * rough) ** 2
            rough = np.maximum(np.sqrt(squares.sum(axis=0) / known), floor)
        is_alike = self.errors * signs > 0
        ranked = np.sort(np.vstack([self.errors**2 * is_alike * self.is_ordinary, np.zeros((2, len(signs)))]), axis=0)
        from_tail = np.where(self.scorer.figures.is_extreme[self.places], ranked[-1], ranked[-2])
        # Where rows come in bursts between empty batches, the next burst is no news, though the first ones alerted.
        is_empty = self.is_known & (self.scorer.figures.values[self.entries[:, None], self.places] == 0)
        is_bursty = self.scorer.figures.is_size[self.places] & (signs > 0) & (is_empty.sum(axis=0) > known / 2)
        from_tail = np.where(is_bursty, self.errors.max(axis=0, initial=0) ** 2, from_tail)
        from_tail /= ndtri(2 / np.maximum(counts + 1, 12)) ** 2
        from_side = 2 * (squares * is_alike).sum(axis=0) / known
        rough = np.maximum(np.sqrt((from_side + from_tail + rough**2 / 2) / 2.5), floor)
        # Variation between batches is relative, so it weighs more on a figure with more rows than usual.
        usual = (self.variance * self.is_ordinary).sum(axis=0) / np.maximum(counts, 1)
        growth = np.maximum((variance + 1) / (usual + 1), 1)
        sampling = np.where(self.is_share, np.minimum(rough, 1) ** 2, rough**2 / 2)
        dispersion = np.sqrt(sampling + (rough**2 - sampling) * growth)
        rows = np.where(weights > TRIALS / 1000, variance, weights)
        blatant = np.sqrt(np.maximum(rows / self.constants.warm_up_rows, 1))
        return np.where(counts < self.scorer.times.warm_up, np.maximum(dispersion * (counts > 1), blatant), dispersion)

    def echo(self, signs: Floats, dispersion: Floats) -> Floats:
        """How large an error in this direction is old news: an unresolved incident's, or a rhythm's."""
        errors = np.vstack([np.maximum(self.errors * signs, 0), np.zeros(len(signs))])
        first, scorer = self.entry - len(self.entries), self.scorer

        def at(entries: Places) -> Floats:
            return errors[np.where(entries >= first, entries - first, -1)]

        echoes = [np.zeros(len(signs))]
        for span in scorer.spans:
            if span.start < self.entry < span.end:
                shown = np.abs(self.errors[max(span.start - first, 0) :][-scorer.times.settling :]).max(axis=0)
                echoes.append(shown * (shown > SCREEN * dispersion))
        # A rhythm showed at the last two such places in the calendar, and not between them.
        weekly = [self.entry - cycle * np.array([1, 2]) for cycle in scorer.times.cycles]
        peers = np.vstack([*weekly, scorer.context.calendar.monthly_peers[self.entry, :, :2]])
        rhythms = at(peers).min(axis=1) - at(peers.sum(axis=1) // 2)
        echoes.append((rhythms * (rhythms > SCREEN * dispersion / 2)).max(axis=0))
        return self.constants.echo * np.max(echoes, axis=0)

    def absence(self, expected: Floats, dispersion: Floats) -> Floats:
        """For counts that are 0, the evidence in all the empty batches in a row, in standard deviations.

        An empty batch is blatant where none has been empty before, either at its place in the calendar or among
        those that were expected to be as large.
        """
        is_empty = self.scorer.figures.values[self.entries[:, None], self.places] == 0
        in_run = np.logical_and.accumulate((is_empty | ~self.is_known)[::-1], axis=0)[::-1]
        missed = expected + (self.variance * in_run * self.is_known).sum(axis=0)
        is_alike = self.is_known & (self.variance >= expected / 2)
        is_peer = np.isin(self.entry - self.entries, max(self.scorer.times.cycles, default=0) * np.array([1, 2]))
        is_in_place = (self.entry - self.entries[:, None]) % max(self.scorer.times.cycles, default=1) == 0
        was_empty = ((is_alike | (is_in_place & self.is_known)) & is_empty & (self.is_ordinary | in_run)).any(axis=0)
        is_habit = (is_empty & ~in_run)[is_peer].sum(axis=0) == 2
        is_blatant = ~was_empty & (is_alike.sum(axis=0) >= 2) & (expected >= 3)
        evidence = np.sqrt(2 * missed) / np.maximum(dispersion, 1)
        is_whole = ~self.scorer.figures.is_sliced[self.places]
        is_open = (in_run & self.is_known & ~self.is_ordinary).any(axis=0)
        is_habit |= (self.is_known & ~is_empty).sum(axis=0) < 2
        return np.where(is_habit | is_open, 0, np.where(is_blatant & is_whole, np.maximum(evidence, 20), evidence))


@cache
def _limit(freedom: float, chance: float) -> float:
    return float(-stdtrit(freedom, chance))
