{# A sample decides how a large table is ranked, and so how long that takes. It never decides a result.

   For each attribute that has values, by its number:
   - `brackets`, ranges from `low` to `high` that should hold its quantiles, in order and apart;
   - `is_coarse` where nearly all rows share a few values, and `is_tied` where many do;
   - `lowest` and `highest`, between which nearly all values lie, and the `scale` of the lower half. #}
{% macro _samples(attributes, source, rows, for_brackets) %}
  {#- A larger sample gives narrower brackets. The two costs balance when it grows as the square root of the rows. -#}
  {%- set share = (2000 / rows) ** 0.5 if for_brackets else 15000 / rows -%}
  {%- set found = run_query(quartiles._sample_query(attributes, source, share)) -%}
  {%- set samples = {} -%}
  {%- for number, low, high, touches_previous, distinct_share, lowest, highest, scale in found -%}
    {%- set attribute = attributes | selectattr('number', '==', number) | first -%}
    {%- set literal = "cast('{}' as " ~ attribute.type ~ ')' -%}
    {%- set sample = samples.setdefault(attribute.number, {
      'brackets': [], 'is_coarse': distinct_share | float < 0.05, 'is_tied': distinct_share | float < 0.9,
      'lowest': literal.format(lowest), 'highest': literal.format(highest), 'scale': (scale or 0) | float}) -%}
    {%- do sample.brackets.append({'low': literal.format(low)}) if not touches_previous -%}
    {%- do sample.brackets[-1].update({'high': literal.format(high)}) -%}
  {%- endfor -%}
  {{ return(samples) }}
{% endmacro %}

{% macro _sample_query(attributes, source, share) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set percent = '{:.6f}'.format([100 * share, 100] | min) -%}
with

sampled as (
  select
    {%- for attribute in attributes %}
    {{ quartiles._value_or_null(attribute) }} as value_{{ attribute.number }}
    {{- ',' if not loop.last }}
    {%- endfor %}
  from {{ source }}
  {{ sql.sample.format(percent=percent) }}
),
  {{- quartiles._quantile_steps(attributes) }}
  {%- for attribute in attributes %}
    {{- quartiles._sample_steps(attribute) }}
  {%- endfor %}

brackets as (
  {%- for attribute in attributes %}
  {{ 'union all\n  ' if not loop.first }}select
    {{ attribute.number }} as attribute_number,
    cut_share,
    case when low <= lag(high) over (order by cut_share asc) then 1 else 0 end as touches_previous,
    distinct_share,
    {%- for name in ['low', 'high', 'lowest', 'highest'] %}
    {{ quartiles._exact_text(attribute, name) }} as {{ name }}_text,
    {%- endfor %}
    {%- for name in ['lowest', 'middle', 'highest'] %}
    {{ quartiles._moderate(quartiles._magnitude(attribute, name)) }} as {{ name }}_size{{ ',' if not loop.last }}
    {%- endfor %}
  from brackets_{{ attribute.number }}
  {%- endfor %}
)

select
  attribute_number,
  low_text,
  high_text,
  touches_previous,
  distinct_share,
  lowest_text,
  highest_text,
  -- There is no scale where doubles could not tell the values apart.
  case
    when highest_size - lowest_size > 1e-150 and (highest_size - lowest_size) * 1e9 > abs(lowest_size)
      then greatest(middle_size - lowest_size, (highest_size - lowest_size) / 100)
  end as lower_scale
from brackets
order by attribute_number asc, cut_share asc
{%- endmacro %}

{# A bracket reaches three standard errors to each side of its quantile, and ends with the next value after that. #}
{% macro _sample_steps(attribute) %}
  {%- set n, double = attribute.number, quartiles._dialect().double %}

sample_places_{{ n }} as (
  select
    value_{{ n }} as low,
    row_number() over (order by value_{{ n }} asc) as place,
    count(*) over () as sample_rows
  from sampled
  where value_{{ n }} is not null
),

-- 4,096 evenly spaced values stand for the sample.
spaced_counts_{{ n }} as (
  select low, sample_rows, count(*) as row_count
  from sample_places_{{ n }}
  where mod(place * 4096, sample_rows) < 4096
  group by 1, 2
),
  {{- quartiles._ranks_step('spaced_ranks_' ~ n, 'spaced_counts_' ~ n, []) }}

spaced_shares_{{ n }} as (
  select
    low,
    coalesce(high, low) as high,
    value_rows,
    cast(rows_up_to - row_count as {{ double }}) / value_rows as share_below,
    cast(rows_up_to as {{ double }}) / value_rows as share_up_to,
    cast(numerator as {{ double }}) / denominator as cut_share,
    3 * sqrt(cast(numerator * (denominator - numerator) as {{ double }}) / sample_rows) / denominator as reach
  from spaced_ranks_{{ n }}
  cross join quantiles_for_{{ attribute.bins }}_bins
),

brackets_{{ n }} as (
  select
    cut_share,
    coalesce(max(case when share_up_to <= cut_share - reach then low end), min(low)) as low,
    max(case when share_below <= cut_share + reach then high end) as high,
    cast(count(*) as {{ double }}) / max(value_rows) as distinct_share,
    min(case when share_up_to >= 0.01 then low end) as lowest,
    min(case when share_up_to >= 0.5 then low end) as middle,
    min(case when share_up_to >= 0.99 then low end) as highest
  from spaced_shares_{{ n }}
  group by cut_share
),
{%- endmacro %}
