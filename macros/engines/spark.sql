{% macro spark___dialect() %}
  {#- `timestamp` is an instant, shown in the session's zone. A plain Parquet table has no `delete`. -#}
  {{ return(quartiles._dialect_with({
    'text': 'string',
    'double': 'double',
    'timestamp': 'timestamp_ntz',
    'quote': '`',
    'escaped_quote': '``',
    'backslash_escapes': true,
    'zoned_types': '^timestamp(_ltz)?$',
    'in_utc': "(timestamp_ntz '1970-01-01 00:00:00' + unix_micros({value}) * interval '0.000001' second)",
    'zoned_literal': "timestamp '{text}Z'",
    'double_text': 'cast({value} as string)',
    'date_text': 'cast({value} as string)',
    'timestamp_text': 'cast({value} as string)',
    'six_decimals': 'cast(cast({value} as decimal(38, 6)) as string)',
    'epoch_seconds': "timestampdiff(second, timestamp_ntz '1970-01-01 00:00:00', {value})",
    'join_texts': 'array_join(transform(array_sort(collect_list(struct({order} as place, {value} as text))), '
      ~ "item -> item.text), '{separator}')",
    'can_delete': false,
    'in_zone': "convert_timezone('UTC', {zone}, {value})",
    'writes_can_overlap': false,
    'upsert_strategy': 'merge',
    'information_schema': none,
  })) }}
{% endmacro %}

{% macro databricks___dialect() %}
  {{ return(dict(quartiles.spark___dialect(), can_delete=true, writes_can_overlap=true)) }}
{% endmacro %}
