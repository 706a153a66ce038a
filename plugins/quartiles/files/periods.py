"""The stretch of time that a replay covers."""

from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from quartiles.core.policy import MAX_BATCHES, Every
from quartiles.errors import InputError
from quartiles.files.reading import TABLE
from quartiles.files.sql import column_types, first_row, quote


@dataclass(frozen=True)
class Period:
    #: The start of the first batch, the end of the warm-up, and the end of the last batch.
    start: datetime
    fit_until: datetime
    end: datetime
    fit_rows: int
    #: They belong to no batch.
    rows_without_time: int


def replay_period(database: DuckDBPyConnection, column: str, every: Every, warmup: int) -> Period:
    """Refuse a file that has nothing to judge, or too much."""
    type_ = column_types(database, TABLE)[column]
    if not type_.startswith(("DATE", "TIMESTAMP")):
        raise InputError(f"The time column {column!r} has the type {type_}. Save it as dates or timestamps.")
    time = f"cast({quote(column)} as timestamp)"
    first, last, undated = first_row(
        database, f"select min({time}), max({time}), count(*) - count({time}) from {TABLE}"
    )
    if first is None:
        raise InputError(f"No row has a time in the column {column!r}.")
    span = f"The times in {column!r} run from {first} to {last}"
    if isinstance(first, str) or isinstance(last, str) or not 1000 <= first.year <= last.year <= 9000:
        raise InputError(f"{span}. Correct the wrong date, or empty its cell.")

    start, end = f"date_trunc('{every}', timestamp '{first}')", f"date_trunc('{every}', timestamp '{last}')"
    batches = 1 + first_row(database, f"select date_sub('{every}', {start}, {end})")[0]
    if batches <= warmup:
        raise InputError(
            f"{span}, so the batches by {every} number {batches:,}, and the warm-up takes {warmup:,}. "
            "None is left to judge. Lower --warmup, or shorten the batches with --every."
        )
    if batches - warmup > MAX_BATCHES:
        raise InputError(
            f"{span}, which leaves {batches - warmup:,} batches to judge, over the limit of {MAX_BATCHES:,}. "
            "Lengthen the batches with --every, or look for a wrong date."
        )
    fit_until = f"{start} + interval {warmup} {every}"
    times = first_row(database, f"select {start}, {fit_until}, {end} + interval 1 {every}")
    (fit_rows,) = first_row(database, f"select count(*) from {TABLE} where {time} < {fit_until}")
    return Period(times[0], times[1], times[2], fit_rows, undated)
