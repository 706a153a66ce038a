"""From a file to a table of the columns that a command needs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from quartiles.errors import InputError
from quartiles.files.cells import CELLS, load_cells
from quartiles.files.settings import ReadSettings, Role
from quartiles.files.sql import column_types, first_row, listed, quote, unused_name
from quartiles.files.values import TextColumn
from quartiles.warehouse.interface import ROW_NUMBER

#: The table that `read_file` makes.
TABLE = "file_rows"
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A file that has been read into `TABLE`."""

    path: Path
    rows: int
    #: SQL for the file's rows with every cell as it is, which may need the scratch folder.
    cells: str
    #: SQL for the same rows with the needed columns as `TABLE` has them. It needs only the file.
    relation: str
    #: What the user should know about the reading.
    notes: tuple[str, ...]


def read_file(
    database: DuckDBPyConnection,
    path: Path,
    roles: Mapping[str, Role],
    settings: ReadSettings,
    scratch: Path,
    pick: Callable[[str], list[str]] | None = None,
) -> Source:
    """Make `TABLE`, with a column for each of `roles` under the name that it has there.

    `pick` is given a query for all columns, and names more of them to read as text.
    """
    cells = load_cells(database, path, roles, settings, scratch, keeps_all=pick is not None)
    (rows,) = first_row(database, f"select count(*) from {CELLS}")
    if not rows:
        raise InputError(f"{path.name} has no rows.")
    types, notes = column_types(database, CELLS), list(cells.notes)

    def read(own: str, name: str, role: Role) -> str:
        column = TextColumn(database, own, f"In {path.name}, the column {own!r}", settings)
        value = column.value(role) if types[own] == "VARCHAR" else quote(own)
        notes.extend(column.notes)
        return f"{value} as {quote(name)}"

    typed = {own: read(own, name, roles[name]) for name, own in cells.found.items()}
    if pick:
        unread = [
            quote(name) for name in cells.names if name not in typed and name.lower() not in map(str.lower, roles)
        ]
        every_column = f"select rowid as {ROW_NUMBER}, {', '.join([*typed.values(), *unread])} from {CELLS}"
        typed |= {name: read(name, name, "text") for name in pick(every_column)}
    columns = ", ".join(typed.values())
    database.execute(f"create table {TABLE} as select rowid as {ROW_NUMBER}, {columns} from {CELLS}")
    database.execute(f"drop table {CELLS}")

    others = listed(_aside(name, list(roles)) for name in cells.names if name not in typed)
    selected = ",\n    ".join(filter(None, [*typed.values(), others]))
    relation = f"(\n  select\n    {selected}\n  from {cells.standalone_query}\n)"
    source = Source(path, rows, cells.query, relation, tuple(notes))
    _refuse_totals(database, source, [name for name, role in roles.items() if role == "ordered"])
    return source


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
        sums = f"sum({value}) filter ({ROW_NUMBER} < {last}), sum({value}) filter ({ROW_NUMBER} = {last})"
        above, own = first_row(database, f"select {sums} from {TABLE}")
        if above and own and abs(above - own) <= abs(own) / 1000:
            row = first_row(database, f"select cast(columns(*) as varchar) from {source.cells} offset {last}")
            if any(_TOTAL.match(cell or "") for cell in row):
                raise InputError(f"The last row of {source.path.name} is a total of the rows above it. Delete it.")
