{# DuckDB's own steps for a large table. It collects values in lists, which it sorts sooner than it runs a window. #}

{# Lists cannot go to disk, and those of all attributes can be held at once, at up to 30 bytes a value. Brackets hold
   few rows, but with groups they can hold all. So for those, lists must fit in half of the memory limit. #}
{% macro _has_room_for_lists(values) %}
  {%- set amount, unit = run_query("select current_setting('memory_limit')")[0][0].split() -%}
  {{ return(values * 60 <= amount | float * 1024 ** ('KMGTP'.find(unit[0]) + 1)) }}
{% endmacro %}

{# DuckDB compares whole vectors at once, so it branches on none of the `conditions`, and takes their parity. #}
{% macro _odd_number_hold(conditions) -%}
  {{ '(' * (conditions | length - 1) }}({{ conditions[0] }})
  {%- for condition in conditions[1:] %}
    <> ({{ condition }}))
  {%- endfor %}
{%- endmacro %}

{# The step `bracketed`, from one scan that both counts the rows and collects those in the brackets. Comparing floats
   is slow, as it must order NaN, so the sign of a difference stands in for it. #}
{% macro _collected_step(search) %}
  {%- set attribute, value = search.attribute, search.attribute.value -%}
  {%- set is_finite = attribute.kind == 'float' and 'inf' not in search.sample.brackets | string | lower -%}
  {%- set ends = quartiles._bracket_ends(search, 'signbit({value} - {low})', 'not signbit({high} - {value})')
    if is_finite else quartiles._bracket_ends(search) %}

{{ search.name.format('bracketed') }} as (
  select
    (select all_rows from row_counts) as all_rows,
    count(*) as value_rows_{{ attribute.number }},
    {%- for is_below in ends[::2] %}
    cast(count_if({{ is_below }}) as bigint) as rows_below_{{ attribute.number }}_{{ loop.index }},
    {%- endfor %}
    unnest(list({{ value }}) filter (where {{ quartiles._odd_number_hold(ends) }})) as low
  from {{ search.source }}
  where {{ attribute.is_present }}
),
{%- endmacro %}

{# From `near` to `neighbours`, in place of `_near_ranks_steps`. #}
{% macro _sorted_list_steps(search, beyond=none) %}
  {%- set name, rank = search.name, '(value_rows - 1) * numerator // denominator' %}

{{ name.format('lists') }} as (
  select
    * exclude (low),
    count(*) as near_rows,
    list_reverse_sort(list(low)) as descending
  from {{ name.format('near') }}
  group by all
),

{{ name.format('places') }} as (
  select
    *,
    descending[rows_below + near_rows - {{ rank }}] as low,
    list_position(descending, low) - 1 as rows_above,
    coalesce(descending[rows_above], {{ beyond or 'null' }}) as high,
    rows_below + near_rows - rows_above as rows_up_to
  from {{ name.format('lists') }}
  cross join quantiles_for_{{ search.attribute.bins }}_bins
),
  {{- quartiles._neighbours_step(search,
    'from ' ~ name.format('places') ~ '\n  where ' ~ rank ~ ' between rows_below and rows_below + near_rows - 1') }}
{%- endmacro %}
