{# SQL for writing values as text, and for exact arithmetic on whole numbers that are not negative. #}

{# A value as text that gives it back to the last bit. #}
{% macro _exact_text(attribute, value) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set forms = {'float': sql.double_text, 'date': sql.date_text, 'timestamp': sql.timestamp_text} -%}
  {%- set has_nanoseconds = attribute.kind == 'timestamp' and attribute.scale > 6 -%}
  {%- set form = (has_nanoseconds and sql.nanoseconds_text) or forms.get(attribute.kind) -%}
  {{ return(form.format(value=value) if form else 'cast(' ~ value ~ ' as ' ~ sql.text ~ ')') }}
{% endmacro %}

{# A value as a double: a date in days and a timestamp in seconds, from 1970. It never decides a bin. #}
{% macro _magnitude(attribute, value) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- if attribute.kind in ['date', 'timestamp'] -%}
    {%- set seconds = sql.epoch_seconds.format(value='cast(' ~ value ~ ' as ' ~ sql.timestamp ~ ')') -%}
    cast({{ seconds }} as {{ sql.double }}){{ ' / 86400' if attribute.kind == 'date' }}
  {%- else -%}
    cast({{ value }} as {{ sql.double }})
  {%- endif -%}
{%- endmacro %}

{# A double, or null if sums and products of it could overflow. #}
{% macro _moderate(double) -%}
  case when abs({{ double }}) < 1e150 then {{ double }} end
{%- endmacro %}

{# A constant of the type that exact arithmetic uses. Redshift takes no `mod` of mixed types. #}
{% macro _wide(number) -%}
  cast('{{ number }}' as {{ quartiles._dialect().wide_integer }})
{%- endmacro %}

{# The whole part of a quotient of two wide integers. #}
{% macro _divide(dividend, divisor) %}
  {%- set sql = quartiles._dialect() -%}
  {{ return('cast(' ~ sql.divide.format(dividend=dividend, divisor=divisor) ~ ' as ' ~ sql.wide_integer ~ ')') }}
{% endmacro %}

{% macro _padded(number, width) -%}
  lpad(cast({{ number }} as {{ quartiles._dialect().text }}), {{ width }}, '0')
{%- endmacro %}

{# The digits after the point in `text`, filled up to `scale`. #}
{% macro _decimals(text, scale) -%}
  rpad(coalesce({{ quartiles._dialect().split_part.format(value=text, part=2) }}, '') || '0', {{ scale }}, '0')
{%- endmacro %}

{# `text` must hold a point. #}
{% macro _without_zeros(text) -%}
  regexp_replace({{ text }}, '[.]0*$|0+$', '')
{%- endmacro %}
