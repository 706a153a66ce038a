{# What `quartiles backfill` runs. It collects the past in the scratch table `past`, and changes `moves` only once. #}

{# The first recorded run, and the version that the past is tagged with: the first of the present attributes. #}
{% macro _backfill_plan(given, boundaries, moves) %}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set alike = quartiles._first_alike_build(definition, boundaries, moves) -%}
  {%- if not alike -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set query -%}
    select version, {{ quartiles._dialect().timestamp_text.format(value='batch') }} as batch_text
    from {{ moves }}
    order by batch, version
    limit 1
  {%- endset -%}
  {%- set first_version, first_batch = run_query(query)[0] -%}
  {{ return({
    'definition': definition, 'boundaries': boundaries, 'moves': moves,
    'version': quartiles._stored_version(boundaries, alike.version),
    'first_version': first_version | int, 'first_batch': quartiles._parse_time(first_batch),
  }) }}
{% endmacro %}

{# A statement that adds to `past` the moves of a run at `batch`, in which the source was `source`. #}
{% macro _backfill_step(plan, past, source, batch, is_first) %}
  {%- set definition = dict(plan.definition, relation=source) -%}
  {%- do quartiles._check_key(definition) -%}
  {%- set query -%}
with this_run as (select {{ quartiles._timestamp(batch) }} as batch, false as is_new_version),

tagged as (
{{ quartiles._tagged_entities(definition, plan.boundaries, plan.version) }}
),

{{ quartiles._move_steps(past, plan.version.number) }}

select * from new_moves
{{ 'union all ' ~ quartiles._version_mark(plan.version.number) if is_first }}
  {%- endset -%}
  {{ return(quartiles._insert(past, 'moves', query)) }}
{% endmacro %}

{# The transactions that put the past before the recorded moves. In the first recorded run everybody had arrived;
   those rows give way to what really changed since the last date of the past. #}
{% macro _backfill_finish(plan, past) %}
  {%- set batch, is_same_version = quartiles._timestamp(plan.first_batch), plan.first_version == plan.version.number -%}
  {%- set first_run -%}
with this_run as (select {{ batch }} as batch, {{ 'false' if is_same_version else 'true' }} as is_new_version),

tagged as (
  select
    entity_key, marker,
    {{ quartiles._segment_of_marker(plan.definition, 'marker') ~ ' as ' if is_same_version }}segment
  from {{ plan.moves }}
  where batch = {{ batch }} and move_number = 1
),

{{ quartiles._move_steps(past, plan.first_version) }}

select * from new_moves
  {%- endset -%}
  {%- set columns = quartiles._table('moves').stored | reject('==', 'move_number') | join(', ') -%}
  {%- set later_runs -%}
    {{ quartiles._lock(plan.moves) }}
    insert into {{ past }} (move_number, {{ columns }})
    select move_number + 1000000000, {{ columns }}
    from {{ plan.moves }}
    where batch > {{ batch }} or move_number > 1 or (move_number = 0 and version <> {{ plan.version.number }})
  {%- endset -%}

  {%- set renumbered = [] -%}
  {%- for name in quartiles._column_names(plan.moves) -%}
    {%- do renumbered.append(name if name != 'move_number' else 'case when entity_key is null then 0 '
      ~ 'else row_number() over (partition by entity_key order by move_number) end as move_number') -%}
  {%- endfor -%}
  {%- set overwrite = adapter.dispatch('_overwrite_rows', 'quartiles')(
    plan.moves, 'select ' ~ renumbered | join(', ') ~ ' from ' ~ past) -%}
  {{ return([quartiles._insert(past, 'moves', first_run)]
    + ([later_runs ~ ';\n' ~ overwrite] if quartiles._lock(plan.moves) else [later_runs, overwrite])) }}
{% endmacro %}
