{# How many of a batch's clusters are listed, so that the size of `counts` does not follow the rows. #}
{% macro _listed_clusters() %}
  {{ return(1200) }}
{% endmacro %}

{# The rows of `counts` for the rows of `source`, from one scan. #}
{% macro _batch_counts(definition, cuts, batch, source, build_id) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set monitor = definition.monitor -%}
  {%- set bands, tokens, widths, sets = [], [], [], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- do bands.append('band_' ~ attribute.number) -%}
    {%- do tokens.append(quartiles._band_token(attribute, bands[-1])) -%}
    {%- do widths.append(attribute.bins + 5 if attribute.bins else attribute.max_levels + 2) -%}
  {%- endfor -%}
  {%- for scope in ['version, batch'] + (['version, batch, group_key'] if monitor.by_group else []) -%}
    {%- do sets.extend(['(' ~ scope ~ ')', '(' ~ scope ~ ', marker)']) -%}
    {%- for band in bands -%}
      {%- for other in bands[loop.index:] -%}
        {%- do sets.append('(' ~ scope ~ ', ' ~ band ~ ', ' ~ other ~ ')') -%}
      {%- endfor -%}
      {%- do sets.append('(' ~ scope ~ ', ' ~ band ~ ')') if loop.length == 1 -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- set sides, fenced = [], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set box, value = cuts.attributes[loop.index0].box, quartiles._magnitude(attribute, attribute.value) -%}
    {%- for side, condition in [('below_', value ~ ' < ' ~ box.fence_low), ('above_', value ~ ' > ' ~ box.fence_high)] -%}
      {%- do sides.append((side ~ attribute.number, condition ~ ' and ' ~ attribute.is_present)) if attribute.bins -%}
      {%- do fenced.extend(['cast(sum(' ~ side ~ attribute.number ~ ') as ' ~ sql.text ~ ')' if attribute.bins else "'0'", "' '"]) -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- set summed -%}
    {%- for name, _ in sides %}, sum({{ name }}) as {{ name }}{% endfor -%}
  {%- endset -%}
  {%- set histogram = [] -%}
  {%- for band in range(widths | max) -%}
    {%- do histogram.extend(['cast(sum(case when other_band = ' ~ band ~ ' then row_count else 0 end) as ' ~ sql.text ~ ')', "' '"]) -%}
  {%- endfor -%}
with cells as (
  select version, batch, group_key, {{ bands | join(', ') }}, count(*) as row_count{{ summed }}
  from (
    select
      {{ cuts.version }} as version, {{ batch }} as batch, {{ definition.group_key if monitor.by_group else "'all'" }} as group_key
      {%- for attribute in definition.attributes %},
      {{ quartiles._band(attribute, cuts.attributes[loop.index0]) }} as {{ bands[loop.index0] }}
      {%- endfor %}
      {%- for name, condition in sides %},
      case when {{ condition }} then 1 else 0 end as {{ name }}
      {%- endfor %}
    from {{ source }}
    {{ cuts.joins }}
  ) as banded
  group by version, batch, group_key, {{ bands | join(', ') }}
),

tallies as (
  select version, batch, {{ "coalesce(group_key, 'all')" if monitor.by_group else "'all'" }} as group_key, marker, {{ bands | join(', ') }}, sum(row_count) as row_count{{ summed }}
  from (select *, {{ quartiles._concat(tokens) }} as marker from cells) as marked
  group by grouping sets (
    {{ sets | join(',\n    ') }}
  )
),

pairs as (
  select
    version, batch, group_key, marker, row_count,{% for name, _ in sides %} {{ name }},{% endfor %}
    {%- for prefix, order in [('', bands), ('other_', bands[::-1])] %}
    case{% for band in order %} when {{ band }} is not null then {{ band[5:] }}{% endfor %} end as {{ prefix }}attribute_number,
    coalesce({{ order | join(', ') }}, null) as {{ prefix }}band{{ ',' if loop.first }}
    {%- endfor %}
  from tallies
),

packed as (
  select
    version, batch, group_key, marker, attribute_number, band, other_attribute_number, sum(row_count) as row_count,
    case when band is not null then {{ quartiles._concat(histogram[:-1]) }} end as other_band_rows,
    case when band is null and marker is null then {{ quartiles._concat(fenced[:-1]) }} end as fenced_rows,
    row_number() over (
      partition by version, batch, group_key, marker is null order by sum(row_count) desc, marker) as size_rank
  from pairs
  group by version, batch, group_key, marker, attribute_number, band, other_attribute_number
  {%- if not definition.time and cuts.version is number %}
  -- A run that finds no rows is a batch too.
  union all
  select {{ cuts.version }}, {{ batch }}, 'all', null, null, null, null, 0, null, null, 1
  from (select count(*) as row_count from (select 1 as one from {{ source }} limit 1) as first_row) as found
  where row_count = 0
  {%- endif %}
)

select
  version, batch, cast(group_key as {{ sql.text }}) as group_key,
  cast(case when marker is not null then 'cluster' when band is not null then 'pair' else 'batch' end as {{ sql.text }}) as kind,
  cast(marker as {{ sql.text }}) as marker, attribute_number, band, other_attribute_number, other_band_rows,
  cast(fenced_rows as {{ sql.text }}) as fenced_rows,
  cast(row_count as {{ sql.bigint }}) as row_count, {{ quartiles._timestamp(none) }} as complete_until,
  cast('{{ build_id }}' as {{ sql.text }}) as build_id
from packed
  {%- if not (monitor.every_new_cluster or monitor.every_rare_cluster) %}
where marker is null or size_rank <= {{ quartiles._listed_clusters() }}
    {%- for watch in monitor.get('watch', []) %}
  or {{ quartiles._marker_matches('marker', quartiles._allowed_tokens(definition, watch.pattern)) }}
    {%- endfor %}
  {%- endif %}
{%- endmacro %}
