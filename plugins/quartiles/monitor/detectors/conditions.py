"""Values that are missing, zero, negative or beyond a fence, and attributes that are in the wrong order."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import CONDITIONS, PAIRED_ATTRIBUTES
from quartiles.monitor.series import Batches, Series

#: By condition, and whether the figure is the whole batch's. Sensors and feeds fail in runs.
_TAILS = {("missing", True): "heavy", ("missing", False): "wild", ("negative", True): "heavy"}


def conditions(batches: Batches) -> Iterator[Series]:
    grid = batches.record.grid
    ordered = [position for position, attribute in enumerate(grid.attributes) if not attribute.is_category]
    total, ratio = batches.sizes * batches.record.is_detailed[:, None], batches.constants.share_ratio
    counts = batches.evidence(lambda tally: tally.conditions)

    def series(condition: str, positions: list[int], scopes: slice, side: int) -> Series:
        figures = (
            Figure("share", Selection(condition=condition, attributes=(grid.names[position],), where=where))
            for where in batches.scopes[scopes]
            for position in positions
        )
        rows = counts[:, scopes, :, CONDITIONS.index(condition)][:, :, positions]
        # Whether a value is missing is another process than what the values are, and does not follow the weather.
        worth = 1.0 if condition == "missing" else batches.worth[:, None, positions]
        tails = _TAILS.get((condition, scopes.start is None), "medium")
        is_first_news = condition in ("missing", "negative", "zero") and scopes.start is None
        return Series.of_shares(
            figures, rows, total[:, scopes, None], ratio, worth, tails=tails, side=side, is_first_news=is_first_news
        )

    for scopes in (slice(1), slice(1, None)):
        side = int(scopes.start is not None)
        yield series("missing", list(range(len(grid.attributes))), scopes, side)
        yield series("zero", ordered, scopes, side)
    for condition in ("negative", "far_below", "far_above"):
        yield series(condition, ordered, slice(1), 1)

    pairs = list(permutations(ordered[:PAIRED_ATTRIBUTES], 2))
    first, second = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    figures = (
        Figure("share", Selection(condition="less", attributes=(grid.names[i], grid.names[j]))) for i, j in pairs
    )
    rows = batches.evidence(lambda tally: tally.orders)[:, first, second]
    worth = np.maximum(batches.worth[:, first], batches.worth[:, second])
    yield Series.of_shares(figures, rows, total[:, :1], ratio, worth, side=1)
