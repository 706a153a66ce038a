{# What the commands on files and the data frames ask of DuckDB. dbt never calls these. #}

{# Each row's batch, and its time on the same clocks. #}
{% macro _batch_times(definition) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set time = 'cast(' ~ definition.time_column.value ~ ' as timestamp)' -%}
  {%- if definition.time_zone != 'UTC' and definition.time_column.kind != 'date' -%}
    {%- set time = sql.in_zone.format(value=time, zone=quartiles._string(definition.time_zone)) -%}
  {%- endif -%}
select {{ quartiles._batch(definition) }} as batch, {{ time }} as row_time
from {{ quartiles._source(definition) }}
{%- endmacro %}

{# Each row's marker as one number, which reaches Python many times sooner than text. Its digits are the places of
   the tokens in `attribute.tokens`, with X after the last. `also` is a column of the source to select beside it. #}
{% macro _marker_numbers(given, boundaries, also=none) -%}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set cuts = quartiles._cuts(definition, boundaries, quartiles._current_version(definition, boundaries)) -%}
  {%- set number = namespace(terms=[], unit=1) -%}
  {%- for attribute in definition.attributes | reverse -%}
    {%- set own, size = cuts.attributes[attribute.number - 1], attribute.tokens | length -%}
    {%- set digits = range(0, size * number.unit, number.unit) | list -%}
    {%- set limits, results = (own.boundaries, digits) if attribute.bins else (own.levels, digits[1:] + [0]) -%}
    {%- do number.terms.append(quartiles._place(attribute, limits, results, size * number.unit)) -%}
    {%- set number.unit = number.unit * (size + 1) -%}
  {%- endfor -%}
select
  {{ 'cast(0 as bigint) + ' if number.unit > 2 ** 31 }}{{ number.terms | join('\n  + ') }} as marker_number
  {{- ', source.' ~ also if also }}
from {{ quartiles._source(definition) }}
{{ cuts.joins }}
{%- endmacro %}
