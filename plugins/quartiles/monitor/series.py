"""The interface of a detector: from batches to series of figures. One scorer judges them all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Selection
from quartiles.core.policy import Policy
from quartiles.core.record import Floats, Record, Tally, terms
from quartiles.monitor.calendars import Calendar
from quartiles.monitor.constants import TIMES, Constants

#: A count of events is the share of this many trials for each unit of exposure, so that one formula serves both.
TRIALS = 1e12
TINY = 1e-12
#: The scopes of a record's arrays: the whole batch, and its slices.
WHOLE, SLICES = slice(1), slice(1, None)
Learned = TypeVar("Learned")


@dataclass(frozen=True)
class Series:
    """Some figures, with a value and a weight for each batch. A weight of 0 says that there is no value."""

    #: In the order of the columns. It is read once at most, so it may be a generator.
    figures: Iterable[Figure]
    values: Floats
    #: The independent rows behind each value.
    weights: Floats
    #: The least change that alerts: a ratio for a share, and otherwise a difference.
    least_change: float
    is_share: bool = False
    #: How often ordinary batches stray far. It sets how many standard deviations it takes to alert.
    tails: Literal["light", "medium", "heavy", "wild"] = "medium"
    #: How many parts of the false alarm rate its family gets.
    parts: float = 1.0
    #: 1 if only a rise alerts, and -1 if only a fall.
    side: int = 0
    #: For a share, the least change in rows, and whether its first row ever is news.
    least_rows: float = 0.0
    is_first_news: bool = False
    #: Whether single rows decide the figure. Odd rows that keep coming are then a habit, even if they alerted.
    is_extreme: bool = False
    #: By batch and figure, whether it is tested. A figure that later batches brought about must not be.
    is_tested: NDArray[np.bool_] | bool = True

    @classmethod
    def of_shares(
        cls, figures: Iterable[Figure], rows: NDArray, total: NDArray, ratio: float, worth: Any = 1.0, **options: Any
    ) -> "Series":
        """`worth` is what a row counts for, where rows are not independent."""
        shares = rows / np.maximum(total, TINY)
        return cls(figures, shares, np.broadcast_to(total * worth, shares.shape), ratio, True, **options)

    @classmethod
    def of_rates(
        cls, figures: Iterable[Figure], rows: NDArray, exposure: NDArray, ratio: float, **more: Any
    ) -> "Series":
        return cls.of_shares(figures, rows * (exposure > 0), exposure * TRIALS, ratio, **more)


class Context:
    """A record with its settings, and what detectors learn from the batches before each entry."""

    def __init__(self, record: Record, policy: Policy, constants: Constants) -> None:
        self.record, self.policy, self.constants = record, policy, constants
        self.times, self.calendar = TIMES[policy.every], Calendar(record.batches, policy)
        self._learned: dict[Callable[..., Any], Any] = {}

    def learned(self, learn: Callable[["Context"], Learned]) -> Learned:
        """`learn(self)`, worked out once."""
        if learn not in self._learned:
            self._learned[learn] = learn(self)
        return self._learned[learn]

    def earlier_total(self, values: NDArray, batches: int | None = None) -> Floats:
        """For each entry, the sum of `values` over the earlier entries of its baseline that have its version."""
        entries, versions = np.arange(len(values)), self.record.versions
        version_starts = np.maximum.accumulate(np.where(np.diff(versions, prepend=-1) != 0, entries, 0))
        return earlier_total(values, batches or self.times.baseline, version_starts)

    def recent_count(self, is_so: NDArray[np.bool_]) -> NDArray[np.int32]:
        """For each entry, how often something was so in it and in its history."""
        return latest_total(is_so, self.policy.history + 1, np.int32)

    @cached_property
    def is_coarse(self) -> NDArray[np.bool_]:
        """For each entry, whether the batches before it, or else its own rows, were mostly identical ones."""
        excess = np.sign(self.constants.coarse_share * self.record.rows - self.record.distinct.sizes[:, 0])
        return self.earlier_total(excess) + excess / 2 > 0

    @cached_property
    def correlations(self) -> Floats:
        """By entry and attribute, the intraclass correlation: near 1 for a day's temperatures, which move as one."""
        ordered = [term[0] for term in terms(self.record.grid) if len(term) == 1]
        rows, mean, variance = mean_and_variance(self.record.moments[:, 0, : len(ordered)])
        mean, error = np.where(rows > 1, mean, np.nan), variance / np.maximum(rows, 1)
        within = (variance[1:] + variance[:-1]) / 2 + self.constants.least_spread**2
        steps = pd.DataFrame(np.hstack([np.diff(mean, axis=0) ** 2 / within, (error[1:] + error[:-1]) / within]))
        step, noise = np.hsplit(steps.rolling(self.times.baseline - 1, 3).median().to_numpy(), 2)
        # The median of a squared normal variable is 0.455 of its mean.
        between = np.nan_to_num(np.maximum(step / 0.455 - noise, 0) / 2)
        correlations = np.zeros((len(rows), len(self.record.grid.attributes)))
        correlations[2:, ordered] = (between / (1 + between))[:-1]
        return correlations


@dataclass(frozen=True)
class Batches:
    """What a detector measures: the entries of `record`, which stand at `entries` of the history."""

    record: Record
    entries: NDArray[np.intp]
    context: Context = field(repr=False)

    @property
    def constants(self) -> Constants:
        return self.context.constants

    def figures(self, measure: str, names: list[str], scopes: slice, condition: str | None = None) -> Iterator[Figure]:
        """One for each of `scopes`, and within it for each attribute."""
        for where in (None, *self.record.slices)[scopes]:
            yield from (Figure(measure, Selection(condition=condition, attributes=(n,), where=where)) for n in names)

    @cached_property
    def is_coarse(self) -> NDArray[np.bool_]:
        return self.context.is_coarse[self.entries]

    def evidence(self, count: Callable[[Tally], NDArray]) -> NDArray:
        """A count with identical rows taken once, unless the values are so coarse that rows agree by chance."""
        every = count(self.record.every)
        return np.where(self.is_coarse.reshape(-1, *[1] * (every.ndim - 1)), every, count(self.record.distinct))

    @cached_property
    def sizes(self) -> NDArray:
        """By entry and scope, the rows that count as evidence."""
        return self.evidence(lambda tally: tally.sizes)

    @cached_property
    def worth(self) -> Floats:
        """By entry and attribute, what a row counts for, given how far the batch's values move together."""
        return self.worth_at(self.constants.correlation_power)

    def worth_at(self, power: float) -> Floats:
        correlations = self.context.correlations[self.entries] ** power
        return 1 / (1 + np.maximum(self.sizes[:, :1] - 1, 0) * correlations)


Detector = Callable[[Batches], Iterator[Series]]


def earlier_total(values: NDArray, batches: int, starts: NDArray | int = 0) -> Floats:
    """For each entry, the sum of `values` over the `batches` entries before it, but for those before its start."""
    totals = np.concatenate([np.zeros_like(values[:1], dtype=float), values.cumsum(axis=0, dtype=float)])
    # Rounding makes a sum the same wherever the record begins.
    return np.round(totals[:-1] - totals[np.maximum(np.arange(len(values)) - batches, starts)], 6)


def latest_total(values: NDArray, batches: int, dtype: type = float) -> NDArray:
    """For each entry, the sum over the last `batches` entries up to it."""
    totals: NDArray = values.cumsum(axis=0, dtype=dtype)
    totals[batches:] -= totals[:-batches].copy()
    return totals


def mean_and_variance(moments: Floats) -> tuple[Floats, Floats, Floats]:
    """The rows, mean and sample variance, from a last axis in the order of `MOMENTS`."""
    rows = moments[..., 0]
    mean = moments[..., 1] / np.maximum(rows, 1)
    return rows, mean, np.maximum(moments[..., 2] - rows * mean**2, 0) / np.maximum(rows - 1, 1)


def deviations(shares: Any, expected: Any, rows: Any) -> Floats:
    """The binomial deviance residual: how many standard deviations of sampling a share lies from the expected one."""
    shares, expected = np.minimum(shares, 1 - 1e-15), np.clip(expected, 1e-300, 1 - 1e-15)
    deviance = shares * (np.log(shares + 1e-300) - np.log(expected))
    deviance += (1 - shares) * (np.log1p(-shares) - np.log1p(-expected))
    return np.copysign(np.sqrt(np.maximum(2 * rows * deviance, 0)), shares - expected)
