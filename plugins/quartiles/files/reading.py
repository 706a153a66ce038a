"""From a file to a table of the columns that a command needs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from quartiles.errors import InputError
from quartiles.files.cells import CELLS, load_cells
from quartiles.files.settings import ReadSettings, Role
from quartiles.files.sql import column_types, first_row, listed, quote, unused_name
from quartiles.files.values import TextColumn

#: The table that `read_file` makes.
TABLE = "file_rows"
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A file that has been read into `TABLE`."""

    path: Path
    rows: int
    #: The column of `TABLE` that numbers the rows from 0.
    row_number: str
    #: SQL for the file's rows with every cell as it is, which may need the scratch folder.
    cells: str
    #: SQL for the same rows with the needed columns as `TABLE` has them. It needs only the file.
    relation: str
    #: For each needed column, its name in `cells`.
    found: Mapping[str, str]
    #: What the user should know about the reading.
    notes: tuple[str, ...]


def read_file(
    database: DuckDBPyConnection, path: Path, roles: Mapping[str, Role], settings: ReadSettings, scratch: Path
) -> Source:
    """Make `TABLE`, with a column for each of `roles` under the name that it has there."""
    cells = load_cells(database, path, roles, settings, scratch)
    (rows,) = first_row(database, f"select count(*) from {CELLS}")
    if not rows:
        raise InputError(f"{path.name} has no rows.")

    types, notes, typed = column_types(database, CELLS), list(cells.notes), {}
    for name, own in cells.found.items():
        column = TextColumn(database, own, f"In {path.name}, the column {own!r}", settings)
        typed[own] = f"{column.value(roles[name]) if types[own] == 'VARCHAR' else quote(own)} as {quote(name)}"
        notes += column.notes
    row_number = unused_name("row_number", list(roles))
    database.execute(
        f"create or replace table {TABLE} as select rowid as {row_number}, {', '.join(typed.values())} from {CELLS}"
    )
    database.execute(f"drop table {CELLS}")

    others = listed(_aside(name, list(roles)) for name in cells.names if name not in typed)
    selected = ",\n    ".join(filter(None, [*typed.values(), others]))
    relation = f"(\n  select\n    {selected}\n  from {cells.standalone_query}\n)"
    source = Source(path, rows, row_number, cells.query, relation, cells.found, tuple(notes))
    _refuse_totals(database, source, [name for name, role in roles.items() if role == "ordered"])
    return source


def sample_query(source: Source, time: str, rows: int) -> str:
    """SQL for about that many rows, the same each time: the time column as it was read, and the others' cells."""
    others = f"(select * exclude ({quote(source.found[time])}), null as nothing from {source.cells})"
    is_drawn = f"hash(read.{source.row_number}) % {source.rows // rows + 1} = 0"
    return (
        f"select read.{quote(time)}, others.* from {TABLE} as read positional join {others} as others where {is_drawn}"
    )


def _aside(name: str, needed: list[str]) -> str:
    """SQL for a column that is not needed. To DuckDB, `x` and a needed `X` would be one name."""
    unused = unused_name(name, needed)
    return quote(name) if unused == name else f"{quote(name)} as {quote(unused)}"


def _refuse_totals(database: DuckDBPyConnection, source: Source, ordered: list[str]) -> None:
    """A spreadsheet's last row of totals would pass for the most extreme row."""
    types, last = column_types(database, TABLE), source.rows - 1
    for name in ordered:
        if last < 2 or not types[name].startswith(("BIGINT", "DECIMAL", "DOUBLE")):
            continue
        value = f"cast({quote(name)} as double)"
        sums = f"sum({value}) filter ({source.row_number} < {last}), sum({value}) filter ({source.row_number} = {last})"
        above, own = first_row(database, f"select {sums} from {TABLE}")
        if above and own and abs(above - own) <= abs(own) / 1000:
            row = first_row(database, f"select cast(columns(*) as varchar) from {source.cells} offset {last}")
            if any(_TOTAL.match(cell or "") for cell in row):
                raise InputError(f"The last row of {source.path.name} is a total of the rows above it. Delete it.")
