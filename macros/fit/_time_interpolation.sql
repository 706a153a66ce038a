{# Dates are counted in days from the lower one, and timestamps in fractions of a second from its whole second. #}
{% macro _time_steps(type, attribute) %}
  {%- set sql, is_date = quartiles._dialect(), attribute.kind == 'date' -%}
  {%- set second = quartiles._wide(10 ** attribute.scale) -%}
  {%- set seconds = 'cut_units * 86400' if is_date else quartiles._divide('cut_units', second) -%}
  {%- set cut_time = sql.add_seconds.format(value='low_time', seconds='cast(' ~ seconds ~ ' as ' ~ sql.bigint ~ ')') %}
  {{- quartiles._finite_step(type) }}

{{ type }}_seconds as (
  select
    *,
    cast(substring(finite_low, 1, 19) as {{ sql.timestamp }}) as low_time,
    cast(substring(finite_high, 1, 19) as {{ sql.timestamp }}) as high_time
  from {{ type }}_finite
),

{{ type }}_spans as (
  select
    *,
    cast(
      {{ sql.epoch_seconds.format(value='high_time') }} - {{ sql.epoch_seconds.format(value='low_time') }}
      as {{ sql.wide_integer }}
    ) as seconds_apart
  from {{ type }}_seconds
),

{{ type }}_units as (
  select
    *,
    {%- if is_date %}
    {{ quartiles._wide(0) }} as low_units,
    {{ quartiles._divide('seconds_apart', quartiles._wide(86400)) }} as high_units
    {%- else %}
    cast({{ quartiles._decimals('finite_low', attribute.scale) }} as {{ sql.wide_integer }}) as low_units,
    seconds_apart * {{ second }}
    + cast({{ quartiles._decimals('finite_high', attribute.scale) }} as {{ sql.wide_integer }}) as high_units
    {%- endif %}
  from {{ type }}_spans
),
  {{- quartiles._between_step(type) }}

{{ type }}_texts as (
  select
    *,
    substring({{ sql.timestamp_text.format(value=cut_time) }}, 1, {{ 10 if is_date else 19 }})
    {{- "\n    || '.' || " ~ quartiles._padded('mod(cut_units, ' ~ second ~ ')', attribute.scale) if not is_date }}
    {{- ' as cut_text' }}
  from {{ type }}_between
),
  {%- set text = 'cut_text' if is_date else quartiles._without_zeros('cut_text') %}

{{ type }}_cuts as (
  select
    *,
    {%- for name in ['upper_value', 'boundary', 'shown'] %}
    coalesce({{ text }}, low) as {{ name }},
    {%- endfor %}
    {{ quartiles._magnitude(attribute, 'cast(cut_text as ' ~ attribute.type ~ ')') }} as cut_size
  from {{ type }}_texts
),
{%- endmacro %}
