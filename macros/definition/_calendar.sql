{# The settings of a definition that speak of time, checked and each in one spelling. #}
{% macro _calendar(definition) %}
  {%- set batches_a_year = {'hour': 8760, 'day': 365, 'week': 52, 'month': 12} -%}
  {%- do quartiles._check_choice('every', definition.every, batches_a_year | list) -%}
  {#- A thousand years is more than any table holds. -#}
  {%- set most_batches = 1000 * batches_a_year[definition.every] -%}
  {%- do quartiles._check_count('fit_batches', definition.fit_batches, 1, most_batches) -%}
  {%- do quartiles._check_count('lookback', definition.lookback, 0, most_batches) -%}
  {%- do quartiles._check_count('delay_minutes', definition.delay_minutes, 0, 366 * 24 * 60) -%}

  {%- set week_start = definition.week_start | string | lower -%}
  {%- do quartiles._check_choice(
    'week_start', week_start, ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday']) -%}

  {#- dbt 2 has no list of zones. There a wrong one fails when it is first used. -#}
  {%- set zones = modules.pytz.all_timezones_set -%}
  {%- if not modules.re.fullmatch('[A-Za-z0-9_/+-]+', definition.time_zone | string)
    or (definition.time_zone != 'UTC' and zones is defined and definition.time_zone not in zones) -%}
    {%- do quartiles._refuse(
      "'time_zone' is " ~ definition.time_zone ~ '. Give an IANA name, such as Europe/Berlin or America/New_York') -%}
  {%- endif -%}

  {%- set time = quartiles._column_or_expression(definition.time, "'time'") if definition.time else {} -%}
  {{ return({
    'time': time.get('name'),
    'time_sql': time.get('sql'),
    'every': definition.every if time else none,
    'week_start': week_start,
    'holidays': quartiles._holidays(definition.holidays),
  }) }}
{% endmacro %}

{# A list of texts, each a country's code (with a region after a hyphen, if wanted) or an ISO date. #}
{% macro _holidays(given) %}
  {%- set holidays = quartiles._as_list(given) | map('string') | map('upper') | list -%}
  {%- for holiday in holidays -%}
    {%- if not modules.re.fullmatch('[A-Z]{2,3}(-[A-Z0-9]{1,5})?', holiday) and not quartiles._is_iso_date(holiday) -%}
      {%- do quartiles._refuse(
        "'holidays' holds " ~ holiday ~ ". Give a country's code, such as US or DE-BY, or dates such as 2024-12-25") -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(holidays) }}
{% endmacro %}

{% macro _is_iso_date(text) %}
  {%- if not modules.re.fullmatch('[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])', text) -%}
    {{ return(false) }}
  {%- endif -%}
  {%- set year, month, day = text.split('-') | map('int') | list -%}
  {{ return((modules.datetime.date(year, month, 1) + modules.datetime.timedelta(days=day - 1)).month == month) }}
{% endmacro %}
