{# The steps of `_search_query` that lead from the source to `near`: the values in an attribute's brackets. #}

{# The step `bracketed`: the values in the brackets, each beside the row of counts. #}
{% macro _bracketed_steps(search) %}
  {%- set attribute, is_tied = search.attribute, search.sample.is_tied -%}
  {%- set ends = quartiles._bracket_ends(search) %}

{{ search.name.format('in_brackets') }} as (
  select {{ attribute.value }} as low{{ ', count(*) as row_count' if is_tied }}
  from {{ search.source }}
  where {{ quartiles._odd_number_hold(ends) if quartiles._dialect().collects_lists
    else quartiles._binary_search(ends, 0) ~ ' = 1' }}
  {{- '\n  group by 1' if is_tied }}
),

{{ search.name.format('bracketed') }} as (
  select *
  from {{ search.name.format('in_brackets') }}
  cross join row_counts
),
{%- endmacro %}

{# For each end of each bracket in order, whether a value lies before it. In a bracket, an odd number are false. #}
{% macro _bracket_ends(search, before_low='{value} < {low}', before_high='{value} <= {high}') %}
  {%- set ends = [] -%}
  {%- for bracket in search.sample.brackets -%}
    {%- do ends.append(before_low.format(value=search.attribute.value, **bracket)) -%}
    {%- do ends.append(before_high.format(value=search.attribute.value, **bracket)) -%}
  {%- endfor -%}
  {{ return(ends) }}
{% endmacro %}

{# SQL that gives 1 for a value in a bracket, and otherwise 0. `passed` counts the ends that it is known to be past. #}
{% macro _binary_search(ends, passed) -%}
  {%- set half = ends | length // 2 -%}
  {%- if ends -%}
    case when {{ ends[half] }} then {{ quartiles._binary_search(ends[:half], passed) }}
    else {{ quartiles._binary_search(ends[half + 1:], passed + half + 1) }} end
  {%- else -%}
    {{ passed % 2 }}
  {%- endif -%}
{%- endmacro %}

{% macro _near_brackets_step(search) %}
  {%- set n, bigint = search.attribute.number, quartiles._dialect().bigint %}

{{ search.name.format('near') }} as (
  select
    low,{{ ' row_count,' if search.sample.is_tied }}
    case
      {%- for bracket in search.sample.brackets %}
      when low <= {{ bracket.high }} then cast(rows_below_{{ n }}_{{ loop.index }} as {{ bigint }})
      {%- endfor %}
    end as rows_below,
    cast(value_rows_{{ n }} as {{ bigint }}) as value_rows,
    all_rows
  from {{ search.name.format('bracketed') }}
),
{%- endmacro %}
