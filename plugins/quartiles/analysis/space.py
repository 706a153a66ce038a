"""Clusters as weighted points, on the scale whose variance a tiling should explain.

The *moments* of some rows are their number, then the sum of each centred coordinate. Moments add up, and they are
all that a tiling needs. A missing value sits at its attribute's mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from quartiles.analysis.cells import Cells, Floats, Integers
from quartiles.core.grid import Grid
from quartiles.errors import InputError

SCALES = ("rank", "z")
_CHUNK = 16_384


@dataclass(frozen=True)
class Space:
    grid: Grid
    codes: Integers
    rows: Floats
    weights: Floats
    #: The sum of squares about the mean, over all rows and coordinates.
    total: float
    #: By cluster and coordinate, the sums of the coordinates that vary inside a cluster.
    sums: Floats
    #: For each attribute whose coordinates follow from its token, those coordinates by code.
    lookups: dict[int, Floats] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return 1 + self.sums.shape[1] + sum(lookup.shape[1] for lookup in self.lookups.values())

    def chunks(self, index: Integers) -> Iterator[tuple[Integers, Floats]]:
        """The codes and the moments of the clusters in `index`, a few thousand at a time."""
        for start in range(0, len(index), _CHUNK):
            part = index[start : start + _CHUNK]
            codes, rows = self.codes[part], self.rows[part, None]
            looked_up = [lookup[codes[:, position]] * rows for position, lookup in self.lookups.items()]
            yield codes, np.hstack([rows, self.sums[part], *looked_up])

    def margins(self, index: Integers) -> list[Floats]:
        """For each attribute, the moments by code of the clusters in `index`."""
        ends = np.cumsum([len(attribute.tokens) + 1 for attribute in self.grid.attributes])
        totals = np.zeros((ends[-1], self.width))
        for codes, moments in self.chunks(index):
            member = np.zeros((len(codes), ends[-1]))
            np.put_along_axis(member, codes + np.r_[0, ends[:-1]], 1, axis=1)
            totals += member.T @ moments
        return np.split(totals, ends[:-1])


def explained(moments: Floats) -> Floats:
    """The part of the total sum of squares that a segment with these moments explains."""
    return (moments[..., 1:] ** 2).sum(axis=-1) / np.maximum(moments[..., 0], 1)


def point_space(grid: Grid, codes: Integers, points: Floats, weights: Floats) -> Space:
    """A space of single rows, whose coordinates are scaled and weighted already."""
    centred = points - points.mean(axis=0)
    return Space(grid, codes, np.ones(len(points)), weights, float((centred**2).sum()), centred)


def cluster_space(cells: Cells, scale: str, weights: Floats) -> Space:
    """Each attribute has a variance of about 1 before its weight, a category included."""
    lookups, sums, total = {}, [], 0.0
    for position, (attribute, weight) in enumerate(zip(cells.grid.attributes, weights / weights.max(), strict=True)):
        token_rows = cells.token_rows(position)[:-1]
        if not weight or not token_rows.any():
            continue
        if attribute.is_category or scale == "rank":
            shares = token_rows / token_rows.sum()
            coordinates = weight * (indicators(shares) if attribute.is_category else _mid_ranks(shares))
            lookups[position] = np.pad(coordinates, ((0, 1), (0, 0)))
            total += token_rows @ (coordinates**2).sum(axis=1)
            continue
        finite, z_sums = cells.z_sums(position)
        if np.isnan(z_sums).any():
            raise InputError(f"The values of {attribute.name} are too large for the z scale. Use the rank scale.")
        sums.append(weight * z_sums)
        total += weight**2 * finite.sum() if z_sums.any() else 0
    stacked = np.column_stack(sums) if sums else np.empty((len(cells.rows), 0))
    return Space(cells.grid, cells.codes, cells.rows, weights, float(total), stacked, lookups)


def indicators(shares: Floats) -> Floats:
    """Coordinates for each level of a category: centred, equally far apart, and with a total variance of 1."""
    spread = np.sqrt(1 - shares @ shares)
    return (np.eye(len(shares)) - shares)[:, shares > 0] / (spread or 1)


def _mid_ranks(shares: Floats) -> Floats:
    """Each bin's mean rank, in standard deviations of untied ranks."""
    return np.sqrt(12) * (np.cumsum(shares) - shares / 2 - 0.5)[:, None]
