{# A row for each marker of `segments`. An entity table also lists those that have emptied under this version. #}
{% macro clusters(definition, boundaries) -%}
  {%- set sql, definition = quartiles._dialect(), quartiles._derived(definition) -%}
  {%- set has_record = not definition.time and definition.get('is_monitored', true) -%}
  {%- set tokens, labels = [], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- do tokens.append(sql.split_part.format(value='dotted_marker', part=loop.index + 1)) -%}
    {%- do labels.extend(['bin_' ~ loop.index ~ '.label', "'; '"]) -%}
  {%- endfor -%}
  {%- set dotted = namespace(marker='marker') -%}
  {%- for letter in (definition.attributes | map(attribute='tokens.0.0') | list + ['X']) | unique -%}
    {%- set dotted.marker = 'replace(' ~ dotted.marker ~ ", '" ~ letter ~ "', '." ~ letter ~ "')" -%}
  {%- endfor -%}
with sightings as (
  select
    marker,
    version,
    {{ 'batch' if definition.time else quartiles._timestamp(none) ~ ' as batch' }},
    count(*) as batch_rows,
    count(*) as row_count
  from {{ quartiles._whole(ref(definition.name ~ '_segments')) }}
  group by marker, version{{ ', batch' if definition.time }}
  {%- if has_record %}
  union all
  select marker, version, batch, row_count as batch_rows, 0 as row_count
  from {{ quartiles._whole(ref(definition.name ~ '_counts')) }}
  where kind = 'cluster' and group_key = 'all'
    and version = (select max(version) from {{ quartiles._whole(boundaries) }})
  {%- endif %}
),

dated_sightings as (
  select *, min(batch) over (partition by marker, version) as first_batch
  from sightings
),

totals as (
  select
    marker,
    version,
    {{ dotted.marker }} as dotted_marker,
    cast(sum(row_count) as {{ sql.bigint }}) as row_count,
    cast(sum(row_count) as {{ sql.double }}) / nullif(sum(sum(row_count)) over (), 0) as share_of_rows,
    min(batch) as first_batch,
    max(batch) as last_batch,
    max(case when batch = first_batch then batch_rows end) as first_rows
  from dated_sightings
  group by marker, version
),
  {{- quartiles._version_bin_steps(definition, quartiles._whole(boundaries)) }}

select
  marker,
  version,
  {{ quartiles._concat(labels[:-1]) }} as label,
  row_count,
  share_of_rows,
  row_count > 0 and share_of_rows < {{ definition.rare_share }} as is_rare,
  first_batch,
  last_batch,
  first_rows
  {%- for attribute in definition.attributes %},
  {{ tokens[loop.index0] }} as {{ quartiles._bin_column(attribute) }}
  {%- endfor %}
from totals
  {%- for token in tokens %}
left join version_bins as bin_{{ loop.index }}
  on bin_{{ loop.index }}.attribute_number = {{ loop.index }} and bin_{{ loop.index }}.token = {{ token }}
  {%- endfor %}
{%- endmacro %}
