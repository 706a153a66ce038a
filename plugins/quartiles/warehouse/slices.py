"""Which of the slices that batches list are followed. A batch's slices never depend on a later batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from quartiles.core.record import LISTED_SLICES, Integers, Slice
from quartiles.errors import InputError

#: One run holds at most this many figures of a slice in a batch, at about 2 kB each.
MAX_SLICE_BATCHES = 5_000_000


@dataclass(frozen=True)
class SliceSizes:
    """For each row of `counts` that gives a slice's size: its `entry`, of `entries`, and its `place` in `slices`."""

    slices: Sequence[Slice]
    entry: Integers
    place: Integers
    entries: int

    @cached_property
    def _columns(self) -> Integers:
        """For each slice, the number of its column."""
        return np.unique([own.column for own in self.slices], return_inverse=True)[1]

    def followed(self, rows: Integers, first: int, window: int) -> tuple[Integers, NDArray[np.bool_]]:
        """The places of the slices that are followed in any entry, and by entry which of those are.

        A column's largest values in an entry and the `window` before it are followed there. The entries before `first`
        follow the same as that one.
        """
        if not len(rows):
            return np.arange(0), np.zeros((self.entries, 0), dtype=bool)
        order = np.argsort(self.entry)
        by_entry = np.split(order, np.searchsorted(self.entry[order], np.arange(1, self.entries)))
        columns = [np.flatnonzero(self._columns == number) for number in range(self._columns.max() + 1)]
        totals, is_kept = np.zeros(len(self.slices), dtype=np.int64), np.zeros(len(self.slices), dtype=bool)
        start, followed = max(first - window, 0), []
        for entry in range(start, self.entries):
            totals[self.place[by_entry[entry]]] += rows[by_entry[entry]]
            if entry - window > start:
                totals[self.place[by_entry[entry - window - 1]]] -= rows[by_entry[entry - window - 1]]
            if entry >= first:
                followed.append(np.concatenate([_largest(places, totals) for places in columns]))
                is_kept[followed[-1]] = True
                self._limit(is_kept)

        kept = np.flatnonzero(is_kept)
        is_followed = np.zeros((self.entries, len(kept)), dtype=bool)
        for entry, places in enumerate([followed[0]] * first + followed):
            is_followed[entry, np.searchsorted(kept, places)] = True
        return kept, is_followed

    def unlisted_limits(self, rows: Integers, kept: Integers) -> Integers:
        """By entry and kept slice, the most rows that it can have had without being listed."""
        shape, places = (self.entries, len({*self._columns})), (self.entry, self._columns[self.place])
        listed, smallest = np.zeros(shape, dtype=np.int64), np.full(shape, rows.max(initial=0))
        np.add.at(listed, places, 1)
        np.minimum.at(smallest, places, rows)
        return (smallest * (listed >= LISTED_SLICES))[:, self._columns[kept]]

    def _limit(self, is_kept: NDArray[np.bool_]) -> None:
        if np.count_nonzero(is_kept) * self.entries > MAX_SLICE_BATCHES:
            [(column, values)] = Counter(own.column for own in compress(self.slices, is_kept)).most_common(1)
            raise InputError(
                f"The slices times the {self.entries:,} batches of this run are over the limit of "
                f"{MAX_SLICE_BATCHES:,}: {column!r} alone has {values:,} or more. Slice by columns of fewer values, "
                "or judge a shorter period at a time."
            )


def _largest(places: Integers, totals: Integers) -> Integers:
    present = places[totals[places] > 0]
    return present[np.argsort(-totals[present], kind="stable")[:LISTED_SLICES]]
