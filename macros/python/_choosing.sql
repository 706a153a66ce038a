{# What `quartiles init` asks of a table, to choose its columns. #}

{# The table that `parts` name, with its `rows`, and the `columns` that could play a part, each with SQL that reads it
   as a `number` or as `text`. None if it has not been built. #}
{% macro _table_to_segment(parts) %}
  {%- set relation = source(*parts) if parts | length == 2 else ref(*parts) -%}
  {%- set found = quartiles._source_columns(relation) -%}
  {%- if not found -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set columns = [] -%}
  {%- for name in found | map(attribute='name') -%}
    {%- set column = quartiles._column({'relation': relation}, found, name, 'column') -%}
    {%- set number = quartiles._as_number(column) or column -%}
    {%- set is_text = modules.re.match(
      '(var|n|bp)?char|text|string|enum|user-defined|uuid|bool', column.source_type) -%}
    {%- if number.kind in ['integer', 'decimal', 'float'] -%}
      {%- set kind = 'integer' if number.kind == 'decimal' and not number.scale else number.kind -%}
      {%- set double = quartiles._magnitude(number, number.value) -%}
      {%- set read = 'case when ' ~ number.is_present ~ ' then ' ~ double ~ ' end' -%}
      {%- do columns.append({'name': name, 'kind': kind, 'sql': read}) -%}
    {%- elif column.kind != 'other' or is_text -%}
      {%- do columns.append({
        'name': name, 'kind': 'text' if is_text else 'time', 'sql': 'substring(' ~ column.text ~ ', 1, 100)'}) -%}
    {%- endif -%}
  {%- endfor -%}
  {%- set rows = run_query('select count(*) from ' ~ relation)[0][0] | int -%}
  {{ return({'relation': relation, 'found': found, 'columns': columns, 'rows': rows}) }}
{% endmacro %}

{# About `size` rows, drawn from the whole table. #}
{% macro _table_sample(table, size) -%}
select
  {%- for column in table.columns %}
  {{ column.sql }} as column_{{ loop.index }}{{ ',' if not loop.last }}
  {%- endfor %}
from {{ table.relation }} as source
{{ quartiles._dialect().sample.format(percent='%.8f' | format(100 * size / table.rows)) if table.rows > size }}
{%- endmacro %}

{% macro _is_key(table, name) %}
  {%- set column = quartiles._column(table, table.found, name, 'key') -%}
  {%- set query = 'select count(*) - count(distinct ' ~ column.value ~ ') from ' ~ table.relation ~ ' as source' -%}
  {{ return(run_query(query)[0][0] == 0) }}
{% endmacro %}
