{% macro postgres___dialect() %}
  {#- A numeric can be NaN, and need not state its scale. Text sorts by the locale. Only an index prunes by time. -#}
  {{ return(quartiles._dialect_with({
    'wide_integer': 'numeric',
    'divide': 'div({dividend}, {divisor})',
    'decimal_is_present': "{value} < 'NaN'",
    'unstated_scale': 40,
    'by_code_point': '{value} collate "C"',
    'first_probes': range(-24, 25, 2) | list,
    'batch_index': {'indexes': [{'columns': ['batch']}]},
  })) }}
{% endmacro %}
