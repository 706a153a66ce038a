"""How closely the other attributes predict each one. A bad join breaks that, and changes no single column."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import PAIRED_ATTRIBUTES, Floats, Record
from quartiles.monitor.series import SLICES, WHOLE, Batches, Series, mean_and_variance


def relations(batches: Batches) -> Iterator[Series]:
    constants = batches.constants
    names = [a.name for a in batches.record.grid.attributes if not a.is_category][:PAIRED_ATTRIBUTES]
    if len(names) < 2:
        return
    rows, mean, covariance = covariances(batches.record)
    least = constants.least_spread**2
    # Pairs with different missing rows can make the matrix indefinite, so its eigenvalues are given a floor.
    eigenvalues, vectors = np.linalg.eigh(covariance[:, 0])
    precision = (vectors / (np.abs(eigenvalues) + least)[:, None]) @ vectors.transpose(0, 2, 1)
    residual_variance = 1 / np.diagonal(precision, axis1=1, axis2=2)
    freedom = np.maximum(rows[:, :1] - len(names) - constants.least_rows + 1, 0)

    scatter = np.log(residual_variance) / 2
    spread = np.log(np.diagonal(covariance[:, 0], axis1=1, axis2=2) + least) / 2
    for measure, values in (("scatter", scatter), ("independence", scatter - spread)):
        figures = batches.figures(measure, names, WHOLE)
        yield Series(figures, values, freedom, constants.spread_change, tails="light", side=1)

    # Related attributes rise and fall together, so the gap between their means is steadier than either.
    first, second = np.triu_indices(len(names), 1)
    gaps = (Figure("gap", Selection(attributes=pair)) for pair in combinations(names, 2))
    yield Series(gaps, mean[:, 0, first] - mean[:, 0, second], freedom, constants.mean_change)

    # The mean and the spread of each slice's residuals from the regression of the whole batch.
    slopes = precision * residual_variance[:, None, :]
    offset = (mean[:, 1:] - mean[:, :1]) @ slopes
    scatter = np.log(np.abs(((covariance[:, 1:] @ slopes[:, None]) * slopes[:, None]).sum(axis=2)) + least) / 2
    weights = (rows[:, 1:] * (rows[:, 1:] >= constants.least_rows) * (freedom > 0))[:, :, None]
    yield Series(batches.figures("offset", names, SLICES), offset, weights, constants.mean_change, tails="heavy")
    figures = batches.figures("scatter", names, SLICES)
    yield Series(figures, scatter, weights, constants.spread_change, tails="heavy", side=1)


def covariances(record: Record) -> tuple[Floats, Floats, Floats]:
    """By entry and scope: the rows that have all values, and the means and covariances of the paired attributes."""
    ordered = sum(not attribute.is_category for attribute in record.grid.attributes)
    paired = min(ordered, PAIRED_ATTRIBUTES)
    rows, mean, variance = mean_and_variance(record.moments)
    differences = np.zeros((*rows.shape[:2], paired, paired))
    first, second = np.triu_indices(paired, 1)
    differences[..., first, second] = differences[..., second, first] = variance[..., ordered:]
    covariance = (variance[..., :paired, None] + variance[..., None, :paired] - differences) / 2
    return rows.min(axis=2, initial=np.inf), mean[..., :paired], covariance
