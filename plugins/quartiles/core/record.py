"""The record: the summaries of consecutive batches, as arrays. The `counts` model stores them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.grid import Grid

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

#: What a value can be. `low` and `high` are the fit's outer sixteenths, and `far_` is beyond a fence.
CONDITIONS = ("missing", "zero", "negative", "low", "high", "far_below", "far_above")
#: What is kept of the scores of a batch's distinct rows. A difference of two scores has no extremes.
MOMENTS = ("distinct_rows", "score_sum", "score_squares", "score_min", "score_max")
#: A batch lists this many of its clusters, and of each slice column's values. The largest slices have moments too.
LISTED_CLUSTERS, LISTED_SLICES, MEASURED_SLICES = 1200, 100, 30
#: Order and moments are kept for the pairs among this many of the ordered attributes.
PAIRED_ATTRIBUTES = 12
#: A monthly rhythm is learned from sizes that reach this much further back: five months, and three weeks before them.
EARLIER_SIZES = timedelta(days=174)


class Slice(NamedTuple):
    """The rows that share a value of a column. The value is text, or None for the rows that have none."""

    column: str
    value: str | None


@dataclass(frozen=True)
class Tally:
    """Counts of rows, by entry first. A *scope* is all of a batch's rows (number 0), or one of `Record.slices`."""

    #: By entry and scope. A slice that a full list leaves out has the size of the smallest listed one.
    sizes: Integers
    #: By entry and scope: the rows that have an identical twin.
    repeated: Integers
    #: By entry, scope, attribute and place in `CONDITIONS`.
    conditions: Integers
    #: By entry, attribute i and attribute j: the rows whose value of i is below their value of j.
    orders: Integers
    #: By entry, band of attribute i and band of attribute j, for each i < j. A lone attribute has the pair (0, 0).
    pairs: dict[tuple[int, int], Integers]

    def histogram(self, position: int) -> Integers:
        """Rows by entry and band, for one attribute."""
        (first, _), table = next(item for item in self.pairs.items() if position in item[0])
        return table.sum(axis=2 if first == position else 1)


@dataclass(frozen=True)
class Record:
    """The summaries of one group's batches, or of all rows together, oldest first. Each is an *entry*.

    An event table has an entry for every period, empty ones too. An entity table has one for each run; the run of a
    recluster has two, under the old version and then under the new. Bands, clusters and scores are compared only
    between entries of one version. Times are the local wall-clock starts of the batches, without a zone.
    """

    #: The boundaries of the latest entries.
    grid: Grid
    batches: tuple[datetime, ...]
    versions: Integers
    slices: tuple[Slice, ...]
    #: By entry and slice: whether it was then among the largest of its column, and so is judged.
    is_followed: NDArray[np.bool_]
    #: Every row counted, and identical rows counted once.
    every: Tally
    distinct: Tally
    #: By entry, scope, place in `terms(grid)` and place in `MOMENTS`. All 0 where nothing was measured.
    moments: Floats
    #: Columns `entry`, `marker`, `rows` and `distinct_rows`: each entry's largest clusters, and any that is watched.
    listed: dict[str, NDArray] = field(repr=False)
    #: For each entry, the most rows that a cluster absent from `listed` can hold: 0 where the list is whole.
    unlisted_limit: Integers
    #: False for an entry that format 1 stored, which has only its size, pairs and clusters.
    is_detailed: NDArray[np.bool_]
    #: The markers that the stored record lists both before the first entry and from it on, under the version of `grid`.
    earlier_markers: frozenset[str] = frozenset()
    #: The rows of each batch in the `EARLIER_SIZES` before the first entry, oldest first.
    earlier_sizes: Mapping[datetime, int] = field(default_factory=dict, repr=False)

    @property
    def rows(self) -> Integers:
        return self.every.sizes[:, 0]

    @property
    def pairs(self) -> dict[tuple[int, int], Integers]:
        return self.every.pairs

    def histogram(self, position: int) -> Integers:
        """Rows by entry and band, for one attribute."""
        return self.every.histogram(position)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """`listed` as a data frame."""
        return pd.DataFrame({name: pd.Series(values, dtype=values.dtype) for name, values in self.listed.items()})

    @cached_property
    def discoveries(self) -> pd.DataFrame:
        """The rows of `markers` that list a cluster for the first time under this version."""
        listed = self.markers[self.versions[self.markers["entry"]] == self.grid.version].drop_duplicates("marker")
        return listed[~listed["marker"].isin(self.earlier_markers)]

    def take(self, entries: Sequence[int] | NDArray[np.intp]) -> "Record":
        """These entries, in this order."""
        chosen = np.asarray(entries, dtype=np.intp)
        starts, stops = np.searchsorted(self.listed["entry"], [chosen, chosen + 1])
        places = np.concatenate([np.arange(0), *map(np.arange, starts, stops)])
        renumbered = np.arange(len(chosen)).repeat(stops - starts)
        every, distinct = (
            Tally(
                t.sizes[chosen],
                t.repeated[chosen],
                t.conditions[chosen],
                t.orders[chosen],
                {pair: table[chosen] for pair, table in t.pairs.items()},
            )
            for t in (self.every, self.distinct)
        )
        return replace(
            self,
            batches=tuple(self.batches[entry] for entry in chosen),
            versions=self.versions[chosen],
            is_followed=self.is_followed[chosen],
            every=every,
            distinct=distinct,
            moments=self.moments[chosen],
            listed={name: column[places] for name, column in self.listed.items()} | {"entry": renumbered},
            unlisted_limit=self.unlisted_limit[chosen],
            is_detailed=self.is_detailed[chosen],
        )

    def with_slices(self, slices: Sequence[Slice]) -> "Record":
        """The same entries with exactly these slices. One that they did not list is empty."""
        if tuple(slices) == self.slices:
            return self
        places = {own: place for place, own in enumerate(self.slices, 1)}
        scopes = [0, *(places.get(wanted, -1) for wanted in slices)]

        def chosen(values: NDArray) -> NDArray:
            found = values.take(scopes, axis=1)
            found[:, np.array(scopes) < 0] = 0
            return found

        every, distinct = (
            replace(
                tally, sizes=chosen(tally.sizes), repeated=chosen(tally.repeated), conditions=chosen(tally.conditions)
            )
            for tally in (self.every, self.distinct)
        )
        is_followed = chosen(np.column_stack([self.is_detailed, self.is_followed]))[:, 1:]
        moments = chosen(self.moments)
        return replace(
            self, slices=tuple(slices), is_followed=is_followed, every=every, distinct=distinct, moments=moments
        )

    def followed_slices(self, entry: int) -> list[Slice]:
        return list(compress(self.slices, self.is_followed[entry].tolist()))


def terms(grid: Grid) -> list[tuple[int, ...]]:
    """What has moments: the score of each ordered attribute `(i,)`, then the difference of two scores `(i, j)`."""
    ordered = [position for position, attribute in enumerate(grid.attributes) if not attribute.is_category]
    return [*((position,) for position in ordered), *combinations(ordered[:PAIRED_ATTRIBUTES], 2)]
