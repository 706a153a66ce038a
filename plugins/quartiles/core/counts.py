"""What the monitor reads: the `counts` model, and the first sightings in `clusters`."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Counts:
    """Consecutive batches, oldest first. Times are naive and in UTC.

    An event table has an entry for every period, empty ones too, all under the current version. An entity table has
    one for each run; the run of a recluster has two, under the old version and then under the new, so the change
    between two entries belongs to the data only where their versions are equal.
    """

    batches: tuple[datetime, ...]
    versions: NDArray[np.int64]
    rows: NDArray[np.int64]
    #: Rows by entry, band of attribute i and band of attribute j, for each i < j (positions from 0).
    #: A lone attribute has the pair (0, 0), with its rows on the diagonal.
    pairs: dict[tuple[int, int], NDArray[np.int64]]
    #: Columns `entry` (an index into `batches`), `marker` and `rows`: each entry's largest clusters, and all that a
    #: policy needs. Where they add up to less than the entry's rows, the rest are in clusters that are each no
    #: larger than `unlisted_limit`.
    markers: pd.DataFrame
    #: For each entry, the most rows that a cluster absent from `markers` can hold: 0 where the list is whole.
    unlisted_limit: NDArray[np.int64]
    #: Columns `marker`, `batch` and `rows`: the first batch of each cluster under the current version, and its rows in
    #: that batch. It reaches back before `batches`, and may reach past them. None for the counts of one group.
    discoveries: pd.DataFrame | None
    #: Rows by entry, attribute and side: below the attribute's low fence, and above its high one.
    fenced_rows: NDArray[np.int64] | None = None

    def histogram(self, position: int) -> NDArray[np.int64]:
        """Rows by entry and band, for one attribute."""
        (first, _), table = next(item for item in self.pairs.items() if position in item[0])
        return table.sum(axis=2 if first == position else 1)
