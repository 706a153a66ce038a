{# Steps that rank values, on the way to `neighbours`. The step `ranks` has a row for each distinct value `low`, with
   its `row_count`, the next value `high`, the `rows_up_to` and including it, and the `value_rows` and `all_rows` of
   its group. #}

{# The plain way: count and sort every distinct value. #}
{% macro _plain_steps(search) %}
  {%- set attribute, counts = search.attribute, search.name.format('value_counts') %}

{{ counts }} as (
  select
    {%- for group in search.groups %}
    {{ group.value }} as {{ group.alias }},
    {%- endfor %}
    {{ quartiles._value_or_null(attribute) }} as low,
    count(*) as row_count
  from {{ search.source }}
  group by {{ range(1, search.groups | length + 2) | join(', ') }}
),
  {{- quartiles._ranks_step(search.name.format('ranks'), counts, search.groups) }}
  {{- quartiles._neighbours_step(search) }}
{%- endmacro %}

{% macro _value_or_null(attribute) -%}
  {%- if attribute.is_present == attribute.value ~ ' is not null' -%}
    {{ attribute.value }}
  {%- else -%}
    case when {{ attribute.is_present }} then {{ attribute.value }} end
  {%- endif -%}
{%- endmacro %}

{# Ranks the rows of `counts` by `low`, which is null for the missing values. #}
{% macro _ranks_step(name, counts, groups) %}
  {%- set bigint = quartiles._dialect().bigint -%}
  {%- set partition = 'partition by ' ~ groups | map(attribute='alias') | join(', ') if groups else '' -%}
  {%- set in_order = (partition ~ ' order by low asc nulls last') | trim -%}
  {%- set value_count = 'case when low is null then 0 else row_count end' %}

{{ name }} as (
  select
    *,
    lead(low) over ({{ in_order }}) as high,
    cast(sum({{ value_count }}) over (
      {{ in_order }} rows unbounded preceding
    ) as {{ bigint }}) as rows_up_to,
    cast(sum({{ value_count }}) over ({{ partition }}) as {{ bigint }}) as value_rows,
    cast(sum(row_count) over ({{ partition }}) as {{ bigint }}) as all_rows
  from {{ counts }}
),
{%- endmacro %}

{# Ranks the step `near`, which holds only the values in narrow ranges, each with the `rows_below` its range.
   Heavy ties come counted. Otherwise counting would cost more than it saves, and `near` has the rows themselves.
   `beyond` is SQL for the first value after a range, where that is known. #}
{% macro _near_ranks_steps(search, beyond=none) %}
  {%- set groups = search.groups | map(attribute='alias') | list -%}
  {%- set in_order = 'partition by ' ~ (groups + ['rows_below']) | join(', ') ~ ' order by low asc' %}

{{ search.name.format('places') }} as (
  select
    *,
    lead(low) over ({{ in_order }}) as next_value,
    {%- if search.sample.is_tied %}
    cast(sum(row_count) over ({{ in_order }} rows unbounded preceding) as {{ quartiles._dialect().bigint }}) as place
    {%- else %}
    rank() over ({{ in_order }}) as first_place,
    row_number() over ({{ in_order }}) as place
    {%- endif %}
  from {{ search.name.format('near') }}
),

{{ search.name.format('ranks') }} as (
  select
    {%- for group in groups %}
    {{ group }},
    {%- endfor %}
    low,
    {{ 'row_count' if search.sample.is_tied else 'place - first_place + 1 as row_count' }},
    {{ 'coalesce(next_value, ' ~ beyond ~ ')' if beyond else 'next_value' }} as high,
    rows_below + place as rows_up_to,
    value_rows,
    all_rows
  from {{ search.name.format('places') }}
  where next_value is null or next_value > low
),
  {{- quartiles._neighbours_step(search) }}
{%- endmacro %}
