"""Rows that repeat more than they usually do, as after a second load or a join that fans out."""

from collections.abc import Iterator

from quartiles.core.findings import Figure, Selection
from quartiles.monitor.series import Batches, Series


def duplicates(batches: Batches) -> Iterator[Series]:
    record, ratio = batches.record, batches.constants.share_ratio
    # One row with many copies is a clump, such as a group's booking. A fault gives copies to many rows.
    rows, twins = record.distinct.sizes * record.is_detailed[:, None], record.distinct.repeated
    figures = [Figure("share", Selection(condition="repeated", where=where)) for where in (None, *record.slices)]
    yield Series.of_shares(figures[:1], twins[:, :1], rows[:, :1], ratio, tails="light", side=1)
    yield Series.of_shares(figures[1:], twins[:, 1:], rows[:, 1:], ratio, side=1)
