"""The public tables, cut into batches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import pandas as pd

from benchmarks.alerts import faults
from benchmarks.alerts.faults import Fault
from benchmarks.alerts.summaries import TIME
from quartiles.core.policy import Every
from quartiles.demo.flights import flights_file

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
_FREQUENCIES = {"hour": "h", "day": "D", "week": "W-MON", "month": "MS"}


@dataclass(frozen=True)
class Table:
    """An event table. Its boundaries are fitted on the first `warm_up` batches, and the others are judged."""

    name: str
    batches: dict[datetime, pd.DataFrame]
    attributes: Sequence[str]
    faults: Sequence[Fault]
    slices: Sequence[str] = ()
    every: Every = "day"
    warm_up: int = 28
    #: Days on which something is known to have happened.
    incidents: dict[str, str] = field(default_factory=dict)


def in_batches(rows: pd.DataFrame, every: Every) -> dict[datetime, pd.DataFrame]:
    """Every period from the first to the last, the empty ones too."""
    periods = rows.groupby(pd.Grouper(key=TIME, freq=_FREQUENCIES[every], closed="left", label="left"))
    return {start.to_pydatetime(): batch.reset_index(drop=True) for start, batch in periods}


def six_tables(folder: Path = DATA) -> list[Table]:
    tables = []
    for name, spec in json.loads((folder / "monitor" / "tables.json").read_text()).items():
        rows = pd.read_parquet(folder / "monitor" / f"{name}.parquet").rename(columns={spec["time"]: TIME})
        tried = faults.protocol(spec["join_column"], spec["unit_column"], spec["swapped_columns"], spec["broken_slice"])
        batches, attributes = in_batches(rows, spec["every"]), spec["by"].split(",")
        tables.append(Table(name, batches, attributes, tried, spec["slices"], spec["every"], 28, spec["incidents"]))
    return tables


def flights(slices: Sequence[str] = ()) -> Table:
    """The New York flights of 2013, without the cancelled ones."""
    rows = pd.read_csv(flights_file())
    columns = ["dep_delay", "arr_delay", "air_time", "distance", "sched_dep_time"]
    rows = rows.dropna(subset=columns).assign(**{TIME: pd.to_datetime(rows[["year", "month", "day"]])})
    joins = [("air_time", 0.02), ("air_time", 0.05), ("arr_delay", 0.1)]
    tried = [
        *(replace(faults.bad_join(name), name=f"Bad join on `{name}`").of(share) for name, share in joins),
        replace(faults.unit_bug("distance", 1.609), name="`distance` x1.609").of(0.1),
    ]
    storms = dict.fromkeys(["2013-02-08", "2013-02-09", "2013-03-08"], "storm")
    rows = rows[[TIME, *columns, *slices]].astype(dict.fromkeys(columns, float))
    return Table("flights", in_batches(rows, "day"), columns, tried, slices, incidents=storms)


def weather(every: Every) -> Table:
    """The weather at New York's three airports in 2013."""
    rows = pd.read_csv(flights_file("weather.csv"))
    columns = ["temp", "dewp", "humid", "wind_speed", "pressure"]
    rows = rows[[*columns, "origin"]].assign(**{TIME: pd.to_datetime(rows["time_hour"]).dt.tz_localize(None)})
    tried = faults.protocol("dewp", "pressure", ("temp", "dewp"), {"origin": "JFK"})
    warm_up = 28 * (24 if every == "hour" else 1)
    return Table(f"weather by {every}", in_batches(rows, every), columns, tried, ["origin"], every, warm_up)


def retail(folder: Path = DATA) -> Table:
    """The lines of a shop's invoices, which come in large clumps."""
    rows = pd.read_parquet(folder / "online_retail.parquet").rename(columns={"InvoiceDate": TIME})
    rows = rows[[TIME, "Quantity", "UnitPrice", "Country"]].astype({"Quantity": float, "Country": "str"})
    rows["Amount"] = rows["Quantity"] * rows["UnitPrice"]
    tried = faults.protocol("Amount", "UnitPrice", ("Quantity", "UnitPrice"), {"Country": "Germany"})
    return Table("retail", in_batches(rows, "day"), ["Quantity", "UnitPrice", "Amount"], tried, ["Country"])
