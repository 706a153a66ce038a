{# Replacing a relation, and finding one, as far as engines differ in that. #}

{# A free name beside `relation`, under which its replacement is built. #}
{% macro _staged(relation, type) %}
  {%- set staged = make_intermediate_relation(relation.incorporate(type=type)) -%}
  {%- do drop_relation_if_exists(load_relation(staged)) -%}
  {{ return(staged) }}
{% endmacro %}

{# Put `staged` in the place of `old`. #}
{% macro _swap(old, staged) %}
  {%- do adapter.dispatch('_swap', 'quartiles')(old, staged) -%}
{% endmacro %}

{% macro default___swap(old, staged) %}
  {%- do adapter.drop_relation(old) -%}
  {%- do adapter.rename_relation(staged, old.incorporate(type=staged.type)) -%}
{% endmacro %}

{% macro redshift___swap(old, staged) %}
  {%- do quartiles.default___swap(old, staged) -%}
{% endmacro %}

{# The other schemas that hold a table with the name of `relation`. Without a list of all tables, only the target's
   own schema is looked at. #}
{% macro _schemas_with(relation) %}
  {%- set schemas = [] -%}
  {%- if quartiles._dialect().lists_all_tables -%}
    {%- set query -%}
      select table_schema from {{ quartiles._dialect().lists_all_tables.format(database=relation.include(schema=false, identifier=false)) }}
      where lower(table_catalog) = {{ quartiles._string(relation.database | lower) }}
        and lower(table_name) = {{ quartiles._string(relation.identifier | lower) }} and table_type = 'BASE TABLE'
    {%- endset -%}
    {%- do schemas.extend(run_query(query) | map(attribute=0)) -%}
  {%- elif adapter.get_relation(relation.database, target.schema, relation.identifier) -%}
    {%- do schemas.append(target.schema) -%}
  {%- endif -%}
  {{ return(schemas) }}
{% endmacro %}
