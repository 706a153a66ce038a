"""A CSV or TSV file as rows of text.

DuckDB's sniffer is off. It takes rows that start with `#` for comments, and skips all rows above a longer one.
"""

import codecs
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection

from quartiles.errors import InputError
from quartiles.files.settings import ReadSettings, folded
from quartiles.files.sql import file_name, quote, string, unused_name

SEPARATORS = (",", ";", "\t", "|")
#: The header must be among this many rows.
HEAD_ROWS = 100
MAX_COLUMNS = 2_000
#: The encodings that DuckDB reads without an extension, by their names in Python.
_BUILT_IN = {"utf-8": "utf-8", "utf-8-sig": "utf-8", "utf-16": "utf-16", "iso8859-1": "latin-1"}


@dataclass(frozen=True)
class Layout:
    separator: str
    header: tuple[str, ...]
    #: The rows down to the header and with it, and the cells of the longest of them.
    head_rows: int
    width: int

    @cached_property
    def names(self) -> list[str]:
        """A name of its own for each of `width` columns."""
        names: list[str] = []
        for number, cell in enumerate([*self.header, *[""] * (self.width - len(self.header))], 1):
            names.append(unused_name(cell.strip() or f"column{number}", names))
        return names

    @property
    def is_filled(self) -> str:
        return _any_filled(self.names)

    @property
    def fault(self) -> str:
        """SQL for what is wrong with a row: it is `empty`, or has `fewer` or `more` cells than the header."""
        if self.width == 1:
            return "cast(null as varchar)"
        last = max(index for index, cell in enumerate(self.header) if cell.strip())
        return f"""case
            when not coalesce({self.is_filled}, false) then 'empty'
            when {quote(self.names[last])} is null then 'fewer'
            when {_any_filled(self.names[len(self.header) :])} then 'more' end"""

    def rows(self, path: Path, encoding: str, *, strict: bool) -> str:
        """SQL for the rows below the header. An empty cell is '', and one that the row lacks is null."""
        return f"(select * from {_read(path, encoding, self.separator, self.names, strict)} offset {self.head_rows})"


def find_layout(
    database: DuckDBPyConnection, path: Path, encoding: str, settings: ReadSettings, wanted: Collection[str]
) -> Layout:
    """The header is the row that names most of the `wanted` columns, and the separator is the one that parts it."""

    def head(separator: str, width: int) -> list[tuple[str, ...]]:
        source = _read(path, encoding, separator, [f"c{number}" for number in range(width)], strict=False)
        rows = database.execute(f"select * from {source} limit {HEAD_ROWS}").fetchall()
        return [tuple(cell for cell in row if cell is not None) for row in rows]

    names = set(map(folded, wanted))
    usual = sorted(SEPARATORS, key=lambda mark: mark == settings.decimal)
    candidates = []
    for separator in [settings.separator] if settings.separator else usual:
        rows = head(separator, 64)
        if any(len(row) == 64 for row in rows):
            rows = head(separator, MAX_COLUMNS + 1)
        for index, row in enumerate(rows):
            named = len(names.intersection(map(folded, row)))
            filled = sum(bool(cell.strip()) for cell in row)
            # A title may hold a column's name too, but it fills one cell. Without any name, the fullest row will do.
            candidates.append(((named, min(filled, 2) if named else filled, -index), separator, rows[: index + 1]))
    if not candidates:
        raise InputError(f"{path.name} is empty.")
    _, separator, rows = max(candidates, key=lambda candidate: candidate[0])
    width = max(map(len, rows))
    if width > MAX_COLUMNS:
        raise InputError(f"{path.name} has over {MAX_COLUMNS:,} columns, which is the limit.")
    return Layout(separator, rows[-1], len(rows) if width > 1 else head(separator, 1).index(rows[-1]) + 1, width)


def is_built_in(encoding: str) -> bool:
    return codecs.lookup(encoding).name in _BUILT_IN


def save_as_utf8(path: Path, encoding: str, copy: Path) -> Path:
    """A copy with one kind of line end, for a file that DuckDB cannot read strictly as it is."""
    with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
        shutil.copyfileobj(source, target)
    return copy


def _read(path: Path, encoding: str, separator: str, names: Sequence[str], strict: bool) -> str:
    options = {
        "columns": "{" + ", ".join(f"{quote(name)}: 'varchar'" for name in names) + "}",
        "delim": string(separator),
        "quote": "'\"'",
        "escape": "'\"'",
        "encoding": string(_BUILT_IN.get(codecs.lookup(encoding).name, encoding)),
        "auto_detect": "false",
        "header": "false",
        "hive_partitioning": "false",
        "null_padding": "true",
        "parallel": "false",  # DuckDB cannot pad rows in parallel where a cell holds a line break.
        "strict_mode": str(strict).lower(),
    }
    if len(names) > 1:  # In a lone column, an empty line is how a missing value is written.
        options |= {"nullstr": "chr(10)", "allow_quoted_nulls": "false"}
    return f"read_csv({file_name(path)}, {', '.join(f'{name} = {value}' for name, value in options.items())})"


def _any_filled(names: Sequence[str]) -> str:
    return " or ".join(f"trim({quote(name)}) <> ''" for name in names) or "false"
