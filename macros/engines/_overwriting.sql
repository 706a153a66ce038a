{# SQL that replaces all rows of a table by those of `query`, whole or not at all. The caller commits it. #}
{% macro default___overwrite_rows(relation, query) -%}
  delete from {{ relation }}; insert into {{ relation }} {{ query }}
{%- endmacro %}

{% macro bigquery___overwrite_rows(relation, query) -%}
  begin transaction; delete from {{ relation }} where true; insert into {{ relation }} {{ query }}; commit transaction
{%- endmacro %}

{% macro snowflake___overwrite_rows(relation, query) -%}
  insert overwrite into {{ relation }} {{ query }}
{%- endmacro %}

{% macro spark___overwrite_rows(relation, query) -%}
  insert overwrite table {{ relation }} {{ query }}
{%- endmacro %}

{% macro trino___overwrite_rows(relation, query) -%}
  create or replace table {{ relation }} as {{ query }}
{%- endmacro %}
