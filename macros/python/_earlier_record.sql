{# What a verdict needs of the batches before `since`, in rows that do not grow with the history: each marker that they
   list and later batches list again, and the sizes of the build's first batch and of those from `sizes_from` on. #}
{% macro _earlier_record(counts, version, build_id, since, sizes_from) -%}
  {%- set since, sql = quartiles._timestamp(since), quartiles._dialect() -%}
  {%- set clusters = 'version = ' ~ version ~ " and kind = 'cluster' and group_key = 'all'" -%}
with sizes as (
  select batch, group_key, revision, max(row_count) as row_count, min(batch) over () as first_batch
  from {{ counts }}
  where build_id = {{ quartiles._string(build_id) }} and kind = 'batch' and slice_column is null and batch < {{ since }}
  group by batch, group_key, revision
),

recurring as (
  select distinct marker
  from {{ counts }}
  where {{ clusters }} and batch < {{ since }}
    and marker in (select marker from {{ counts }} where {{ clusters }} and batch >= {{ since }})
)

select
  cast('batch' as {{ sql.text }}) as kind, {{ quartiles._string(none) }} as marker,
  batch, group_key, revision, row_count
from sizes
where batch >= {{ quartiles._timestamp(sizes_from) }} or batch = first_batch
union all
select 'cluster', marker, null, null, null, null
from recurring
{%- endmacro %}
