{# The values of a category by frequency, and equal ones by code point. Missing values rank last. #}
{% macro _level_steps(attribute, source) %}

level_counts_{{ attribute.number }} as (
  select
    case when {{ attribute.is_present }} then {{ attribute.text }} end as category,
    count(*) as row_count
  from {{ source }}
  group by 1
),

level_ranks_{{ attribute.number }} as (
  select
    *,
    row_number() over (
      order by
        case when category is null then 0 else row_count end desc,
        {{ quartiles._dialect().by_code_point.format(value='category') }} asc
    ) as level_rank
  from level_counts_{{ attribute.number }}
),
{%- endmacro %}

{# The step `category_bins`, with the columns of `ordered_bins`.
   A category's levels are those of all groups together. #}
{% macro _category_bin_steps(attributes, source) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set booleans = attributes | selectattr('source_type', 'in', ['boolean', 'bool']) | list -%}
  {%- for attribute in attributes %}
    {{- quartiles._level_steps(attribute, source) }}
  {%- endfor %}

-- Bin 0 takes any other value, and no bin a missing one. Both are listed even if they have no rows.
category_levels as (
  {%- for attribute in attributes %}
  {{ 'union all\n  ' if not loop.first }}select
    {{ attribute.number }} as attribute_number,
    case
      when category is null then null
      when level_rank <= {{ attribute.max_levels }} then level_rank
      else 0
    end as bin,
    category,
    row_count
  from level_ranks_{{ attribute.number }}
  union all
  select {{ attribute.number }}, 0, null, 0
  union all
  select {{ attribute.number }}, null, null, 0
  {%- endfor %}
),

category_bins as (
  select
    {{ quartiles._all_groups() }} as group_key,
    attribute_number,
    coalesce('C' || cast(bin as {{ sql.text }}), 'X') as token,
    bin,
    max(case when bin > 0 then category end) as category,
    sum(row_count) as fit_rows,
    sum(sum(row_count)) over (partition by attribute_number) as all_rows,
    cast(null as {{ sql.bigint }}) as value_rows,
    cast(null as {{ sql.bigint }}) as rows_up_to,
    {%- if booleans %}
    -- Once both booleans are levels, no other value is left.
    case
      when bin = 0 and attribute_number in ({{ booleans | map(attribute='number') | join(', ') }})
        then max(bin) over (partition by attribute_number) < 2
      else true
    end as is_reachable
    {%- else %}
    true as is_reachable
    {%- endif %}
    {%- for type, names in [
      (sql.text, ['lower_value', 'upper_value', 'boundary', 'lower_shown', 'upper_shown', 'outer_tail', 'inner_tail']),
      (sql.bigint, ['outer_tail_rows', 'inner_tail_rows']),
      (sql.double, quartiles._box_columns())] %}
      {%- for name in names %},
    cast(null as {{ type }}) as {{ name }}
      {%- endfor %}
    {%- endfor %}
  from category_levels
  group by attribute_number, bin
),
{%- endmacro %}
