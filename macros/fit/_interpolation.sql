{# From the two values around each quantile to the cut between them, in the step `all_cuts`. It has `boundary` (the
   quantile) and `upper_value` (the highest value of the column's type that is not above it) as exact text, `shown`
   for labels, and `magnitude`, a double for the box. Attributes of one type share their steps. #}
{% macro _interpolation_steps(definition) %}
  {%- set by_type = {} -%}
  {%- for attribute in definition.attributes if attribute.bins -%}
    {%- set type = 'float' if attribute.kind == 'unknown' else attribute.kind -%}
    {%- do by_type.setdefault(type ~ ('_' ~ attribute.scale if attribute.scale else ''), []).append(attribute) -%}
  {%- endfor -%}
  {%- for type, attributes in by_type.items() %}
    {{- quartiles._pairs_step(type, attributes, quartiles._groups(definition)) }}
    {%- if type == 'float' %}
      {{- quartiles._float_steps() }}
    {%- elif attributes[0].kind in ['date', 'timestamp'] %}
      {{- quartiles._time_steps(type, attributes[0]) }}
    {%- else %}
      {{- quartiles._decimal_steps(type, attributes[0].scale) }}
    {%- endif %}
  {%- endfor %}

all_cuts as (
  {%- for type in by_type %}
  {{ 'union all\n  ' if not loop.first }}select
    group_key, attribute_number, cut, rows_up_to, value_rows, all_rows, upper_value, boundary, shown,
    {{ quartiles._moderate('cut_size') }} as magnitude
  from {{ type }}_cuts
  {%- endfor %}
),
{%- endmacro %}

{# The neighbours of all the attributes of one type: floats as doubles, and other values as text. #}
{% macro _pairs_step(type, attributes, groups) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set number_type = sql.double if type == 'float' else sql.wide_integer -%}
  {%- set scopes = {'neighbours_': quartiles._all_groups()} -%}
  {%- do scopes.update({'group_neighbours_': quartiles._group_key(groups)} if groups else {}) %}

{{ type }}_pairs as (
  {%- for attribute in attributes %}
  {%- for step in scopes %}
  {{ 'union all\n  ' if not (loop.first and attribute.number == attributes[0].number) }}select
    {{ scopes[step] }} as group_key,
    {{ attribute.number }} as attribute_number,
    cut, rows_up_to, value_rows, all_rows,
    cast(excess as {{ number_type }}) as excess,
    cast(denominator as {{ number_type }}) as denominator,
    {%- if type == 'float' %}
    cast(low as {{ sql.double }}) as low,
    cast(coalesce(high, low) as {{ sql.double }}) as high
    {%- else %}
    {{ quartiles._exact_text(attribute, 'low') }} as low,
    {{ quartiles._exact_text(attribute, 'coalesce(high, low)') }} as high
    {%- endif %}
  from {{ step }}{{ attribute.number }}
  {%- endfor %}
  {%- endfor %}
),
{%- endmacro %}

{% macro _float_steps() %}
  {%- set sql = quartiles._dialect() %}

-- Beside an infinity, and where the arithmetic could overflow or underflow, the lower value is the cut.
float_estimates as (
  select
    *,
    case
      when abs(low) > 8e307 or abs(high) > 8e307 then low
      when high - low < 1e-305 then low
      else low + (high - low) * (excess / denominator)
    end as estimate
  from float_pairs
),

-- Rounding must not carry a cut up to the next value.
float_values as (
  select *, case when estimate < high then estimate else low end as cut_size
  from float_estimates
),

float_texts as (
  select
    *,
    {{ sql.double_text.format(value='cut_size') }} as full_text,
    case
      when abs(cut_size) < 1e15
        then {{ quartiles._without_zeros(sql.six_decimals.format(value='cut_size')) }}
    end as short_text
  from float_values
),

-- The short text is stored if it is the same double, and shown if it parts the same rows.
float_cuts as (
  select
    *,
    {%- for name in ['upper_value', 'boundary'] %}
    case when cast(short_text as {{ sql.double }}) = cut_size then short_text else full_text end as {{ name }},
    {%- endfor %}
    case
      when cast(short_text as {{ sql.double }}) = cut_size then short_text
      when cast(short_text as {{ sql.double }}) > low and cast(short_text as {{ sql.double }}) < high then short_text
      else full_text
    end as shown
  from float_texts
),
{%- endmacro %}
