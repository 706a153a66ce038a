{# The step `bracketed` on DuckDB, where one scan both counts the rows and collects those in the brackets.

   DuckDB compares whole vectors at once, so it makes every comparison once and branches on none: a value in a bracket
   passes an odd number of them. Comparing floats is slow, as it must order NaN, so it takes a difference's sign. #}
{% macro _collected_step(search) %}
  {%- set attribute, value = search.attribute, search.attribute.value -%}
  {%- set ends = [] -%}
  {%- for bracket in search.sample.brackets -%}
    {%- if attribute.kind == 'float' and 'inf' not in (bracket.low ~ bracket.high) | lower -%}
      {%- do ends.append('signbit(' ~ value ~ ' - ' ~ bracket.low ~ ')') -%}
      {%- do ends.append('not signbit(' ~ bracket.high ~ ' - ' ~ value ~ ')') -%}
    {%- else -%}
      {%- do ends.extend([value ~ ' < ' ~ bracket.low, value ~ ' <= ' ~ bracket.high]) -%}
    {%- endif -%}
  {%- endfor %}

{{ search.name.format('bracketed') }} as (
  select
    (select all_rows from row_counts) as all_rows,
    count(*) as value_rows_{{ attribute.number }},
    {%- for is_below in ends[::2] %}
    cast(count_if({{ is_below }}) as bigint) as rows_below_{{ attribute.number }}_{{ loop.index }},
    {%- endfor %}
    unnest(list({{ value }}) filter (
      where {{ '(' * (ends | length - 1) }}({{ ends[0] }})
      {%- for end in ends[1:] %}
        <> ({{ end }}))
      {%- endfor %}
    )) as low
  from {{ search.source }}
  where {{ attribute.is_present }}
),
{%- endmacro %}

{# Buckets save little in groups of a few thousand rows, and DuckDB sorts lists sooner than it runs windows. But lists
   cannot go to disk, and those of all attributes can be held at once, at up to 30 bytes a value. So they are used
   only if they fit in half of the memory limit. #}
{% macro _sorts_groups_in_lists(size, attributes) %}
  {%- if not quartiles._dialect().collects_lists or size.rows > 4000 * size.groups -%}
    {{ return(false) }}
  {%- endif -%}
  {%- set amount, unit = run_query("select current_setting('memory_limit')")[0][0].split() -%}
  {{ return(size.rows * attributes | length * 60 <= amount | float * 1024 ** ('KMGTP'.find(unit[0]) + 1)) }}
{% endmacro %}

{% macro _sorted_list_steps(search) %}
  {%- set attribute, name = search.attribute, search.name %}

{{ name.format('lists') }} as (
  select
    {%- for group in search.groups %}
    {{ group.value }} as {{ group.alias }},
    {%- endfor %}
    count(*) as all_rows,
    count(*) filter (where {{ attribute.is_present }}) as value_rows,
    list_reverse_sort(list({{ attribute.value }}) filter (where {{ attribute.is_present }})) as descending
  from {{ search.source }}
  group by all
),

{{ name.format('places') }} as (
  select
    *,
    descending[value_rows - (value_rows - 1) * numerator // denominator] as low,
    list_position(descending, low) - 1 as rows_above,
    descending[rows_above] as high,
    value_rows - rows_above as rows_up_to
  from {{ name.format('lists') }}
  cross join quantiles_for_{{ attribute.bins }}_bins
),
  {{- quartiles._neighbours_step(search, 'from ' ~ name.format('places') ~ '\n  where value_rows > 0') }}
{%- endmacro %}
