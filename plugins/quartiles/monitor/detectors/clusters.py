"""Whole clusters, which show what no one or two attributes do: those that swell, empty or first appear."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Selection
from quartiles.core.regions import pattern_region
from quartiles.monitor.series import Batches, Context, Series


def clusters(batches: Batches) -> Iterator[Series]:
    record, constants, listed = batches.record, batches.constants, batches.record.listed
    entries, (large, was_large) = listed["entry"], batches.context.learned(_large_clusters)
    counted = np.where(batches.is_coarse[entries], listed["rows"], listed["distinct_rows"])
    is_current = record.versions == record.grid.version
    total, worth = (batches.sizes[:, 0] * is_current)[:, None], batches.worth.min(axis=1, keepdims=True)

    rows = np.zeros((len(total), len(large) + 1))
    rows[entries, [large.get(marker, -1) for marker in listed["marker"]]] = counted
    # A cluster that a full list leaves out may hold anything up to the limit, so it is not called empty.
    rows = np.where(rows > 0, rows, record.unlisted_limit[:, None])[:, :-1]
    figures = (Figure("cluster share", Selection(pattern_region(record.grid, marker))) for marker in large)
    options = {"tails": "wild", "least_rows": constants.cluster_rows, "is_tested": was_large[batches.entries]}
    yield Series.of_shares(figures, rows, total, constants.cluster_ratio, worth, **options)

    # The first batches of a version discover most of its clusters, and say nothing of the later rate.
    is_settled = batches.context.learned(_earlier_batches)[batches.entries] >= batches.context.times.warm_up
    found = np.bincount(entries, counted * is_new(batches), len(total))[:, None]
    total = total * (is_settled & (record.unlisted_limit == 0))[:, None]
    yield Series.of_shares([Figure("discoveries")], found, total, constants.cluster_ratio, worth, side=1)


def is_new(batches: Batches) -> NDArray[np.bool_]:
    """For each cluster that the batches list, whether no earlier batch does."""
    listed, first_entries = batches.record.listed, batches.context.learned(_first_entries)
    firsts = np.array([first_entries.get(marker, np.inf) for marker in listed["marker"].tolist()])
    return firsts >= batches.entries[listed["entry"]]


def _first_entries(context: Context) -> dict[str, int]:
    found = context.record.discoveries
    earlier = dict.fromkeys(context.record.earlier_markers, -1)
    return earlier | dict(zip(found["marker"].tolist(), found["entry"].tolist(), strict=True))


def _earlier_batches(context: Context) -> NDArray:
    return context.earlier_total(context.record.rows > 0)


def _large_clusters(context: Context) -> tuple[dict[str, int], NDArray[np.bool_]]:
    """The column of each cluster that has had rows enough to be judged, and by entry whether that was lately."""
    record, listed = context.record, context.record.listed
    is_large = (record.versions[listed["entry"]] == record.grid.version) & (
        listed["rows"] >= context.constants.cluster_rows
    )
    columns, markers = pd.factorize(listed["marker"][is_large], sort=True)
    was_large = np.zeros((len(record.batches), len(markers)), dtype=bool)
    was_large[listed["entry"][is_large], columns] = True
    return {marker: column for column, marker in enumerate(markers)}, context.recent_count(was_large) > 0
