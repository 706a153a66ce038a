"""Text and paths as DuckDB's SQL."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def strings(texts: Iterable[str]) -> str:
    return ", ".join(map(string, texts))


def listed(items: Iterable[str]) -> str:
    """With commas between them, and four to a line."""
    parts = list(items)
    return ",\n      ".join(", ".join(parts[start : start + 4]) for start in range(0, len(parts), 4))


def file_name(path: Path) -> str:
    """DuckDB takes a name for a pattern, by which `sales[1].csv` would be `sales1.csv`."""
    return string(glob.escape(str(path.absolute())))


def first_row(database: DuckDBPyConnection, query: str) -> Any:
    return database.execute(query).fetchone()


def reason(error: Exception) -> str:
    """DuckDB's own words, without its advice on options that the commands do not have."""
    lines = str(error).split("\nPossible")[0].split("\n\nLINE")[0].split("\n  file =")[0].splitlines()
    return " ".join(line.strip()[:200] for line in (lines if len(lines) <= 3 else [*lines[:2], lines[-1]])).strip()


def column_types(database: DuckDBPyConnection, relation: str) -> dict[str, str]:
    return {name: type_ for name, type_, *_ in database.execute(f"describe select * from {relation}").fetchall()}


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, with a number after it if it is taken."""
    used = {other.lower() for other in taken}
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, len(used) + 2))
    return next(candidate for candidate in candidates if candidate.lower() not in used)
