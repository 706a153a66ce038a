"""The mean, spread and extremes of each attribute's scores, which see what happens inside a band."""

from collections.abc import Iterator

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.monitor.series import Batches, Series, mean_and_variance


def moments(batches: Batches) -> Iterator[Series]:
    constants = batches.constants
    names = [attribute.name for attribute in batches.record.grid.attributes if not attribute.is_category]
    sums = batches.record.moments[:, :, : len(names)]
    rows, mean, variance = mean_and_variance(sums)
    weights = rows * (rows >= constants.least_rows)
    spread = np.log(variance + constants.least_spread**2) / 2

    def figures(measure: str, scopes: slice) -> Iterator[Figure]:
        for where in batches.scopes[scopes]:
            yield from (Figure(measure, Selection(attributes=(name,), where=where)) for name in names)

    whole, slices = slice(1), slice(1, None)
    yield Series(figures("mean", whole), mean[:, 0], weights[:, 0], constants.mean_change)
    yield Series(figures("spread", whole), spread[:, 0], weights[:, 0], constants.spread_change, tails="heavy")
    # An extreme is one row's value, however many rows there are.
    is_measured = np.sign(weights[:, 0])
    yield Series(
        figures("lowest value", whole),
        sums[:, 0, :, 3],
        is_measured,
        constants.extreme_change,
        tails="heavy",
        is_extreme=True,
        side=-1,
    )
    yield Series(
        figures("highest value", whole),
        sums[:, 0, :, 4],
        is_measured,
        constants.extreme_change,
        tails="heavy",
        is_extreme=True,
        side=1,
    )

    # A slice is set against the batch's other rows, which share its day's weather.
    other_rows, other_mean, _ = mean_and_variance(sums[:, :1] - sums[:, 1:])
    contrast_weights = weights[:, 1:] * other_rows / np.maximum(rows[:, :1], 1)
    yield Series(
        figures("mean", slices), mean[:, 1:] - other_mean, contrast_weights, constants.mean_change, tails="heavy"
    )
    yield Series(
        figures("spread", slices), spread[:, 1:], weights[:, 1:], constants.spread_change, tails="heavy", side=1
    )
