{# Every fragment of SQL that differs between engines, as type names and format strings.
   No fragment may depend on a session's settings, since anyone's session can read a view. #}
{% macro _dialect() %}
  {{ return(adapter.dispatch('_dialect', 'quartiles')()) }}
{% endmacro %}

{% macro default___dialect() %}
  {{ return({
    'text': 'varchar',
    'double': 'double precision',
    'integer': 'integer',
    'bigint': 'bigint',
    'wide_integer': 'decimal(38, 0)',
    'decimal': 'decimal(38, {scale})',
    'same_decimal': '{type}',
    'timestamp': 'timestamp',
    'timestamp_scale': 6,
    'quote': '"',
    'escaped_quote': '""',
    'names_in_upper_case': false,
    'backslash_escapes': false,
    'unicode_escapes': false,
    'zoned_types': 'with time zone|timestamptz|timestamp_l?tz',
    'in_utc': "({value} at time zone 'UTC')",
    'zoned_literal': "cast('{text}+00:00' as timestamp with time zone)",
    'double_text': 'cast({value} as varchar)',
    'double_name': none,
    'date_text': 'cast({value} as varchar)',
    'timestamp_text': 'cast({value} as varchar)',
    'nanoseconds_text': none,
    'six_decimals': 'cast(cast({value} as decimal(38, 6)) as varchar)',
    'has_concat': true,
    'date_trunc': "date_trunc('{every}', {value})",
    'monday': "date_trunc('week', {value})",
    'epoch_seconds': 'extract(epoch from {value})',
    'add_seconds': "({value} + {seconds} * interval '1' second)",
    'divide': '(({dividend}) - mod({dividend}, {divisor})) / {divisor}',
    'split_part': "split_part({value}, '.', {part})",
    'md5': 'md5({value})',
    'join_texts': "array_to_string(array_agg({value} order by {order}), '{separator}')",
    'by_code_point': '{value}',
    'float_is_present': "{value} <= cast('Infinity' as {double})",
    'decimal_is_present': '{value} is not null',
    'unstated_scale': 0,
    'sample': 'where random() * 100 < {percent}',
    'count_if': 'count(case when {condition} then 1 end)',
    'collects_lists': false,
    'same_group': "coalesce(cast({one} as {text}), '') = coalesce(cast({other} as {text}), '')"
      ~ '\n    and ({one} is null) = ({other} is null)',
    'session': none,
    'can_delete': true,
    'by_batch_config': {},
    'history_config': {},
    'boolean': 'boolean',
    'in_zone': "(({value} at time zone 'UTC') at time zone {zone})",
    'lock': none,
    'writes_can_overlap': true,
    'binds_views': false,
    'upsert_strategy': 'delete+insert',
    'information_schema': '{database}.information_schema',
  }) }}
{% endmacro %}

{% macro _listagg() %}
  {{ return("listagg({value}, '{separator}') within group (order by {order})") }}
{% endmacro %}

{% macro _dialect_with(fragments) %}
  {{ return(dict(quartiles.default___dialect(), **fragments)) }}
{% endmacro %}
