"""Values that are missing, zero, negative or beyond a fence, and attributes that are in the wrong order."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import CONDITIONS, PAIRED_ATTRIBUTES
from quartiles.monitor.series import SLICES, WHOLE, Batches, Series


def conditions(batches: Batches) -> Iterator[Series]:
    grid, ratio = batches.record.grid, batches.constants.share_ratio
    everything = list(range(len(grid.attributes)))
    ordered = [position for position in everything if not grid.attributes[position].is_category]
    signed = [position for position in ordered if grid.attributes[position].is_signed]
    unsigned = [position for position in ordered if position not in signed]
    total = batches.sizes * batches.record.is_detailed[:, None]
    counts = batches.evidence(lambda tally: tally.conditions)

    def series(condition: str, positions: list[int], scopes: slice, **options: Any) -> Series:
        figures = batches.figures("share", [grid.names[position] for position in positions], scopes, condition)
        rows = counts[:, scopes, positions, CONDITIONS.index(condition)]
        # Whether a value is missing is another process than what the values are, and does not follow the weather.
        worth = 1.0 if condition == "missing" else batches.worth[:, None, positions]
        return Series.of_shares(figures, rows, total[:, scopes, None], ratio, worth, **options)

    yield series("missing", everything, WHOLE, tails="heavy", is_first_news=True)
    yield series("missing", everything, SLICES, tails="wild", side=1)
    yield series("zero", unsigned, WHOLE, is_first_news=True)
    yield series("zero", unsigned, SLICES, side=1)
    yield series("negative", unsigned, WHOLE, tails="heavy", side=1, is_first_news=True)
    # Where values are often negative, 0 is one value among others.
    yield series("zero", signed, WHOLE, tails="wild", side=1)
    yield series("far_below", ordered, WHOLE, side=1)
    yield series("far_above", ordered, WHOLE, side=1)

    pairs = list(permutations(ordered[:PAIRED_ATTRIBUTES], 2))
    first, second = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    named = ((grid.names[i], grid.names[j]) for i, j in pairs)
    figures = (Figure("share", Selection(condition="less", attributes=pair)) for pair in named)
    rows = batches.evidence(lambda tally: tally.orders)[:, first, second]
    worth = np.maximum(batches.worth[:, first], batches.worth[:, second])
    yield Series.of_shares(figures, rows, total[:, :1], ratio, worth, side=1)
