{# Named steps that count the batches of one version. The last, `<name>_compared`, has the summaries' columns and
   `is_changed`. A batch that the record holds, and that has lost all its rows, gets one row that says so. #}
{% macro _count_steps(definition, boundaries, count, name) -%}
  {%- set cuts = quartiles._cuts(definition, quartiles._whole(boundaries), count.version) -%}
  {%- set batch = quartiles._batch(definition) if definition.time else quartiles._timestamp(count.until) -%}
  {%- set source = quartiles._source(definition, count.since, count.until) -%}
{{ quartiles._summary_steps(definition, cuts, batch, source, name) }},
  {%- if count.is_first %}

{{ name }}_compared as (
  select *, 1 as is_changed
  from {{ name }}
)
  {%- else %}

{{ name }}_recorded as (
  select batch, row_count, checksum, row_number() over (partition by batch order by revision desc) as recency
  from {{ this }}
  where build_id = {{ quartiles._string(count.build_id) }}
    and kind = 'batch' and group_key = 'all' and slice_column is null
    and batch >= {{ quartiles._timestamp(count.since) }}
    {%- if definition.time %}
    and batch < {{ quartiles._timestamp(count.until) }}
    {%- endif %}
),

{{ name }}_both as (
  select *, 1 as is_fresh, checksum as fresh_checksum, cast(null as {{ quartiles._dialect().bigint }}) as old_checksum
  from {{ name }}
  union all
  select
    {{ quartiles._summary_row({
      'version': count.version.number, 'batch': 'batch' if definition.time else batch,
      'group_key': "'all'", 'kind': "'batch'", 'row_count': 0, 'distinct_rows': 0}) }},
    0 as is_fresh,
    null as fresh_checksum,
    checksum as old_checksum
  from {{ name }}_recorded
  where recency = 1 and row_count > 0
),

{{ name }}_matched as (
  select
    *,
    max(is_fresh) over (partition by batch) as has_rows,
    case
      when max(fresh_checksum) over (partition by batch) = max(old_checksum) over (partition by batch) then 0
      else 1
    end as is_changed
  from {{ name }}_both
),

{{ name }}_compared as (
  select *
  from {{ name }}_matched
  where is_fresh = has_rows
)
  {%- endif -%}
{%- endmacro %}

{# The columns of a summary, as a select list: the SQL in `given`, and null for the rest. #}
{% macro _summary_row(given) %}
  {%- set values = [] -%}
  {%- for name, type in quartiles._summary_columns().items() -%}
    {%- do values.append('cast(' ~ given.get(name, 'null') ~ ' as ' ~ type ~ ') as ' ~ name) -%}
  {%- endfor -%}
  {{ return(values | join(',\n    ')) }}
{% endmacro %}

{# Named steps that end in `source_size`: the rows of an event table that lie in no later batch than the last complete
   one. The whole table is asked only for its size, which most engines know without reading it. An entity table's
   summary holds its size already. #}
{% macro _source_size_steps(definition, until) -%}
  {%- if definition.time -%}
whole_source as (
  select count(*) as all_rows
  from {{ quartiles._source(definition) }}
),

later_batches as (
  select count(*) as later_rows
  from {{ quartiles._source(definition, until) }}
),

source_size as (
  select all_rows - later_rows as row_count
  from whole_source
  cross join later_batches
)
  {%- else -%}
source_size as (
  select 0 as row_count
)
  {%- endif -%}
{%- endmacro %}

{# 1 for the rows of `counts` to read, and else 0. Each of `steps` is a last batch, and the highest revision that is
   wanted of the batches up to it. Later batches, and revisions after `always_after`, are all wanted. #}
{% macro _is_wanted_revision(steps, always_after) -%}
case when revision > {{ always_after }} or revision <= {{ quartiles._highest_revision(steps) }} then 1 else 0 end
{%- endmacro %}

{# A binary search, since each run of the history can have left a step. #}
{% macro _highest_revision(steps, later='revision') -%}
  {%- set middle = steps | length // 2 -%}
  {%- if steps -%}
case
  when batch <= {{ quartiles._timestamp(steps[middle][0]) }}
  then {{ quartiles._highest_revision(steps[:middle], steps[middle][1]) }}
  else {{ quartiles._highest_revision(steps[middle + 1:], later) }}
end
  {%- else -%}
    {{ later }}
  {%- endif -%}
{%- endmacro %}
