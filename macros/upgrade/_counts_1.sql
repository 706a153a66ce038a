{# Format 1 packed a pair's counts into text, and had no revisions. Its rows are copied as revision 0, in one statement,
   so a second try finds the copy and adds nothing. Its counts of rows beyond the fences are copied too. #}
{% macro _copy_counts_of_format_1(relation) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set places = range(52) | batch(1) | list -%}
  {%- set pair = sql.split_part.format(value="replace(other_band_rows, ' ', '.')", part='place + 1') -%}
  {%- set fence = sql.split_part.format(value="replace(fenced_rows, ' ', '.')", part='place + 1') -%}
insert into {{ relation }} (
  revision, build_id, version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
  other_band, row_count, counted_from, complete_until
)
select 0, 'format1-0', copied.*
from (
  select
    version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
    cast(null as {{ sql.integer }}) as other_band, row_count,
    {{ quartiles._timestamp(none) }} as counted_from, {{ quartiles._timestamp(none) }} as complete_until
  from {{ relation }}
  where kind in ('batch', 'cluster')
  union all
  select
    version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
    place, cast(nullif({{ pair }}, '') as {{ sql.bigint }}), null, null
  from {{ relation }}
  cross join ({{ quartiles._inline_rows(['place'], places) }}) as places
  where kind = 'pair' and {{ pair }} not in ('', '0')
  union all
  select
    version, batch, group_key, case when mod(place, 2) = 0 then 'far_below' else 'far_above' end, marker,
    cast(floor(place / 2.0) as {{ sql.integer }}) + 1, null, null,
    null, cast(nullif({{ fence }}, '') as {{ sql.bigint }}), null, null
  from {{ relation }}
  cross join ({{ quartiles._inline_rows(['place'], places) }}) as places
  where kind = 'batch' and {{ fence }} not in ('', '0')
  union all
  -- An event table had one row of kind `build`. An entity table now has one for each batch.
  select version, null, 'all', 'build', null, null, null, null, null, null, first_batch, coalesce(complete_until, batch)
  from {{ relation }}
  cross join (
    select min(batch) as first_batch, count(case when kind = 'build' then 1 end) as builds from {{ relation }}
  ) as extent
  where kind = 'build' or (builds = 0 and kind = 'batch' and group_key = 'all')
) as copied
where not exists (select 1 from {{ relation }} as stored where stored.revision is not null)
{%- endmacro %}
