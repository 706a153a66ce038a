{% macro trino___dialect() %}
  {#- A bare timestamp keeps milliseconds alone, and md5 works on bytes. dbt-trino splits a query with a parser that
      takes a backslash for an escape, so backslashes are written by their code. -#}
  {{ return(quartiles._dialect_with({
    'double': 'double',
    'timestamp': 'timestamp(6)',
    'in_utc': "cast({value} at time zone 'UTC' as timestamp(6))",
    'zoned_literal': "timestamp '{text} UTC'",
    'epoch_seconds': "to_unixtime(with_timezone({value}, 'UTC'))",
    'unicode_escapes': true,
    'join_texts': quartiles._listagg(),
    'md5': 'lower(to_hex(md5(to_utf8({value}))))',
    'in_zone': "cast(with_timezone({value}, 'UTC') at time zone {zone} as timestamp(6))",
  })) }}
{% endmacro %}
