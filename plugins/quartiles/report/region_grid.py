"""An alert's region, marked on a grid of its attributes."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from quartiles.core.counts import Counts
from quartiles.core.grid import MISSING, Attribute, Grid
from quartiles.core.regions import Region
from quartiles.report.tokens import full_range

#: The most slots on a side of a matrix, so that it fits a phone.
MAX_MATRIX = 7


@dataclass(frozen=True)
class Slot:
    """A bin, or the part of one that lies on one side of the region's edge."""

    name: str
    bands: tuple[int, ...]
    is_marked: bool
    rows: int
    expected: float | None = None


@dataclass(frozen=True)
class RegionGrid:
    #: Two are drawn as a matrix. Any other number is drawn as a strip each.
    axes: dict[str, list[Slot]]
    #: The matrix's rows, by the slots of the first axis and of the second. None where they are not known.
    cells: list[list[int]] | None = None


def region_grid(grid: Grid, region: Region, counts: Counts, entry: int) -> RegionGrid | None:
    """`entry` is the alert's batch in `counts`. A region of all rows has no grid."""
    spans = dict(region.spans)
    positions = [position for position, name in enumerate(grid.names) if name in spans]
    axes = {}
    for position in positions:
        attribute = grid.attributes[position]
        histogram = counts.histogram(position)[entry]
        axes[attribute.name] = _slots(attribute, spans[attribute.name], histogram)
    if len(positions) != 2 or max(map(len, axes.values())) > MAX_MATRIX:
        return RegionGrid(axes) if axes else None
    table = counts.pairs[positions[0], positions[1]][entry]
    first, second = axes.values()
    return RegionGrid(axes, [[int(table[np.ix_(a.bands, b.bands)].sum()) for b in second] for a in first])


def is_unmoved(region: Region, then: Grid, now: Grid) -> bool:
    """Whether `region` holds the same values under both versions."""
    if then.version == now.version:
        return True
    earlier, later = ({attribute.name: attribute for attribute in grid.attributes} for grid in (then, now))
    return all(
        name in later and (bands == (MISSING,) or _extent(earlier[name], bands) == _extent(later[name], bands) != ())
        for name, bands in region.spans
    )


def _extent(attribute: Attribute, bands: tuple[int, ...]) -> tuple[object, ...]:
    """What decides the values in `bands`. Empty where each group has its own boundaries."""
    if not attribute.edges:
        return attribute.levels
    present = [band for band in bands if band != MISSING]
    ends = [None, *attribute.edges, None]
    return (attribute.tokens, ends[present[0] - 1 : present[0]], ends[present[-1] : present[-1] + 1])


def _slots(attribute: Attribute, marked: tuple[int, ...], histogram: NDArray[np.int64]) -> list[Slot]:
    slots = []
    missing_last = [*range(1, len(attribute.band_tokens)), 0]
    for (token, is_marked), group in groupby(missing_last, lambda band: (attribute.band_tokens[band], band in marked)):
        bands = tuple(group)
        rows = int(histogram[list(bands)].sum())
        if is_marked or rows or any(attribute.band_rows[band] for band in bands):
            slots.append(Slot(full_range(attribute, bands) or token, bands, is_marked, rows))
    return slots
