{# How many entities moved from one cluster to another in each run, and why. An edit of the definition can give
   everybody a new marker, which counts as a move only for those whose segment changes. #}
{% macro flows(definition, boundaries) -%}
  {%- set definition = quartiles._derived(definition) -%}
select batch, version, cause, from_marker, marker, count(*) as row_count, from_segment, segment
from {{ quartiles._whole(ref(definition.name ~ '_moves')) }}
where entity_key is not null and (cause <> 'redefined' or from_segment <> segment)
group by batch, version, cause, from_marker, marker, from_segment, segment
{%- endmacro %}
