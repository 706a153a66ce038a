"""The SQL for engines that cannot be run here is at least that engine's SQL, as sqlglot reads it."""

import pytest
import sqlglot

COLUMNS = {
    "id": "integer",
    "at": "timestamptz",
    "it's a `price`": "decimal(12,2)",
    "weight": "double",
    "born": "date",
    "seen": "timestamp",
    "plan": "varchar",
    "country": "varchar",
}
ATTRIBUTES = ["id:3", "it's a `price`", "weight:decile", "born:half", "seen", "plan:category"]
OVERRIDES = """
{% macro duckdb___dialect() %}{{ return(quartiles[var('engine', 'default') ~ '___dialect']()) }}{% endmacro %}
{% macro run_query(sql) %}{{ return([[none]]) if 'max(' in sql else return(dbt.run_query(sql)) }}{% endmacro %}
"""
EXAMPLE = dict.fromkeys(["value", "seconds", "dividend", "divisor", "order", "condition"], "x")
EXAMPLE |= {"text": "2020-01-01 00:00:00", "every": "day", "part": 1, "separator": "|", "percent": 1.5}


@pytest.mark.parametrize("engine", ["snowflake", "bigquery", "redshift", "databricks"])
def test_every_node_parses(sandbox, engine):
    sandbox.write("macros/overrides.sql", OVERRIDES)
    extras = {"outlier_score": True, "bins": True, "segments": {"it's \\ big": "B3H2D8-10FFC1+2"}}
    sandbox.define("events", "t", attributes=ATTRIBUTES, time="at", every="week", **extras)
    sandbox.define("entities", "t", attributes=ATTRIBUTES, key="id", group_by=["country", "plan"])
    sandbox.write("models/tagged.sql", f"{{{{ quartiles.tag({sandbox.source('t')}, {ATTRIBUTES!r}, 'country') }}}}")
    invalid = "quartiles.invalid_combinations(entities(), ref('entities_boundaries'), ref('entities_clusters'))"
    sandbox.write("models/invalid.sql", f"{{{{ {invalid} }}}}")
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS)
        fragments = project.macro(f"{engine}___dialect")

    compiled = sandbox.dbt("compile", variables={"engine": engine})
    assert compiled.success, compiled.exception
    assert len(compiled.result) == 18
    for result in compiled.result:
        # dbt-duckdb quotes the names of relations in its own way.
        sql = result.node.compiled_code.replace('"warehouse"."main".', "").replace('"t"', "t")
        for node in compiled.result:
            sql = sql.replace(f'"{node.node.name}"', node.node.name)
        assert isinstance(sqlglot.parse_one(sql, read=engine), sqlglot.exp.Query), result.node.name
    # These are used only while building.
    sqlglot.parse_one(f"select 1 from (select 1 as x) as source {fragments['sample'].format(**EXAMPLE)}", read=engine)
    for name in ("count_if", "double_text", "timestamp_text", "join_texts"):
        sqlglot.parse_one(f"select {fragments[name].format(**EXAMPLE)}", read=engine)
