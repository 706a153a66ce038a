{% macro duckdb___dialect() %}
  {#- Division of decimals gives a double, so exact work is done in hugeint. `at time zone` is slow.
      A sample of whole blocks would be quicker, but on sorted or clustered data its brackets would miss.
      DuckDB 1.2 writes null characters for the leading zeros of a time's nanoseconds. -#}
  {{ return(quartiles._dialect_with({
    'double': 'double',
    'wide_integer': 'hugeint',
    'divide': '({dividend}) // {divisor}',
    'in_utc': '(case when isfinite({value}) then make_timestamp(epoch_us({value})) '
      ~ 'else cast({value} as timestamp) end)',
    'nanoseconds_text': "replace(cast({value} as varchar), chr(0), '0')",
    'add_seconds': '({value} + to_seconds({seconds}))',
    'sample': 'using sample {percent}% (bernoulli)',
    'count_if': 'count_if({condition})',
    'collects_lists': true,
    'same_group': '{one} is not distinct from {other}',
    'float_is_present': 'not isnan({value})',
    'writes_can_overlap': false,
    'information_schema': 'system.information_schema',
  })) }}
{% endmacro %}
