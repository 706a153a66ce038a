"""Choosing a segmentation's columns from a sample of its table, with the reason for each choice."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from quartiles.core.attributes import spelled_out
from quartiles.errors import InputError
from quartiles.pipeline.picking import picked_slices
from quartiles.warehouse.interface import ROW_NUMBER
from quartiles.warehouse.local import open_local

MOST_ATTRIBUTES = 4
#: With fewer rows than this in a usual batch, a longer batch is chosen.
LEAST_BATCH_ROWS = 20

# A column's name is read as words. These are the words that tell what it holds.
_IDENTIFIERS = {"id", "key", "pk", "fk", "sk", "uuid", "guid"}
_CODES = {"code", "zip", "zipcode", "postcode", "phone", "sku", "no", "nr", "number", "type", "status"}
_CALENDAR = {"year", "yr", "quarter", "month", "mnth", "week", "weekday", "day", "dow", "hour", "hr", "minute", "date"}
_COORDINATES = {"lat", "latitude", "lon", "lng", "long", "longitude"}
#: Times that change, or that say nothing of when a row happened.
_NOT_EVENTS = {"updated", "modified", "deleted", "birth", "dob", "born", "due", "expires", "expiry", "valid", "last"}
#: Times that follow the event, and serve only where there is no other.
_LATER = {"loaded", "synced", "ingested", "inserted", "etl", "shipped", "delivered", "end", "ended", "closed", "status"}


@dataclass(frozen=True)
class Sample:
    #: Numbers as floats, and all else as text.
    frame: pd.DataFrame
    #: For each column: integer, decimal, float, time or text.
    kinds: Mapping[str, str]
    #: The rows of the whole table.
    rows: int
    #: Whether a column has a value of its own in every row of the whole table.
    is_key: Callable[[str], bool]


def choose(sample: Sample, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The settings that `given` leaves as None, and a sentence on each. With attributes given, only slices."""
    settings, reasons = dict(given), list[str]()
    times = {name: times for name in sample.kinds if (times := _as_times(sample, name)) is not None}
    if not settings.get("attributes"):
        if not settings.get("time") and not settings.get("key"):
            settings["time"] = _time(times, reasons)
            settings["key"] = None if settings["time"] else _key(sample, reasons)
        if not settings.get("every") and (clock := _named(times, settings.get("time"))) is not None:
            settings |= _batches(clock, sample.rows, reasons)
        settings["attributes"] = _attributes(sample, _taken(settings) | _lowered(times), settings, times, reasons)
    if settings.get("slices") is None and settings.get("monitor") is not False:
        settings["slices"] = _slices(sample, settings, times, reasons) or None
    return settings, reasons


def _as_times(sample: Sample, name: str) -> pd.Series | None:
    """The column as times, if it is a date, a timestamp, a date key or ISO text."""
    values, kind = sample.frame[name], sample.kinds[name]
    if kind in ("float", "decimal") or values.isna().all():
        return None
    texts = values.map("{:.0f}".format, na_action="ignore").astype("string") if kind == "integer" else values
    looks_right = texts.astype("string").str.match(r"(19|20)\d\d(\d{4}$|-\d\d-\d\d)").fillna(False).astype(bool)
    times = pd.to_datetime(texts.where(looks_right), format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    return times if kind == "time" or times.count() >= 0.95 * values.count() else None


def _time(times: Mapping[str, pd.Series], reasons: list[str]) -> str | None:
    fitting = [name for name, values in times.items() if values.notna().mean() >= 0.9]
    fitting = [name for name in fitting if not _words(name) & _NOT_EVENTS]
    if not fitting:
        reasons.append("Time: none, since no column says when nearly every row happened. Each run is then a batch.")
        return None
    name = min(fitting, key=lambda name: (bool(_words(name) & _LATER), times[name].nunique() == 1))
    others = ", ".join(other for other in times if other != name)
    reasons.append(
        f"Time: {name}, the first column that says when a row happened"
        + (f" (other times: {others})" if others else "")
        + ". If each row is a customer or another thing that changes, give --key instead."
    )
    return name


def _key(sample: Sample, reasons: list[str]) -> str | None:
    for name in sorted(sample.kinds, key=lambda name: not _words(name) & _IDENTIFIERS):
        values = sample.frame[name]
        could_name = sample.kinds[name] == "text" or (sample.kinds[name] == "integer" and _is_label(name))
        if could_name and values.notna().all() and values.is_unique and sample.is_key(name):
            reasons.append(f"Key: {name}, since every row has a value of its own.")
            return name
    reasons.append("Key: none, since no id is unique. Give --key to record who moves between clusters.")
    return None


def _batches(times: pd.Series, table_rows: int, reasons: list[str]) -> dict[str, Any]:
    days = times.dropna().dt.normalize()
    distinct = pd.DatetimeIndex(days.unique())
    if len(distinct) < 3:
        return {"every": "day"}
    if (distinct.day == 1).all() or distinct.is_month_end.all():
        reasons.append("Batches: months, since the rows have one date in each month.")
        return {"every": "month"}
    if distinct.day_of_week.nunique() == 1:
        reasons.append(f"Batches: weeks, since every row is dated on a {distinct[0]:%A}.")
        return {"every": "week", "week_start": distinct[0].day_name().lower()}
    # The middle half of the rows gives the pace, whatever stray dates lie far from the rest.
    span = (days.quantile(0.75) - days.quantile(0.25)).days + 1
    daily = table_rows / 2 / span
    every = "day" if daily >= LEAST_BATCH_ROWS else "week" if 7 * daily >= LEAST_BATCH_ROWS else "month"
    rounded = float(f"{daily:.2g}")
    reasons.append(f"Batches: {every}s, since a day has about {rounded:,.10g} {'row' if rounded == 1 else 'rows'}.")
    return {"every": every}


def _attributes(
    sample: Sample, taken: set[str], settings: Mapping[str, Any], times: Mapping[str, pd.Series], reasons: list[str]
) -> list[Any]:
    numbers = [name for name, kind in sample.kinds.items() if kind not in ("text", "time")]
    ranks, clock = sample.frame[numbers].rank(), _named(times, settings.get("time"))
    left_out = {
        name: why for name in numbers if name.lower() not in taken and (why := _why_no_attribute(sample, name, clock))
    }
    # Ties and gaps blunt an attribute's quartiles. Among those with few, the table's order decides.
    fitting = [name for name in numbers if name.lower() not in taken and name not in left_out]
    chosen: list[str] = []
    bluntness = {name: int(4 * _bluntness(sample.frame[name])) for name in fitting}
    for name in sorted(bluntness, key=bluntness.__getitem__):
        twin = next((other for other in chosen if abs(ranks[name].corr(ranks[other])) > 0.995), None)
        if twin or len(chosen) == MOST_ATTRIBUTES:
            left_out[name] = f"ranks the rows as {twin} does" if twin else f"{MOST_ATTRIBUTES} are enough to read"
        else:
            chosen.append(name)
    passed_over = "; ".join(f"{name} ({why})" for name, why in left_out.items())
    if not chosen:
        raise InputError(
            "No column is a measure that can be cut at its quartiles"
            + (f": {passed_over}" if passed_over else "")
            + ". Name the attributes with --by, as in --by amount,plan:category."
        )
    chosen.sort(key=numbers.index)
    reasons.append(
        f"Attributes: {', '.join(chosen)}, the measures with the fewest ties and gaps."
        + (f" Left out: {passed_over}." if passed_over else "")
    )
    return [{"column": name} if ":" in name else name for name in chosen]


def _why_no_attribute(sample: Sample, name: str, clock: pd.Series | None) -> str | None:
    values, is_whole = sample.frame[name].dropna(), sample.kinds[name] == "integer"
    if _is_label(name) and (values % 1 == 0).all():
        return "an id or a code"
    if _words(name) <= _CALENDAR | {"of", "the"} or (is_whole and _last_word(name) in ("year", "date")):
        return "a part of a date"
    if _words(name) & _COORDINATES and not is_whole:
        return "a coordinate"
    if len(values) < len(sample.frame) / 2:
        return "mostly missing"
    if values.nunique() < 3 or _bluntness(values) > 0.9:
        return "too few values"
    if clock is not None and clock.nunique() > 2 and abs(values.rank().corr(clock.rank())) > 0.95:
        return "follows the time"
    return None


def _slices(
    sample: Sample, settings: Mapping[str, Any], times: Mapping[str, pd.Series], reasons: list[str]
) -> list[str]:
    taken = _taken(settings) | _lowered(times)
    names = [
        name
        for name, kind in sample.kinds.items()
        if name.lower() not in taken and (kind == "text" or (kind == "integer" and _is_label(name)))
    ]
    clock = _named(times, settings.get("time"))
    frame = sample.frame[names].assign(quartiles_time=pd.Timestamp(0) if clock is None else clock)
    every = settings.get("every") or "day"
    definition: dict[str, Any] = {"time": "quartiles_time", "every": every, "attributes": [], "group_by": []}
    with open_local() as warehouse:
        warehouse.database.register("candidates", frame)
        rows = f"select *, row_number() over () as {ROW_NUMBER} from candidates"
        slices = picked_slices(warehouse, rows, definition)
    reasons.append(
        f"Slices: {', '.join(slices)}, for having few values that many rows share. An alert says which is at fault."
        if slices
        else "Slices: none, since no other column has few values that many rows share."
    )
    return slices


def _taken(settings: Mapping[str, Any]) -> set[str]:
    """The columns that have a part already, in lower case."""
    names = [spelled_out(attribute).get("column") for attribute in settings.get("attributes") or ()]
    for setting in ("key", "time", "group_by", "slices"):
        names += value if isinstance(value := settings.get(setting), list) else [value]
    return {name.lower() for name in names if name}


def _lowered(columns: Mapping[str, Any]) -> set[str]:
    return {name.lower() for name in columns}


def _named(times: Mapping[str, pd.Series], name: str | None) -> pd.Series | None:
    return next((values for found, values in times.items() if name and found.lower() == name.lower()), None)


def _bluntness(values: pd.Series) -> float:
    """The share of the rows that are missing or have the most frequent value."""
    return float(values.isna().sum() + values.value_counts().iloc[0]) / len(values)


def _is_label(name: str) -> bool:
    return bool(_words(name) & _IDENTIFIERS) or _last_word(name) in _CODES


def _words(name: str) -> set[str]:
    return set(_split(name))


def _last_word(name: str) -> str:
    return _split(name)[-1]


def _split(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [name]
