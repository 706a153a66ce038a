{# The source's rows, each with its marker and version. An event table is built batch by batch. #}
{% macro segments(definition, boundaries) -%}
  {%- set definition = quartiles._with_columns(quartiles._node(definition, by_batch=true)) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- set cuts = quartiles._cuts(definition, boundaries, version) -%}
  {%- set more = {'version': cuts.version} -%}
  {%- do more.update({'group_key': definition.group_key} if definition.group_by else {}) -%}
  {%- set period = {'action': 'rebuild', 'since': none, 'until': none} -%}
  {%- if definition.time -%}
    {%- set shape = [definition.columns, definition.bins, definition.outlier_score, definition.segments,
      definition.source_columns | map(attribute='name') | list, definition.source_columns | map(attribute='data_type') | list] -%}
    {%- set build_id = quartiles._build_id(version, shape) -%}
    {%- set period = quartiles._period_to_build(definition, build_id, quartiles._last_build('batch', ['build_id'])) -%}
    {%- do more.update({'batch': quartiles._batch(definition), 'build_id': "'" ~ build_id ~ "'"}) -%}
  {%- endif -%}
{{ quartiles._replace_plan(period) }}
select
  {{ quartiles._tagged_columns(definition, cuts, more) }}
from {{ quartiles._source(definition, period.since, period.until, undated=true) }}
{{ cuts.joins }}
{%- endmacro %}
