{# Every version of a segmentation's boundaries, a row a bin. #}
{% macro boundaries(definition) -%}
  {%- set definition = quartiles._with_columns(quartiles._history(definition, 'boundaries')) -%}
  {%- if quartiles._is_building() and not definition.source_columns -%}
    {%- do exceptions.raise_compiler_error('dbt finds no columns in ' ~ definition.relation ~ ', the source of '
      ~ definition.name ~ '. Build it first, as a table or a view.') -%}
  {%- endif -%}
  {%- set current, as_of = quartiles._stored_version(this), quartiles._as_of() -%}
  {%- set pinned = quartiles._pinned(definition) -%}
  {%- if pinned -%}
    {{ return(quartiles._pinned_rows(definition, pinned, current, as_of)) }}
  {%- elif not quartiles._is_fit_due(definition, current, as_of) -%}
    {{ return(quartiles._no_rows('boundaries')) }}
  {%- endif -%}

  {%- set period = quartiles._fit_period(definition, as_of) -%}
  {%- set number = current.number + 1 if current else 1 -%}
  {%- set in_force_from = quartiles._in_force_from(current, as_of) -%}
  {#- The same cuts must give the same fingerprint, even if the definition's words have changed since. -#}
  {%- do definition.update({'stored_text': current.definition})
    if current and quartiles._is_cut_alike(definition, current) -%}
with
  {{- quartiles._fit_steps(
    definition, number, as_of, in_force_from, period.since, period.until, quartiles._is_building()) }}

select
  *,
  sum(case when group_key = 'all' and attribute_number = 1 then fit_rows else 0 end) over ()
    < {{ quartiles._enough_rows() }} as is_provisional
from fitted
  {%- if current %}
where fingerprint <> '{{ current.fingerprint }}'
  {%- endif -%}
{%- endmacro %}

{% macro _boundaries_table() %}
  {{ return({'format': 2, 'key': ['version'], 'columns': {
    'version': 'integer', 'fingerprint': 'text', 'as_of': 'timestamp', 'in_force_from': 'timestamp',
    'fit_from': 'timestamp', 'fit_until': 'timestamp', 'group_key': 'text', 'attribute_number': 'integer',
    'attribute': 'text', 'grain': 'text', 'value_type': 'text', 'token': 'text', 'bin': 'integer',
    'lower_value': 'text', 'upper_value': 'text', 'boundary': 'text', 'category': 'text',
    'fit_rows': 'bigint', 'fit_share': 'double', 'is_reachable': 'boolean', 'label': 'text',
    'outer_tail': 'text', 'inner_tail': 'text', 'outer_tail_rows': 'bigint', 'inner_tail_rows': 'bigint',
    'box_low': 'double', 'median': 'double', 'box_high': 'double', 'spread': 'double',
    'fence_low': 'double', 'fence_high': 'double', 'definition': 'text', 'is_provisional': 'boolean',
  }}) }}
{% endmacro %}
