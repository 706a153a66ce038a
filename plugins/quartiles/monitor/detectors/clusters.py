"""Whole clusters, which show what no one or two attributes do: those that swell, empty or first appear."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from quartiles.core.findings import Figure, Selection
from quartiles.core.regions import pattern_region
from quartiles.monitor.series import Batches, History, Series


def clusters(batches: Batches) -> Iterator[Series]:
    record, constants, listed = batches.record, batches.constants, batches.record.markers
    entries, large = listed["entry"].to_numpy(), batches.history.learned(_large_clusters)
    counted = np.where(batches.is_coarse[entries], listed["rows"], listed["distinct_rows"])
    is_current = record.versions == record.grid.version
    total, worth = (batches.sizes[:, 0] * is_current)[:, None], batches.worth.min(axis=1, keepdims=True)

    rows = np.zeros((len(total), len(large) + 1))
    rows[entries, large.get_indexer(listed["marker"])] = counted
    # A cluster that a full list leaves out may hold anything up to the limit, so it is not called empty.
    rows = np.where(rows > 0, rows, record.unlisted_limit[:, None])[:, :-1]
    figures = (Figure("cluster share", Selection(pattern_region(record.grid, marker))) for marker in large)
    yield Series.of_shares(figures, rows, total, constants.cluster_ratio, worth, least_rows=constants.cluster_rows)

    # The first batches of a version discover most of its clusters, and say nothing of the later rate.
    is_settled = batches.history.learned(_earlier_batches)[batches.entries] >= batches.history.times.warm_up
    rows = np.bincount(entries, counted * is_new(batches), len(total))[:, None]
    total = total * (is_settled & (record.unlisted_limit == 0))[:, None]
    yield Series.of_shares([Figure("discoveries")], rows, total, constants.cluster_ratio, worth, side=1)


def is_new(batches: Batches) -> np.ndarray:
    """For each row of the batches' `markers`, whether no earlier batch lists that cluster."""
    listed, history = batches.record.markers, batches.history
    first_entries = history.learned(_first_entries)
    found = np.append(first_entries.to_numpy(), len(history.record.batches))
    return found[first_entries.index.get_indexer(listed["marker"])] >= batches.entries[listed["entry"].to_numpy()]


def _first_entries(history: History) -> pd.Series:
    found = history.record.discoveries
    earlier = dict.fromkeys(history.record.earlier_markers, -1)
    return pd.Series(earlier | dict(zip(found["marker"], found["entry"], strict=True)), dtype=np.int64)


def _earlier_batches(history: History) -> np.ndarray:
    return history.earlier_total(history.record.rows > 0)


def _large_clusters(history: History) -> pd.Index:
    record, listed = history.record, history.record.markers
    is_current = record.versions[listed["entry"]] == record.grid.version
    return pd.Index(sorted(listed["marker"][is_current & (listed["rows"] >= history.constants.cluster_rows)].unique()))
