{# The quantiles to find, as (slot, numerator, denominator). Slots 1 to bins + 3 are the edges of the bands:
   two tail cuts, the boundaries, two tail cuts. Slots 21 to 23 are the box. #}
{% macro _quantiles(attribute, boundaries_only=false) %}
  {%- set bins = attribute.bins -%}
  {%- set boundaries = [] -%}
  {%- for bin in range(1, bins) -%}
    {%- do boundaries.append((bin + 2, bin, bins)) -%}
  {%- endfor -%}
  {{ return(boundaries if boundaries_only else
    [(1, 1, 64), (2, 1, 16)] + boundaries + [(bins + 2, 15, 16), (bins + 3, 63, 64), (21, 1, 4), (22, 1, 2), (23, 3, 4)]) }}
{% endmacro %}

{# Each distinct value with its rows, for all rows together and for each group. Missing values are one null. #}
{% macro _value_counts(definition, attribute, source) -%}
  {%- set value = 'case when ' ~ attribute.is_present ~ ' then ' ~ attribute.value ~ ' end' -%}
  {%- if definition.group_by -%}
select coalesce(group_key, 'all') as group_key, low, count(*) as row_count
from (select {{ definition.group_key }} as group_key, {{ value }} as low from {{ source }}) as grouped
group by grouping sets ((group_key, low), (low))
  {%- else -%}
select 'all' as group_key, {{ value }} as low, count(*) as row_count
from {{ source }}
group by 2
  {%- endif -%}
{%- endmacro %}

{# For each group and quantile, the two values that it lies between, and how far: `excess` over `denominator`.
   The rank (n - 1) * numerator / denominator is never divided out, so nothing is rounded. #}
{% macro _order_statistics(definition, value_counts, quantiles) -%}
  {%- set bigint = quartiles._dialect().bigint -%}
  {%- set group = 'partition by group_key ' if definition.group_by else '' -%}
select
  group_key, slot, denominator, low, high,
  greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
  least(rows_up_to, value_rows) as rows_up_to, value_rows, all_rows
from (
  select
    group_key, low, row_count,
    lead(low) over ({{ group }}order by low nulls last) as high,
    cast(sum(row_count) over ({{ group }}order by low nulls last rows unbounded preceding) as {{ bigint }}) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over ({{ group | trim }}) as {{ bigint }}) as value_rows,
    cast(sum(row_count) over ({{ group | trim }}) as {{ bigint }}) as all_rows
  from (
    {{ value_counts | trim }}
  ) as value_counts
) as ranked
cross join (
  {{ quartiles._inline_rows(['slot', 'numerator', 'denominator'], quantiles) | indent(2) }}
) as quantiles
where (group_key = 'all' or value_rows >= {{ definition.min_group_rows }})
  and (value_rows = 0 or (value_rows - 1) * numerator between (rows_up_to - row_count) * denominator and rows_up_to * denominator - 1)
{%- endmacro %}

{# The values of a category by frequency, equal ones by code point. Missing values rank last. #}
{% macro _ranked_levels(attribute, source) -%}
select
  category, row_count,
  row_number() over (order by case when category is null then 0 else row_count end desc,
    {{ quartiles._dialect().by_code_point.format(value='category') }}) as level_rank
from (
  select case when {{ attribute.is_present }} then {{ attribute.text }} end as category, count(*) as row_count
  from {{ source }}
  group by 1
) as value_counts
{%- endmacro %}
