{# Stored tables of other releases. A table's format is the number in the name of its column `format_N`, and 1 if it has
   none. That column is added last, so a migration that was killed is simply made again. #}

{% macro _format_of(columns) %}
  {{ return((modules.re.findall('(?m)^format_([0-9]+)$', columns | join('\n')) + [1]) | map('int') | max) }}
{% endmacro %}

{% macro _bring_up_to_date(relation, table, columns) %}
  {%- set declared = quartiles._table(table) -%}
  {%- if quartiles._is_up_to_date(relation, table, columns) -%}
    {{ return(none) }}
  {%- endif -%}
  {%- if quartiles._lock(relation) -%}
    {#- Another run may have migrated the table while this one waited. -#}
    {% call statement('lock') %}{{ quartiles._lock(relation) }}{% endcall %}
    {%- set columns = quartiles._column_names(relation) -%}
  {%- endif -%}
  {%- set format_column = 'format_' ~ declared.format -%}
  {%- for name, type in declared.stored.items() if name not in columns and name != format_column -%}
    {%- do quartiles._add_column(relation, name, type) -%}
  {%- endfor -%}
  {%- if format_column not in columns -%}
    {%- do quartiles._upgrade_format_1(relation, table) if quartiles._format_of(columns) == 1 -%}
    {%- do quartiles._add_column(relation, format_column, 'integer') -%}
  {%- endif -%}
{% endmacro %}

{% macro _is_up_to_date(relation, table, columns) %}
  {%- set declared, format = quartiles._table(table), quartiles._format_of(columns) -%}
  {%- if format > declared.format -%}
    {%- do quartiles._refuse(relation.identifier ~ ' is stored in format ' ~ format
      ~ ', and this release reads up to format ' ~ declared.format
      ~ '. Install the release of quartiles that wrote it, or a later one') -%}
  {%- endif -%}
  {{ return(not declared.stored | reject('in', columns) | list) }}
{% endmacro %}

{% macro _add_column(relation, name, type) %}
  {%- do quartiles._change('alter table ' ~ relation ~ ' add column ' ~ name ~ ' ' ~ quartiles._dialect()[type]) -%}
{% endmacro %}

{# Run one step of a migration. DuckDB cannot alter a table and change its rows in one transaction, so there each step
   commits. Every step can be made twice. #}
{% macro _change(step) %}
  {% call statement('upgrade') %}{{ step }}{% endcall %}
  {%- do adapter.commit() if not quartiles._dialect().lock -%}
{% endmacro %}
