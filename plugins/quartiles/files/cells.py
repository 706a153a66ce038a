"""A file's rows, loaded as the file spells them.

DuckDB reads a regular CSV itself. Anything else is first copied into one by Python's `csv` or by Calamine, because
DuckDB's ways with irregular files lose rows without a word: its sniffer takes `#` for a comment, and its padding
drops everything after an unclosed quote.
"""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from python_calamine import CalamineError

from quartiles.errors import InputError
from quartiles.files import layout
from quartiles.files.settings import ReadSettings, folded
from quartiles.files.sql import column_types, file_name, first_row, listed, quote, reason, string, unused_name

#: The table that `load_cells` makes: the wanted columns or all of them, in the file's order.
CELLS = "cells"
PARQUET_ENDINGS = (".parquet", ".pq")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_COLUMNS = 2_000
_NOTES = {
    "above": "Rows above the header, which were skipped",
    "empty": "Empty rows, which were skipped",
    "short": "Rows with fewer cells than the header, whose last cells were read as missing",
    "notes": "Rows of notes below the table, which were skipped",
}


@dataclass(frozen=True)
class Cells:
    names: Sequence[str]
    #: For each wanted column, its name among `names`.
    found: Mapping[str, str]
    #: SQL for all columns, which may read a copy in the scratch folder; and SQL that outlives that folder.
    query: str
    standalone_query: str
    notes: tuple[str, ...] = ()


def load_cells(
    database: duckdb.DuckDBPyConnection,
    path: Path,
    wanted: Collection[str],
    settings: ReadSettings,
    scratch: Path,
    keeps_all: bool,
) -> Cells:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file." if path.exists() else f"{path} does not exist.")
    try:
        if path.suffix.lower() in PARQUET_ENDINGS:
            query = f"read_parquet({file_name(path)}, hive_partitioning = false)"
            names = list(column_types(database, query))
            found = _find_columns(path, names, names, wanted)
            _load(database, query, names if keeps_all else found.values())
            return Cells(names, found, query, query)
        return _load_text(database, path, wanted, settings, scratch / "table.csv", keeps_all)
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not in the encoding {settings.encoding}. Give its own with --encoding: cp1252 for "
            "Excel's CSV in Western Europe and the Americas, utf-16 for its Unicode text."
        ) from error
    except (duckdb.Error, CalamineError, csv.Error, OSError, EOFError) as error:
        raise InputError(f"Cannot read {path.name}: {reason(error)}") from error


def _load_text(
    database: duckdb.DuckDBPyConnection,
    path: Path,
    wanted: Collection[str],
    settings: ReadSettings,
    copy: Path,
    keeps_all: bool,
) -> Cells:
    sheets = layout.sheets(path, settings.sheet) if path.suffix.lower() in WORKBOOK_ENDINGS else {}
    heads = {name: layout.sheet_rows(rows) for name, rows in sheets.items()} or layout.text_heads(path, settings)
    if not (header := layout.find_header(heads, wanted)):
        raise InputError(f"{path.name} is empty.")
    if len(header.cells) > MAX_COLUMNS:
        raise InputError(f"{path.name} has over {MAX_COLUMNS:,} columns, which is the limit.")
    names: list[str] = []
    for number, cell in enumerate(header.cells, 1):
        names.append(unused_name(cell.strip() or f"column{number}", names))
    found = _find_columns(path, header.cells, names, wanted)
    kept = names if keeps_all else list(found.values())

    if not sheets and not header.above and settings.encoding == "utf-8":
        query = _read_csv(path, header.place, names, "header = true")
        if _loads_as_regular(database, path, query, names, kept):
            return Cells(names, found, query, query)

    if sheets:
        rows = layout.sheet_rows(sheets[header.place][len(header.above) + 1 :])
    else:
        rows = layout.text_rows(path, settings.encoding, header)
    counts = layout.write_table(rows, len(names), copy)
    counts["above"] = sum(bool(layout.filled_cells(row)) for row in header.above)
    notes = [f"{text}: {counts[kind]:,}." for kind, text in _NOTES.items() if counts[kind]]
    if len(sheets) > 1:
        notes.append(f"Read the sheet {header.place!r}, one of {len(sheets)}. Give --sheet to read another.")
    query = _read_csv(copy, ",", names, "header = true")
    count = _load(database, query, kept)
    standalone = quote(header.place) if sheets else _lenient_query(path, settings.encoding, header, names, count)
    return Cells(names, found, query, standalone, tuple(notes))


def _load(database: duckdb.DuckDBPyConnection, query: str, kept: Iterable[str], *more: str) -> int:
    columns = ", ".join([*map(quote, kept), *more])
    return first_row(database, f"create or replace table {CELLS} as select {columns} from {query}")[0]


def _loads_as_regular(
    database: duckdb.DuckDBPyConnection, path: Path, query: str, names: Sequence[str], kept: Sequence[str]
) -> bool:
    """Load the file as it is, and say whether that will do: every row is whole, and none could be a note."""
    filled = unused_name("filled_cells", names)
    tests = [f"coalesce(trim({quote(name)}) <> '', false)" for name in names]
    count = f"case when {tests[0]} and {tests[-1]} then 2 else list_sum([{', '.join(tests)}]::int[]) end"
    with suppress(duckdb.InvalidInputException):
        rows = _load(database, query, kept, f"{count} as {filled}")
        if duckdb.__version__.startswith("1."):  # It can lose the rows after an unclosed quote, even when strict.
            with layout.open_text(path, "utf-8") as lines:
                if sum(1 for _ in lines) != rows + 1:
                    return False
        is_odd = f"{filled} = 0 or ({filled} = 1 and rowid >= {rows - layout.EDGE_ROWS})"
        return len(names) == 1 or not first_row(database, f"select 1 from {CELLS} where {is_odd} limit 1")
    return False


def _lenient_query(path: Path, encoding: str, header: layout.Header, names: Sequence[str], rows: int) -> str:
    """SQL that finds the same rows in the irregular file itself, now that it is known to be sound."""
    encoding = {"iso8859-1": "latin-1"}.get(encoding, encoding)
    options = f"header = false, encoding = {string(encoding)}, null_padding = true, strict_mode = false"
    query = "select * from " + _read_csv(path, header.place, names, f"{options}, parallel = false")
    above = header.above
    if len(names) > 1:
        query += f"\n  where trim(concat({listed(map(quote, names))})) <> ''"
        above = [row for row in above if layout.filled_cells(row[: len(names)])]
    return f"({query}\n  limit {rows} offset {len(above) + 1})"


def _read_csv(path: Path, separator: str, names: Sequence[str], options: str) -> str:
    columns = listed(f"{quote(name)}: 'varchar'" for name in names)
    return f"""read_csv(
    {file_name(path)},
    columns = {{{columns}}},
    delim = {string(separator)}, quote = '"', escape = '"', auto_detect = false, hive_partitioning = false,
    {options})"""


def _find_columns(path: Path, header: Sequence[str], names: Sequence[str], wanted: Collection[str]) -> dict[str, str]:
    """For each wanted column, the one of `names` whose cell in the header spells it."""
    found: dict[str, str] = {}
    for name in wanted:
        alike = [(cell, own) for cell, own in zip(header, names, strict=True) if folded(cell) == folded(name)]
        matches = [own for cell, own in alike if cell.strip() == name] or [own for _, own in alike]
        if not matches:
            known = ", ".join(repr(cell.strip()[:40]) for cell in header[:50] if cell.strip())
            raise InputError(f"{path.name} has no column {name!r}. Its columns seem to be: {known}.")
        if len(matches) > 1:
            raise InputError(f"{path.name} has {len(matches)} columns called {name!r}. Rename all but one.")
        if matches[0] in found.values():
            raise InputError(f"The column {matches[0]!r} is given under two spellings. Use one.")
        found[name] = matches[0]
    return found
