{# Every version of a segmentation's boundaries, a row a bin. It only ever appends. #}
{% macro boundaries(definition) -%}
  {%- set definition = quartiles._with_columns(quartiles._node(definition, is_history=true)) -%}
  {%- if quartiles._is_building() and not definition.source_columns -%}
    {%- do exceptions.raise_compiler_error(
      'dbt finds no columns in ' ~ definition.relation ~ ', the source of ' ~ definition.name ~ '. Build it first, as a table or a view.') -%}
  {%- endif -%}
  {%- set current = quartiles._stored_version(this) -%}
  {%- set as_of = quartiles._as_of() -%}
  {%- set asked = var('quartiles_recluster', []) -%}
  {%- set is_asked = asked is true or definition.name in ([asked] if asked is string else asked or []) -%}
  {%- set is_due = not current or (as_of >= current.as_of and (is_asked or current.definition != quartiles._definition_text(definition))) -%}

  {%- if is_due -%}
    {%- set period = quartiles._fit_period(definition, as_of) -%}
    {%- do quartiles._check_groups(definition, period.since, period.until) if definition.group_by and quartiles._is_building() -%}
    {%- set in_force_from = [as_of, current.in_force_from + modules.datetime.timedelta(seconds=1)] | max if current else as_of -%}
{{ quartiles._plan('append') }}
select * from (
{{ quartiles._fit(definition, current.number + 1 if current else 1, as_of, in_force_from, period.since, period.until, quartiles._is_building()) }}
) as fitted
    {%- if current %}
where fingerprint <> '{{ current.fingerprint }}'
    {%- endif -%}
  {%- else -%}
{{ quartiles._plan('keep') }}
select * from {{ this }}
  {%- endif -%}
{%- endmacro %}
