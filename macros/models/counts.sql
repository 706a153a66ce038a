{# What the monitor reads, for each batch: its rows, a histogram for each pair of attributes, and its largest
   clusters. An event table's counts follow the current version. An entity table's are history, and are kept. #}
{% macro counts(definition, boundaries) -%}
  {%- set definition = quartiles._node(definition, is_history=not definition.get('time'), by_batch=true) -%}
  {%- set definition = quartiles._with_columns(definition) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- set build_id = quartiles._build_id(version, definition.monitor | dictsort | rejectattr(0, '==', 'false_alarm_rate') | list) -%}
  {%- set last = quartiles._last_build('batch', ['build_id', 'version']) -%}
  {%- if definition.time -%}
    {%- set period = quartiles._period_to_build(definition, build_id, last) -%}
{{ quartiles._replace_plan(period) }}
{{ quartiles._batch_counts(definition, quartiles._cuts(definition, boundaries, version), quartiles._batch(definition),
  quartiles._source(definition, period.since, period.until), build_id) }}
    {%- if version %}
-- How far this build looked: a later batch with no rows has not been counted, and is not known to be empty.
union all
select {{ version.number }}, null, 'all', 'build', null, null, null, null, null, null,
  {{ quartiles._timestamp(quartiles._complete_until(definition, quartiles._as_of())) }}, '{{ build_id }}'
    {%- endif -%}
  {%- else -%}
    {%- set batch = quartiles._entity_batch(version, last) -%}
    {#- The run of a recluster is counted under both versions, so that what the data did in it can still be judged. -#}
    {%- set previous = quartiles._previous_version(boundaries, version, last.version) if last and batch and last.batch < batch -%}
{{ quartiles._plan('replace', 'batch = ' ~ quartiles._timestamp(batch) ~ ' and version = ' ~ version.number) if batch and version else quartiles._plan('keep') }}
    {%- for counted in ([previous] if previous else []) + [version] %}
{{ 'union all' if not loop.first }}
select * from (
{{ quartiles._batch_counts(definition, quartiles._cuts(definition, boundaries, counted), quartiles._timestamp(batch),
  quartiles._source(definition), build_id) }}
) as counted
    {%- endfor -%}
  {%- endif -%}
{%- endmacro %}

{# An entity table's batch is the run's as-of. An earlier as-of has no state to count, and so no batch. #}
{% macro _entity_batch(version, last) %}
  {%- set as_of = quartiles._as_of() -%}
  {%- if last and as_of < last.batch -%}
    {{ return(last.batch if version and last.version != version.number else none) }}
  {%- endif -%}
  {{ return(as_of) }}
{% endmacro %}

{# How many of a batch's clusters are listed, so that the size of `counts` does not follow the rows. #}
{% macro _listed_clusters() %}
  {{ return(1200) }}
{% endmacro %}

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
  {%- set histogram = [] -%}
  {%- for band in range(widths | max) -%}
    {%- do histogram.extend(['cast(sum(case when other_band = ' ~ band ~ ' then row_count else 0 end) as ' ~ sql.text ~ ')', "' '"]) -%}
  {%- endfor -%}
with cells as (
  select version, batch, group_key, {{ bands | join(', ') }}, count(*) as row_count
  from (
    select
      {{ cuts.version }} as version, {{ batch }} as batch, {{ definition.group_key if monitor.by_group else "'all'" }} as group_key
      {%- for attribute in definition.attributes %},
      {{ quartiles._band(attribute, cuts.attributes[loop.index0]) }} as {{ bands[loop.index0] }}
      {%- endfor %}
    from {{ source }}
    {{ cuts.joins }}
  ) as banded
  group by version, batch, group_key, {{ bands | join(', ') }}
),

tallies as (
  select version, batch, {{ "coalesce(group_key, 'all')" if monitor.by_group else "'all'" }} as group_key, marker, {{ bands | join(', ') }}, sum(row_count) as row_count
  from (select *, {{ quartiles._concat(tokens) }} as marker from cells) as marked
  group by grouping sets (
    {{ sets | join(',\n    ') }}
  )
),

pairs as (
  select
    version, batch, group_key, marker, row_count,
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
    row_number() over (
      partition by version, batch, group_key, marker is null order by sum(row_count) desc, marker) as size_rank
  from pairs
  group by version, batch, group_key, marker, attribute_number, band, other_attribute_number
  {%- if not definition.time and cuts.version is number %}
  -- A run that finds no rows is a batch too.
  union all
  select {{ cuts.version }}, {{ batch }}, 'all', null, null, null, null, 0, null, 1
  from (select count(*) as row_count from (select 1 as one from {{ source }} limit 1) as first_row) as found
  where row_count = 0
  {%- endif %}
)

select
  version, batch, cast(group_key as {{ sql.text }}) as group_key,
  cast(case when marker is not null then 'cluster' when band is not null then 'pair' else 'batch' end as {{ sql.text }}) as kind,
  cast(marker as {{ sql.text }}) as marker, attribute_number, band, other_attribute_number, other_band_rows,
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
