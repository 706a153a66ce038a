{# The source under the alias `source`. An event table is read from `since` up to `until`, both optional. #}
{% macro _source(definition, since=none, until=none) -%}
  {%- set column = definition.time_column -%}
  {%- set period = (quartiles._stored_days(column, since, until) + [quartiles._in_period(definition, since, until)])
    | select | join(' and ') -%}
  {%- if period -%}
  (
    select * from {{ definition.relation }}
    where {{ period }}
  ) as source
  {%- else -%}
  (select * from {{ definition.relation }}) as source
  {%- endif -%}
{%- endmacro %}

{# The time column as a date or a timestamp. A date key (20240131) or ISO text is converted, and a value of such a
   column that is neither, like the -1 of an unknown date, is no time. A few rows tell which of the two it holds. #}
{% macro _time_column(definition, column) %}
  {%- if column.kind in ['date', 'timestamp', 'unknown'] -%}
    {{ return(column) }}
  {%- endif -%}
  {%- set is_text = modules.re.match('(var|n|bp)?char|text|string', column.source_type) is not none -%}
  {%- set refusal = "the time column '" ~ column.name ~ "' has the type " ~ column.source_type -%}
  {%- set remedy = ". Give a date, a timestamp, a date key such as 20240131 or ISO text, or the 'sql' of one" -%}
  {%- if not is_text and column.kind not in ['integer', 'decimal'] -%}
    {%- do quartiles._refuse(refusal ~ remedy) -%}
  {%- endif -%}

  {%- set samples = quartiles._time_samples(definition, column) -%}
  {%- set keys, texts = [], [] -%}
  {%- for sample in samples -%}
    {%- do keys.append(sample) if modules.re.fullmatch('[1-9][0-9]{3}[01][0-9][0-3][0-9]', sample) -%}
    {%- do texts.append(sample) if modules.re.match('[0-9]{4}-[01][0-9]-[0-3][0-9]', sample) -%}
  {%- endfor -%}
  {%- if samples and not keys and not texts -%}
    {%- do quartiles._refuse(refusal ~ ' and values such as ' ~ samples[0] ~ remedy) -%}
  {%- endif -%}

  {%- set is_key = not is_text or keys | length > texts | length -%}
  {%- set has_clock = not is_key and (definition.every == 'hour' or texts | map('length') | select('>', 10) | list) -%}
  {%- set read = quartiles._from_date_key if is_key else quartiles._from_iso_time if has_clock
    else quartiles._from_iso_date -%}
  {%- set type = quartiles._dialect().timestamp if has_clock else 'date' -%}
  {%- set day_format = '%Y%m%d' if is_key else '%Y-%m-%d' -%}
  {{ return(dict(quartiles._typed(column.name, read(column.bare), read(column.raw), type),
    stored={'sql': column.bare, 'day_format': "'" ~ day_format ~ "'" if is_text else day_format})) }}
{% endmacro %}

{# Up to 100 values as text, without stand-ins such as -1. The letter keeps dbt from reading them as numbers. #}
{% macro _time_samples(definition, column) %}
  {%- set query -%}
    select 'v' || {{ column.text }} as sample_text
    from (select * from {{ quartiles._whole(definition.relation) }}) as source
    where length({{ column.text }}) > 2
    limit 100
  {%- endset -%}
  {%- set samples = [] -%}
  {%- for row in run_query(query) -%}
    {%- do samples.append(row[0][1:]) -%}
  {%- endfor -%}
  {{ return(samples) }}
{% endmacro %}

{% macro _from_date_key(value) -%}
  {%- set text = 'cast(' ~ value ~ ' as ' ~ quartiles._dialect().text ~ ')' -%}
  case when length({{ text }}) = 8 and substring({{ text }}, 1, 4) between '1000' and '9998' then cast(
    substring({{ text }}, 1, 4) || '-' || substring({{ text }}, 5, 2) || '-' || substring({{ text }}, 7, 2) as date) end
{%- endmacro %}

{% macro _from_iso_date(value) -%}
  case when {{ quartiles._starts_with_date(value) }} then cast(substring({{ value }}, 1, 10) as date) end
{%- endmacro %}

{# In UTC. Text with no offset never passes through a type with a zone, which would take that of the session. #}
{% macro _from_iso_time(value) -%}
  {%- set sql = quartiles._dialect() -%}
  case
    when not ({{ quartiles._starts_with_date(value) }}) then null
    when {{ value }} like '%:%+%' or {{ value }} like '%:%-%'
      then {{ sql.in_utc.format(value=quartiles._conversions().instant.format(value=value)) }}
    else cast(replace(replace(substring({{ value }}, 1, 19), 'T', ' '), 'Z', '') as {{ sql.timestamp }})
  end
{%- endmacro %}

{% macro _starts_with_date(value) -%}
  {{ value }} like '____-__-__%' and {{ value }} not like '0000%'
{%- endmacro %}

{# Conditions on a converted time column as it is stored, so that the engine can still prune by it. They are wider
   than the period by more than two zones can differ. #}
{% macro _stored_days(column, since, until) %}
  {%- set conditions = [] -%}
  {%- for operator, time, days in [('>=', since, -2), ('<', until, 3)]
    if column and column.stored and time and time.year in range(1001, 9999) -%}
    {%- set day = (time + modules.datetime.timedelta(days=days)).strftime(column.stored.day_format) -%}
    {%- do conditions.append(column.stored.sql ~ ' ' ~ operator ~ ' ' ~ day) -%}
  {%- endfor -%}
  {{ return(conditions) }}
{% endmacro %}
