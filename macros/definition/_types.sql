{# What the warehouse knows of the source's columns, and of the types of the definition's expressions. #}

{% macro _source_columns(relation) %}
  {%- if not execute or relation is string or relation.is_cte or quartiles._in_unit_test() -%}
    {{ return([]) }}
  {%- elif not quartiles._is_building() and not relation.external and not load_relation(relation) -%}
    {{ return([]) }}
  {%- endif -%}
  {#- Under `--empty` and `--sample` a ref is a subquery, which some adapters cannot describe. -#}
  {%- set whole = quartiles._whole(relation) -%}
  {%- set columns = adapter.get_columns_in_relation(whole) -%}
  {{ return(quartiles._materialized_view_columns(whole) if not columns and adapter.type() == 'postgres' else columns) }}
{% endmacro %}

{# On Postgres dbt asks the information schema, which leaves out materialized views. #}
{% macro _materialized_view_columns(relation) %}
  {%- set query -%}
    select attname, format_type(atttypid, atttypmod)
    from pg_attribute
    where attrelid = to_regclass({{ quartiles._string(relation.render()) }}) and attnum > 0 and not attisdropped
    order by attnum
  {%- endset -%}
  {%- set columns = [] -%}
  {%- for name, data_type in run_query(query) -%}
    {%- do columns.append({'name': name, 'data_type': data_type}) -%}
  {%- endfor -%}
  {{ return(columns) }}
{% endmacro %}

{# The type of each expression of the definition, by its SQL. The query reads no row. #}
{% macro _expression_types(definition) %}
  {%- set all = definition.attributes | map(attribute='sql') | list + definition.slice_sql.values() | list -%}
  {%- set expressions = (all + [definition.time_sql]) | select | list -%}
  {%- if not expressions -%}
    {{ return({}) }}
  {%- endif -%}
  {%- set type_of = quartiles._conversions().type_of -%}
  {%- if not type_of -%}
    {%- do quartiles._refuse(
      'on ' ~ adapter.type() ~ ', a query cannot tell the type of the expression ' ~ expressions[0]
      ~ '. Make it a column of ' ~ definition.relation.identifier) -%}
  {%- endif -%}
  {%- set query -%}
    select
    {%- for expression in expressions %}
      {{ type_of.format(value='(select (' ~ expression ~ ') from ' ~ definition.relation ~ ' where 1 = 0 limit 0)') }}
        as type_{{ loop.index }}{{ ',' if not loop.last }}
    {%- endfor -%}
  {%- endset -%}
  {{ return(dict(zip(expressions, run_query(query)[0]))) }}
{% endmacro %}

{# `scale` counts the decimals that a value can have, and `type` is what its stored text is cast to. #}
{% macro _kind(source_type) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set re = modules.re -%}
  {%- if source_type is none -%}
    {{ return({'kind': 'unknown', 'scale': 0, 'type': sql.double}) }}
  {%- elif re.fullmatch('u?(tiny|small|big|huge)?int(eger|[0-9]+)?|long|short|byte', source_type) -%}
    {{ return({'kind': 'integer', 'scale': 0, 'type': source_type}) }}
  {%- elif re.fullmatch('(decimal|numeric|number)([(].*[)])?', source_type) -%}
    {%- set stated = re.search('[(][0-9]+(?:, ?([0-9]+))?[)]', source_type) -%}
    {{ return({'kind': 'decimal', 'scale': (stated.group(1) or 0) | int if stated else sql.unstated_scale,
      'type': sql.same_decimal.format(type=source_type)}) }}
  {%- elif re.fullmatch('real|float[0-9]*|double( precision)?', source_type) -%}
    {{ return({'kind': 'float', 'scale': 0, 'type': sql.double,
      'narrow': source_type in ['real', 'float', 'float4']}) }}
  {%- elif source_type == 'date' -%}
    {{ return({'kind': 'date', 'scale': 0, 'type': 'date'}) }}
  {%- elif re.fullmatch('(timestamp|datetime)[a-z_ 0-9()]*', source_type) -%}
    {%- set zoned = re.search(sql.zoned_types, source_type) is not none -%}
    {%- set is_fine = not zoned and re.search('_ns|[(][789][)]', source_type) -%}
    {{ return({'kind': 'timestamp', 'scale': 9 if is_fine else sql.timestamp_scale,
      'type': source_type if is_fine else sql.timestamp, 'zoned': zoned}) }}
  {%- endif -%}
  {{ return({'kind': 'other', 'scale': 0, 'type': sql.text}) }}
{% endmacro %}
