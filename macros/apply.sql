{# The rows of `relation`, tagged with the version in force of a segmentation. It needs only the columns that the
   attributes and groups read, and its rows change no boundary. #}
{% macro apply(definition, boundaries, relation) -%}
  {%- set definition = quartiles._with_columns(dict(quartiles._definition(definition),
    relation=relation, columns=none, key=none, time=none, time_sql=none, slice_sql={})) -%}
  {%- set boundaries = quartiles._whole(boundaries) -%}
  {%- set version = quartiles._current_version(definition, boundaries) -%}
  {%- if not version and quartiles._is_building() -%}
    {%- do quartiles._refuse(definition.name ~ ' has no boundaries to apply yet. Build it once its source has rows') -%}
  {%- endif -%}
  {%- for attribute in definition.attributes if version and attribute.bins and attribute.kind == 'unknown' -%}
    {%- set fitted = version.bins | selectattr('attribute_number', '==', attribute.number) | first -%}
    {%- do attribute.update(quartiles._widest_kind(fitted.value_type)) -%}
  {%- endfor -%}

  {%- set cuts = quartiles._cuts(definition, boundaries, version) -%}
  {%- set more = {'version': cuts.version} -%}
  {%- do more.update({'group_key': definition.group_key} if definition.group_by else {}) -%}
select
  {{ quartiles._tagged_columns(definition, cuts, more) }}
from {{ quartiles._source(definition) }}
{{ cuts.joins }}
{%- endmacro %}

{# dbt cannot see the types of a CTE or an ephemeral model. Their values are compared in a type that is finer than
   the fit's, so that 17.2 still lies below a boundary of 17.5 that was fitted on integers. #}
{% macro _widest_kind(value_type) %}
  {%- if value_type in ['date', 'timestamp'] -%}
    {{ return(quartiles._kind('datetime')) }}
  {%- elif value_type == 'float' -%}
    {{ return(quartiles._kind('double')) }}
  {%- endif -%}
  {%- set scale = (modules.re.findall('[0-9]+', value_type) + [0])[0] | int -%}
  {{ return({'kind': 'decimal', 'scale': [scale + 6, 18] | min}) }}
{% endmacro %}
