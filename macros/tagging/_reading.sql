{# Which stored `column` to compare an attribute with, and as which `type`. `value_type` is what it was at the fit.

   A column whose type has changed since keeps its boundaries. If it can now hold values between the old ones, it is
   compared with the quantile itself. The type is one that holds both sides. #}
{% macro _reading(attribute, value_type) %}
  {%- set kind, _, scale = (value_type or '').rstrip(')').partition('(') -%}
  {%- set is_same = (kind, scale | int) == (attribute.kind, attribute.scale if scale else 0) -%}
  {%- if is_same or kind in ['', 'category'] or attribute.kind == 'unknown' -%}
    {%- set is_exact = attribute.kind in ['integer', 'decimal'] -%}
    {{ return({'column': 'upper_value', 'type': attribute.type, 'is_exact': is_exact}) }}
  {%- endif -%}

  {%- set sql, kinds = quartiles._dialect(), [kind, attribute.kind] -%}
  {%- set times = kinds | select('in', ['date', 'timestamp']) | list -%}
  {%- if times | length == 1 -%}
    {%- do quartiles._refuse("the attribute '" ~ attribute.name ~ "' was fitted as " ~ kind ~ ' and is now '
      ~ attribute.source_type ~ '. Cast it back, or recluster') -%}
  {%- elif times or 'float' in kinds -%}
    {{ return({'column': 'boundary', 'type': sql.timestamp if times else sql.double}) }}
  {%- elif attribute.scale <= scale | int -%}
    {{ return({'column': 'upper_value', 'type': sql.decimal.format(scale=scale | int)}) }}
  {%- endif -%}
  {#- The quantile has up to six more decimals. A decimal has 38 digits, so past 18 they would crowd out whole ones. -#}
  {%- set decimals = [attribute.scale, [scale | int + 6, 18] | min] | max -%}
  {{ return({'column': 'boundary', 'type': sql.decimal.format(scale=decimals)}) }}
{% endmacro %}
