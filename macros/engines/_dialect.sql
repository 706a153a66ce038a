{# Every fragment of SQL that differs between engines, as type names and format strings. #}
{% macro _dialect() %}
  {{ return(adapter.dispatch('_dialect', 'quartiles')()) }}
{% endmacro %}

{% macro default___dialect() %}
  {{ return({
    'text': 'varchar',
    'double': 'double precision',
    'bigint': 'bigint',
    'wide_integer': 'decimal(38, 0)',
    'decimal': 'decimal(38, {scale})',
    'timestamp': 'timestamp',
    'quote': '"',
    'escaped_quote': '""',
    'backslash_escapes': false,
    'zoned_types': 'with time zone|timestamptz|timestamp_l?tz',
    'in_utc': "({value} at time zone 'UTC')",
    'zoned_literal': "cast('{text}+00:00' as timestamp with time zone)",
    'double_text': 'cast({value} as varchar)',
    'timestamp_text': 'cast({value} as varchar)',
    'date_trunc': "date_trunc('{every}', {value})",
    'week': 'week',
    'epoch_seconds': 'extract(epoch from {value})',
    'add_seconds': "({value} + {seconds} * interval '1' second)",
    'divide': '(({dividend}) - mod({dividend}, {divisor})) / {divisor}',
    'split_part': "split_part({value}, '.', {part})",
    'md5': 'md5({value})',
    'join_texts': "listagg({value}, '{separator}') within group (order by {order})",
    'by_code_point': '{value}',
    'decimal_is_present': '{value} is not null',
    'unstated_scale': 0,
    'can_delete': true,
    'batch_index': {},
  }) }}
{% endmacro %}

{% macro _dialect_with(fragments) %}
  {{ return(dict(quartiles.default___dialect(), **fragments)) }}
{% endmacro %}
