"""Rows that repeat more than they usually do, as after a second load or a join that fans out."""

from collections.abc import Iterator

from quartiles.core.findings import Figure, Selection
from quartiles.monitor.series import Batches, Series


def duplicates(batches: Batches) -> Iterator[Series]:
    record = batches.record
    # One row with many copies is a clump, such as a group booking. A fault gives copies to many rows.
    rows, repeats = record.distinct.sizes, record.distinct.repeated
    figures = [Figure("share", Selection(condition="repeated", where=where)) for where in batches.scopes]
    for scopes, tails in ((slice(1), "light"), (slice(1, None), "medium")):
        total = rows[:, scopes] * record.is_detailed[:, None]
        yield Series.of_shares(
            figures[scopes], repeats[:, scopes], total, batches.constants.share_ratio, tails=tails, side=1
        )
