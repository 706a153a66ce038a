{# Ranking the groups of a large table. One scan counts each group's rows in buckets, which are narrow ranges of values.
   The counts show which buckets hold a quantile, and a second scan sorts the rows of those alone. That cannot miss. #}
{% macro _bucket_steps(search) %}
  {%- set attribute, name, groups = search.attribute, search.name, search.groups -%}
  {%- set bucket, is_tied = quartiles._bucket(search), search.sample.is_tied %}

{{ name.format('bucket_counts') }} as (
  select
    {%- for group in groups %}
    {{ group.value }} as {{ group.alias }},
    {%- endfor %}
    {{ bucket }} as bucket_number,
    min({{ quartiles._value_or_null(attribute) }}) as low,
    count(*) as row_count
  from {{ search.source }}
  group by {{ range(1, groups | length + 2) | join(', ') }}
),
  {{- quartiles._ranks_step(name.format('bucket_ranks'), name.format('bucket_counts'), groups) }}

{{ name.format('cut_buckets') }} as (
  select distinct
    {%- for group in groups %}
    {{ group.alias }},
    {%- endfor %}
    bucket_number,
    rows_up_to - row_count as rows_below,
    high as value_beyond,
    value_rows,
    all_rows
  {{ quartiles._at_quantiles(name.format('bucket_ranks'), attribute) }}
),

{{ name.format('near') }} as (
  select
    {%- for group in groups %}
    cut_buckets.{{ group.alias }},
    {%- endfor %}
    cut_buckets.rows_below, cut_buckets.value_beyond, cut_buckets.value_rows, cut_buckets.all_rows,
    {{ attribute.value }} as low{{ ',\n    count(*) as row_count' if is_tied }}
  from {{ search.source }}
  inner join {{ name.format('cut_buckets') }} as cut_buckets
    on cut_buckets.bucket_number = {{ bucket }}
    {%- for condition in quartiles._in_group(groups, 'cut_buckets') %}
    and {{ condition }}
    {%- endfor %}
  {{- '\n  group by ' ~ range(1, groups | length + 6) | join(', ') if is_tied }}
),
  {%- set rank = quartiles._sorted_list_steps if search.in_lists and not is_tied else quartiles._near_ranks_steps %}
  {{- rank(search, beyond='value_beyond') }}
{%- endmacro %}

{# SQL for a value's bucket, or null if it is missing. Buckets widen as values rise, since most data has a long upper
   tail. No operation here can reverse the order of two values, however it rounds, so buckets never overlap. #}
{% macro _bucket(search) -%}
  {%- set attribute, sample = search.attribute, search.sample -%}
  {%- set above_lowest = quartiles._magnitude(attribute, attribute.value)
    ~ ' - ' ~ quartiles._magnitude(attribute, sample.lowest) -%}
    case
      when {{ attribute.value }} <= {{ sample.lowest }} then -1
      when {{ attribute.value }} <= {{ sample.highest }}
        then floor({{ '{:e}'.format(search.buckets * sample.scale) }} / (
          {{ above_lowest }} + {{ '{:e}'.format(sample.scale) }}
        ))
      when {{ attribute.is_present }} then -2
    end
{%- endmacro %}
