"""A file's rows, loaded as the file spells them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from quartiles.errors import InputError
from quartiles.files import delimited
from quartiles.files.settings import ReadSettings, folded
from quartiles.files.sql import column_types, file_name, first_row, quote, reason, unused_name

#: The temporary table that `load_cells` makes: the wanted columns, in the file's order.
CELLS = "cells"
PARQUET_ENDINGS = (".parquet", ".pq")
_SPREADSHEET_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Cells:
    names: Sequence[str]
    #: For each wanted column, its name among `names`.
    found: Mapping[str, str]
    #: SQL for all columns, which may read a copy in the scratch folder; and SQL that reads the file itself.
    query: str
    standalone_query: str
    notes: tuple[str, ...] = ()


def load_cells(
    database: duckdb.DuckDBPyConnection, path: Path, wanted: Collection[str], settings: ReadSettings, scratch: Path
) -> Cells:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file." if path.exists() else f"{path} does not exist.")
    if path.suffix.lower() in _SPREADSHEET_ENDINGS:
        raise InputError(f"{path.name} is a spreadsheet. Save it as CSV UTF-8: the commands read CSV, TSV and Parquet.")
    try:
        if path.suffix.lower() in PARQUET_ENDINGS:
            return _load_parquet(database, path, wanted)
        if delimited.is_built_in(settings.encoding):
            try:
                return _load_delimited(database, path, None, wanted, settings)
            except duckdb.InvalidInputException as error:
                if "reached an invalid state" not in str(error):  # which is how DuckDB reports mixed line ends
                    raise
        copy = delimited.save_as_utf8(path, settings.encoding, scratch / path.name)
        return _load_delimited(database, path, copy, wanted, settings)
    except (duckdb.Error, UnicodeError, OSError) as error:
        if isinstance(error, UnicodeError) or "File is not" in str(error) or "Invalid unicode" in str(error):
            raise InputError(
                f"{path.name} is not in the encoding {settings.encoding}. Give its own with --encoding: cp1252 for "
                "Excel's CSV in Western Europe and the Americas, utf-16 for its Unicode text."
            ) from error
        is_long = "Expected Number of Columns" in str(error)
        remedy = ". Put a cell that holds the separator in quotes; for decimal commas, give --decimal ','." * is_long
        raise InputError(f"Cannot read {path.name}: {reason(error)}{remedy}") from error


def _load_parquet(database: duckdb.DuckDBPyConnection, path: Path, wanted: Collection[str]) -> Cells:
    query = f"read_parquet({file_name(path)}, hive_partitioning = false)"
    names = list(column_types(database, query))
    found = _find_columns(path, names, names, wanted)
    database.execute(f"create temp table {CELLS} as select {', '.join(map(quote, found.values()))} from {query}")
    return Cells(names, found, query, query)


def _load_delimited(
    database: duckdb.DuckDBPyConnection, path: Path, copy: Path | None, wanted: Collection[str], settings: ReadSettings
) -> Cells:
    readable = (copy, "utf-8") if copy else (path, settings.encoding)
    layout = delimited.find_layout(database, *readable, settings, wanted)
    names = layout.names[: len(layout.header)]
    found = _find_columns(path, layout.header, names, wanted)

    fault, columns = unused_name("fault", layout.names), ", ".join(map(quote, found.values()))
    rows = layout.rows(*readable, strict=True)
    database.execute(f"create temp table {CELLS} as select {columns}, {layout.fault} as {fault} from {rows}")
    if ragged := first_row(database, f"select rowid + 1, {fault} from {CELLS} where {fault} <> 'empty' limit 1"):
        raise InputError(
            f"In {path.name}, row {ragged[0]:,} of the data has {ragged[1]} cells than the header, so they may be in "
            "the wrong columns. Correct or delete the row."
        )
    notes = [f"The header is not the first row. Rows above it: {layout.head_rows - 1}."] * (layout.head_rows > 1)
    if empty_rows := first_row(database, f"select count({fault}) from {CELLS}")[0]:
        notes.append(f"Empty rows, which were skipped: {empty_rows:,}.")
        # A new table, because `rowid` must number the rows without a gap.
        database.execute(f"create or replace temp table {CELLS} as select {columns} from {CELLS} where {fault} is null")

    def filled(rows: str) -> str:
        if not empty_rows and names == layout.names:
            return rows
        return f"(select {', '.join(map(quote, names))} from {rows} where {layout.is_filled})"

    return Cells(
        names, found, filled(rows), filled(layout.rows(path, settings.encoding, strict=not copy)), tuple(notes)
    )


def _find_columns(path: Path, header: Sequence[str], names: Sequence[str], wanted: Collection[str]) -> dict[str, str]:
    """For each wanted column, the one of `names` whose cell in the header spells it."""
    found: dict[str, str] = {}
    for name in wanted:
        alike = [(cell, own) for cell, own in zip(header, names, strict=True) if folded(cell) == folded(name)]
        matches = [own for cell, own in alike if cell.strip() == name] or [own for _, own in alike]
        if not matches:
            listed = ", ".join(repr(cell.strip()[:40]) for cell in header[:50] if cell.strip())
            raise InputError(f"{path.name} has no column {name!r}. Its columns seem to be: {listed}.")
        if len(matches) > 1:
            raise InputError(f"{path.name} has {len(matches)} columns called {name!r}. Rename all but one.")
        if matches[0] in found.values():
            raise InputError(f"The column {matches[0]!r} is given under two spellings. Use one.")
        found[name] = matches[0]
    return found
