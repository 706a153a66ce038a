"""dbt-snowflake on fakesnow, which translates Snowflake's SQL and runs it on DuckDB, in this process.

Where fakesnow departs from Snowflake's documentation in something that the package needs, it is corrected here.
"""

import logging
import os
import re
import warnings
from contextlib import contextmanager
from unittest import mock

import fakesnow
import sqlglot
from fakesnow import transforms
from fakesnow.cursor import FakeSnowflakeCursor
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp

#: Each statement that the adapter has sent, before it was translated.
STATEMENTS = []
#: fakesnow ignores the format of `to_varchar`. These are the package's formats, in DuckDB's SQL.
_FORMATS = {
    "S0.0000000000000000EEEEE": "printf('%+.16E', :value)",
    "YYYY-MM-DD": "strftime(:value, '%Y-%m-%d')",
    "YYYY-MM-DD HH24:MI:SS.FF9": "strftime(:value, '%Y-%m-%d %H:%M:%S.%f000')",
}
_execute = FakeSnowflakeCursor.execute


@contextmanager
def stand_in():
    """Yields what a `Sandbox` needs."""
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    login = {"account": "none", "user": "test", "password": "test", "database": "warehouse"}
    with (
        fakesnow.patch(),
        mock.patch.object(FakeSnowflakeCursor, "execute", _recorded_execute),
        # DuckDB has a `merge` of its own, and fakesnow's substitute fails on a snapshot's.
        mock.patch.object(transforms, "merge", lambda statement: [statement]),
        # These two would cut whole numbers to 64 bits, and sums to doubles.
        mock.patch.object(transforms, "integer_precision", lambda node: node),
        mock.patch.object(transforms, "numeric_agg_implicit_cast", _corrected),
    ):
        yield {"output": {"type": "snowflake", **login}, "types": {"timestamp": "timestamp_ntz"}}


def _recorded_execute(cursor, command, *arguments, **options):
    STATEMENTS.append(command)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return _execute(cursor, command, *arguments, **options)
    except ProgrammingError as error:
        # The adapter knows a missing table by Snowflake's words for it.
        raise ProgrammingError(re.sub("does not exist!", "does not exist or not authorized.", error.msg)) from error


def _corrected(node):
    if isinstance(node, exp.TemporaryProperty):  # DuckDB has no temporary table in a named schema.
        return None
    if isinstance(node, exp.ToChar) and node.args.get("format"):
        return _in_duckdb(_FORMATS[node.args["format"].name], node.this)
    if isinstance(node, exp.StrToTime) and node.args["format"].name == "AUTO":
        return _in_duckdb("cast(:value as timestamptz)", node.this)
    if isinstance(node, exp.Anonymous) and node.name.lower() == "system$typeof":
        return _in_duckdb("typeof(:value)", node.expressions[0])
    return node


def _in_duckdb(sql, value):
    return exp.replace_placeholders(sqlglot.parse_one(sql, read="duckdb"), value=value.transform(_corrected))
