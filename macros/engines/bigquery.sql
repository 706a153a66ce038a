{% macro bigquery___dialect() %}
  {#- `timestamp` is an instant and `datetime` a plain time. A cast takes no precision. Weeks start on Sunday.
      A float's plain text is not promised to give it back. -#}
  {{ return(quartiles._dialect_with({
    'text': 'string',
    'double': 'float64',
    'integer': 'int64',
    'bigint': 'int64',
    'wide_integer': 'bignumeric',
    'decimal': 'bignumeric',
    'same_decimal': 'numeric',
    'unstated_scale': 9,
    'timestamp': 'datetime',
    'quote': '`',
    'escaped_quote': '\\`',
    'backslash_escapes': true,
    'zoned_types': '^timestamp$',
    'in_utc': 'datetime({value})',
    'zoned_literal': "timestamp '{text}+00'",
    'double_text': "if(cast(cast({value} as string) as float64) = {value}, cast({value} as string), "
      ~ "if({value} is null, null, format('%.17g', {value})))",
    'date_text': 'cast({value} as string)',
    'timestamp_text': 'cast({value} as string)',
    'six_decimals': "format('%.6f', {value})",
    'date_trunc': 'datetime_trunc({value}, {every})',
    'monday': 'datetime_trunc({value}, isoweek)',
    'epoch_seconds': 'unix_seconds(timestamp({value}))',
    'add_seconds': 'datetime_add({value}, interval {seconds} second)',
    'divide': 'div({dividend}, {divisor})',
    'split_part': "split({value}, '.')[safe_ordinal({part})]",
    'md5': 'to_hex(md5({value}))',
    'sample': 'where rand() * 100 < {percent}',
    'boolean': 'bool',
    'in_zone': 'datetime(timestamp({value}), {zone})',
    'upsert_strategy': 'merge',
    'information_schema': none,
    'by_batch_config': {
      'partition_by': {'field': 'batch', 'data_type': 'datetime', 'granularity': 'month'}, 'cluster_by': 'batch'},
  })) }}
{% endmacro %}
