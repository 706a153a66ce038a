{# What a fit groups rows by: for each group column, its `value` in the source and the `alias` that steps give it.
   A group's key is slow to spell out, so that is left until the rows are counted. #}
{% macro _groups(definition) %}
  {%- set groups = [] -%}
  {%- for column in definition.group_columns -%}
    {%- set alias = 'group_' ~ loop.index -%}
    {%- do groups.append({
      'name': column.name,
      'alias': alias,
      'value': column.value if column.kind == 'integer' else column.text,
      'text': 'cast(' ~ alias ~ ' as ' ~ quartiles._dialect().text ~ ')'}) -%}
  {%- endfor -%}
  {{ return(groups) }}
{% endmacro %}

{# The conditions that join a row of the source to its group in `step`. Null is a group like any other. #}
{% macro _in_group(groups, step) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set conditions = [] -%}
  {%- for group in groups -%}
    {%- do conditions.append(sql.same_group.format(one=step ~ '.' ~ group.alias, other=group.value, text=sql.text)) -%}
  {%- endfor -%}
  {{ return(conditions) }}
{% endmacro %}

{# How many `rows` and `groups` the source has. #}
{% macro _table_size(definition, source) %}
  {%- set values = quartiles._groups(definition) | map(attribute='value') | join(', ') -%}
  {%- set query -%}
with group_sizes as (
  select count(*) as row_count
  from {{ source }}
  {{ 'group by ' ~ values if values }}
)

select coalesce(sum(row_count), 0) as all_rows, count(*) as group_count from group_sizes
  {%- endset -%}
  {%- set row = run_query(query)[0] -%}
  {{ return({'rows': row[0] | int, 'groups': row[1] | int}) }}
{% endmacro %}

{% macro _limit_groups(definition, size) %}
  {%- if size and size.groups > 100000 -%}
    {%- do quartiles._refuse("'group_by' (" ~ definition.group_by | join(', ') ~ ') makes ' ~ size.groups
      ~ ' groups, over the limit of 100,000. Group by something coarser') -%}
  {%- endif -%}
{% endmacro %}
