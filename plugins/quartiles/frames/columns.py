"""From the columns of a data frame to a table that the macros can read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from quartiles.core.attributes import comma_list, spelled_out, with_direction
from quartiles.errors import InputError
from quartiles.warehouse.local import LocalWarehouse, open_local

#: The name of the segmentation, and of the table of its rows.
NAME = "frame"
Names = str | Sequence[str] | None
Attributes = str | Sequence[str | Mapping[str, Any]]


def as_attributes(by: Attributes) -> list[dict[str, Any]]:
    """In a list, each entry is one attribute, so its name may hold a comma."""
    if not len(by):
        raise InputError("Give at least one attribute, as in by='amount,items:half'.")
    entries = comma_list(by) if isinstance(by, str) else by
    return [spelled_out(entry if isinstance(entry, Mapping) else with_direction(str(entry))) for entry in entries]


def as_names(names: Names) -> list[str]:
    return comma_list(names) if isinstance(names, str) else [] if names is None else list(map(str, names))


def source_columns(frame: pd.DataFrame, definition: Mapping[str, Any]) -> dict[str, pd.Series]:
    """The columns that a definition reads."""
    attributes = definition["attributes"]
    levels = [a["column"] for a in attributes if "column" in a and a.get("grain") == "category"]
    levels += [*definition.get("group_by", ()), *definition.get("slices", ())]
    times = [definition["time"]] if "time" in definition else []
    columns = needed_columns(frame, [*times, *(a["column"] for a in attributes if "column" in a), *levels])
    expressions = " ".join(str(attribute.get("sql", "")) for attribute in attributes)
    unread = (str(label) for label in frame.columns if str(label).lower() not in map(str.lower, columns))
    columns |= needed_columns(frame, [name for name in unread if name and mentions(expressions, name)])
    for name in (*levels, *times):
        # pandas turns whole numbers into floats to hold a missing one. They are still 7, as in a warehouse, not 7.0.
        column = columns[name]
        if column.dtype.kind == "f" and column.dropna().pipe(lambda x: (x == x.round()) & (x.abs() < 2**53)).all():
            columns[name] = column.astype("Int64")
    return columns


def mentions(sql: str, name: str) -> bool:
    return re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", sql) is not None


def respelled(column: pd.Series, names: Iterable[str]) -> pd.Series:
    """Numbers or times as the `names` of the levels or groups that they equal, such as `1.50` or `2024-01-31`."""
    if column.dtype.kind not in "iufM":
        return column
    by_value: dict[Any, str] = {}
    for name in names:
        with suppress(ValueError, ArithmeticError):
            by_value[pd.to_datetime(name, utc=True) if column.dtype.kind == "M" else Decimal(name)] = name
    codes, distinct = pd.factorize(column)
    values = pd.to_datetime(distinct, utc=True) if column.dtype.kind == "M" else map(Decimal, distinct.astype(str))
    spelled = pd.Categorical([by_value.get(value, str(value)) for value in values] or [""])
    return pd.Series(spelled.take(codes, allow_fill=True))


def needed_columns(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, pd.Series]:
    """The columns or index levels of those names, in types that DuckDB reads. Most are not copied."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a pandas DataFrame, not a {type(frame).__module__}.{type(frame).__name__}.")
    labels = [*frame.columns, *(name for name in frame.index.names if name is not None and name not in frame.columns)]
    columns: dict[str, pd.Series] = {}
    for name in names:
        exact = [label for label in labels if str(label) == name]
        matches = exact or [label for label in labels if str(label).lower() == name.lower()]
        if not matches:
            known = ", ".join(repr(str(label)) for label in labels[:50])
            raise InputError(f"The frame has no column {name!r}. Its columns are: {known}.")
        if len(matches) > 1:
            raise InputError(f"The frame has {len(matches)} columns called {name!r}. Rename all but one.")
        values = frame[matches[0]] if matches[0] in frame.columns else frame.index.get_level_values(matches[0])
        columns[name] = _readable(pd.Series(values.array, dtype=values.dtype, copy=False))
    return columns


def _readable(column: pd.Series) -> pd.Series:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = _readable(pd.Series(dtype.categories))
        if pd.api.types.is_string_dtype(levels) and len(levels):
            return column.cat.rename_categories(levels.tolist())
        nullable = levels.convert_dtypes() if levels.dtype.kind in "iub" else levels
        return pd.Series(nullable.array.take(column.cat.codes.to_numpy(), allow_fill=True))
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(dtype, pd.SparseDtype):
        return pd.Series(np.asarray(column))
    if isinstance(dtype, pd.IntervalDtype):
        return column.astype("string")
    if dtype.kind == "O" and not column.head(1).count() and not column.count():  # Its type says nothing.
        return pd.Series(np.nan, column.index)
    if dtype.kind == "c":
        raise InputError("Complex numbers have no order, and so no quartiles.")
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return column.astype(dtype.newbyteorder())
    return column.astype(np.float32) if dtype == np.float16 else column


@contextmanager
def holding(columns: Mapping[str, pd.Series], definition: Mapping[str, Any]) -> Iterator[LocalWarehouse]:
    """A warehouse in which the segmentation `NAME` has this definition, and these columns as its source."""
    with open_local() as warehouse:
        # A loaded file may hold SQL expressions, which must reach nothing but the frame. DuckDB would guess the type
        # of a column of objects from a sample, and round the decimals that are finer than those in it.
        warehouse.execute("set enable_external_access = false; set pandas_analyze_sample = 1000000000000")
        kind = "table" if any(column.dtype == object for column in columns.values()) else "view"
        try:
            warehouse.database.register("given", pd.DataFrame(columns, copy=False))
            warehouse.database.execute(f"create {kind} {NAME} as select * from given")
        except duckdb.Error as error:
            dtypes = ", ".join(f"{name} ({column.dtype})" for name, column in columns.items())
            raise InputError(f"DuckDB cannot read the columns {dtypes}. Give each a single type. {error}") from error
        warehouse.define(NAME, NAME, **definition)
        yield warehouse
