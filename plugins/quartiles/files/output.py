"""The file that `cluster --out` writes: the input's rows, and what the macros add to them."""

from collections.abc import Mapping
from pathlib import Path

import duckdb

from quartiles.errors import InputError
from quartiles.files.cells import PARQUET_ENDINGS
from quartiles.files.reading import Source
from quartiles.files.sql import column_types, quote, reason, string
from quartiles.warehouse.interface import ROW_NUMBER
from quartiles.warehouse.local import LocalWarehouse
from quartiles.writing import replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA = r"^(\s*[=+@-]|[\t\r])"
_NUMBER = r"\s*[+-]([\d.,' ]*([eE][+-]?\d+)?%?|(?i:inf|infinity))\s*"


def check_targets(source: Path, out: Path | None, report: Path | None) -> None:
    """Refuse, before any work, to write where it cannot or must not be done."""
    if out and out.suffix.lower() not in (*_SEPARATORS, *PARQUET_ENDINGS):
        raise InputError(f"--out must end in .csv, .tsv or .parquet, which {out.name} does not.")
    if out and report and out.resolve() == report.resolve():
        raise InputError(f"--out and --report both name {out}. Give each a file of its own.")
    for target in filter(None, (out, report)):
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {target}: the folder {target.parent} does not exist.")
        if target.exists() and source.exists() and target.samefile(source):
            raise InputError(f"{target} is the input, which is never overwritten. Give another name.")
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {target}: it is not a regular file.")


def write_tagged(
    warehouse: LocalWarehouse, source: Source, tags: str, segment_of: Mapping[str, str] | None, path: Path
) -> None:
    """`tags` is the built `segments` model, and `segment_of` names each marker's segment."""
    database = warehouse.database
    added = ["marker", *["segment"] * (segment_of is not None), "outlier_score", "outlier_attribute"]
    columns = [{"name": name, "data_type": "varchar"} for name in column_types(database, source.cells)]
    # The macros rename a column that is in the way.
    carried = warehouse.calls.carried_columns(definition={"columns": None, "source_columns": columns}, taken=added)
    if segment_of is not None:
        markers, names = (string(" ".join(words)) for words in (segment_of, segment_of.values()))
        segments = f"select unnest(split({markers}, ' ')) as marker, unnest(split({names}, ' ')) as segment"
        tags += f" join ({segments}) using (marker)"
    tags = f"(select {', '.join(added)} from {tags} order by {ROW_NUMBER})"
    rows = f"select {', '.join(carried)}, tags.* from {source.cells} as source positional join {tags} as tags"

    is_from_text = source.path.suffix.lower() not in PARQUET_ENDINGS
    with replacing(path) as draft:
        types = column_types(database, f"({rows})")
        if separator := _SEPARATORS.get(path.suffix.lower()):
            selected = [f"{_as_text(name, type_)} as {quote(_header(database, name))}" for name, type_ in types.items()]
            options = f"format csv, header, delimiter {string(separator)}"
        else:
            selected = [_or_null(n) if is_from_text and t == "VARCHAR" else quote(n) for n, t in types.items()]
            options = "format parquet"
        try:
            database.execute(f"copy (select {', '.join(selected)} from ({rows})) to {string(str(draft))} ({options})")
        except duckdb.Error as error:
            raise InputError(f"Cannot write {path}: {reason(error)}") from error


def _or_null(name: str) -> str:
    return f"nullif({quote(name)}, '') as {quote(name)}"


def _as_text(name: str, type_: str) -> str:
    is_text = type_.startswith(("VARCHAR", "ENUM", "BLOB", "JSON", "UNION", "VARIANT"))
    return _defused(f"nullif(cast({quote(name)} as varchar), '')") if is_text else quote(name)


def _header(database: duckdb.DuckDBPyConnection, name: str) -> str:
    return str(database.execute(f"select {_defused(string(name))}").fetchall()[0][0])


def _defused(text: str) -> str:
    """An apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = f"regexp_matches({text}, {string(_FORMULA)}) and not regexp_full_match({text}, {string(_NUMBER)})"
    return f"case when {is_formula} then '''' || {text} else {text} end"
