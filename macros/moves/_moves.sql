{# Each entity's marker and segment under `version`, and with the prefix `old_` under `previous`, if there is one. #}
{% macro _tagged_entities(definition, boundaries, version, previous=none) -%}
  {%- set joins = [] -%}
{{ '  ' }}select
    {{ definition.key_column.text }} as entity_key
  {%- for prefix, each in [('old_', previous), ('', version)] if each %}
    {%- set cuts = quartiles._cuts(definition, boundaries, each, alias=prefix ~ 'cuts') -%}
    {%- set tokens = quartiles._tokens(definition, cuts) -%}
    {%- set segment = quartiles._segment(definition, tokens) if definition.segments else quartiles._string(none) -%}
    {%- do joins.append(cuts.joins) %},
    {{ quartiles._concat(tokens) }} as {{ prefix }}marker,
    {{ segment }} as {{ prefix }}segment
  {%- endfor %}
  from {{ quartiles._source(definition) }}
  {%- for join in joins if join %}
  {{ join }}
  {%- endfor %}
{%- endmacro %}

{# The steps from `this_run` and `tagged` to `new_moves`: what differs from each entity's last row in `history`. #}
{% macro _move_steps(history, version, previous=none) -%}
numbered as (
  select *, row_number() over (partition by entity_key order by move_number desc) as recency
  from {{ history }}
  where entity_key is not null
),

known as (
  select entity_key, move_number, marker, segment from numbered
  where recency = 1
),

compared as (
  select
    coalesce(tagged.entity_key, known.entity_key) as entity_key,
    coalesce(known.move_number, 0) as moves_before,
    batch,
    is_new_version,
  {%- for name in ['marker', 'segment'] %}
    {%- if previous %}
    known.{{ name }} as known_{{ name }},
    case
      when is_new_version and known.marker is not null and tagged.marker is not null then tagged.old_{{ name }}
      else known.{{ name }}
    end as from_{{ name }},
    {%- else %}
    known.{{ name }} as from_{{ name }},
    {%- endif %}
    tagged.{{ name }}{{ ',' if loop.first }}
  {%- endfor %}
  from tagged
  full join known on tagged.entity_key = known.entity_key
  cross join this_run
),

steps as (
  select
    entity_key, moves_before, batch, is_new_version, {{ version }} as version,
    from_marker, marker, from_segment, segment
  from compared
  {%- if previous %}
  union all
  select
    entity_key, moves_before, batch, false, {{ previous }},
    known_marker, from_marker, known_segment, from_segment
  from compared
  {%- endif %}
),

new_moves as (
  select
    entity_key,
    moves_before + row_number() over (partition by entity_key order by version) as move_number,
    batch,
    version,
    case
      when from_marker is null then 'arrived'
      when marker is null then 'left'
      when marker = from_marker then 'redefined'
      when is_new_version then '{{ 'recluster' if previous else 'redefined' }}'
      else 'data'
    end as cause,
    from_marker, marker, from_segment, segment
  from steps
  where coalesce(from_marker, '') <> coalesce(marker, '') or coalesce(from_segment, '') <> coalesce(segment, '')
)
{%- endmacro %}

{# The row with no key that marks a version's first build. #}
{% macro _version_mark(version) -%}
select null, 0, batch, {{ version }}, 'version', null, null, null, null
from this_run
{%- endmacro %}

{% macro _check_key(definition) %}
  {%- set query -%}
    select count(*) as row_count, count(distinct {{ definition.key_column.value }}) as key_count
    from {{ quartiles._source(definition) }}
  {%- endset -%}
  {%- set rows, keys = run_query(query)[0] -%}
  {%- if rows != keys -%}
    {%- do quartiles._refuse(
      "the key '" ~ quartiles._as_list(definition.key) | join(', ') ~ "' is null or repeated in " ~ (rows - keys)
      ~ ' of ' ~ rows ~ ' rows. An entity table needs one row for each key; '
      ~ "for a table of events, give a 'time' column") -%}
  {%- endif -%}
{% endmacro %}
