"""Which partitions BigQuery reads. It rules one out by comparing the bare partitioning column with a constant."""

import sqlglot
from sqlglot import exp


def tables_read_whole(sql, partitioned_by):
    """The partitioned tables of which `sql` reads a column in every partition. `partitioned_by` is keyed by path."""
    statement = sqlglot.parse_one(sql, "bigquery")
    if isinstance(statement, exp.Create) and statement.kind == "VIEW":
        return
    for table in statement.find_all(exp.Table):
        key, query = partitioned_by.get((table.catalog, table.db, table.name)), table.parent_select
        if key and query and not _is_free(query):
            where = query.args.get("where")
            if not (where and _bounds(where.this, key)):
                yield table.name


def _is_free(query):
    """A query that asks for no rows, or only for the size of a table, reads nothing."""
    limit = query.args.get("limit")
    if query.is_star and not limit and isinstance(query.parent, exp.Subquery):
        query = query.parent_select
    asks_size = all(column.unalias().sql() == "COUNT(*)" for column in query.selects) and not query.find(exp.Column)
    return asks_size or (limit and limit.expression.name == "0")


def _bounds(condition, key):
    """Whether `condition` leaves out all partitions before some time."""
    condition = condition.unnest()
    if isinstance(condition, exp.And | exp.Or):
        sides = [_bounds(side, key) for side in (condition.left, condition.right)]
        return any(sides) if isinstance(condition, exp.And) else all(sides)
    if not isinstance(condition, exp.GT | exp.GTE | exp.EQ | exp.Is):
        return False
    column, constant = condition.left, condition.right
    return isinstance(column, exp.Column) and column.name == key and not constant.find(exp.Column, exp.Select)
