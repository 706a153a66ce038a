{# Format 1 packed a pair's counts into text, and had no revisions. An entity table's rows are copied as revision 0, in
   one statement, so a second try finds the copy and adds nothing. An event table, which had a row of kind `build`, is
   simply counted again. The old rows stay as they are, and nothing reads them. #}
{% macro _copy_counts_of_format_1(relation) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set rows = sql.split_part.format(value="replace(other_band_rows, ' ', '.')", part='place + 1') -%}
insert into {{ relation }} (
  revision, build_id, version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
  other_band, row_count, complete_until
)
select 0, 'format1-0', copied.*
from (
  select
    version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
    cast(null as {{ sql.integer }}) as other_band, row_count, {{ quartiles._timestamp(none) }} as complete_until
  from {{ relation }}
  where kind in ('batch', 'cluster')
  union all
  select
    version, batch, group_key, kind, marker, attribute_number, band, other_attribute_number,
    place, cast(nullif({{ rows }}, '') as {{ sql.bigint }}), null
  from {{ relation }}
  cross join ({{ quartiles._inline_rows(['place'], range(52) | batch(1) | list) }}) as places
  where kind = 'pair' and {{ rows }} not in ('', '0')
  union all
  select version, null, 'all', 'build', null, null, null, null, null, null, batch
  from {{ relation }}
  where kind = 'batch' and group_key = 'all'
) as copied
where not exists (select 1 from {{ relation }} as stored where stored.kind = 'build')
{%- endmacro %}
