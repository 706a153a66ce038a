"""Rows that repeat more than they usually do, as after a second load or a join that fans out."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import Record
from quartiles.monitor.series import Batches, Context, Series


def duplicates(batches: Batches) -> Iterator[Series]:
    record, ratio = batches.record, batches.constants.share_ratio
    # One row with many copies is a clump, such as a group's booking. A fault gives copies to many rows.
    rows, twins = record.distinct.sizes * record.is_detailed[:, None], record.distinct.repeated
    # But where clumps are no habit, one that takes much of a batch is a stuck or default value, and all its rows count.
    is_large = share_of_copies(record) >= batches.constants.stuck_share
    is_stuck = (is_large & ~batches.context.learned(_has_had_clumps)[batches.entries] & record.is_detailed)[:, None]
    rows, twins = np.where(is_stuck, record.every.sizes, rows), np.where(is_stuck, record.every.repeated, twins)
    figures = [Figure("share", Selection(condition="repeated", where=where)) for where in (None, *record.slices)]
    yield Series.of_shares(figures[:1], twins[:, :1], rows[:, :1], ratio, tails="light", side=1)
    yield Series.of_shares(figures[1:], twins[:, 1:], rows[:, 1:], ratio, side=1)


def share_of_copies(record: Record) -> NDArray:
    return (record.rows - record.distinct.sizes[:, 0]) / np.maximum(record.rows, 1)


def _has_had_clumps(context: Context) -> NDArray[np.bool_]:
    """For each entry, whether copies were common in any batch of its baseline, or it has no baseline."""
    had_clumps = context.earlier_total(share_of_copies(context.record) >= context.constants.habit_share) > 0
    return had_clumps | (context.earlier_total(context.record.rows > 0) < context.times.warm_up)
