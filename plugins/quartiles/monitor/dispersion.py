"""How much more than counting noise a count varies from batch to batch.

*Extra* is that variance over the variance of counting, so 0 means that rows behave as independent draws.
"""

from dataclasses import dataclass

import numpy as np

from quartiles.monitor.baseline import Baseline
from quartiles.monitor.forecast import forecast
from quartiles.monitor.tables import TINY, Floats, Tables

#: Incidents in the history may raise a test's extra by this factor at most, so that their repeat still alerts.
INCIDENT_FACTOR = 2.0
#: An earlier batch with this strength counts as an incident, even if no alert says so.
PLAIN_INCIDENT = 64.0
#: The squared error, in standard deviations, at which the robust estimate clips.
CLIP = 4.0
#: A test with this many clumps in its own history borrows half of the floor.
BORROWED_CLUMPS = 5
#: No count is trusted to vary less than this times the square root of its counting variance (Taylor's power law).
LEAST_EXTRA = 0.1
#: The rows that a test needs in its history to say anything about its neighbours.
INFORMATIVE_ROWS = 10
_MEDIAN_OF_CHI_SQUARE = 0.455


@dataclass(frozen=True)
class Floor:
    """What a region with few rows cannot learn alone, and borrows from others on the same attributes."""

    #: The correlation between two rows of one batch: near 1 for a day's temperatures.
    likeness: float = 0.0
    #: The extra that a typical region shows, because rows arrive in clumps, like the lines of one invoice.
    clump: float = 0.0

    def raised(self, own: float, variance: float, evidence: float, rows: int, scale: float) -> float:
        """`evidence` is the counting variance of the test's whole history: the more, the less it needs to borrow."""
        borrowed = BORROWED_CLUMPS / (BORROWED_CLUMPS + evidence / (1 + self.clump))
        # Likeness fades toward the tails, as it does for a normal variable whose mean moves between batches.
        correlation = np.sin(np.pi / 2 * self.likeness)
        fading = min(4 * variance / max(rows, 1), 1) ** ((1 - correlation) / (1 + correlation))
        return max(own, own + borrowed * (self.clump * scale - own), (rows - 1) * self.likeness * fading)


def own_extra(tables: Tables, expected: Floats, baseline: Baseline, *, robust: bool) -> Floats:
    """From the forecast's past errors. With `robust`, a few odd batches cannot blunt a count that is mostly 0."""
    squares = (tables.cells[0] - expected) ** 2 / tables.variance(expected)
    clipped = _clipped_mean(squares[baseline.ordinary])
    ordinary = baseline.ordinary[:, None] & (tables.deviance(expected) <= PLAIN_INCIDENT * clipped)
    dispersion = (squares * ordinary).sum(axis=0) / np.maximum(ordinary.sum(axis=0) - 1, 1)
    if robust:
        dispersion = np.where(baseline.weights @ expected < baseline.size, clipped, dispersion)
    extra = np.maximum(dispersion - 1, 0)
    return np.clip(squares[:-1].mean(axis=0) - 1, extra, INCIDENT_FACTOR * extra)


def _clipped_mean(squares: Floats) -> Floats:
    mean = np.maximum(np.sort(squares, axis=0)[len(squares) // 2] / _MEDIAN_OF_CHI_SQUARE, 1)
    for _ in range(3):
        mean = np.maximum(np.minimum(squares, CLIP * mean).sum(axis=0) / max(len(squares) - 1, 1), 1)
    return mean


def likeness(splits: Tables, baseline: Baseline) -> float:
    """The intraclass correlation of an attribute, from the splits of its rows."""
    expected = forecast(splits, baseline)
    variance = splits.variance(expected)
    beyond = baseline.weights @ ((splits.cells[0] - expected) ** 2 - variance)
    most = (baseline.weights * (baseline.rows - 1)) @ variance
    return float(np.clip(beyond.sum() / (most.sum() + 1), 0, 1))


def clump(tables: Tables, baseline: Baseline) -> float:
    """The median extra, among the tests that have rows enough."""
    variance = tables.variance(expected := forecast(tables, baseline))
    batches = np.maximum(baseline.weights @ (variance > 1000 * TINY) - 1, 1)
    extra = baseline.weights @ ((tables.cells[0] - expected) ** 2 / variance) / batches - 1
    extra = extra[baseline.weights @ variance >= INFORMATIVE_ROWS]
    return max(float(np.median(extra)), 0.0) if len(extra) > 1 else 0.0
