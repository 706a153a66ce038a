{# What the monitor reads, for each batch: its rows, a histogram for each pair of attributes, and its largest
   clusters. An event table's counts follow the current version. An entity table's are history, and are kept. #}
{% macro counts(definition, boundaries) -%}
  {%- set definition = quartiles._node(definition, is_history=not definition.get('time'), by_batch=true) -%}
  {%- set definition = quartiles._with_columns(definition) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- set build_id = quartiles._build_id(version, definition.monitor | dictsort | rejectattr(0, '==', 'false_alarm_rate') | list) -%}
  {%- set last = quartiles._last_build('batch', ['build_id', 'version']) -%}
  {%- if definition.time -%}
    {%- set period = quartiles._period_to_build(definition, build_id, last) -%}
{{ quartiles._replace_plan(period) }}
{{ quartiles._batch_counts(definition, quartiles._cuts(definition, boundaries, version), quartiles._batch(definition),
  quartiles._source(definition, period.since, period.until), build_id) }}
    {%- if version %}
-- How far this build looked: a later batch with no rows has not been counted, and is not known to be empty.
union all
select {{ version.number }}, null, 'all', 'build', null, null, null, null, null, null, null,
  {{ quartiles._timestamp(quartiles._complete_until(definition, quartiles._as_of())) }}, '{{ build_id }}'
    {%- endif -%}
  {%- else -%}
    {%- set batch = quartiles._entity_batch(version, last) -%}
    {#- The run of a recluster is counted under both versions, so that what the data did in it can still be judged. -#}
    {%- set previous = quartiles._previous_version(boundaries, version, last.version) if last and batch and last.batch < batch -%}
{{ quartiles._plan('replace', 'batch = ' ~ quartiles._timestamp(batch) ~ ' and version = ' ~ version.number) if batch and version else quartiles._plan('keep') }}
    {%- for counted in ([previous] if previous else []) + [version] %}
{{ 'union all' if not loop.first }}
select * from (
{{ quartiles._batch_counts(definition, quartiles._cuts(definition, boundaries, counted), quartiles._timestamp(batch),
  quartiles._source(definition), build_id) }}
) as counted
    {%- endfor -%}
  {%- endif -%}
{%- endmacro %}

{# An entity table's batch is the run's as-of. An earlier as-of has no state to count, and so no batch. #}
{% macro _entity_batch(version, last) %}
  {%- set as_of = quartiles._as_of() -%}
  {%- if last and as_of < last.batch -%}
    {{ return(last.batch if version and last.version != version.number else none) }}
  {%- endif -%}
  {{ return(as_of) }}
{% endmacro %}
