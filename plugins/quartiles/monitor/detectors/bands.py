"""The share of an attribute's values below each cut, or in each level of a category."""

from collections.abc import Iterator

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.core.grid import Attribute
from quartiles.core.regions import Region
from quartiles.monitor.series import Batches, Series


def bands(batches: Batches) -> Iterator[Series]:
    for position, attribute in enumerate(batches.record.grid.attributes):
        values = batches.evidence(lambda tally, position=position: tally.histogram(position))[:, 1:]  # type: ignore[misc]
        rows = values if attribute.is_category else values.cumsum(axis=1)[:, :-1]
        total, worth = values.sum(axis=1, keepdims=True), batches.worth[:, position, None]
        yield Series.of_shares(_figures(attribute), rows, total, batches.constants.share_ratio, worth, tails="heavy")


def _figures(attribute: Attribute) -> Iterator[Figure]:
    present = tuple(np.arange(1, len(attribute.band_tokens)).tolist())
    for band in present if attribute.is_category else present[:-1]:
        span = (band,) if attribute.is_category else present[:band]
        yield Figure("band share", Selection(Region(((attribute.name, span),))))
