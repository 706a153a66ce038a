{# A run's as-of, and the arithmetic of batches. Times are naive. An as-of is in UTC, and a batch starts at a time on
   the clocks of the segmentation's time zone. #}

{% macro _as_of(given=none) %}
  {%- set given = (given or var('quartiles_as_of', none) or run_started_at) | string -%}
  {%- if not modules.re.match('[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}', given) -%}
    {%- do quartiles._refuse('the as-of is ' ~ given ~ '. Give an ISO date or time, such as 2013-02-08') -%}
  {%- endif -%}
  {%- set time = modules.datetime.datetime.fromisoformat(given) -%}
  {%- set time = quartiles._naive(time.astimezone(modules.pytz.utc) if time.tzinfo else time).replace(microsecond=0) -%}
  {#- A scheduler's clock may be a little ahead of this machine's. -#}
  {%- if time > quartiles._now() + modules.datetime.timedelta(minutes=5) -%}
    {%- do quartiles._refuse('the as-of ' ~ time ~ ' UTC is in the future. Give one that is not later than now') -%}
  {%- endif -%}
  {{ return(time) }}
{% endmacro %}

{% macro _now() %}
  {{ return(quartiles._naive(modules.datetime.datetime.now(modules.pytz.utc))) }}
{% endmacro %}

{# In dbt 2, `replace(tzinfo=none)` keeps the zone. #}
{% macro _naive(time) %}
  {{ return(modules.datetime.datetime.combine(time.date(), time.time())) }}
{% endmacro %}

{% macro _parse_time(text) %}
  {{ return(modules.datetime.datetime.fromisoformat(text[:19]) if text else none) }}
{% endmacro %}

{% macro _days_after_monday(definition) %}
  {%- set days = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] -%}
  {{ return(days.index(definition.week_start)) }}
{% endmacro %}

{# The start of the batch that lies `shift` batches after the one that holds `time`, and no earlier than the year 1. #}
{% macro _batch_start(definition, time, shift=0) %}
  {%- set span, earliest = modules.datetime.timedelta, modules.datetime.datetime.min -%}
  {%- set hour = time.replace(minute=0, second=0, microsecond=0) -%}
  {%- set day = hour.replace(hour=0) -%}
  {%- if definition.every == 'month' -%}
    {%- set months = [day.year * 12 + day.month - 1 + shift, 12] | max -%}
    {{ return(day.replace(year=months // 12, month=months % 12 + 1, day=1)) }}
  {%- endif -%}
  {%- set into_week = (day.weekday() - quartiles._days_after_monday(definition)) % 7 -%}
  {%- set start = hour if definition.every == 'hour' else day -%}
  {%- set hours = {'hour': shift, 'day': 24 * shift, 'week': 24 * (7 * shift - into_week)}[definition.every] -%}
  {{ return(start + [span(hours=hours), earliest - start] | max) }}
{% endmacro %}

{# The end of the last batch that is complete at `as_of`. #}
{% macro _complete_until(definition, as_of) %}
  {%- set settled = modules.pytz.utc.localize(as_of - modules.datetime.timedelta(minutes=definition.delay_minutes)) -%}
  {%- set on_the_clock = quartiles._naive(settled.astimezone(modules.pytz.timezone(definition.time_zone))) -%}
  {{ return(quartiles._batch_start(definition, on_the_clock)) }}
{% endmacro %}

{# The first instant, in UTC, at which the clocks show `time` or later. They may skip it, or show it twice. #}
{% macro _in_utc(definition, time) %}
  {%- if definition.time_zone == 'UTC' or time.year == 1 -%}
    {{ return(time) }}
  {%- endif -%}
  {%- set zone = modules.pytz.timezone(definition.time_zone) -%}
  {%- set instants = [] -%}
  {%- for is_dst in [true, false] -%}
    {%- set instant = zone.localize(time, is_dst=is_dst).astimezone(modules.pytz.utc) -%}
    {%- do instants.append(instant) if quartiles._naive(instant.astimezone(zone)) >= time -%}
  {%- endfor -%}
  {{ return(quartiles._naive(instants | min)) }}
{% endmacro %}

{# SQL for the batch of a source row, or of the time `value`. #}
{% macro _batch(definition, value=none) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set time = 'cast(' ~ (value or definition.time_column.value) ~ ' as ' ~ sql.timestamp ~ ')' -%}
  {%- if definition.time_zone != 'UTC' and definition.time_column.kind != 'date' -%}
    {%- set time = sql.in_zone.format(value=time, zone=quartiles._string(definition.time_zone)) -%}
  {%- endif -%}
  {%- set offset = 86400 * quartiles._days_after_monday(definition) if definition.every == 'week' else 0 -%}
  {%- set time = sql.add_seconds.format(value=time, seconds=-offset) if offset else time -%}
  {%- set start = (sql.monday if definition.every == 'week' else sql.date_trunc).format(
    every=definition.every, value=time) -%}
  {%- set start = 'cast(' ~ start ~ ' as ' ~ sql.timestamp ~ ')' -%}
  {{ return(sql.add_seconds.format(value=start, seconds=offset) if offset else start) }}
{% endmacro %}

{# A condition on the bare time column, with literals of its own type, so that the engine can prune by it. #}
{% macro _in_period(definition, since, until) %}
  {%- set column = definition.time_column -%}
  {%- set conditions = [] -%}
  {%- for operator, time in [('>=', since), ('<', until)] if column and time -%}
    {%- if column.kind == 'date' -%}
      {%- set literal = "date '" ~ (time + modules.datetime.timedelta(days=1, seconds=-1)).date() ~ "'" -%}
    {%- elif column.zoned -%}
      {%- set literal = quartiles._dialect().zoned_literal.format(text=quartiles._in_utc(definition, time)) -%}
    {%- else -%}
      {%- set literal = quartiles._timestamp(quartiles._in_utc(definition, time)) -%}
    {%- endif -%}
    {%- do conditions.append(column.bare ~ ' ' ~ operator ~ ' ' ~ literal) -%}
  {%- endfor -%}
  {{ return(conditions | join(' and ')) }}
{% endmacro %}

{# The latest batch of the source that has a row from `since` up to `until`, or none. #}
{% macro _latest_batch(definition, since, until) %}
  {%- if not definition.source_columns -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set query -%}
    select {{ quartiles._dialect().timestamp_text.format(value=quartiles._batch(definition, 'latest')) }}
    from (
      select max({{ definition.time_column.value }}) as latest from {{ quartiles._source(definition, since, until) }}
    ) as times
  {%- endset -%}
  {{ return(quartiles._parse_time(run_query(query)[0][0])) }}
{% endmacro %}
