{# The source's rows, each with its marker and version. #}
{% macro segments(definition, boundaries) -%}
  {%- set definition = quartiles._derived(definition) -%}
  {{ quartiles._default_unique_key(definition) }}
  {%- if config.get('materialized') in ['view', 'quartiles_view'] -%}
    {%- do definition.update({'relation': quartiles._whole(definition.relation)}) -%}
  {%- endif -%}
  {%- set definition, boundaries = quartiles._with_columns(definition), quartiles._whole(boundaries) -%}
  {%- do quartiles._keep_released_segments(definition) if quartiles._is_running() -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- set cuts = quartiles._cuts(definition, boundaries, version) -%}
  {%- if version and version.rows < quartiles._enough_rows() -%}
    {%- do quartiles._say('version ' ~ version.number ~ ' of ' ~ definition.name ~ ' is provisional: it was fitted on '
      ~ version.rows ~ ' rows, and is replaced once there are ' ~ quartiles._enough_rows()) -%}
  {%- endif -%}
  {%- if version and config.get('materialized') == 'incremental' and is_incremental() -%}
    {%- do definition.update({'relation': quartiles._with_kept_rows(definition, version)}) -%}
  {%- endif -%}

  {%- set more = {'version': cuts.version} -%}
  {%- do more.update({'group_key': definition.group_key} if definition.group_by else {}) -%}
  {%- do more.update({'batch': quartiles._batch(definition)} if definition.time else {}) -%}
select
  {{ quartiles._tagged_columns(definition, cuts, more) }}
from {{ quartiles._source(definition) }}
{{ cuts.joins }}
  {%- if not version and not quartiles._in_unit_test() %}
-- No version has been fitted to this definition yet.
where 1 = 0
  {%- endif %}
{%- endmacro %}
