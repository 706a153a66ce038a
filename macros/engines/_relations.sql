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

{# One of the standard views that list the whole database of `relation`, or none if the engine has none. #}
{% macro _catalog(relation, view) %}
  {%- set schema = quartiles._dialect().information_schema -%}
  {{ return(schema and schema.format(database=relation.include(schema=false, identifier=false)) ~ '.' ~ view) }}
{% endmacro %}

{# A condition on the rows of such a view. #}
{% macro _is_named(relation, in_any_schema=false) -%}
  lower(table_catalog) = {{ quartiles._string(relation.database | lower) }}
  {%- if not in_any_schema %} and lower(table_schema) = {{ quartiles._string(relation.schema | lower) }}{% endif %}
    and lower(table_name) = {{ quartiles._string(relation.identifier | lower) }}
{%- endmacro %}

{# The other schemas that hold a table with the name of `relation`. Without a catalog, only the target's own schema is
   looked at. #}
{% macro _schemas_with(relation) %}
  {%- if not quartiles._catalog(relation, 'tables') -%}
    {{ return([target.schema] if adapter.get_relation(relation.database, target.schema, relation.identifier) else []) }}
  {%- endif -%}
  {%- set query -%}
    select table_schema from {{ quartiles._catalog(relation, 'tables') }}
    where {{ quartiles._is_named(relation, in_any_schema=true) }} and table_type = 'BASE TABLE'
  {%- endset -%}
  {{ return(run_query(query) | map(attribute=0) | list) }}
{% endmacro %}
