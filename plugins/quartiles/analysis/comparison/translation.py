"""The pattern that is closest to a set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from quartiles.analysis.axes import Axis, Box, box_count, box_pattern, box_totals, cube, make_axes, whole_box, with_span
from quartiles.analysis.cells import Floats, Integers
from quartiles.analysis.space import Space, point_space
from quartiles.core.grid import Grid

#: The most patterns tried at once: all those of six attributes in quartiles.
MAX_BOXES = 120_000
MAX_UNITS = 24


@dataclass(frozen=True)
class Translation:
    pattern: str
    precision: float
    recall: float


def closest_pattern(grid: Grid, codes: Integers, chosen: NDArray[np.bool_]) -> Translation:
    """The pattern with the best F1 score for the `chosen` rows, and among equals the widest.

    Where the patterns are too many, it settles a block of attributes at a time, until no block improves.
    """
    space = point_space(grid, codes, chosen[:, None].astype(float), np.ones(len(grid.attributes)))
    margins = space.margins(np.arange(len(codes)))
    axes = [_shortened(axis, margin) for axis, margin in zip(make_axes(space, margins), margins, strict=True)]
    blocks = _blocks(axes)
    box, score = whole_box(axes), 0.0
    while True:
        before = score
        score, box = max((_settle(space, axes, box, block, chosen) for block in blocks), key=lambda found: found[0])
        if score <= before or len(blocks) == 1:
            break
    inside = _inside(axes, box, codes)
    return Translation(box_pattern(axes, box), float(chosen[inside].mean()), float(inside[chosen].mean()))


def _shortened(axis: Axis, margin: Floats) -> Axis:
    """Join a large category's levels, which are in order of their share of chosen rows, but for the widest gaps."""
    if len(axis.units) <= MAX_UNITS:
        return axis
    rows, hits = np.array([margin[list(codes)].sum(axis=0) for codes in axis.units]).T
    starts = np.sort(np.argsort(-np.abs(np.diff(hits / rows)), kind="stable")[: MAX_UNITS - 1]) + 1
    return replace(axis, units=tuple(axis.codes(tuple(span)) for span in np.split(np.array(axis.whole), starts)))


def _blocks(axes: Sequence[Axis]) -> list[list[int]]:
    blocks: list[list[int]] = [[]]
    for position in range(len(axes)):
        if blocks[-1] and box_count([axes[i] for i in (*blocks[-1], position)]) > MAX_BOXES:
            blocks.append([])
        blocks[-1].append(position)
    return blocks


def _settle(
    space: Space, axes: Sequence[Axis], box: Box, block: list[int], chosen: NDArray[np.bool_]
) -> tuple[float, Box]:
    """The best score and box that differ from `box` only on the attributes of `block`."""
    for position in block:
        box = with_span(box, position, axes[position].whole)
    inside = _inside(axes, box, space.codes)
    free = [axis if position in block else axis.uncut() for position, axis in enumerate(axes)]
    rows, hits = (box_totals(free, cube(space, free, np.flatnonzero(kept))[0]) for kept in (inside, inside & chosen))
    scores = 2 * hits / (rows + chosen.sum())
    places = np.unravel_index(scores.argmax(), scores.shape)
    for position in block:
        box = with_span(box, position, axes[position].spans[places[position]])
    return float(scores.max()), box


def _inside(axes: Sequence[Axis], box: Box, codes: Integers) -> NDArray[np.bool_]:
    return np.logical_and.reduce([axis.covers(box[i])[codes[:, i]] for i, axis in enumerate(axes)])
