{% macro duckdb___dialect() %}
  {#- Division of decimals gives a double, so exact work is done in hugeint. `at time zone` is slow. -#}
  {{ return(quartiles._dialect_with({
    'double': 'double',
    'wide_integer': 'hugeint',
    'divide': '({dividend}) // {divisor}',
    'in_utc': '(case when isfinite({value}) then make_timestamp(epoch_us({value})) else cast({value} as timestamp) end)',
    'add_seconds': '({value} + to_seconds({seconds}))',
    'join_texts': "string_agg({value}, '{separator}' order by {order})",
  })) }}
{% endmacro %}
