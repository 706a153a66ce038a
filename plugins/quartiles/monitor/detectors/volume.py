"""Batches and slices that are absent, or far from their usual size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Selection
from quartiles.core.record import Floats
from quartiles.monitor.calendars import Calendar
from quartiles.monitor.series import Batches, Context, Series, earlier_total

#: A monthly load that came, or was due, within this many days is not expected again.
EARLY_DAYS = 4
#: A table with a monthly rhythm has at most this many days with a peak in nine weeks.
MOST_PEAKS = 6


def volume(batches: Batches) -> Iterator[Series]:
    constants, slices, sizes = batches.constants, batches.record.slices, batches.sizes
    exposure = batch_exposure(batches)[:, None]
    yield Series.of_rates(
        [Figure("rows")], batches.record.rows[:, None], exposure, constants.size_ratio, parts=constants.volume_parts
    )
    is_known = (batches.record.is_detailed & (batches.record.rows > 0))[:, None]
    figures = (Figure("rows", Selection(where=where)) for where in slices)
    yield Series.of_rates(figures, sizes[:, 1:], exposure * is_known, constants.share_ratio, tails="heavy")
    # A slice's share stays steady where the size of the whole batch does not.
    figures = (Figure("share", Selection(where=where)) for where in slices)
    yield Series.of_shares(figures, sizes[:, 1:], sizes[:, :1] * is_known, constants.share_ratio)


def batch_exposure(batches: Batches) -> Floats:
    """How large the calendar makes each batch, relative to an ordinary one."""
    ordinary, least, most, is_monthly = (values[batches.entries] for values in batches.context.learned(_monthly_rhythm))
    factor = np.clip((batches.record.rows + 1) / ordinary, least, most)
    # Between the loads of a table that is filled once a month, an empty batch tells nothing.
    is_idle = is_monthly & (ordinary == 1) & (least == 1) & (batches.record.rows == 0)
    return batches.context.calendar.durations[batches.entries] * factor * ~is_idle


def _monthly_rhythm(context: Context) -> tuple[NDArray, ...]:
    """Each batch's ordinary size, and the least and the most times that size which the earlier months lead to.

    A peak in two of those months may come again. One that came in all of them, or in three, must. The last array
    says whether the table has lately had such a rhythm.
    """
    record, earlier_sizes, week = context.record, context.record.earlier_sizes, max(context.times.cycles, default=1)
    rows = np.concatenate([list(earlier_sizes.values()), record.rows]) + 1.0
    calendar = Calendar([*earlier_sizes, *record.batches], context.policy) if earlier_sizes else context.calendar
    alike = np.arange(len(rows))[:, None] - week * np.arange(1, 4)
    ordinary = np.median(rows[np.where(alike < 0, alike % week + week * np.arange(1, 4), alike) % len(rows)], axis=1)
    peaks = np.where(rows > context.constants.monthly_ratio * ordinary + 5 * np.sqrt(ordinary), rows / ordinary, 1.0)

    peers = calendar.monthly_peers
    earlier = np.sort(np.where(peers < 0, 1.0, peaks[peers]), axis=2)
    months, is_peak = (peers >= 0).sum(axis=2), earlier > 1
    is_due = is_peak.sum(axis=2) >= np.clip(months, 2, 3)
    # Peaks that all fell on working days do not say what happens on a weekend.
    is_due &= calendar.is_working_day[:, None] | ((peaks[peers] > 1) & ~calendar.is_working_day[peers]).any(axis=2)
    # Where peaks are common, some will fall on the same day of the month by chance.
    is_due &= (earlier_total(peaks > 1, 9 * week) <= MOST_PEAKS * max(week // 7, 1))[:, None]
    has_come = earlier_total((peaks > 1) | is_due.any(axis=1), EARLY_DAYS * max(week // 7, 1)) > 0
    least = np.where(is_due & ~has_come[:, None], np.where(is_peak, earlier, np.inf).min(axis=2), 1.0).max(axis=1)
    most = np.where(is_peak[:, :, -2], earlier[:, :, -1], 1.0).max(axis=1)
    is_monthly = earlier_total(most > 1, context.times.baseline) + (most > 1) > 0
    return tuple(values[len(earlier_sizes) :] for values in (ordinary, least, most, is_monthly))
