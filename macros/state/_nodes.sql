{# The start of a model that holds history. `table` names its declaration, the macro `_<table>_table`.
   The model then selects the rows to add. Like `_derived`, it returns the checked definition. #}
{% macro _history(given, table) %}
  {%- set sql = quartiles._dialect() -%}
  {{ config(materialized='quartiles_history', meta={'quartiles_table': table}, **sql.history_config) }}
  {{ config(**sql.by_batch_config) if sql.by_batch_config and 'batch' in quartiles._table(table).columns }}
  {%- if execute and not quartiles._in_unit_test() and config.get('materialized') != 'quartiles_history' -%}
    {%- do quartiles._refuse(
      this.identifier ~ ' holds history, which another materialization would erase. '
      ~ 'Remove its `materialized` config') -%}
  {%- endif -%}
  {{ return(quartiles._tagged_definition(given)) }}
{% endmacro %}

{# The start of a model that can be derived again at any time: a view, unless the user asks for something else.
   Where dbt's own view and table would drop the views that depend on them, the package's take their place. #}
{% macro _derived(given) %}
  {%- if quartiles._dialect().binds_views
    and quartiles._config_so_far().get('materialized', 'view') in ['view', 'table'] -%}
    {{ config(materialized='quartiles_' ~ quartiles._config_so_far().get('materialized', 'view')) }}
  {%- endif -%}
  {{ return(quartiles._tagged_definition(given)) }}
{% endmacro %}

{# While dbt parses: what dbt_project.yml and the model's file have set. A macro's `config` call would override it. #}
{% macro _config_so_far() %}
  {{ return(config.context_config.build_config_dict() if config.context_config else {}) }}
{% endmacro %}

{% macro _tagged_definition(given) %}
  {%- set definition = quartiles._definition(given) -%}
  {{ config(tags=['quartiles_' ~ definition.name]) }}
  {%- if execute and not quartiles._in_unit_test() and (definition.relation is string or definition.relation.is_cte) -%}
    {%- do quartiles._refuse("the 'relation' of " ~ definition.name
      ~ ' must be the ref() or source() of a table or view, not text or an ephemeral model') -%}
  {%- endif -%}
  {{ return(definition) }}
{% endmacro %}

{# A relation without the filter of `--empty` or `--sample`, which would stay in a view and hide rows. #}
{% macro _whole(relation) %}
  {%- if not execute or relation is string or quartiles._in_unit_test() -%}
    {{ return(relation) }}
  {%- endif -%}
  {{ return(relation.replace(limit=none, event_time_filter=none)) }}
{% endmacro %}

{% macro _in_unit_test() %}
  {{ return(model.resource_type == 'unit_test') }}
{% endmacro %}

{# Whether this command replaces relations, as opposed to compiling or showing them. #}
{% macro _is_running() %}
  {{ return(execute and flags.WHICH in ['run', 'build', 'retry', 'snapshot'] and not quartiles._in_unit_test()) }}
{% endmacro %}

{# Whether it also sees every row, and so may add to history. #}
{% macro _is_building() %}
  {{ return(quartiles._is_running() and not flags.EMPTY and not invocation_args_dict.get('sample')) }}
{% endmacro %}

{% macro _is_readable(relation) %}
  {%- if not execute or relation is string or quartiles._in_unit_test() -%}
    {{ return(false) }}
  {%- endif -%}
  {{ return(load_relation(relation) is not none) }}
{% endmacro %}

{# Say something to the person who runs the command. `quartiles run` passes these lines on. #}
{% macro _say(sentence) %}
  {%- do log('quartiles: ' ~ sentence ~ '.', info=true) if quartiles._is_running() -%}
{% endmacro %}
