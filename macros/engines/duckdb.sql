{% macro duckdb___dialect() %}
  {#- Division of decimals gives a double, so exact work is done in hugeint. `at time zone` is slow.
      A scan costs less than a comparison, so the fit probes one value a quantile at a time. A sample of whole
      blocks would be quicker, but on sorted or clustered data it leaves wide ranges to rank. -#}
  {{ return(quartiles._dialect_with({
    'double': 'double',
    'wide_integer': 'hugeint',
    'divide': '({dividend}) // {divisor}',
    'in_utc': '(case when isfinite({value}) then make_timestamp(epoch_us({value})) else cast({value} as timestamp) end)',
    'add_seconds': '({value} + to_seconds({seconds}))',
    'sample': 'using sample {percent}% (bernoulli)',
    'count_if': 'count_if({condition})',
    'first_probes': [0],
  })) }}
{% endmacro %}
