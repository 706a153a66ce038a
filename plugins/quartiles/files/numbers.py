"""Numbers from text, in a type that holds every one of them exactly."""

import re

from duckdb import DuckDBPyConnection

from quartiles.files.settings import ReadSettings
from quartiles.files.sql import first_row, string

#: The digits that a double always keeps, that 64 bits hold, and that DuckDB's widest decimal holds.
_DOUBLE_DIGITS, _NARROW_DIGITS, _WIDE_DIGITS = 15, 18, 38
#: A number with its unit, in the groups sign, prefix, sign, digits and suffix: `-$5`, `EUR -5`, `5%`, `5 km/h`.
_WITH_UNIT = (
    r"^([+-]?)([A-Z]{0,3}\p{Sc}|[A-Z]{3}\pZ|)\pZ?([+-]?)(\.?\d(?:[\d.,'\pZ]*\d)?)\pZ?([%‰°\pL\p{Sc}][\pL/²³$.]*|)$"
)


def without_unit(text: str) -> tuple[str, str]:
    """SQL for the number in `text`, and for its unit, which is null if it is no number. `($5)` is negative."""
    signed = rf"regexp_replace(replace({text}, chr(8722), '-'), '^\((.*)\)$', '-\1')"
    number, unit = (f"regexp_replace({signed}, {string(_WITH_UNIT)}, '{kept}')" for kept in (r"\1\3\4", r"\2\5"))
    return number, f"case when regexp_matches({signed}, {string(_WITH_UNIT)}) then trim({unit}) end"


def plain_number(text: str, settings: ReadSettings) -> str:
    """SQL for `text` with a decimal point, and no marks between thousands. A mark out of place stays, and so fails."""
    if settings.thousands:
        mark = "[ \u00a0\u202f]" if settings.thousands == " " else re.escape(settings.thousands)
        grouped = rf"[+-]?[1-9]\d{{0,2}}({mark}\d{{2,3}})*{mark}\d{{3}}({re.escape(settings.decimal)}\d*)?"
        without = f"regexp_replace({text}, {string(mark)}, '', 'g')"
        text = f"case when regexp_full_match({text}, {string(grouped)}) then {without} else {text} end"
    return f"translate({text}, ',.', '.,')" if settings.decimal == "," else text


def as_double(number: str) -> str:
    """SQL that is null for anything but a number. DuckDB alone would take `2024_01` for one."""
    return f"case when not contains({number}, '_') then try_cast({number} as double) end"


def number_type(database: DuckDBPyConnection, numbers: str) -> str | None:
    """The type for the column `text` of the query `numbers`, or None where none keeps its values apart."""
    digits, scale, is_finite = first_row(
        database,
        f"""
        select
          length(printf('%.0f', coalesce(max(abs(value)) filter (isfinite(value)), 0))),
          greatest(max(case
            when contains(text, 'e') or contains(text, 'E') then
              length(rtrim(regexp_extract(text, '[.]([0-9]*)', 1), '0'))
              - try_cast(regexp_extract(text, '[eE](.*)', 1) as integer)
            when contains(text, '.') then strlen(rtrim(text, '0')) - instr(text, '.')
          end), 0),
          coalesce(bool_and(isfinite(value)), true)
        from (select text, cast(text as double) as value from ({numbers}))
        """,
    )
    precision = digits + scale
    if is_finite and precision <= (_DOUBLE_DIGITS if scale else _NARROW_DIGITS):
        return f"decimal({_NARROW_DIGITS}, {scale})" if scale else "bigint"

    long = f"select text, cast(text as double) as value from ({numbers}) where strlen(text) > {_DOUBLE_DIGITS}"
    if is_finite and precision <= _WIDE_DIGITS:
        # Where every long number is written just as a double prints, the column held doubles.
        if scale and not first_row(database, f"select 1 from ({long}) where cast(value as varchar) <> text limit 1"):
            return "double"
        return f"decimal({_WIDE_DIGITS}, {scale})"
    return (
        None
        if first_row(database, f"select count(distinct value) < count(distinct text) from ({long})")[0]
        else "double"
    )
