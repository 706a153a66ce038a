{# The body of the snapshot: a row for each group, with the version in force and its boundaries in one line.
   A group that has lost its own boundaries stays, so that its period closes on the version's time, not the clock's. #}
{% macro boundary_history(definition, boundaries) -%}
  {%- set sql = quartiles._dialect() -%}
  {{ config(unique_key='group_key', strategy='timestamp', updated_at='in_force_from', hard_deletes='ignore',
    tags=['quartiles_' ~ quartiles._definition(definition).name], **sql.history_config) }}
  {%- if quartiles._is_running() -%}
    {%- do quartiles._open_snapshot(this) -%}
  {%- endif %}
with latest as (
  select * from {{ boundaries }} where version = (select max(version) from {{ boundaries }})
),

attributes as (
  select
    group_key, attribute_number,
    attribute || ': ' || {{ sql.join_texts.format(
      value='coalesce(boundary, category)', separator=', ', order='bin') }} as cuts
  from latest
  where coalesce(boundary, category) is not null
  group by group_key, attribute_number, attribute
),

by_group as (
  select group_key, {{ sql.join_texts.format(value='cuts', separator='; ', order='attribute_number') }} as cuts
  from attributes
  group by group_key
)

select
  known.group_key, version, fingerprint, in_force_from, cast(by_group.cuts as {{ sql.text }}) as boundaries, definition
from (select distinct group_key from {{ boundaries }}) as known
cross join (select distinct version, fingerprint, in_force_from, definition from latest) as in_force
left join by_group on by_group.group_key = known.group_key
{%- endmacro %}

{# dbt's snapshot neither takes over a clone nor waits for another run. #}
{% macro _open_snapshot(relation) %}
  {%- do quartiles._take_over_clone(relation) -%}
  {%- if load_relation(relation) -%}
    {%- do run_query(quartiles._lock(relation)) if quartiles._lock(relation) -%}
    {%- do quartiles._repair_snapshot(relation) -%}
  {%- endif -%}
{% endmacro %}
