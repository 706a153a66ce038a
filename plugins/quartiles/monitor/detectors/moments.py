"""The mean, spread and extremes of each attribute's scores, which see what happens inside a band."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from quartiles.monitor.series import SLICES, WHOLE, Batches, Series, mean_and_variance


def moments(batches: Batches) -> Iterator[Series]:
    constants = batches.constants
    names = [attribute.name for attribute in batches.record.grid.attributes if not attribute.is_category]
    sums = batches.record.moments[:, :, : len(names)]
    rows, mean, variance = mean_and_variance(sums)
    weights, heavy = rows * (rows >= constants.least_rows), partial(Series, tails="heavy")
    spread = np.log(variance[:, 0] + constants.least_spread**2) / 2

    yield Series(
        batches.figures("mean", names, WHOLE),
        mean[:, 0],
        weights[:, 0],
        constants.mean_change,
        parts=constants.mean_parts,
    )
    yield heavy(batches.figures("spread", names, WHOLE), spread, weights[:, 0], constants.spread_change)
    # An extreme is one row's value, however many rows there are.
    extreme = partial(heavy, weights=np.sign(weights[:, 0]), least_change=constants.extreme_change, is_extreme=True)
    yield extreme(batches.figures("lowest value", names, WHOLE), sums[:, 0, :, 3], side=-1)
    yield extreme(batches.figures("highest value", names, WHOLE), sums[:, 0, :, 4], side=1)

    # A slice is set against the batch's other rows, which share its day's weather.
    other_rows, other_mean, _ = mean_and_variance(sums[:, :1] - sums[:, 1:])
    weights = weights[:, 1:] * other_rows / np.maximum(rows[:, :1], 1)
    yield heavy(batches.figures("mean", names, SLICES), mean[:, 1:] - other_mean, weights, constants.mean_change)
