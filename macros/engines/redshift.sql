{% macro redshift___dialect() %}
  {#- A bare varchar holds 256 bytes, and concat takes two arguments. An extracted epoch ends in 2038.
      A float's text has all its digits only under a setting, which a fit makes. A view cannot, so as a category or
      a group a float is named by its first twelve decimals. -#}
  {{ return(quartiles._dialect_with({
    'text': 'varchar(65535)',
    'backslash_escapes': true,
    'has_concat': false,
    'epoch_seconds': "datediff(second, cast('1970-01-01' as timestamp), {value})",
    'double_name': "rtrim(rtrim(cast(cast({value} as decimal(38, 12)) as varchar), '0'), '.')",
    'date_text': "to_char({value}, 'YYYY-MM-DD')",
    'timestamp_text': "to_char({value}, 'YYYY-MM-DD HH24:MI:SS.US')",
    'session': 'set extra_float_digits = 2',
    'add_seconds': 'dateadd(second, {seconds}, {value})',
    'join_texts': quartiles._listagg(),
    'in_zone': "convert_timezone('UTC', {zone}, {value})",
    'lock': 'lock {relation}',
    'writes_can_overlap': false,
    'information_schema': 'information_schema',
  })) }}
{% endmacro %}
