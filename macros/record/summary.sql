{# The columns of a batch's summary. `kind` says what a row counts:
     batch      all rows, or with `slice_column` one slice's
     repeated   those of them that have an identical twin
     pair       the rows in `band` of one attribute and `other_band` of another
     cluster    the rows of `marker`
     missing, zero, negative, low, high, far_below, far_above
                the rows of the batch or slice whose attribute is so
     less       the rows whose attribute is below the other attribute
     moments    the scores of an attribute, or their differences from the other attribute's, over distinct rows
   A count of 0 has no row, and so an empty batch has none at all. The row of a whole batch has a `checksum`, which
   changes when any of the batch's values, slices or groups does. #}
{% macro _summary_columns() %}
  {%- set sql = quartiles._dialect() -%}
  {{ return({
    'version': sql.integer, 'batch': sql.timestamp, 'group_key': sql.text, 'kind': sql.text,
    'slice_column': sql.text, 'slice_value': sql.text, 'marker': sql.text,
    'attribute_number': sql.integer, 'band': sql.integer,
    'other_attribute_number': sql.integer, 'other_band': sql.integer,
    'row_count': sql.bigint, 'distinct_rows': sql.bigint, 'checksum': sql.bigint,
    'score_sum': sql.double, 'score_squares': sql.double, 'score_min': sql.double, 'score_max': sql.double,
  }) }}
{% endmacro %}

{# How much a batch lists, so that the size of the record does not follow the rows. core/record.py has the same. #}
{% macro _summary_limits() %}
  {{ return({'clusters': 1200, 'slices': 100, 'measured_slices': 30, 'paired_attributes': 12}) }}
{% endmacro %}

{# How many earlier batches have figures that count towards a verdict. `Policy.history` is the same. #}
{% macro _history_batches(definition) %}
  {{ return(840 if definition.every == 'hour' else 147) }}
{% endmacro %}

{# Named steps, to follow `with`, that summarize the batches of `source` under `cuts`. The last is called `name`, and
   has the columns of `_summary_columns`. `batch` is SQL for a row's batch. The source is read once. #}
{% macro _summary_steps(definition, cuts, batch, source, name='summaries') -%}
{{ quartiles._summary_cells(definition, cuts, batch, source, name) }},

{{ quartiles._summary_regions(definition, name) }},

{{ quartiles._summary_scopes(definition, name) }},

{{ name }} as (
  {%- set present = {
    'regions': ['marker', 'band', 'other_band'],
    'figures': ['slice_column', 'slice_value', 'checksum', 'score_sum', 'score_squares', 'score_min', 'score_max'],
  } -%}
  {%- for step, other in [('regions', 'figures'), ('figures', 'regions')] %}
  {{- '\n  union all' if not loop.first }}
  select
    {%- for column, type in quartiles._summary_columns().items() %}
    cast({{ 'null' if column in present[other] else column }} as {{ type }}) as {{ column }}{{ ',' if not loop.last }}
    {%- endfor %}
  from {{ name }}_{{ step }}
  where {{ quartiles._is_listed_cluster(definition) if step == 'regions' else 'row_count > 0' }}
  {%- endfor %}
)
{%- endmacro %}

{% macro _is_listed_cluster(definition) -%}
  {%- set monitor = definition.monitor -%}
  {%- if monitor.get('every_new_cluster') or monitor.get('every_rare_cluster') -%}
    true
  {%- else -%}
    marker is null or size_rank <= {{ quartiles._summary_limits().clusters }}
    {%- for watch in monitor.get('watch', []) %}
    or {{ quartiles._marker_matches('marker', quartiles._allowed_tokens(definition, watch.pattern)) }}
    {%- endfor -%}
  {%- endif -%}
{%- endmacro %}

{# The cells added up for each marker and each pair of bands. Redshift takes 64 grouping sets at a time. #}
{% macro _summary_regions(definition, name) -%}
  {%- set by_group, integer = definition.monitor.get('by_group'), quartiles._dialect().integer -%}
  {%- set bands, tokens, parts, sets = [], [], [['marker']], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set band = 'band_' ~ attribute.number -%}
    {%- for other in bands or ([band] if loop.length == 1 else []) -%}
      {%- do parts.append([other, band] | unique | list) -%}
    {%- endfor -%}
    {%- do bands.append(band) -%}
    {%- do tokens.append(quartiles._band_token(attribute, band)) -%}
  {%- endfor -%}
  {%- for scope in [[], ['own_group']] if by_group or not scope -%}
    {%- for part in parts -%}
      {%- do sets.append(['version', 'batch'] + scope + part) -%}
    {%- endfor -%}
  {%- endfor -%}
{{ name }}_marked as (
  select
    version, batch, {{ 'own_group, ' if by_group }}{{ bands | join(', ') }}, row_count, distinct_rows,
    {{ quartiles._concat(tokens) }} as marker
  from {{ name }}_cells
),

{{ name }}_tallies as (
  {%- for some in sets | batch(64) %}
    {%- set used = some | sum(start=[]) %}
  {{- '\n  union all' if not loop.first }}
  select
    version, batch,
    {{ "coalesce(own_group, 'all')" if 'own_group' in used else quartiles._all_groups() }} as group_key,
    {{ 'marker' if 'marker' in used else quartiles._string(none) ~ ' as marker' }},
    {%- for band in bands %}
    {{ 'cast(null as ' ~ integer ~ ') as ' if band not in used }}{{ band }},
    {%- endfor %}
    sum(row_count) as row_count, sum(distinct_rows) as distinct_rows
  from {{ name }}_marked
  group by grouping sets (
    {%- for set in some %}
    ({{ set | join(', ') }}){{ ',' if not loop.last }}
    {%- endfor %}
  )
  {%- endfor %}
),

{{ name }}_regions as (
  select
    version, batch, group_key, marker, row_count, distinct_rows,
    case when marker is null then 'pair' else 'cluster' end as kind,
    {%- for prefix, order in [('', bands), ('other_', bands[::-1])] %}
    case
      {%- for band in order %}
      when {{ band }} is not null then {{ band[5:] }}
      {%- endfor %}
    end as {{ prefix }}attribute_number,
    coalesce({{ order | join(', ') }}, null) as {{ prefix }}band,
    {%- endfor %}
    row_number() over (
      partition by version, batch, group_key, marker is null order by row_count desc, marker asc
    ) as size_rank
  from {{ name }}_tallies
)
{%- endmacro %}
