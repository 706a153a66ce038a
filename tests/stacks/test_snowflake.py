"""What dbt-snowflake sends, on fakesnow. `make test-on-snowflake` runs these, and the conformance suite."""

import re

import pytest
import sqlglot
from sqlglot import exp

from tests.stacks import story
from tests.support.engines import snowflake
from tests.support.sandbox import Sandbox

#: From Snowflake's list of reserved words: those that cannot be a column or an alias, and that DuckDB would take.
RESERVED = {"CURRENT", "FOLLOWING", "INCREMENT", "MINUS", "OF", "QUALIFY", "REGEXP", "RLIKE", "ROW", "ROWS", "SAMPLE"}
RESERVED |= {"SET", "START", "TRIGGER", "UPDATE", "DELETE", "INSERT", "VALUES", "REVOKE", "WHENEVER", "CONNECT"}


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """The sandbox after the story, and every statement of it."""
    with snowflake() as engine:
        from tests.support.snowflake import STATEMENTS

        sandbox = Sandbox(tmp_path_factory.mktemp("snowflake"), **engine)
        STATEMENTS.clear()
        story.first_run(sandbox)
        story.daily_run(sandbox)
        with sandbox.project() as project:
            query = f"select * from information_schema.columns where table_schema = '{sandbox.schema.upper()}'"
            statements = list(STATEMENTS)
            return statements, set(project.query(query)["column_name"])


def test_history_is_not_transient(told):
    created = re.findall(r"create or replace\s+(\w*)\s*table \S+\.(\w+)", "\n".join(told[0]))
    kinds = {name: kind for kind, name in created if kind != "temporary"}
    assert kinds == dict.fromkeys(story.HISTORY, "")


def test_no_column_needs_quotes(told):
    assert {"MARKER", "AMOUNT_BIN", "MARGIN_BIN", "ALERT_ID"} <= told[1]
    assert {name for name in told[1] if not re.fullmatch("[A-Z][A-Z0-9_]*", name)} | told[1] & RESERVED == set()


def test_names_are_written_as_snowflake_stores_them(told):
    """DuckDB ignores the case of a quoted name, and reserves other words, so running a statement does not show this."""
    queries = [sqlglot.parse_one(sql, "snowflake") for sql in told[0] if "select" in sql]
    names = [name for query in queries for name in query.find_all(exp.Identifier)]
    quoted = {name.name for name in names if name.quoted and not isinstance(name.parent, exp.Table)}
    assert "AMOUNT" in quoted
    assert {name for name in quoted if name != name.upper()} == set()
    assert {name.name.upper() for name in names if not name.quoted} & RESERVED == set()
