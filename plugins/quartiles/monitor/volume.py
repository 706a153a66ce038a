"""Batches that are absent, or far from their usual size."""

import numpy as np

from quartiles.core.regions import Region
from quartiles.monitor.findings import Finding
from quartiles.monitor.surprise import LEAST_CHANGE, assess
from quartiles.monitor.tables import Tables
from quartiles.monitor.window import Window

#: The factor by which an event table's batch must differ from its expected size.
VOLUME_CHANGE = 1.4
#: An empty batch is called absent only where at least this many rows were expected.
LEAST_EXPECTED = 3


def volume(window: Window, budget: float) -> Finding:
    """The batch's size against its forecast, with the doubt that says whether it matters."""
    baseline = window.volume
    rows = baseline.rows[:, None].astype(float)
    if not baseline.size or not rows.any():
        return Finding("volume", Region(), window.rows, window.rows, doubt=np.inf)
    change = LEAST_CHANGE if window.is_entity else VOLUME_CHANGE
    result = assess(Tables(rows[None], np.ones_like(rows)), baseline, least_change=change)
    observed, expected, doubt, strength = result.of(0, 0, budget / 2)
    if not rows[:-1].any():  # A table that was empty has no usual size.
        doubt = np.inf
    if not observed and expected >= LEAST_EXPECTED and _is_never_empty(window):
        doubt = 0.0
    remark = "the batch is empty" if not observed else "more than usual" if observed > expected else "fewer than usual"
    return Finding("volume", Region(), observed, expected, doubt, strength, remark=remark if doubt <= 1 else "")


def _is_never_empty(window: Window) -> bool:
    """In the whole history, or at this place in the calendar's longest cycle."""
    baseline = window.volume
    filled = baseline.rows[:-1] > 0
    alike = filled[(window.entry - baseline.entries[:-1]) % max(window.times.cycles, default=1) == 0]
    return bool(filled.all() or (len(alike) >= 4 and alike.all() and baseline.rows[:-1][filled].min() > 0))
