"""An alert's region, marked on a grid of its attributes."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from quartiles.core.counts import Counts
from quartiles.core.grid import MISSING, Attribute, Grid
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


def _slots(attribute: Attribute, marked: tuple[int, ...], histogram: NDArray[np.int64] | None) -> list[Slot]:
    slots = []
    missing_last = [*range(1, len(attribute.band_tokens)), 0]
    for (token, is_marked), group in groupby(missing_last, lambda band: (attribute.band_tokens[band], band in marked)):
        bands = tuple(group)
        rows = None if histogram is None else int(histogram[list(bands)].sum())
        if is_marked or rows or any(attribute.band_rows[band] for band in bands):
            slots.append(Slot(token, brief_range(attribute, bands), bands, is_marked, rows))
    return slots
