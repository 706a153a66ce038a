import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from quartiles.cli.main import quartiles
from quartiles.files.reading import TABLE, read_file
from quartiles.files.settings import ReadSettings


@pytest.fixture
def write(tmp_path):
    def write(content, name="orders.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write, tmp_path):
    """The rows and the notes of a file. `Source.relation` must give the same rows in any time zone."""

    def read(content, roles, name="orders.csv", **settings):
        (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
        path = write(content, name) if isinstance(content, str | bytes) else content
        columns = ", ".join('"' + column.replace('"', '""') + '"' for column in roles)
        with duckdb.connect() as database:
            database.execute("set TimeZone = 'UTC'")
            source = read_file(database, path, roles, ReadSettings(**settings), scratch)
            rows = database.execute(f"select {columns} from {TABLE}").fetchall()
        if settings.get("encoding") != "cp1252" and path.suffix != ".xlsx":  # DuckDB needs an extension for these
            with duckdb.connect() as database:
                database.execute("set TimeZone = 'Asia/Tokyo'")
                assert database.execute(f"select {columns} from {source.relation}").fetchall() == rows
        return rows, source.notes

    return read


@pytest.fixture(scope="session")
def command():
    """Run a command in this process. With `--json`, its standard output is parsed."""

    def command(*arguments, **parsing):
        result = CliRunner().invoke(quartiles, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout, **parsing) if "--json" in arguments else result.output

    return command


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    """Sixty days of orders. On the 40th, the amounts are in cents; the 45th has no rows."""
    random = np.random.default_rng(0)
    day = np.repeat(np.delete(np.arange(60), 44), 100)
    items = random.poisson(4, len(day)) + 1
    frame = pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(len(day))],
            "ordered_at": pd.Timestamp("2024-01-01") + pd.to_timedelta(day * 1440 + random.choice(1440, len(day)), "m"),
            "country": random.choice(["DE", "FR"], len(day)),
            "plan": random.choice(["free", "pro"], len(day)),
            "amount": (items * random.lognormal(2, 0.4, len(day)) * np.where(day == 39, 100, 1)).round(2),
            "items": items,
        }
    )
    path = tmp_path_factory.mktemp("orders") / "orders.csv"
    frame.to_csv(path, index=False)
    return path
