"""The alerts that a data frame's history would have raised."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from quartiles.core.policy import Every
from quartiles.frames.columns import (
    NAME,
    Attributes,
    Names,
    as_attributes,
    as_names,
    holding,
    needed_columns,
    source_columns,
)
from quartiles.pipeline.picking import SAMPLE_ROWS, picked_slices
from quartiles.pipeline.replaying import replay_history
from quartiles.warehouse.interface import ROW_NUMBER

_COLUMNS = (
    *("batch", "id", "kind", "severity", "status", "label", "where", "group", "pattern", "observed", "expected"),
    *("opened", "version", "sql"),
)
_TYPES = {"batch": "datetime64[us]", "opened": "datetime64[us]", "observed": "int64", "expected": "float64"}


def replay(
    frame: pd.DataFrame,
    by: Attributes,
    time: str,
    *,
    every: Every = "day",
    warmup: int = 28,
    group_by: Names = None,
    slices: Names = None,
    time_zone: str = "UTC",
    holidays: str | Sequence[str | date] = (),
    week_start: str = "monday",
    monitor: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Fit on the first batches of a data frame, and judge each later one as a scheduled run would have.

    A last batch that is unfinished is not judged. A warning counts any rows without a time.

    Args:
        frame: A row for each event. It is not changed.
        by: The attributes, as for `quartiles.fit`.
        time: The column or index level that makes the batches: dates, times, ISO text, or keys such as 20240131.
            A time with no zone is in UTC.
        every: The length of a batch: `hour`, `day`, `week` or `month`.
        warmup: How many batches to fit on.
        group_by: Columns within whose groups the boundaries are fitted.
        slices: Columns that say where a fault lies, such as a store. By default they are picked; `[]` gives none.
        time_zone: An IANA name, such as `Europe/Berlin`, for the edges of batches.
        holidays: A country's code, such as `US`, or a list of dates.
        week_start: The first day of a week.
        monitor: The settings of a definition's `monitor`, as in `{"false_alarm_rate": 0.001}`.

    Returns:
        A row for each alert in each batch that it lasted, oldest first. Those whose `status` is `opened` list each
        alert once. `sql` selects an alert's rows from a table called `frame`. The frame's `attrs` hold the `slices`,
        and the `notes` on batches that were not judged in full.

    Raises:
        InputError: A column or setting is wrong, or the warm-up leaves no batch to judge.

    Example:
        >>> alerts = replay(orders, by="amount,items", time="ordered_at")  # doctest: +SKIP
        >>> alerts.query("status == 'opened'")[["batch", "kind", "label"]]  # doctest: +SKIP
    """
    definition: dict[str, Any] = {
        "attributes": as_attributes(by),
        "time": time,
        "every": every,
        "fit_batches": warmup,
        "group_by": as_names(group_by),
        "time_zone": time_zone,
        "holidays": holidays if isinstance(holidays, str) else [str(day)[:10] for day in holidays],
        "week_start": week_start.lower(),
        "monitor": dict(monitor or {}),
    }
    needed_columns(frame, [time])  # It refuses what is no data frame.
    chosen = definition["slices"] = _picked(frame, definition) if slices is None else as_names(slices)
    with holding(source_columns(frame, definition), definition) as warehouse:
        replayed = replay_history(warehouse, NAME)
    if replayed.rows_without_time:
        warnings.warn(f"{replayed.rows_without_time:,} rows have no time, and are in no batch.", stacklevel=2)

    events = [[getattr(alert, name) for name in _COLUMNS] for verdict in replayed.verdicts for alert in verdict.alerts]
    alerts = pd.DataFrame(events, columns=_COLUMNS).astype(_TYPES)
    alerts.attrs = {"slices": chosen, "notes": {str(v.batch): v.note for v in replayed.verdicts if v.note}}
    return alerts


def _picked(frame: pd.DataFrame, definition: Mapping[str, Any]) -> list[str]:
    drawn = np.random.default_rng(0).choice(len(frame), min(len(frame), SAMPLE_ROWS), replace=False)
    is_unique = ~frame.columns.map(str).str.lower().duplicated(keep=False)
    names = [str(name) for name, dtype in frame.dtypes[is_unique].items() if dtype.kind in "OUbiu"]
    sample = frame.iloc[drawn]
    columns = source_columns(sample, definition)
    others = needed_columns(sample, [name for name in names if name.lower() not in map(str.lower, columns)])
    with holding(columns | {name: column.astype("string") for name, column in others.items()}, definition) as warehouse:
        return picked_slices(warehouse, f"select row_number() over () as {ROW_NUMBER}, * from {NAME}", definition)
