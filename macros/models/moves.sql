{# An entity table's history: a row each time an entity changes its cluster or its segment.

   At a recluster each entity is first tagged under the old version, which shows what the data did, and then under the
   new one. A row with no key marks each version's first build, since a version may move nobody. #}
{% macro moves(definition, boundaries) -%}
  {%- set definition = quartiles._with_columns(quartiles._history(definition, 'moves')) -%}
  {%- if definition.time or not definition.key -%}
    {%- do quartiles._refuse("moves are kept for entity tables: the definition needs a 'key' and no 'time'") -%}
  {%- endif -%}
  {%- set boundaries = quartiles._whole(boundaries) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- if not version -%}
    {{ return(quartiles._no_rows('moves')) }}
  {%- endif -%}
  {%- set may_be_behind = quartiles._is_readable(this) and not quartiles._is_unchanged() -%}
  {%- set last = run_query('select max(version) from ' ~ this)[0][0] if may_be_behind else none -%}
  {%- set previous = quartiles._previous_version(boundaries, version, last) -%}
  {%- do quartiles._check_key(definition) if quartiles._is_building() -%}
  {%- do quartiles._name_earlier_moves(definition, boundaries) if last and quartiles._is_building() -%}
  {%- set as_of = quartiles._timestamp(quartiles._as_of()) -%}

with last_run as (
  select
    coalesce(max(version), 0) as last_version,
    coalesce(max(batch), {{ as_of }}) as last_batch
  from {{ this }}
),

-- An earlier as-of, or a run that another has overtaken, has nothing to record.
this_run as (
  select greatest(last_batch, {{ as_of }}) as batch, last_version < {{ version.number }} as is_new_version
  from last_run
  where last_version < {{ version.number }} or (last_version = {{ version.number }} and last_batch <= {{ as_of }})
),

tagged as (
{{ quartiles._tagged_entities(definition, boundaries, version, previous) }}
),

{{ quartiles._move_steps(this, version.number, previous.number if previous else none) }}

select * from new_moves
union all
{{ quartiles._version_mark(version.number) }}
where is_new_version
{%- endmacro %}

{% macro _moves_table() %}
  {{ return({'format': 2, 'key': ['entity_key', 'move_number'], 'columns': {
    'entity_key': 'text', 'move_number': 'bigint', 'batch': 'timestamp', 'version': 'integer', 'cause': 'text',
    'from_marker': 'text', 'marker': 'text', 'from_segment': 'text', 'segment': 'text',
  }}) }}
{% endmacro %}
