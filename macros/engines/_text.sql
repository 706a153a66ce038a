{# The only ways in which a user's text enters a query. SQL that holds it must not pass through `indent`, which would
   change its line breaks. #}

{% macro _quote(name) %}
  {%- set sql = quartiles._dialect() -%}
  {{ return(sql.quote ~ name.replace(sql.quote, sql.escaped_quote) ~ sql.quote) }}
{% endmacro %}

{% macro _string(text) %}
  {{ return(quartiles._strings([text])[0]) }}
{% endmacro %}

{% macro _strings(texts) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set literals = [] -%}
  {%- for text in texts -%}
    {%- if text is none -%}
      {%- do literals.append('cast(null as ' ~ sql.text ~ ')') -%}
    {%- elif sql.backslash_escapes -%}
      {%- set escaped = text | replace('\\', '\\\\') | replace("'", "\\'") -%}
      {%- do literals.append("'" ~ escaped | replace('\n', '\\n') | replace('\r', '\\r') ~ "'") -%}
    {%- elif sql.unicode_escapes and '\\' in text -%}
      {%- do literals.append("U&'" ~ text | replace('\\', '\\005C') | replace("'", "''") ~ "'") -%}
    {%- else -%}
      {%- do literals.append("'" ~ text | replace("'", "''") ~ "'") -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(literals) }}
{% endmacro %}

{# SQL for a value as the name of a category, group or slice: the same text in every session.
   Redshift cannot cast a boolean to text. #}
{% macro _as_name(value, kind) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set form = {
    'boolean': "case when {value} then 'true' when not {value} then 'false' end",
    'float': sql.double_name,
    'date': sql.date_text,
    'timestamp': sql.timestamp_text,
  }.get(kind) -%}
  {{ return(form.format(value=value) if form else 'cast(' ~ value ~ ' as ' ~ sql.text ~ ')') }}
{% endmacro %}

{% macro _timestamp(time) %}
  {%- set text = "'" ~ time.isoformat(' ') ~ "'" if time else 'null' -%}
  {{ return('cast(' ~ text ~ ' as ' ~ quartiles._dialect().timestamp ~ ')') }}
{% endmacro %}

{# A few constant rows as a relation. `values` is spelled differently on each engine; `union all` is not. #}
{% macro _inline_rows(names, rows) -%}
select
  {%- for name, value in zip(names, rows[0]) %}
  {{ value }} as {{ name }}{{ ',' if not loop.last }}
  {%- endfor %}
  {%- for row in rows[1:] %}
union all select {{ row | join(', ') }}
  {%- endfor %}
{%- endmacro %}

{# SQL that joins texts, none of them null. One call is quicker than a chain of operators. #}
{% macro _concat(texts) %}
  {%- set has_concat = texts | length > 1 and quartiles._dialect().has_concat -%}
  {{ return('concat(\n    ' ~ texts | join(',\n    ') ~ '\n  )' if has_concat else texts | join('\n    || ')) }}
{% endmacro %}

{# Redshift cannot compare a bare literal that comes from a subquery. #}
{% macro _typed_text(text) %}
  {{ return('cast(' ~ quartiles._string(text) ~ ' as ' ~ quartiles._dialect().text ~ ')') }}
{% endmacro %}

{# The `group_key` of all rows together. #}
{% macro _all_groups() %}
  {{ return("cast('all' as " ~ quartiles._dialect().text ~ ')') }}
{% endmacro %}
