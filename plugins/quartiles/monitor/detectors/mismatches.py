"""Rows in all of a pair's unlikely combinations of bands at once: a bad join scatters a few rows into each."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import Floats
from quartiles.monitor.series import Batches, Context, Series

#: Added to a combination's rows and room, so that an empty one is unlikely only once it had room for some rows.
PRIOR_ROWS = 1 / 8


def mismatches(batches: Batches) -> Iterator[Series]:
    names, levels = batches.record.grid.names, np.arange(len(batches.constants.unlikely_lifts))
    for (i, j), unlikeliness in batches.context.learned(unlikely_combinations).items():
        table = batches.evidence(lambda tally, pair=(i, j): tally.pairs[pair])[:, 1:, 1:]  # type: ignore[misc]
        is_unlikely = unlikeliness[batches.entries, None] > levels[:, None, None]
        room = np.einsum("blij,bij->bl", is_unlikely, _if_unrelated(table))
        # Like rows that come together, such as a group's bookings, fill one combination. So the fullest is trimmed.
        cells = np.sort((is_unlikely * table[:, None]).reshape(*room.shape, -1), axis=2)
        rows = cells.sum(axis=2) - np.maximum(cells[..., -1] - cells[..., -2] - batches.constants.clump_rows, 0)
        figures = [Figure(f"mismatches {level}", Selection(attributes=(names[i], names[j]))) for level in levels]
        worth = batches.worth_at(batches.constants.mismatch_power)[:, [i, j]].max(axis=1, keepdims=True)
        yield Series.of_rates(
            figures, rows, room * (room >= 1), batches.constants.cluster_ratio, worth=worth, tails="light", side=1
        )


def unlikely_combinations(context: Context) -> dict[tuple[int, int], NDArray[np.int8]]:
    """By pair, entry and the two bands of values: how many of `unlikely_lifts` the earlier batches stayed under."""
    found: dict[tuple[int, int], NDArray[np.int8]] = {}
    lifts = context.constants.unlikely_lifts
    for pair in combinations(range(len(context.record.grid.attributes)), 2):
        table = context.record.distinct.pairs[pair][:, 1:, 1:]
        rows, room = (context.earlier_total(values) + PRIOR_ROWS for values in (table, _if_unrelated(table)))
        found[pair] = np.stack([rows < lift * room for lift in lifts]).sum(axis=0).astype(np.int8)
    return found


def _if_unrelated(table: NDArray) -> Floats:
    """The rows of each combination, had each batch's two attributes been unrelated."""
    firsts, seconds = table.sum(axis=2, keepdims=True), table.sum(axis=1, keepdims=True)
    return firsts * (seconds / np.maximum(seconds.sum(axis=2, keepdims=True), 1))
