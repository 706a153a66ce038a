"""dbt-bigquery, with a client that keeps its tables in memory and gives every statement to Google's analyzer.

Queries then run on the reference evaluator. So do the queries inside `create` and `insert`, whose rows are stored.
"""

import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

from google.api_core.exceptions import BadRequest, NotFound
from google.cloud import bigquery
from zetasql.core.exceptions import ServerError

from tests.support.googlesql import GoogleSql, Table, in_python

PROJECT = "warehouse"
_TYPES = {"double": "float64", "varchar": "string", "timestamp": "datetime", "timestamptz": "timestamp"}
#: What a `Sandbox` needs.
ENGINE = {
    "output": {"type": "bigquery", "method": "oauth-secrets", "token": "none", "project": PROJECT, "job_retries": 0},
    "types": _TYPES | dict.fromkeys(["decimal(9,2)", "decimal(38,2)"], "numeric"),
}
_NAME = r"`(\w+)\.(\w+)\.(\w+)`"
_FIELD_TYPES = {"INT64": "INTEGER", "DOUBLE": "FLOAT", "BOOL": "BOOLEAN"}


class Client:
    """As much of `google.cloud.bigquery.Client` as the adapter uses."""

    def __init__(self):
        self.engine = GoogleSql()
        self.tables, self.views, self.partitioned_by = {}, {}, {}
        self.statements = []

    def query(self, query, **_):
        sql = _with_plain_names(query)
        self.statements.append(sql)
        try:
            self.engine.analyze(sql, self._tables_in(sql))
            result = self._run(re.sub(r"^(\s|/\*.*?\*/|--[^\n]*)*", "", sql, flags=re.DOTALL).rstrip("; \n"))
        except ServerError as error:
            raise BadRequest(str(error), errors=[{"message": f"{error}\n{sql}"}]) from error
        figures = dict.fromkeys(["total_bytes_processed", "total_bytes_billed", "slot_millis", "location", "job_id"])
        return SimpleNamespace(result=lambda **_: _Rows(result), statement_type="SCRIPT", project=PROJECT, **figures)

    def _run(self, sql):
        def starts(pattern):
            return re.match(pattern, sql, re.IGNORECASE | re.DOTALL)

        if starts(r"select|with|\("):
            return self._evaluate(sql)
        if found := starts(rf"create or replace (table|view) {_NAME}(.*?)\bas\b(.*)"):
            kind, *path, options, query = found.groups()
            self._create(tuple(path), query, kind == "view", options)
        elif found := starts(rf"create table {_NAME} \((.*)\)"):
            *path, columns = found.groups()
            nulls = re.sub(r"(`(?:\\.|[^`])+`) (\w+)", r"cast(null as \2) as \1", columns)
            self.tables[tuple(path)] = self._evaluate(f"select {nulls} limit 0")
        elif found := starts(rf"insert into {_NAME}\s+values (.*)"):
            self.tables[found.groups()[:3]].rows += self._evaluate(f"select * from unnest([{found[4]}])").rows
        elif found := starts(rf"insert into {_NAME} \((.*?)\)(.*)"):
            self._insert(self.tables[found.groups()[:3]], re.findall(r"\w+", found[4]), self._evaluate(found[5]))
        elif found := starts(rf"drop table if exists {_NAME}"):
            self.tables.pop(found.groups(), None)
        elif not starts("create schema|merge"):  # The evaluator has no `merge`, so a snapshot keeps its first rows.
            raise NotImplementedError(sql)
        return Table([])

    def _create(self, path, query, is_view, options):
        self.views.pop(path, None)
        self.tables[path] = self._evaluate(f"select * from ({query}\n) limit 0" if is_view else query)
        if is_view:
            self.views[path] = query
        if partition := re.search(r"partition by (?:\w+\()?(\w+)", options):
            self.partitioned_by[path] = partition[1]

    def _insert(self, table, names, new):
        null = type(new.rows[0][0])() if new.rows else None
        for row in new.rows:
            cells = dict(zip(names, row, strict=True))
            table.rows.append([cells.get(column.name, null) for column in table.columns])

    def _evaluate(self, query):
        tables = self._tables_in(query)
        views = {path: self._evaluate(self.views[path]) for path in tables if path in self.views}
        return self.engine.evaluate(query, tables | views)

    def _tables_in(self, sql):
        return {path: self.tables[path] for path in re.findall(_NAME, sql) if path in self.tables}

    def get_table(self, reference):
        path = (reference.project, reference.dataset_id, reference.table_id)
        if path not in self.tables:
            raise NotFound(str(reference))
        table = bigquery.Table(reference, _schema(self.tables[path]))
        table._properties["type"] = "VIEW" if path in self.views else "TABLE"
        return table

    def delete_table(self, reference, **_):
        for known in (self.tables, self.views):
            known.pop((reference.project, reference.dataset_id, reference.table_id), None)

    def list_tables(self, dataset, **_):
        return [self.get_table(dataset.table(name)) for _, schema, name in self.tables if schema == dataset.dataset_id]

    def list_datasets(self, **_):
        return [SimpleNamespace(dataset_id=schema) for schema in {schema for _, schema, _ in self.tables}]

    def list_routines(self, dataset):
        return []

    def get_routine(self, reference):
        raise NotFound(str(reference))

    def close(self):
        """The tables outlive a connection."""


class _Rows(list):
    def __init__(self, table):
        self.schema = _schema(table)
        places = {column.name: place for place, column in enumerate(self.schema)}
        super().__init__(bigquery.Row([in_python(cell) for cell in row], places) for row in table.rows)


def _schema(table):
    """BigQuery calls the columns that have no name f0_, f1_ and so on."""
    return [
        bigquery.SchemaField(name or f"f{place}_", _FIELD_TYPES.get(type_, type_))
        for place, (name, type_) in enumerate(table.types())
    ]


def _with_plain_names(sql):
    """Each table's name as one identifier, since the analyzer's catalog is flat. The tests leave the project out."""
    sql = re.sub(r"`(\w+)`\.`(\w+)`\.`(\w+)`", r"`\1.\2.\3`", sql)
    return re.sub(r"(?<![.`])\b(test_[0-9a-f]{8})\.(\w+)", rf"`{PROJECT}.\1.\2`", sql)


@contextmanager
def stand_in():
    """Yields the client that every connection gets."""
    client = Client()
    with mock.patch("dbt.adapters.bigquery.connections.create_bigquery_client", lambda credentials: client):
        yield client
