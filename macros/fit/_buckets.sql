{# Ranking the groups of a large table. One scan counts each group's rows in buckets, which are narrow ranges of values.
   The counts show which buckets hold a quantile, and a second scan sorts the rows of those alone. That cannot miss. #}
{% macro _bucket_steps(search) %}
  {{- quartiles._bucket_counts_step(search) }}
  {{- quartiles._cut_bucket_steps(search) }}
  {{- quartiles._near_bucket_steps(search, quartiles._bucket(search)) }}
{%- endmacro %}

{# The same two scans serve the groups of `search`, and all their rows together, which are the search `pooled`. #}
{% macro _shared_bucket_steps(search, pooled) %}
  {%- set name, bucket = search.name, quartiles._bucket(search) -%}
  {%- set aliases = search.groups | map(attribute='alias') | join(', ') -%}
  {%- set groups = [] -%}
  {%- for group in search.groups -%}
    {%- do groups.append(dict(group, value='source.' ~ group.alias)) -%}
  {%- endfor -%}
  {%- set from_wanted_rows = {
    'source': name.format('wanted_rows') ~ ' as source', 'attribute': dict(search.attribute, value='source.low')} %}
  {{- quartiles._bucket_counts_step(search) }}
  {{- quartiles._cut_bucket_steps(search) }}

{{ pooled.name.format('bucket_counts') }} as (
  select bucket_number, min(low) as low, cast(sum(row_count) as {{ quartiles._dialect().bigint }}) as row_count
  from {{ name.format('bucket_counts') }}
  group by 1
),
  {{- quartiles._cut_bucket_steps(pooled) }}

{{ name.format('all_cut_buckets') }} as (
  select {{ aliases }}, bucket_number
  from {{ name.format('cut_buckets') }}
  union all
  select {{ aliases }}, bucket_number
  from {{ name.format('bucket_counts') }}
  where bucket_number in (select bucket_number from {{ pooled.name.format('cut_buckets') }})
),

{{ name.format('wanted_buckets') }} as (
  select distinct * from {{ name.format('all_cut_buckets') }}
),

{{ name.format('wanted_rows') }} as (
  select wanted.*, {{ search.attribute.value }} as low
  from {{ search.source }}
  inner join {{ name.format('wanted_buckets') }} as wanted
    on wanted.bucket_number = {{ bucket }}
    {%- for condition in quartiles._in_group(search.groups, 'wanted') %}
    and {{ condition }}
    {%- endfor %}
),
  {{- quartiles._near_bucket_steps(dict(search, groups=groups, **from_wanted_rows), 'source.bucket_number') }}
  {{- quartiles._near_bucket_steps(dict(pooled, **from_wanted_rows), 'source.bucket_number') }}
{%- endmacro %}

{% macro _bucket_counts_step(search) %}

{{ search.name.format('bucket_counts') }} as (
  select
    {%- for group in search.groups %}
    {{ group.value }} as {{ group.alias }},
    {%- endfor %}
    {{ quartiles._bucket(search) }} as bucket_number,
    min({{ quartiles._value_or_null(search.attribute) }}) as low,
    count(*) as row_count
  from {{ search.source }}
  group by {{ range(1, search.groups | length + 2) | join(', ') }}
),
{%- endmacro %}

{% macro _cut_bucket_steps(search) %}
  {%- set name = search.name %}
  {{- quartiles._ranks_step(name.format('bucket_ranks'), name.format('bucket_counts'), search.groups) }}

{{ name.format('cut_buckets') }} as (
  select distinct
    {%- for group in search.groups %}
    {{ group.alias }},
    {%- endfor %}
    bucket_number,
    rows_up_to - row_count as rows_below,
    high as value_beyond,
    value_rows,
    all_rows
  {{ quartiles._at_quantiles(name.format('bucket_ranks'), search.attribute) }}
),
{%- endmacro %}

{# From the rows in the buckets that hold a quantile to `neighbours`. `bucket` is SQL for a row's bucket. #}
{% macro _near_bucket_steps(search, bucket) %}
  {%- set groups, is_tied = search.groups, search.sample.is_tied %}

{{ search.name.format('near') }} as (
  select
    {%- for group in groups %}
    cut_buckets.{{ group.alias }},
    {%- endfor %}
    cut_buckets.rows_below, cut_buckets.value_beyond, cut_buckets.value_rows, cut_buckets.all_rows,
    {{ search.attribute.value }} as low{{ ',\n    count(*) as row_count' if is_tied }}
  from {{ search.source }}
  inner join {{ search.name.format('cut_buckets') }} as cut_buckets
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
   tail. No operation here can reverse the order of two values, however it rounds, so buckets never overlap.
   More buckets leave fewer rows to sort. The two costs balance when they grow as the square root of a group's rows. #}
{% macro _bucket(search) -%}
  {%- set attribute, sample = search.attribute, search.sample -%}
  {%- set above_lowest = quartiles._magnitude(attribute, attribute.value)
    ~ ' - ' ~ quartiles._magnitude(attribute, sample.lowest) -%}
    case
      when {{ attribute.value }} <= {{ sample.lowest }} then -1
      when {{ attribute.value }} <= {{ sample.highest }}
        then floor({{ '{:e}'.format(2 * search.rows ** 0.5 * sample.scale) }} / (
          {{ above_lowest }} + {{ '{:e}'.format(sample.scale) }}
        ))
      when {{ attribute.is_present }} then -2
    end
{%- endmacro %}
