{# In release 0.1.0 an event table's `segments` was a table, which kept old rows after the source had dropped them.
   It may be their only copy, so before a view takes its place it is copied, if it holds any such row. #}
{% macro _keep_released_segments(definition) %}
  {%- set old = load_relation(this) -%}
  {%- set columns = adapter.get_columns_in_relation(old) if old and old.is_table and definition.time else [] -%}
  {%- set source_names = definition.source_columns | map(attribute='name') | map('lower') | list -%}
  {%- set names = columns | map(attribute='name') | map('lower') | list -%}
  {%- if 'build_id' not in names or ('build_id' in source_names and 'source_build_id' not in names) -%}
    {{ return(none) }}
  {%- elif config.get('materialized') == 'incremental' -%}
    {{ return(quartiles._change('alter table ' ~ old ~ ' drop column build_id')) }}
  {%- endif -%}

  {%- set copy = old.incorporate(path={'identifier': old.identifier ~ '_0_1_0'}) -%}
  {%- set lost = run_query(quartiles._rows_not_in_source(definition, old, columns))[0][0] if source_names else 1 -%}
  {%- if lost -%}
    {%- do quartiles._change('create table if not exists ' ~ copy ~ ' as select * from ' ~ old) -%}
    {%- do quartiles._say(old.identifier ~ ' held rows that its source no longer has. They are kept in the table '
      ~ copy.identifier ~ ', which you may drop once you do not need them') -%}
  {%- endif -%}
{% endmacro %}

{# How many rows of `old` the source lacks, going by each column that both have and that every engine can compare. #}
{% macro _rows_not_in_source(definition, old, columns) -%}
  {%- set whole = dict(definition, relation=quartiles._whole(definition.relation)) -%}
  {%- set shared = [] -%}
  {%- for column in columns
    if column.name | lower not in ['batch', 'marker', 'version', 'group_key', 'segment', 'build_id'] -%}
    {%- set type = column.data_type | lower -%}
    {%- if definition.source_columns | selectattr('name', '==', column.name)
      | selectattr('data_type', '==', column.data_type) | list
      and (quartiles._kind(type).kind != 'other' or modules.re.match('(var)?char|text|string|uuid|bool', type)) -%}
      {%- do shared.append(', ' ~ quartiles._quote(column.name)) -%}
    {%- endif -%}
  {%- endfor -%}
select count(*)
from (
  select sum(surplus) as surplus
  from (
    select 1 as surplus, batch as quartiles_batch{{ shared | join }} from {{ old }}
    union all
    select -1, {{ quartiles._batch(definition) }}{{ shared | join }} from {{ quartiles._source(whole) }}
  ) as old_and_present
  group by quartiles_batch{{ shared | join }}
) as compared
where surplus > 0
{%- endmacro %}

{# Whether all of `columns` are internal ones of 0.1.0's `segments` or `clusters`, which a `select *` took along. #}
{% macro _are_retired(columns) %}
  {{ return(not modules.re.sub(
    '(?m)^(build_id|settled_.*|(finite|sum|squares)_[0-9]+)$', '', columns | join('\n')).strip()) }}
{% endmacro %}
