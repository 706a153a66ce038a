{# Interpolation in whole numbers, from `<type>_pairs` to `<type>_cuts`. Dates and times share the last two steps
   of this file. #}

{# Integers and decimals are counted in units of their last digit. `boundary` has up to six more decimals. #}
{% macro _decimal_steps(type, scale) %}
  {%- set sql, one = quartiles._dialect(), quartiles._wide(10 ** scale) %}
  {{- quartiles._finite_step(type) if scale }}

{{ type }}_units as (
  select
    *
    {%- for end in ['low', 'high'] %}
      {%- set digits = sql.split_part.format(value='finite_' ~ end, part=1)
        ~ '\n      || ' ~ quartiles._decimals('finite_' ~ end, scale) if scale else end %},
    cast({{ digits }} as {{ sql.wide_integer }}) as {{ end }}_units
    {%- endfor %}
  from {{ type }}_{{ 'finite' if scale else 'pairs' }}
),
  {{- quartiles._between_step(type) }}

-- Digits are written without their sign. Below zero, the boundary's are those of the unit above it.
{{ type }}_parts as (
  select
    *,
    case when cut_units < 0 then '-' else '' end as sign_text,
    abs(cut_units) as value_units,
    case when cut_units < 0 and left_over > 0 then -cut_units - 1 else abs(cut_units) end as boundary_units,
    case
      when cut_units < 0 and left_over > 0 then 1000000 - {{ quartiles._divide('left_over * 1000000', 'denominator') }}
      else {{ quartiles._divide('left_over * 1000000', 'denominator') }}
    end as millionths
  from {{ type }}_between
),

{{ type }}_texts as (
  select
    *
    {%- for name in ['value', 'boundary'] %}
      {%- set units = name ~ '_units' %},
    sign_text || cast({{ quartiles._divide(units, one) if scale else units }} as {{ sql.text }}) || '.'
      {{- '\n    || ' ~ quartiles._padded('mod(' ~ units ~ ', ' ~ one ~ ')', scale) if scale }}
      {{- '\n    || ' ~ quartiles._padded('millionths', 6) if name == 'boundary' }} as {{ name }}_text
    {%- endfor %}
  from {{ type }}_parts
),

{{ type }}_cuts as (
  select
    *,
    {%- if scale > 38 %}
    -- This type has no limit on its decimals. A value with more than are counted must not lie above its own cut.
    case
      when cut_units = low_units and length({{ sql.split_part.format(value='low', part=2) }}) > {{ scale }} then low
      else coalesce({{ quartiles._without_zeros('value_text') }}, low)
    end as upper_value,
    {%- else %}
    coalesce({{ quartiles._without_zeros('value_text') }}, low) as upper_value,
    {%- endif %}
    coalesce({{ quartiles._without_zeros('boundary_text') }}, low) as boundary,
    coalesce({{ quartiles._without_zeros('value_text') }}, low) as shown,
    cast({{ quartiles._without_zeros('boundary_text') }} as {{ sql.double }}) as cut_size
  from {{ type }}_texts
),
{%- endmacro %}

{% macro _finite_step(type) %}

-- Beside an infinity, the lower value is the cut.
{{ type }}_finite as (
  select
    *,
    case when lower(low) not like '%inf%' then low end as finite_low,
    case when lower(high) not like '%inf%' then high when lower(low) not like '%inf%' then low end as finite_high
  from {{ type }}_pairs
),
{%- endmacro %}

{% macro _between_step(type) %}
  {%- set remainder = 'mod(high_units - low_units, denominator) * excess' %}

-- The cut lies excess / denominator of the way up. The span is divided first, so that no product overflows.
{{ type }}_between as (
  select
    *,
    low_units
    + {{ quartiles._divide('high_units - low_units', 'denominator') }} * excess
    + {{ quartiles._divide(remainder, 'denominator') }} as cut_units,
    mod({{ remainder }}, denominator) as left_over
  from {{ type }}_units
),
{%- endmacro %}
