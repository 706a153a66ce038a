{% macro _counts_to_rank(definition, attributes, since, until, may_probe, boundaries_only=false) %}
  {%- set queries = {} -%}
  {%- for attribute in attributes -%}
    {%- do queries.update({attribute.number: quartiles._value_counts(definition, attribute, quartiles._source(definition, since, until))}) -%}
  {%- endfor -%}
  {{ return(queries) }}
{% endmacro %}
