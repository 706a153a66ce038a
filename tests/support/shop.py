"""A team's project with a table of orders and the segmentation `s`, on DuckDB or Postgres."""

import json
import shutil
from contextlib import closing
from datetime import datetime, timedelta

import duckdb
import yaml

from tests.support.sandbox import Sandbox

EVENTS = {"attributes": ["amount", "items"], "time": "ordered_at"}
ENTITIES = {"attributes": ["amount", "items"], "key": "id"}


def day(number, hour=0):
    return datetime(2024, 1, 1, hour) + timedelta(days=number - 1)


def orders(first, last, rows=40, factor=1):
    """SQL for `rows` orders on each day from `first` to `last`. The ids and amounts look random, and are not."""
    return f"""
        select id, timestamp '2024-01-01' + interval '1 day' * (d - 1) + interval '1 minute' * n as ordered_at,
          cast((1 + id * id * 7919 % 9973) * {factor} as double precision) as amount,
          1 + id * id * 613 % 1009 % 19 as items
        from (
          select cast(d as integer) as d, cast(n as integer) as n, cast(d * 1000 + n as bigint) as id
          from generate_series({first}, {last}) as days(d), generate_series(1, {rows}) as numbers(n)
        ) as numbered"""


class Shop(Sandbox):
    """Its source is `source('raw', 'orders')`. Its targets are `prod`, the default, and `dev`."""

    def __init__(self, folder, output=None, types=None):
        super().__init__(folder, output, types)
        outputs = {"prod": self.output, "dev": {**self.output, "schema": f"{self.schema}_dev"}}
        self.write("profiles.yml", yaml.safe_dump({"sandbox": {"target": "prod", "outputs": outputs}}))
        self.sql(f"create schema if not exists {self.schema}")

    @property
    def is_postgres(self):
        return self.output["type"] == "postgres"

    def start(self, settings=EVENTS, days=20):
        self.sql(f"create table orders as {orders(1, days)}")
        self.define("s", "orders", **settings)
        self.run(day(days + 1))
        return self

    def source(self, table):
        jinja = super().source(table)
        tables = [{"name": name, "config": {"event_time": "ordered_at"}} for name in sorted(self.tables)]
        sources = [{"name": "raw", "schema": self.schema, "tables": tables}]
        self.write("models/sources.yml", yaml.safe_dump({"sources": sources}))
        return jinja

    def edit(self, path, old, new):
        text = (self.dir / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new, 1))

    def connect(self):
        if not self.is_postgres:
            return duckdb.connect(self.database)
        import psycopg2

        login = {name: self.output[name] for name in ("host", "port", "user", "dbname")}
        connection = psycopg2.connect(**login, options=f"-c search_path={self.schema}")
        connection.autocommit = True
        return connection

    def sql(self, statement):
        """Run SQL in the schema of `prod`, from outside dbt, and return its rows."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def one(self, query):
        return self.sql(query)[0][0]

    def run(self, as_of, **options):
        with self.open("s") as segmentation:
            run = segmentation.run(as_of, **options)
            self.notes = segmentation.project.notes
        return run

    def build(self, as_of, *options, command="build", **variables):
        """Run dbt alone, and return the messages of the nodes that failed."""
        variables = {"quartiles_as_of": as_of.isoformat(), **variables}
        outcome = self.dbt(command, *options, "--vars", json.dumps(variables))
        assert outcome.exception is None, outcome.exception
        return [result.message for result in outcome.result if result.status == "error"]

    def clone(self):
        assert self.dbt("parse").success
        shutil.copytree(self.dir / "target", self.dir / "state", dirs_exist_ok=True)
        assert self.dbt("clone", "--state", str(self.dir / "state"), "--target", "dev", "--full-refresh").success

    def version(self):
        return self.one("select max(version) from s_boundaries")

    def markers(self):
        return dict(self.sql("select id, marker from s_segments"))

    def sizes(self):
        """The rows of the source, of `segments` and of `clusters`, which agree if there is one number."""
        queries = ("count(*) from orders", "count(*) from s_segments", "coalesce(sum(row_count), 0) from s_clusters")
        return {self.one(f"select {query}") for query in queries}

    def relations(self):
        query = f"select table_name, table_type from information_schema.tables where table_schema = '{self.schema}'"
        return dict(self.sql(query))

    def columns(self, table):
        query = f"""select column_name from information_schema.columns
            where table_schema = '{self.schema}' and table_name = '{table}' order by ordinal_position"""
        return [name for (name,) in self.sql(query)]

    def contents(self, table):
        """A table's rows in order, without the times at which they were written."""
        columns = [name for name in self.columns(table) if name not in ("written_at", "recorded_at")]
        return sorted(map(repr, self.sql(f"select {', '.join(columns)} from {table}")))
