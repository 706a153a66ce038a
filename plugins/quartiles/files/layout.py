"""Where a table lies in a file that people have saved: below a title, between empty rows, and above notes."""

import csv
import gzip
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from python_calamine import CalamineWorkbook

from quartiles.errors import InputError
from quartiles.files.settings import ReadSettings, folded

Row = list[str]
#: The header must be among the first of this many rows, and notes among the last.
EDGE_ROWS = 100
_SEPARATORS = (",", ";", "\t", "|")
_NOTE = re.compile(r"(foot)?notes?\b|sources?\b|[*†©]|```|# |\(\d+ rows?", re.IGNORECASE)
_VALUE = re.compile(r"(?!.*[^\W\d]{4}).*\d")  # It has a digit, and no word of four letters.
csv.field_size_limit(2_000_000)  # DuckDB's own limit on a row.


@dataclass(frozen=True)
class Header:
    #: The separator of a text file, or the sheet of a workbook.
    place: str
    cells: Row
    above: list[Row]


def find_header(heads: Mapping[str, Iterable[Row]], wanted: Collection[str]) -> Header | None:
    """The first row that names most of the `wanted` columns. `heads` has the rows under each separator or sheet."""
    names, best, best_score = set(map(folded, wanted)), None, (0, 0)
    for place, head in heads.items():
        rows = list(islice(head, EDGE_ROWS))
        for index, row in enumerate(rows):
            named, filled = len(names.intersection(map(folded, row))), len(filled_cells(row))
            # A title may hold a column's name too, but it fills one cell. Without any name, the fullest row will do.
            if (score := (named, min(filled, 2) if named else filled)) > best_score:
                best, best_score = Header(place, row, rows[:index]), score
    return best


def filled_cells(row: Sequence[str]) -> Row:
    return [text for cell in row if (text := cell.strip())]


def open_text(path: Path, encoding: str) -> TextIO:
    encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    return (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding, newline="")


def text_heads(path: Path, settings: ReadSettings) -> dict[str, Iterable[Row]]:
    """The first rows of a text file, as each separator would part them."""
    with open_text(path, settings.encoding) as file:
        lines = list(islice(file, 2 * EDGE_ROWS))
    usual = sorted(_SEPARATORS, key=lambda mark: mark == settings.decimal)
    return {mark: csv.reader(lines, delimiter=mark, skipinitialspace=True) for mark in settings.separator or usual}


def text_rows(path: Path, encoding: str, header: Header) -> Iterator[Row]:
    """The rows below the header. One that does not suit it is refused, with its line."""
    with open_text(path, encoding) as file:
        head = csv.reader(file, delimiter=header.place, skipinitialspace=True)
        deque(islice(head, len(header.above) + 1), maxlen=0)
        rows, line = csv.reader(file, delimiter=header.place, strict=True), head.line_num + 1
        try:
            for row in rows:
                if filled_cells(row[len(header.cells) :]):
                    raise InputError(
                        f"In {path.name}, line {line:,} ({header.place.join(row)[:60]!r}) has more cells than the "
                        "header. Put a cell that holds the separator in quotes. For decimal commas in a lone column, "
                        "give --decimal ','."
                    )
                yield row
                line = head.line_num + rows.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"In {path.name}, line {line:,} has a quote that is never closed, or text after a closing one."
            ) from error


def sheets(path: Path, name: str | None) -> dict[str, list[list[Any]]]:
    """The cells of each sheet of a workbook, or of the one that is named."""
    workbook = CalamineWorkbook.from_path(path)
    if name is not None and name not in workbook.sheet_names:
        raise InputError(f"{path.name} has no sheet {name!r}. Its sheets are: {', '.join(workbook.sheet_names)}.")
    names = [name] if name else workbook.sheet_names
    return {sheet: workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python() for sheet in names}


def sheet_rows(rows: Iterable[list[Any]]) -> Iterator[Row]:
    """A sheet's cells as a CSV would spell them."""
    return (list(map(_cell_text, row)) for row in rows)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        return f"{cell.days} days {cell - timedelta(cell.days)}"
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def write_table(rows: Iterable[Row], width: int, path: Path) -> Counter[str]:
    """Write the table's rows as a regular CSV. Count the rows that were `empty`, `short`, or `notes` below it."""
    counts: Counter[str] = Counter()
    tail: deque[Row] = deque()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(range(width))

        def write(row: Row) -> None:
            if width > 1 and not filled_cells(row):  # In a lone column, that is how a missing value is written.
                counts["empty"] += 1
            else:
                counts["short"] += len(row) < width > 1
                writer.writerow((row + [""] * width)[:width])

        for row in rows:
            tail.append(row)
            if len(tail) > EDGE_ROWS:
                write(tail.popleft())
        last = list(tail)
        end = _table_end(last, has_gaps=counts["empty"] > 0 or width == 1)
        for row in last[:end]:
            write(row)
    counts["notes"] = sum(bool(filled_cells(row)) for row in last[end:])
    return counts


def _table_end(rows: Sequence[Row], has_gaps: bool) -> int:
    """Where the notes start among a file's last rows.

    They start with text that stands alone, either after the table's first empty row or with a word such as "Source".
    No row after that may look like data, which has more than two cells or a value in its second.
    """
    filled = [filled_cells(row) for row in rows]
    data = [i for i, row in enumerate(filled) if row[2:] or (row[1:] and _VALUE.match(row[1]) and row[0][-1] != ":")]
    first_gap = 0 if has_gaps or [] not in filled else filled.index([])
    for index in range(max(data, default=0) + 1, len(rows)):
        cells = filled[index]
        if cells and (len(cells) == 1 or cells[0].endswith(":")):
            follows_gap = 0 < first_gap < index and not any(filled[first_gap:index])
            if (follows_gap and re.search(r"[^\W\d]{3}", cells[0])) or _NOTE.match(cells[0]):
                return index
    return len(rows)
