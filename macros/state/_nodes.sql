{# The start of every stateful model: configure the node, and return the checked definition with its columns. #}
{% macro _node(given, materialized='quartiles_state', is_history=false, by_batch=false) %}
  {%- set definition = quartiles._definition(given) -%}
  {{ config(materialized=materialized, tags=['quartiles_' ~ definition.name],
    **(quartiles._dialect().batch_index if by_batch and definition.time else {})) }}
  {%- if execute and not quartiles._in_unit_test() -%}
    {%- if is_history and not quartiles._keeps_state() -%}
      {%- do quartiles._refuse(this.identifier ~ ' holds history, which another materialization would erase. Remove its `materialized` config') -%}
    {%- elif definition.relation is string or definition.relation.is_cte -%}
      {%- do quartiles._refuse("the 'relation' of " ~ definition.name ~ ' must be the ref() or source() of a table or view, not text or an ephemeral model') -%}
    {%- endif -%}
  {%- endif -%}
  {{ return(definition) }}
{% endmacro %}

{% macro _in_unit_test() %}
  {{ return(model.resource_type == 'unit_test') }}
{% endmacro %}

{% macro _is_building() %}
  {{ return(execute and flags.WHICH in ['run', 'build', 'retry'] and not flags.EMPTY and not quartiles._in_unit_test()) }}
{% endmacro %}

{% macro _keeps_state() %}
  {{ return(config.get('materialized') == 'quartiles_state') }}
{% endmacro %}

{% macro _is_readable(relation) %}
  {{ return(execute and not quartiles._in_unit_test() and relation is not string and load_relation(relation) is not none) }}
{% endmacro %}

{# What the last build left in this model: its latest batch, and `others` (SQL by name) from a row of that batch. #}
{% macro _last_build(batch_column, others) %}
  {%- if not quartiles._keeps_state() or not quartiles._is_readable(this) -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set present = adapter.get_columns_in_relation(this) | map(attribute='name') | map('lower') | list -%}
  {%- if ([batch_column] + others) | reject('in', present) | list -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set as_text = quartiles._dialect().timestamp_text -%}
  {%- set batch = quartiles._parse_time(
    run_query('select ' ~ as_text.format(value='max(' ~ batch_column ~ ')') ~ ' from ' ~ this)[0][0]) -%}
  {%- if batch is none -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set query -%}
    select {% for name in others %}{{ as_text.format(value=name) if name.endswith('_until') else name }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ this }} where {{ batch_column }} = {{ quartiles._timestamp(batch) }} order by version desc limit 1
  {%- endset -%}
  {{ return(dict(zip(others, run_query(query)[0]), batch=batch)) }}
{% endmacro %}

{# The period of an event table that this build reads, and its plan. A change of `build_id` forces a rebuild.
   An as-of before what is built changes nothing, and a rebuild never reaches less far than the table did. #}
{% macro _period_to_build(definition, build_id, last) %}
  {%- set as_of = quartiles._as_of() -%}
  {%- set is_behind = last and as_of <= last.batch -%}
  {%- set until = quartiles._batch_start(definition, last.batch, 1) if is_behind else as_of -%}
  {%- if not last or last.build_id != build_id or flags.FULL_REFRESH -%}
    {{ return({'action': 'rebuild', 'since': none, 'until': until}) }}
  {%- endif -%}
  {{ return({
    'action': 'keep' if is_behind else 'replace',
    'since': quartiles._batch_start(definition, last.batch, -definition.lookback),
    'until': until}) }}
{% endmacro %}

{% macro _replace_plan(period) %}
  {{ return(quartiles._plan(period.action,
    'batch >= ' ~ quartiles._timestamp(period.since) ~ ' or batch is null' if period.action == 'replace' else '')) }}
{% endmacro %}

{% macro _build_id(version, shape) %}
  {{ return(local_md5((version.number ~ version.fingerprint if version else '') ~ shape)[:8]) }}
{% endmacro %}
