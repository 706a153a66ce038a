{# What a recluster at `as_of` would change. The row whose `part` is 'rows' counts the source's rows and those that
   would move. The 'old' and 'new' rows hold the cuts of all rows together. Nothing is stored. #}
{% macro _recluster_preview(given, boundaries, as_of) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set period = quartiles._fit_period(definition, as_of) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- if not version -%}
    {%- do quartiles._refuse('no version fits the definition of ' ~ definition.name ~ ' yet. Run it first') -%}
  {%- endif -%}
  {%- set current = quartiles._cuts(definition, boundaries, version) -%}
  {%- set candidate = quartiles._cuts(definition, 'fitted', none, alias='new_cuts') -%}
with
  {{- quartiles._fit_steps(definition, 0, as_of, as_of, period.since, period.until, true) }},

tagged_twice as (
  select
    {{ quartiles._concat(quartiles._tokens(definition, current)) }} as old_marker,
    {{ quartiles._concat(quartiles._tokens(definition, candidate)) }} as new_marker
  from {{ quartiles._source(definition) }}
  {{ current.joins }}
  {{ candidate.joins }}
)

select
  cast('rows' as {{ sql.text }}) as part, 0 as attribute_number, 0 as bin, {{ quartiles._string(none) }} as cut,
  count(*) as row_count, count(case when old_marker <> new_marker then 1 end) as moved_rows
from tagged_twice
union all
select 'old', attribute_number, bin, coalesce(boundary, category), 0, 0
from {{ boundaries }} where group_key = 'all' and version = {{ version.number }}
union all
select 'new', attribute_number, bin, coalesce(boundary, category), 0, 0
from fitted where group_key = 'all'
{%- endmacro %}
