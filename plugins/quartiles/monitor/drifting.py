"""Whether the frozen boundaries still split the rows as they did at the fit.

The alert, the expectation, the report and the recluster rule all use this one measure.
"""

from dataclasses import dataclass

import numpy as np

from quartiles.core.findings import Expectation, Figure, Finding, Selection
from quartiles.core.grid import TAIL_CUTS, Attribute
from quartiles.core.labels import value_label
from quartiles.core.policy import Policy
from quartiles.core.record import Floats, Record
from quartiles.core.regions import Region
from quartiles.monitor.constants import DEFAULTS, TIMES
from quartiles.monitor.series import latest_total
from quartiles.monitor.words import headline

#: Sampling alone gives a larger gap once in a thousand times, by Kolmogorov's distribution.
KOLMOGOROV = 1.95
DRIFT_OPENS = DEFAULTS.drift


@dataclass(frozen=True)
class Drift:
    """One attribute's drift. Batches that the version was fitted on count as fitting."""

    #: In recent batches, the largest change since the fit in the share below a boundary, or in a level's share.
    gap: float
    #: The gap that sampling alone could give.
    chance: float
    #: The gap in the last `fit_batches` batches, which is what a recluster would mend.
    mendable: float
    #: The bands whose share changed by `gap`, and that share now.
    bands: tuple[int, ...]
    share: float

    def exceeds(self, limit: float) -> bool:
        """Whether the gap is over `limit`, is no sampling noise, and a recluster would move the boundaries."""
        return self.gap > max(limit, self.chance) and self.mendable > limit / 2

    @property
    def has_drifted(self) -> bool:
        return self.exceeds(DRIFT_OPENS)


def recent_batches(policy: Policy) -> int:
    """On how many batches drift is measured."""
    return min(TIMES[policy.every].drift, policy.fit_batches)


def measure_drift(
    record: Record, policy: Policy, end: int | None = None, batches: int | None = None
) -> dict[str, Drift]:
    """By attribute, the drift in the latest of the entries before `end`: by default 28 days, or `fit_batches`."""
    return Drifts(record, policy, batches).at((len(record.batches) if end is None else end) - 1)


class Drifts:
    """The drift at every entry of a record."""

    def __init__(self, record: Record, policy: Policy, batches: int | None = None) -> None:
        self.record, grid = record, record.grid
        self.batches = batches or recent_batches(policy)
        fit_batches = policy.fit_batches if policy.every else 1
        # A fit that reaches back past the record would mend less than the record's own batches show.
        self._reach = min(policy.history / fit_batches, 1)
        self._windows = (self.batches, min(fit_batches, policy.history))
        self._is_new = np.array([not grid.fit_until or batch >= grid.fit_until for batch in record.batches])
        self._histograms = [record.histogram(position) for position in range(len(grid.attributes))]
        self._measured = [self._measure(position, attribute) for position, attribute in enumerate(grid.attributes)]
        self.largest = np.max([np.abs(changes).max(axis=1) for changes, _, _ in self._measured], axis=0)

    def at(self, entry: int) -> dict[str, Drift]:
        found = {}
        for attribute, (changes, chance, mendable) in zip(self.record.grid.attributes, self._measured, strict=True):
            place, present = int(np.abs(changes[entry]).argmax()), tuple(range(1, len(attribute.band_tokens)))
            change, cut = float(changes[entry, place]), TAIL_CUTS + place + 1
            bands = (present[place],) if attribute.is_category else present[:cut] if change > 0 else present[cut:]
            share = attribute.fit_share(bands) + (change if attribute.is_category else abs(change))
            found[attribute.name] = Drift(abs(change), float(chance[entry]), float(mendable[entry]), bands, share)
        return found

    def finding(self, entry: int, drifts: dict[str, Drift]) -> Finding:
        """One finding for all of `drifts`, since one recluster mends them all. It points at the worst."""
        grid, names = self.record.grid, sorted(drifts, key=lambda name: -drifts[name].gap)
        worst, position = drifts[names[0]], grid.names.index(names[0])
        rows, share = Selection(Region(((names[0], worst.bands),))), grid.attributes[position].fit_share(worst.bands)
        today = self._histograms[position][entry]
        shares = f"{worst.share:.0%} of recent rows, against {share:.0%} at the fit"
        gaps = ", ".join(f"{drifts[name].gap * 100:.0f} points for {name}" for name in names)
        label = headline("The boundaries have drifted", f": {value_label(grid, rows.region)} in {shares}")
        label += f"\nThey are off by {gaps}. A recluster mends that."
        observed, expected = int(today[list(worst.bands)].sum()), float(today[1:].sum() * share)
        expectation = Expectation(Figure("drift"))
        return Finding("boundary_drift", "info", label, grid.version, rows, observed, expected, expectation)

    def _measure(self, position: int, attribute: Attribute) -> tuple[Floats, Floats, Floats]:
        """By entry: the change at each boundary or level, the gap of chance, and the gap that a refit would mend."""
        rows = self._histograms[position][:, 1:] * (self.record.versions == self.record.grid.version)[:, None]
        fitted = np.array(attribute.band_rows[1:])
        new = rows * self._is_new[:, None] * fitted.any()
        excess = new - new.sum(axis=1, keepdims=True) * fitted / max(fitted.sum(), 1)
        if not attribute.is_category:
            excess = excess.cumsum(axis=1)[:, TAIL_CUTS : -TAIL_CUTS - 1]
        recent, refit = (
            latest_total(excess, window) / np.maximum(latest_total(rows.sum(axis=1), window), 1)[:, None]
            for window in self._windows
        )
        new_rows, all_rows = (np.maximum(latest_total(own.sum(axis=1), self.batches), 1) for own in (new, rows))
        chance = KOLMOGOROV * np.sqrt(1 / new_rows + 1 / max(fitted.sum(), 1)) * new_rows / all_rows
        return recent, chance, np.abs(refit).max(axis=1) * self._reach
