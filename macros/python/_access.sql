{# Queries that only the Python layer sends. #}

{# Rows of one of the package's own relations. `where` holds (column, operator, value) triples. #}
{% macro _select(relation, columns, where=[], distinct=false) -%}
select {{ 'distinct ' if distinct }}{{ columns | join(', ') }} from {{ relation }}
  {%- for column, operator, value in where %}
{{ 'where' if loop.first else '  and' }} {{ column }} {{ operator }} {{ quartiles._literal(value) }}
  {%- endfor -%}
{%- endmacro %}

{% macro _literal(value) %}
  {%- if value is none -%}
    {{ return('null') }}
  {%- elif value is number -%}
    {{ return(value) }}
  {%- elif value is string -%}
    {{ return(quartiles._string(value)) }}
  {%- elif value is sequence -%}
    {{ return('(' ~ quartiles._strings(value) | join(', ') ~ ')') }}
  {%- endif -%}
  {{ return(quartiles._timestamp(value)) }}
{% endmacro %}

{# A sample of at most `size` tagged rows, the same on every call: the attributes as doubles or text, and `label`. #}
{% macro _sample(given, boundaries, size, seed, label=none) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set cuts = quartiles._cuts(definition, boundaries, quartiles._current_version(definition, boundaries)) -%}
  {%- set texts = [] -%}
select marker, label{% for attribute in definition.attributes %}, value_{{ loop.index }}{% endfor %}
from (
  select
    {{ quartiles._concat(quartiles._tokens(definition, cuts)) }} as marker,
    {{ quartiles._column(definition, definition.source_columns, label, 'label').text
      if label else quartiles._string(none) }} as label
    {%- for attribute in definition.attributes %},
    {%- do texts.append('coalesce(cast(value_' ~ loop.index ~ ' as ' ~ sql.text ~ "), '')") %}
    case when {{ attribute.is_present }} then {{ quartiles._magnitude(attribute, attribute.value)
      if attribute.bins else attribute.text }} end as value_{{ loop.index }}
    {%- endfor %}
  from {{ quartiles._source(definition) }}
  {{ cuts.joins }}
) as tagged
  {#- Equal rows are numbered, so that they are not drawn or left out all together. #}
  {%- set content = texts | join(" || '|' || ") ~ " || coalesce(label, '')" %}
order by {{ sql.md5.format(value=content ~ " || '|" ~ seed | int
  ~ "|' || cast(row_number() over (partition by " ~ content ~ ' order by marker) as ' ~ sql.text ~ ')') }}
limit {{ size | int }}
{%- endmacro %}

{# Whether Python can use a history table as it stands. One that is a clone can be read, but not written to. #}
{% macro _is_ready(relation, table, to_write) %}
  {%- set found = load_relation(relation) -%}
  {%- if found is none -%}
    {{ return(not to_write) }}
  {%- endif -%}
  {{ return(quartiles._is_up_to_date(found, table, quartiles._column_names(found))
    and not (to_write and found.is_view)) }}
{% endmacro %}
