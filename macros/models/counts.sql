{# The record: what the monitor reads of each batch. It is only appended to. Each write is a `revision`, and holds the
   summaries of the batches that are new or have changed, and a row of kind `build` that says how far it looked. #}
{% macro counts(definition, boundaries) -%}
  {%- set definition = quartiles._with_columns(quartiles._history(definition, 'counts')) -%}
  {%- set journal = quartiles._whole(ref(definition.name ~ '_journal')) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- set plan = quartiles._count_plan(definition, boundaries, version, journal) if version -%}
  {%- if not plan -%}
    {{ return(quartiles._no_rows('counts')) }}
  {%- endif -%}
  {%- set columns = quartiles._summary_columns() | list -%}
with
  {%- for count in plan.counts %}
{{ quartiles._count_steps(definition, boundaries, count, 'v' ~ count.version.number) }},
  {%- endfor %}

{{ quartiles._source_size_steps(definition, plan.complete_until) }},

candidates as (
  {%- for count in plan.counts %}
  {{- '\n  union all' if not loop.first }}
  select
    {{ columns | join(', ') | wordwrap(110) | indent(4) }},
    {{ quartiles._string(count.build_id) }} as build_id,
    {{ quartiles._timestamp(none) }} as counted_from,
    {{ quartiles._timestamp(none) }} as complete_until,
    is_changed
  from v{{ count.version.number }}_compared
  union all
  select
    {{ quartiles._summary_row({
      'version': count.version.number, 'group_key': "'all'", 'kind': "'build'", 'row_count': 'row_count'}) }},
    {{ quartiles._string(count.build_id) }} as build_id,
    {{ quartiles._timestamp(count.counted_from) }} as counted_from,
    {{ quartiles._timestamp(plan.complete_until) }} as complete_until,
    {{ 1 if plan.is_news else 'case when row_count = ' ~ plan.last_size ~ ' then 0 else 1 end' }} as is_changed
  from source_size
  {%- endfor %}
),

-- A run that finds nothing new adds nothing.
flagged as (
  select *, {{ 1 if plan.is_news else 'max(is_changed) over ()' }} as has_news
  from candidates
)

select *, {{ plan.revision }} as revision
from flagged
where has_news = 1{{ " and (is_changed = 1 or kind = 'build')" if definition.time }}
{%- endmacro %}

{% macro _counts_table() %}
  {%- set sql, columns = quartiles._dialect(), {} -%}
  {%- for name, spelled in quartiles._summary_columns().items() -%}
    {%- for type in ['integer', 'bigint', 'double', 'timestamp', 'text'] if sql[type] == spelled -%}
      {%- do columns.update({name: type}) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ return({'format': 2, 'key': ['revision'], 'key_rows': 'batch is null', 'columns': dict(
    columns, revision='integer', build_id='text', counted_from='timestamp', complete_until='timestamp')}) }}
{% endmacro %}
