{# How each engine reads the columns that are not plain numbers or times.

   `type_of` names the type of a value, and `instant` reads ISO text that has an offset. Each entry of `numbers` has
   the `sql` that turns some `types` into a number: a double, unless it names another `type`. #}
{% macro _conversions() %}
  {{ return(dict(quartiles.default___conversions(), **adapter.dispatch('_conversions', 'quartiles')())) }}
{% endmacro %}

{% macro default___conversions() %}
  {%- set seconds = 'cast(extract(epoch from {value}) as double precision)' -%}
  {{ return({
    'type_of': 'typeof({value})',
    'instant': 'cast({value} as timestamp with time zone)',
    'numbers': quartiles._in_seconds(seconds, seconds),
    'longest_name': 255,
  }) }}
{% endmacro %}

{% macro _in_seconds(duration, time_of_day, duration_types='interval[a-z ()0-9]*') %}
  {{ return([
    {'types': duration_types, 'sql': duration, 'unit': 'duration'},
    {'types': 'time([(][0-9]+[)])?( without time zone)?', 'sql': time_of_day, 'unit': 'time_of_day'},
  ] | selectattr('sql') | list) }}
{% endmacro %}

{% macro duckdb___conversions() %}
  {{ return({
    'numbers': quartiles._in_seconds('(epoch_us({value}) / 1e6)', '(epoch_us({value}) / 1e6)'),
    'longest_name': 10000,
  }) }}
{% endmacro %}

{% macro postgres___conversions() %}
  {%- set money = {'types': 'money', 'sql': 'cast({value} as numeric(23, 4))', 'type': 'numeric(23, 4)'} -%}
  {{ return({
    'type_of': 'cast(pg_typeof({value}) as varchar)',
    'numbers': quartiles.default___conversions().numbers + [money],
    'longest_name': 63,
  }) }}
{% endmacro %}

{% macro redshift___conversions() %}
  {{ return({
    'type_of': none,
    'numbers': quartiles._in_seconds(
      none, "(cast(datediff(microsecond, cast('00:00:00' as time), {value}) as double precision) / 1000000)"),
    'longest_name': 127,
  }) }}
{% endmacro %}

{% macro trino___conversions() %}
  {{ return({
    'instant': "from_iso8601_timestamp(replace({value}, ' ', 'T'))",
    'numbers': quartiles._in_seconds(
      '(to_milliseconds({value}) / 1e3)', "(date_diff('millisecond', time '00:00:00', {value}) / 1e3)",
      'interval day to second'),
  }) }}
{% endmacro %}

{% macro spark___conversions() %}
  {{ return({
    'instant': 'cast({value} as timestamp)',
    'numbers': quartiles._in_seconds(
      'cast(cast(cast({value} as interval second) as decimal(24, 6)) as double)', none,
      'interval (day|hour|minute|second)[a-z ]*'),
  }) }}
{% endmacro %}

{% macro snowflake___conversions() %}
  {#- `system$typeof` adds how the value is stored, as in NUMBER(38,0)[SB16]. -#}
  {{ return({
    'type_of': "split_part(system$typeof({value}), '[', 1)",
    'instant': "to_timestamp_tz({value}, 'AUTO')",
    'numbers': quartiles._in_seconds(
      none, "(cast(datediff(microsecond, cast('00:00:00' as time), {value}) as double) / 1000000)"),
  }) }}
{% endmacro %}

{% macro bigquery___conversions() %}
  {{ return({
    'instant': 'cast({value} as timestamp)',
    'numbers': quartiles._in_seconds(
      "(datetime_diff(datetime '2000-01-01' + {value}, datetime '2000-01-01', microsecond) / 1e6)",
      "(time_diff({value}, time '00:00:00', microsecond) / 1e6)"),
    'longest_name': 300,
  }) }}
{% endmacro %}
