"""What a statement reads, as BigQuery bills it: each column that it names, in each partition that it cannot rule out.

BigQuery rules a partition out by comparing the bare partitioning column with a constant.
"""

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.pushdown_projections import pushdown_projections
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope


def whole_columns(sql, columns, partitioned_by):
    """The (table, column) pairs that `sql` reads in every partition. Both arguments are keyed by a table's path."""
    statement = sqlglot.parse_one(sql, "bigquery")
    query = statement.expression if isinstance(statement, exp.Insert) else statement
    if not isinstance(query, exp.Query):  # Creating a view reads nothing.
        return set()
    schema = {}
    for (project, dataset, table), names in columns.items():
        schema.setdefault(project, {}).setdefault(dataset, {})[table] = dict.fromkeys(names, "unknown")
    found = set()
    for scope in traverse_scope(pushdown_projections(qualify(query, dialect="bigquery", schema=schema))):
        for alias, (_, table) in scope.selected_sources.items():
            key = partitioned_by.get((table.catalog, table.db, table.name)) if isinstance(table, exp.Table) else None
            where = scope.expression.args.get("where")
            if key and not (where and _bounds(where.this, alias, key)):
                found |= {(table.name, column.name) for column in scope.source_columns(alias)}
    return found


def _bounds(condition, alias, key):
    """Whether `condition` leaves out all partitions before some time."""
    condition = condition.unnest()
    if isinstance(condition, exp.And | exp.Or):
        sides = [_bounds(side, alias, key) for side in (condition.left, condition.right)]
        return any(sides) if isinstance(condition, exp.And) else all(sides)
    if not isinstance(condition, exp.GT | exp.GTE | exp.EQ | exp.Is):
        return False
    column, constant = condition.left, condition.right
    is_key = isinstance(column, exp.Column) and (column.table, column.name) == (alias, key)
    return is_key and not constant.find(exp.Column, exp.Select)
