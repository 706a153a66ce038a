{% macro snowflake___dialect() %}
  {#- A plain cast of a float to text drops digits.
      The text of a time and the start of a week follow session settings. -#}
  {{ return(quartiles._dialect_with({
    'timestamp': 'timestamp_ntz',
    'timestamp_scale': 9,
    'names_in_upper_case': true,
    'backslash_escapes': true,
    'in_utc': "cast(convert_timezone('UTC', {value}) as timestamp_ntz)",
    'zoned_literal': "to_timestamp_tz('{text} +00:00', 'YYYY-MM-DD HH24:MI:SS TZH:TZM')",
    'double_text': "iff(abs({value}) = cast('inf' as double), to_varchar({value}), "
      ~ "to_varchar({value}, 'S0.0000000000000000EEEEE'))",
    'date_text': "to_varchar({value}, 'YYYY-MM-DD')",
    'timestamp_text': "to_varchar({value}, 'YYYY-MM-DD HH24:MI:SS.FF9')",
    'monday': "dateadd(day, 1 - dayofweekiso({value}), date_trunc('day', {value}))",
    'epoch_seconds': 'date_part(epoch_second, {value})',
    'add_seconds': 'dateadd(second, {seconds}, {value})',
    'join_texts': quartiles._listagg(),
    'sample': 'sample ({percent})',
    'in_zone': "convert_timezone('UTC', {zone}, {value})",
    'history_config': {'transient': false},
  })) }}
{% endmacro %}
