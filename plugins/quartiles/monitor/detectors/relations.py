"""How closely the other attributes predict each one. A bad join breaks that, and changes no single column."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import PAIRED_ATTRIBUTES, Floats, Record
from quartiles.monitor.series import Batches, Series, mean_and_variance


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

    def figures(measure: str, scopes: slice) -> Iterator[Figure]:
        for where in batches.scopes[scopes]:
            yield from (Figure(measure, Selection(attributes=(name,), where=where)) for name in names)

    total_variance = np.diagonal(covariance[:, 0], axis1=1, axis2=2) + least
    unexplained = np.log(residual_variance / total_variance) / 2
    yield Series(
        figures("scatter", slice(1)),
        np.log(residual_variance) / 2,
        freedom,
        constants.spread_change,
        tails="light",
        side=1,
    )
    yield Series(
        figures("independence", slice(1)), unexplained, freedom, constants.spread_change, tails="light", side=1
    )

    # Related attributes rise and fall together, so the gap between their means is steadier than either.
    first, second = np.triu_indices(len(names), 1)
    gaps = (Figure("gap", Selection(attributes=pair)) for pair in combinations(names, 2))
    yield Series(gaps, mean[:, 0, first] - mean[:, 0, second], freedom, constants.mean_change)

    # Each slice's residuals from the regression of the whole batch.
    slopes = precision * residual_variance[:, None, :]
    offset = (mean[:, 1:] - mean[:, :1]) @ slopes
    scatter = ((covariance[:, 1:] @ slopes[:, None]) * slopes[:, None]).sum(axis=2)
    weights = (rows[:, 1:] * (rows[:, 1:] >= constants.least_rows) * (freedom > 0))[:, :, None]
    yield Series(figures("offset", slice(1, None)), offset, weights, constants.mean_change, tails="heavy")
    scatter = np.log(np.abs(scatter) + offset**2 + least) / 2
    yield Series(figures("scatter", slice(1, None)), scatter, weights, constants.spread_change, tails="heavy", side=1)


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
