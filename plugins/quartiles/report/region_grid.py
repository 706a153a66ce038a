"""An alert's region, marked on a grid of its attributes."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from quartiles.core.grid import Attribute
from quartiles.core.record import Integers, Record
from quartiles.core.regions import Region
from quartiles.report.charts import Bar
from quartiles.report.tokens import full_range

#: The most bars on a side of a matrix, so that it fits a phone.
MAX_MATRIX = 7


@dataclass(frozen=True)
class RegionGrid:
    #: By attribute, a bar for each bin, or for each part of a bin that the region's edge cuts.
    axes: dict[str, list[Bar]]
    #: With two attributes, the rows by the bars of the first and of the second.
    cells: list[list[int]] | None = None


def region_grid(record: Record, region: Region, entry: int) -> RegionGrid | None:
    """A region of all rows has no grid."""
    spans, grid = dict(region.spans), record.grid
    positions = [position for position, name in enumerate(grid.names) if name in spans]
    sides = [_bars(grid.attributes[at], spans[grid.names[at]], record.histogram(at)[entry]) for at in positions]
    axes = {grid.names[at]: list(side.values()) for at, side in zip(positions, sides, strict=True)}
    if len(sides) != 2 or max(map(len, sides)) > MAX_MATRIX:
        return RegionGrid(axes) if axes else None
    table = record.pairs[positions[0], positions[1]][entry]
    return RegionGrid(axes, [[int(table[np.ix_(down, across)].sum()) for across in sides[1]] for down in sides[0]])


def _bars(attribute: Attribute, marked: tuple[int, ...], histogram: Integers) -> dict[tuple[int, ...], Bar]:
    """By the bands that each holds."""
    bars = {}
    missing_last = [*range(1, len(attribute.band_tokens)), 0]
    for (token, is_marked), group in groupby(missing_last, lambda band: (attribute.band_tokens[band], band in marked)):
        bands = tuple(group)
        rows = int(histogram[list(bands)].sum())
        if is_marked or rows or any(attribute.band_rows[band] for band in bands):
            bars[bands] = Bar(full_range(attribute, bands) or token, rows, is_marked)
    return bars
