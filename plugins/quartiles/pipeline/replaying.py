"""A table's history, judged as scheduled runs would have judged it. Files and data frames are replayed here."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from quartiles.core.alerts import Verdict
from quartiles.core.policy import MAX_BATCHES
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.local import LocalWarehouse

#: The last batch is unfinished if this share of earlier rows came later in their batches than its last row did, and
#: if chance would leave so much of a finished batch empty less often than this.
_LATER_SHARE, _CHANCE = 0.05, 0.01


@dataclass(frozen=True)
class Replay:
    segmentation: Segmentation
    #: The start of the first batch, and the end of the warm-up.
    start: datetime
    fit_until: datetime
    fit_rows: int
    #: They belong to no batch.
    rows_without_time: int
    #: They are not stored.
    verdicts: list[Verdict]


def replay_history(warehouse: LocalWarehouse, name: str, relation: str | None = None) -> Replay:
    """Fit on a segmentation's first `fit_batches`, and judge the rest. The alerts' SQL selects from `relation`."""
    from quartiles.pipeline.judging import due_verdicts  # It imports scipy, for which bad input should not wait.

    segmentation = Segmentation(warehouse, name)
    definition = warehouse.calls.with_columns(definition=segmentation.definition.settings)
    times = f"({warehouse.calls.batch_times(definition=definition)})"
    counts = warehouse.query(f"select batch, count(*) as row_count from {times} group by batch")
    rows = counts.dropna().set_index("batch")["row_count"]
    start, fit_until, last = _period(segmentation, rows.index)
    end = segmentation.definition.batch_start(last, 1)

    def in_utc(time: datetime) -> datetime:
        return warehouse.calls.in_utc(definition=definition, time=time)

    warehouse.earliest_now = in_utc(end)  # The rows may be dated today, or later.
    segmentation.build(in_utc(fit_until), only=["boundaries"])
    segmentation.build(in_utc(end))
    verdicts = due_verdicts(segmentation.tables, segmentation.journal, in_utc(end), relation=relation)
    if verdicts and (why := _why_unfinished(warehouse, times, verdicts[-1])):
        note = f"This batch seems unfinished, and was not judged: {why}."
        verdicts[-1] = Verdict(last, verdicts[-1].version, verdicts[-1].rows, note=note)
    undated = counts["row_count"].sum() - rows.sum()
    return Replay(segmentation, start, fit_until, int(rows[rows.index < fit_until].sum()), int(undated), verdicts)


def _period(segmentation: Segmentation, batches: "pd.Index[Any]") -> tuple[datetime, datetime, datetime]:
    """The first batch, the first to judge, and the last. Refuse a table that has nothing to judge, or too much."""
    definition = segmentation.definition
    column, every, warmup = (definition.given[key] for key in ("time", "every", "fit_batches"))
    if batches.empty:
        raise InputError(f"No row has a time in the column {column!r}.")
    first, last = min(batches, key=str), max(batches, key=str)
    span = f"The times in {column!r} run from {first} to {last}"
    if not all(isinstance(batch, datetime) and 1000 <= batch.year <= 9000 for batch in batches):
        raise InputError(f"{span}. Correct the wrong date, or empty its cell.")

    first, last = first.to_pydatetime(), last.to_pydatetime()
    months = (last.year - first.year) * 12 + last.month - first.month
    count = 1 + (months if every == "month" else (last - first) // (definition.batch_start(first, 1) - first))
    if count <= warmup:
        raise InputError(
            f"{span}, so the batches by {every} number {count:,}, and the warm-up takes {warmup:,}. "
            "None is left to judge. Lower --warmup, or shorten the batches with --every."
        )
    if count - warmup > MAX_BATCHES:
        raise InputError(
            f"{span}, which leaves {count - warmup:,} batches to judge, over the limit of {MAX_BATCHES:,}. "
            "Lengthen the batches with --every, or look for a wrong date."
        )
    return first, definition.batch_start(first, warmup), last


def _why_unfinished(warehouse: LocalWarehouse, times: str, last: Verdict) -> str | None:
    """Most exports are made in the middle of a batch, which must not pass for a fall in volume."""
    batch = f"timestamp '{last.batch}'"
    latest, later_share, spread = warehouse.query(
        f"""
        with ending as (select max(row_time) as latest from {times} where batch = {batch})
        select
          any_value(latest),
          avg(cast(row_time - batch > latest - {batch} as integer)),
          epoch(max(row_time - batch) - min(row_time - batch))
        from {times}, ending
        where batch < {batch}
        """
    ).iloc[0]
    lost_shares = [
        1 - alert.observed / alert.expected
        for alert in last.alerts
        if alert.kind == "volume" and alert.status == "opened" and alert.observed < alert.expected
    ]
    # A regular feed, such as one reading a day, can alert on fewer lost rows than chance would notice.
    explains_the_loss = any(later_share >= lost / 2 for lost in lost_shares)
    if later_share >= _LATER_SHARE and ((1 - later_share) ** last.rows < _CHANCE or explains_the_loss):
        return f"its rows end at {latest:%Y-%m-%d %H:%M}, and {later_share:.0%} of a batch usually comes later"
    # Where the rows of a batch all have one time, as dates do by day, only their number can tell.
    if lost_shares and not spread:
        return "it has fewer rows than usual, and its times cannot show whether more were to come"
    return None
