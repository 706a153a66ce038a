"""An alert's region, marked on a grid of its attributes."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from quartiles.core.counts import Counts
from quartiles.core.grid import Attribute, Grid
from quartiles.core.regions import Region
from quartiles.report.tokens import brief_range


@dataclass(frozen=True)
class Slot:
    """A bin, or the part of one that lies on one side of the region's edge."""

    token: str
    range: str
    bands: tuple[int, ...]
    is_marked: bool
    rows: int | None


@dataclass(frozen=True)
class RegionGrid:
    #: Two are drawn as a matrix. Any other number is drawn as a strip each.
    axes: dict[str, list[Slot]]
    #: The matrix's rows, by the slots of the first axis and of the second. None where they are not known.
    cells: list[list[int]] | None = None


def region_grid(grid: Grid, region: Region, counts: Counts, entry: int | None) -> RegionGrid:
    """`entry` is the alert's batch in `counts`, or None where they do not hold the rows that it was judged on."""
    spans = dict(region.spans)
    positions = [position for position, name in enumerate(grid.names) if name in spans]
    axes = {}
    for position in positions:
        attribute = grid.attributes[position]
        histogram = None if entry is None else counts.histogram(position)[entry]
        axes[attribute.name] = _slots(attribute, spans[attribute.name], histogram)
    if len(positions) != 2 or entry is None:
        return RegionGrid(axes)
    table = counts.pairs[positions[0], positions[1]][entry]
    first, second = axes.values()
    return RegionGrid(axes, [[int(table[np.ix_(a.bands, b.bands)].sum()) for b in second] for a in first])


def _slots(attribute: Attribute, marked: tuple[int, ...], histogram: NDArray[np.int64] | None) -> list[Slot]:
    slots = []
    missing_last = [*range(1, len(attribute.band_tokens)), 0]
    for (token, is_marked), group in groupby(missing_last, lambda band: (attribute.band_tokens[band], band in marked)):
        bands = tuple(group)
        rows = None if histogram is None else int(histogram[list(bands)].sum())
        if is_marked or rows or any(attribute.band_rows[band] for band in bands):
            slots.append(Slot(token, brief_range(attribute, bands), bands, is_marked, rows))
    return slots
