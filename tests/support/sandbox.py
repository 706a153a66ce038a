"""A throw-away dbt project on a real engine, with the package installed."""

import json
import subprocess
import sys
import uuid
from contextlib import contextmanager

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from quartiles import bundled
from quartiles.pipeline.scaffold import install_package, node_files
from quartiles.pipeline.segmentation import open_segmentation
from quartiles.warehouse.project import open_project


class Sandbox:
    """Tables live in the target's schema, and dbt knows them as `source('raw', name)`."""

    def __init__(self, folder, output=None, types=None, overrides=None):
        """`output` is the profile's, DuckDB by default. `types` renames column types. `overrides` are macros."""
        self.dir, self.types, self.tables = folder, types or {}, set()
        self.database = folder / "warehouse.duckdb"
        self.schema = f"test_{uuid.uuid4().hex[:8]}" if output else "main"
        self.output = {**(output or {"type": "duckdb", "path": str(self.database)}), "schema": self.schema}
        self.write("dbt_project.yml", "name: sandbox\nprofile: sandbox\nflags: {send_anonymous_usage_stats: false}\n")
        self.write("profiles.yml", yaml.safe_dump({"sandbox": {"target": "dev", "outputs": {"dev": self.output}}}))
        self.write("packages.yml", yaml.safe_dump({"packages": [{"local": str(bundled.ROOT)}]}))
        install_package(folder)
        if overrides:
            self.write("macros/overrides.sql", overrides)

    def write(self, path, text):
        path = self.dir / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def source(self, table):
        """Declare a table as a source, and return the Jinja that names it."""
        self.tables.add(table)
        source = {"name": "raw", "schema": self.schema, "tables": [{"name": name} for name in sorted(self.tables)]}
        self.write("models/sources.yml", yaml.safe_dump({"sources": [source]}))
        return f"source('raw', '{table}')"

    def define(self, name, table, **settings):
        """Write, or write again, a segmentation's files as `quartiles init` would."""
        for path, text in node_files(self.dir, name, self.source(table), settings).items():
            if self.has_snapshots or path.parent.name != "snapshots":
                self.write(path, text)

    @property
    def has_snapshots(self):
        return self.output["type"] != "spark"

    def rows(self, project, table, columns="*", where="true"):
        """A relation's rows as sorted tuples, with None for null."""
        frame = project.query(f"select {columns} from {self.schema}.{table} where {where}")
        return sorted(map(tuple, frame.astype(object).where(frame.notna(), None).to_numpy()), key=repr)

    def load_frame(self, table, frame):
        """Create or replace a table from a data frame, on DuckDB, while no project is open."""
        import duckdb

        with duckdb.connect(self.database) as connection:
            connection.register("frame", frame)
            connection.execute(f"create or replace table {table} as select * from frame")

    def create(self, project, table, columns, rows=()):
        """Create or replace a table on any engine. `columns` maps names to types, and `rows` hold text or None."""
        project.execute(f"create schema if not exists {self.schema}")
        cascade = " cascade" if self.output["type"] == "postgres" else ""
        project.execute(f"drop table if exists {self.schema}.{table}{cascade}")
        if self.output["type"] == "snowflake":  # It stores a name that was written without quotes in upper case.
            columns = {name.upper() if name.isidentifier() else name: type_ for name, type_ in columns.items()}
        typed = ", ".join(f"{project.macro('_quote', name=c)} {self.types.get(t, t)}" for c, t in columns.items())
        project.execute(f"create table {self.schema}.{table} ({typed})")
        self.insert(project, table, columns, rows)

    def insert(self, project, table, columns, rows):
        types = [self.types.get(type_, type_) for type_ in columns.values()]
        literals = iter(project.macro("_strings", texts=[None if v is None else str(v) for row in rows for v in row]))
        values = [", ".join(f"cast({next(literals)} as {type_})" for type_ in types) for _ in rows]
        for at in range(0, len(values), 500):
            project.execute(f"insert into {self.schema}.{table}\nvalues ({'), ('.join(values[at : at + 500])})")

    def open(self, name):
        return open_segmentation(name, self.dir, self.dir)

    @contextmanager
    def project(self):
        with open_project(self.dir, self.dir) as project:
            yield project

    def dbt(self, *arguments, variables=None):
        """Run a dbt command in this process, as a user of dbt alone would, and return its result."""
        places = ["--project-dir", str(self.dir), "--profiles-dir", str(self.dir), "--log-level", "none"]
        try:
            return dbtRunner().invoke([*arguments, *places, *(["--vars", json.dumps(variables)] if variables else [])])
        finally:
            DuckDBConnectionManager.close_all_connections()

    def cli(self, *arguments):
        """Run the `quartiles` command as a process, in the project's folder."""
        command = [sys.executable, "-m", "quartiles", *map(str, arguments)]
        return subprocess.run(command, cwd=self.dir, capture_output=True, text=True, check=False)
