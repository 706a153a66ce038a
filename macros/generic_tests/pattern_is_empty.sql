{# Fails with each marker that `pattern` holds. #}
{% test pattern_is_empty(model, pattern, column_name='marker', arguments=none) %}
  {%- if arguments -%}
    {#- dbt before 1.10.8 passes the YAML key `arguments` on as it is. -#}
    {{ return(quartiles.test_pattern_is_empty(model, **dict({'column_name': column_name}, **arguments))) }}
  {%- endif %}
with {{ quartiles._pattern_rows(model, column_name, pattern) }}

select
  marker,
  row_count,
  case when suits_pattern then 'in the pattern' else 'the pattern does not suit this marker' end as failure
from judged
where is_held or not suits_pattern
{% endtest %}
