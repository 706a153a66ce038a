"""A CSV or TSV file as rows of text.

Two things in DuckDB lose rows without a word, and are not used for the data. Its sniffer takes rows that start with
`#` for comments, and skips all rows above a longer one. With `parallel = false`, it drops all after an unclosed quote.
"""

import codecs
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection, InvalidInputException

from quartiles.errors import InputError
from quartiles.files.settings import ReadSettings, folded
from quartiles.files.sql import file_name, quote, string, unused_name

SEPARATORS = (",", ";", "\t", "|")
#: The header must be among this many rows.
HEAD_ROWS = 100
MAX_COLUMNS = 2_000
_USUAL_COLUMNS = 64
#: The encodings that DuckDB reads without an extension, by their names in Python.
_BUILT_IN = {"utf-8": "utf-8", "utf-8-sig": "utf-8", "utf-16": "utf-16", "iso8859-1": "latin-1"}
LENIENT = "strict_mode = false"


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @property
    def is_built_in(self) -> bool:
        return codecs.lookup(self.encoding).name in _BUILT_IN

    def copy_into(self, folder: Path) -> "TextFile":
        """In UTF-8 and with one kind of line end, for a file that DuckDB cannot read strictly as it is."""
        copy = folder / self.path.name
        with self.path.open(encoding=self.encoding) as source, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(source, target)
        return TextFile(copy, "utf-8")

    def read(self, separator: str, names: Sequence[str], *more: str) -> str:
        """SQL for all rows, the header and what is above it included."""
        options = (
            "columns = {" + ", ".join(f"{quote(name)}: 'varchar'" for name in names) + "}",
            f"delim = {string(separator)}, quote = '\"', escape = '\"', allow_quoted_nulls = false",
            f"encoding = {string(_BUILT_IN.get(codecs.lookup(self.encoding).name, self.encoding))}",
            "auto_detect = false, header = false, hive_partitioning = false",
        )
        return f"read_csv({', '.join([file_name(self.path), *options, *more])})"


@dataclass(frozen=True)
class Layout:
    separator: str
    header: tuple[str, ...]
    #: Blank lines aside.
    rows_above: int

    @cached_property
    def names(self) -> list[str]:
        """A name of its own for each column."""
        names: list[str] = []
        for number, cell in enumerate(self.header, 1):
            names.append(unused_name(cell.strip() or f"column{number}", names))
        return names

    @property
    def is_filled(self) -> str:
        """SQL that is not true of an empty row. In a lone column, that is how a missing value is written."""
        return " or ".join(f"trim({quote(name)}) <> ''" for name in self.names) if len(self.names) > 1 else "true"

    def head(self, database: DuckDBPyConnection, file: TextFile, *options: str) -> list[tuple[str | None, ...]]:
        """The rows that DuckDB takes down to the header, and with it. A title of another width is not among them."""
        source = file.read(self.separator, self.names, "ignore_errors = true", *options)
        rows = database.execute(f"select * from {source} limit {10 * HEAD_ROWS}").fetchall()
        for index, row in enumerate(rows):
            if tuple(cell or "" for cell in row) == self.header:
                return rows[: index + 1]
        raise InputError(f"{file.path.name} has a misplaced quote in its header, or above it.")

    def rows(self, file: TextFile, head_rows: int, *options: str) -> str:
        """SQL for the rows below the header."""
        return f"(select * from {file.read(self.separator, self.names, *options)} offset {head_rows})"


def find_layout(
    database: DuckDBPyConnection, file: TextFile, settings: ReadSettings, wanted: Collection[str]
) -> Layout:
    """The header is the row that names most of the `wanted` columns, and the separator is the one that parts it."""

    def head(separator: str, width: int) -> list[tuple[str, ...]]:
        # An empty cell is '' here, and one that the row lacks is null.
        padded = "null_padding = true, nullstr = chr(10), parallel = false"
        source = file.read(separator, [f"c{number}" for number in range(width)], padded, LENIENT)
        rows = database.execute(f"select * from {source} limit {HEAD_ROWS}").fetchall()
        return [tuple(cell for cell in row if cell is not None) for row in rows]

    names = set(map(folded, wanted))
    usual = sorted(SEPARATORS, key=lambda mark: mark == settings.decimal)
    candidates, errors = [], []
    for separator in [settings.separator] if settings.separator else usual:
        try:
            rows = head(separator, _USUAL_COLUMNS)
            if any(len(row) == _USUAL_COLUMNS for row in rows):
                rows = head(separator, MAX_COLUMNS + 1)
        except InvalidInputException as error:  # The wrong separator can make nonsense of quoted cells.
            errors.append(error)
            continue
        for index, row in enumerate(rows):
            named = len(names.intersection(map(folded, row)))
            filled = sum(bool(cell.strip()) for cell in row)
            # A title may hold a column's name too, but it fills one cell. Without any name, the fullest row will do.
            candidates.append(((named, min(filled, 2) if named else filled, -index), Layout(separator, row, index)))
        if any(score[:2] == (len(names), 2) for score, _ in candidates):
            break
    if not candidates:
        raise errors[0] if errors else InputError(f"{file.path.name} is empty.")
    _, layout = max(candidates, key=lambda candidate: candidate[0])
    if len(layout.header) > MAX_COLUMNS:
        raise InputError(f"{file.path.name} has over {MAX_COLUMNS:,} columns, which is the limit.")
    return layout
