"""Batches that are absent, or far from their usual size."""

import numpy as np

from quartiles.core.regions import Region
from quartiles.monitor.baseline import Baseline
from quartiles.monitor.findings import Finding
from quartiles.monitor.surprise import assess
from quartiles.monitor.tables import Tables

#: The factor by which a batch must differ from its expected size: in an event table, and in an entity table.
EVENT_CHANGE, ENTITY_CHANGE = 1.4, 1.1
#: An empty batch is called absent only where at least this many rows were expected.
LEAST_EXPECTED = 3
#: How many earlier batches at one place in a cycle must all have had rows, for an empty one there to be absent.
LEAST_ALIKE = 4


def volume(baseline: Baseline, budget: float) -> Finding:
    """The batch's size against its forecast, with the doubt that says whether it matters."""
    rows = baseline.rows[:, None].astype(float)
    if not rows[baseline.ordinary].any():  # A table that has been empty has no usual size.
        return Finding("volume", Region(), int(baseline.rows[-1]), 0.0, doubt=np.inf)
    change = ENTITY_CHANGE if baseline.is_entity else EVENT_CHANGE
    (surprise,) = assess(Tables(rows[None], np.ones_like(rows)), baseline, least_change=change)
    observed, expected, doubt, strength = surprise.figures(budget / 2)
    if not observed and expected >= LEAST_EXPECTED and _is_never_empty(baseline):
        doubt = 0.0
    remark = "the batch is empty" if not observed else "more than usual" if observed > expected else "fewer than usual"
    return Finding("volume", Region(), observed, expected, doubt, strength, remark=remark)


def _is_never_empty(baseline: Baseline) -> bool:
    """In the whole history, or at this place in the calendar's longest cycle."""
    filled = baseline.rows[baseline.ordinary] > 0
    alike = filled[
        (baseline.entries[-1] - baseline.entries[baseline.ordinary]) % max(baseline.times.cycles, default=1) == 0
    ]
    return bool(filled.all() or (len(alike) >= LEAST_ALIKE and alike.all()))
