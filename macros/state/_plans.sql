{# Builds a model as the plan on its first line says (see `_plan`). dbt's own incremental materialization cannot
   delete a batch whose rows vanished, rebuild when the version changes, or leave history alone under `--empty`. #}
{% materialization quartiles_state, default %}
  {%- set plan = modules.re.search('-- quartiles: ([a-z]+) ?(.*)', sql) -%}
  {%- set action = 'keep' if flags.EMPTY else plan.group(1) -%}
  {%- set dialect = quartiles._dialect() -%}
  {%- set relation = load_cached_relation(this) -%}

  {%- if relation is none or action == 'rebuild' or (action == 'rewrite' and dialect.can_rewrite) -%}
    {{ return((dbt.get('materialization_table_' ~ adapter.type()) or dbt.materialization_table_default)()) }}
  {%- endif -%}

  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}

  {%- if action == 'keep' -%}
    {% call statement('main') %}select 1 as kept{% endcall %}
  {%- elif action == 'append' or (action == 'replace' and dialect.can_delete) -%}
    {%- if action == 'replace' -%}
      {% call statement('delete') %}delete from {{ relation }} where {{ plan.group(2) }}{% endcall %}
    {%- endif -%}
    {% call statement('main') %}insert into {{ relation }}{{ '\n' ~ sql }}{% endcall %}
  {%- else -%}
    {%- do quartiles._overwrite(relation, sql, plan.group(2) or 'true') -%}
  {%- endif -%}

  {%- do apply_grants(relation, config.get('grants'), should_revoke=true) -%}
  {%- do persist_docs(relation, model) -%}
  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {%- do adapter.commit() -%}
  {{ run_hooks(post_hooks, inside_transaction=false) }}
  {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# Where neither will do, stage the whole new table and write it over the old one. #}
{% macro _overwrite(relation, sql, replaced) %}
  {%- set staged = relation.incorporate(path={'identifier': relation.identifier ~ '__staged'}) -%}
  {%- do adapter.drop_relation(staged) -%}
  {% call statement('stage') %}
    create table {{ staged }} as
    select * from {{ relation }} where not coalesce({{ replaced }}, false)
    union all
    select * from ({{ '\n' ~ sql ~ '\n' }}) as new_rows
  {% endcall %}
  {% call statement('main') %}insert overwrite table {{ relation }} select * from {{ staged }}{% endcall %}
  {%- do adapter.drop_relation(staged) -%}
{% endmacro %}

{# What to do with the model's rows: `rebuild` the table, `rewrite` it from a query that reads it, `append` to it,
   `replace` the rows that meet a condition, or `keep` it as it is. An absent table is always created. #}
{% macro _plan(action, condition='') %}
  {{ return(('-- quartiles: ' ~ action ~ ' ' ~ condition) | trim) }}
{% endmacro %}

{# The start of every stateful model: configure the node, and return the checked definition with its columns. #}
{% macro _node(given, materialized='quartiles_state', is_history=false, by_batch=false) %}
  {%- set definition = quartiles._definition(given) -%}
  {{ config(materialized=materialized, tags=['quartiles_' ~ definition.name],
    **(quartiles._dialect().by_batch_config if by_batch and definition.time else {})) }}
  {%- if execute and not quartiles._in_unit_test() -%}
    {%- if is_history and not quartiles._keeps_state() -%}
      {%- do quartiles._refuse(this.identifier ~ ' holds history, which another materialization would erase. Remove its `materialized` config') -%}
    {%- elif definition.relation is string or definition.relation.is_cte -%}
      {%- do quartiles._refuse("the 'relation' of " ~ definition.name ~ ' must be the ref() or source() of a table or view, not text or an ephemeral model') -%}
    {%- endif -%}
  {%- endif -%}
  {{ return(definition) }}
{% endmacro %}

{% macro _keeps_state() %}
  {{ return(config.get('materialized') == 'quartiles_state') }}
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
