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
{% macro run_query(sql) %}
  {{ return([[none]] if 'max(' in sql or sql.startswith('set ') else dbt.run_query(sql)) }}
{% endmacro %}
"""
#: A fit of a large table sends statements of its own, which are here shown as models.
SEARCHES = """
{% set definition = quartiles._with_columns(quartiles._definition(entities())) %}
{% set source, attributes, searches = quartiles._source(definition), [], [] %}
{% for attribute in definition.attributes if attribute.bins %}
  {% set value = "cast('1' as " ~ attribute.type ~ ")" %}
  {% set sample = {'brackets': [{'low': value, 'high': value}] * 2, 'is_tied': loop.index is odd,
    'is_coarse': loop.last, 'lowest': value, 'highest': value, 'scale': 1.5} %}
  {% do attributes.append(dict(attribute, cuts=quartiles._version_cuts(attribute.bins))) %}
  {% do searches.append({'attribute': attributes[-1], 'source': source, 'sample': sample, 'groups': [],
    'name': '{}_' ~ attribute.number}) %}
{% endfor %}
"""
LARGE_FIT = {
    "sampling": "{{ quartiles._sample_query(attributes, source, 0.01) }}",
    "searching": "{{ quartiles._search_query(searches) }}",
    "bucketing": """with {{ quartiles._quantile_steps(attributes) }} {% for search in searches %}
      {% set groups = quartiles._groups(definition) %}
      {% set grouped = dict(search, name='group_' ~ search.name, groups=groups, min_group_rows=20, rows=10 ** 6) %}
      {{ quartiles._shared_bucket_steps(grouped, search) if loop.index < 3 else quartiles._ranking_steps(grouped) }}
      {% endfor %} found as (select * from neighbours_1) select * from found""",
}


@pytest.mark.parametrize("engine", ["snowflake", "bigquery", "redshift", "databricks"])
def test_every_node_parses(sandbox, engine):
    sandbox.write("macros/overrides.sql", OVERRIDES)
    extras = {"outlier_score": True, "bins": True, "segments": {"it's \\ big": "B3H2D8-10FFC1+2"}}
    sandbox.define("events", "t", attributes=ATTRIBUTES, time="at", every="week", **extras)
    sandbox.define("entities", "t", attributes=ATTRIBUTES, key="id", group_by=["country", "plan"])
    sandbox.write("models/tagged.sql", f"{{{{ quartiles.tag({sandbox.source('t')}, {ATTRIBUTES!r}, 'country') }}}}")
    invalid = "quartiles.invalid_combinations(entities(), ref('entities_boundaries'), ref('entities_clusters'))"
    sandbox.write("models/invalid.sql", f"{{{{ {invalid} }}}}")
    for name, statement in LARGE_FIT.items():
        sandbox.write(f"models/{name}.sql", SEARCHES + statement)
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS)

    compiled = sandbox.dbt("compile", variables={"engine": engine})
    assert compiled.success, compiled.exception
    assert len(compiled.result) >= 21
    for result in compiled.result:
        # dbt-duckdb quotes the names of relations in its own way.
        sql = result.node.compiled_code.replace('"warehouse"."main".', "").replace('"t"', "t")
        for node in compiled.result:
            sql = sql.replace(f'"{node.node.name}"', node.node.name)
        query = sqlglot.parse_one(sql, read=engine)
        assert isinstance(query, sqlglot.exp.Query), result.node.name
        # Redshift refuses a `with` inside a `with`.
        assert not any(step.find(sqlglot.exp.With) for step in query.find_all(sqlglot.exp.CTE)), result.node.name
