"""Rows that repeat more than they usually do, as after a second load or a join that fans out."""

from collections.abc import Iterator

from quartiles.core.findings import Figure, Selection
from quartiles.monitor.series import Batches, Series


def duplicates(batches: Batches) -> Iterator[Series]:
    record = batches.record
    rows, repeats = record.every.sizes, record.every.sizes - record.distinct.sizes
    figures = [Figure("share", Selection(condition="repeated", where=where)) for where in batches.scopes]
    for scopes in (slice(1), slice(1, None)):
        total = rows[:, scopes] * record.is_detailed[:, None]
        yield Series.of_shares(figures[scopes], repeats[:, scopes], total, batches.constants.share_ratio, side=1)
