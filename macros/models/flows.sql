{# How many entities moved from one cluster to another in each run, and why. #}
{% macro flows(definition, boundaries) -%}
  {%- set definition = quartiles._derived(definition) -%}
select batch, version, cause, from_marker, marker, count(*) as row_count
from {{ quartiles._whole(ref(definition.name ~ '_moves')) }}
where entity_key is not null
group by 1, 2, 3, 4, 5
{%- endmacro %}
