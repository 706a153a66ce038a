"""Dates, times and durations from text. A time with an offset is turned to UTC, and one without is in UTC."""

from duckdb import DuckDBPyConnection

from quartiles.files.sql import first_row, string, strings

_DATE, _CLOCK = r"\d{4}[-/]\d\d?[-/]\d\d?", r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ZONELESS = f"{_DATE}({_CLOCK})?"
_ISO = rf"{_DATE}({_CLOCK}( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?"
_OFFSET = r":.*[+-][\d:]+$"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
#: `%y` comes first, because `%Y` would read 24 as a year of the first century.
_YEARS = ("%y", "%Y")
_WITH_NAMES = ("%d {} {}", "%d-{}-{}", "%d/{}/{}", "{} %d, {}", "{} %d {}")
_CERTAIN = [
    *(date.format(month, year) for date in _WITH_NAMES for month in ("%b", "%B") for year in _YEARS),
    *("%Y%m%d", "%Y-%m", "%b %Y", "%B %Y"),
]
_ORDERS = {
    "day-first": [mark.join(("%d", "%m", year)) for mark in "/.-" for year in _YEARS],
    "month-first": [mark.join(("%m", "%d", year)) for mark in "/.-" for year in _YEARS],
    "year-first": [mark.join((year, "%m", "%d")) for mark in "/.-" for year in _YEARS],
}
_MOST_SHAPES = 100
_SPANS = r"(\d+(\.\d+)? ?[a-z]+,? ?)"
_DURATION = rf"(?i)(-?\d+ days?,? \+?|-)?\d+:\d\d(:\d\d(\.\d+)?)?|{_SPANS}+|P(\d+D)?(T{_SPANS}+)?"


def as_duration(text: str) -> str:
    """SQL that reads `1:30:00`, `1h 30m`, `2 days 03:00:00`, `PT90M` or `1:30 PM`, and is null for anything else."""
    interval = f"try_cast(regexp_replace({text}, '^PT?|[T,+]', ' ', 'g') as interval)"
    clock = f"try_strptime({text}, ['%I:%M %p', '%I:%M:%S %p']) - timestamp '1900-01-01'"
    return f"case when regexp_full_match({text}, {string(_DURATION)}) then {interval} else {clock} end"


def time_readings(database: DuckDBPyConnection, texts: str, text: str, date_format: str | None) -> dict[str, str]:
    """For each order of day, month and year that is open, SQL that reads `text`, and is null where it cannot.

    `texts` is a query for the column's values, under the name `text`. Each reading holds only the formats in use.
    """
    if date_format == "unix":
        seconds = f"try_cast({text} as decimal(17, 6))"  # Milliseconds do not fit, and so are refused.
        return {date_format: f"make_timestamp(cast({seconds} * cast(1000000 as decimal(20, 0)) as bigint))"}
    if date_format and date_format not in _ORDERS:
        parsed = f"try_strptime({text}, {string(date_format)})"
        return {date_format: f"({parsed} at time zone 'UTC')" if "%z" in date_format.lower() else parsed}

    is_iso = f"regexp_full_match(text, {string(_ISO)})"
    has_offsets, has_others = first_row(
        database,
        f"select bool_or({is_iso} and regexp_matches(text, '{_OFFSET}')), bool_or(not {is_iso}) from ({texts}) "
        f"where not regexp_full_match(text, {string(_ZONELESS)})",
    )
    iso = f"try_cast({text} as timestamp)"
    if has_offsets:
        zoned = f"try_cast(regexp_replace({text}, ' ([+-])', '\\1') as timestamptz) at time zone 'UTC'"
        iso = f"case when regexp_matches({text}, '{_OFFSET}') then {zoned} else {iso} end"
    if not has_others:
        return {"year-first": iso}

    # The cast alone would pass over what it does not know, such as PM.
    iso = f"case when regexp_full_match({text}, {string(_ISO)}) then {iso} end"
    database.execute(
        f"""create or replace temp table shapes as
        select min(text) as text from (select distinct text from ({texts})) where not {is_iso}
        group by regexp_replace(regexp_replace(text, '[0-9]', '9', 'g'), '[A-Za-z]', 'a', 'g')
        order by count(*) desc, 1 limit {_MOST_SHAPES}"""
    )
    readings = {}
    for order in [date_format] if date_format else _ORDERS:
        dates = [*_CERTAIN, *(f"%Y{mark}%m{mark}%d" for mark in "/.-"), *_ORDERS[order]]
        formats = [date + clock for date in dict.fromkeys(dates) for clock in _CLOCKS]
        first_fit = " ".join(f"when {_parsed('text', [f])} is not null then {i}" for i, f in enumerate(formats))
        fits = database.execute(f"select distinct case {first_fit} end from shapes order by 1")
        used = [formats[index] for (index,) in fits.fetchall() if index is not None]
        # One shape, such as May, can stand for both spellings of a month.
        used += [other for f in used if (other := f.replace("%b", "%B")) not in used]
        readings[order] = f"coalesce({iso}, {_parsed(text, used)})" if used else iso
    return readings


def _parsed(text: str, formats: list[str]) -> str:
    """`strptime` would take any digits for `%Y`, and a word such as epoch for a time."""
    parsed = f"try_strptime({text}, [{strings(formats)}])"
    return f"case when year({parsed}) >= 1000 and regexp_matches({text}, '[0-9]') then {parsed} end"
