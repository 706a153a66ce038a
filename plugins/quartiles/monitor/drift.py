"""Whether the frozen boundaries still split the rows as they did at the fit."""

import numpy as np
from numpy.typing import NDArray

from quartiles.core.counts import Counts
from quartiles.core.grid import TAIL_CUTS, Attribute, Grid
from quartiles.core.regions import Region
from quartiles.monitor.findings import Finding
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.window import Window

#: The drift at which an alert opens, and under which it resolves.
DRIFT_OPENS, DRIFT_RESOLVES = 0.10, 0.05
#: The batches that an event table is fitted on by default.
FIT_BATCHES = 90


def boundary_drift(grid: Grid, counts: Counts, *, end: int, batches: int) -> dict[str, float]:
    """For each attribute, how far the `batches` entries before `end` are from being split as at the fit.

    That is the largest change in the share of values below a boundary or, for a category, in one level's share.
    Missing values, and entries under another version, are left out. With no values, the drift is 0.
    """
    entries = np.arange(len(counts.batches))[max(0, end - batches) : end]
    entries = entries[counts.versions[entries] == grid.version]
    return {a.name: _gap(a, counts.histogram(i)[entries].sum(axis=0))[0] for i, a in enumerate(grid.attributes)}


def _gap(attribute: Attribute, band_rows: NDArray[np.int64]) -> tuple[float, tuple[int, ...]]:
    """The drift, and the bands that gained most."""
    now, then = band_rows[1:], np.array(attribute.band_rows[1:])
    bands = tuple(range(1, len(band_rows)))
    if not now.any() or not then.any():
        return 0.0, bands
    change = now / now.sum() - then / then.sum()
    if attribute.is_category:
        worst = int(np.abs(change).argmax())
        return float(abs(change[worst])), (bands[worst],)
    below = change.cumsum()[TAIL_CUTS : -TAIL_CUTS - 1]
    worst = int(np.abs(below).argmax())
    cut = TAIL_CUTS + worst + 1
    return float(abs(below[worst])), bands[:cut] if below[worst] > 0 else bands[cut:]


def drift(lookup: Lookup, window: Window, *, is_open: bool) -> Finding | None:
    """One finding for all attributes, since one recluster mends them all. It points at the worst."""
    baseline, counts = window.shares, window.counts
    recent = baseline.entries[baseline.ordinary & (baseline.entries > window.entry - window.times.drift)]
    recent = recent[counts.versions[recent] == window.version]
    if not (is_open or window.is_entity) and window.entry - window.first < window.times.drift:
        return None
    found = []
    for attribute, histogram in zip(lookup.grid.attributes, lookup.histograms, strict=True):
        band_rows = histogram[recent].sum(axis=0)
        gap, bands = _gap(attribute, band_rows)
        if gap <= (DRIFT_RESOLVES if is_open else DRIFT_OPENS):
            continue
        if not is_open:
            # Twice the square root is the 0.1% point of Kolmogorov's distribution.
            if gap <= 2 * np.sqrt(1 / band_rows[1:].sum() + 1 / sum(attribute.band_rows[1:])):
                continue
            # Where a recluster would come out the same, as it does just after one, the alert has no remedy.
            refit = histogram[max(window.first, window.entry + 1 - FIT_BATCHES) : window.entry + 1].sum(axis=0)
            if not window.is_entity and _gap(attribute, refit)[0] <= DRIFT_RESOLVES:
                continue
        today = histogram[window.entry]
        found.append(
            (gap, attribute.name, bands, today[list(bands)].sum(), today[1:].sum() * attribute.fit_share(bands))
        )
    if not found:
        return None
    found.sort(reverse=True)
    _, name, bands, observed, expected = found[0]
    remark = "boundaries are off by " + ", ".join(f"{gap * 100:.0f} points for {name}" for gap, name, *_ in found)
    return Finding("boundary_drift", Region(((name, bands),)), int(observed), float(expected), remark=remark)
