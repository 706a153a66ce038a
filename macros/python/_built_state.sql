{# What a build has left in the warehouse, as rows of `part` and `detail`, from one query: each view's SQL, each
   relation's columns, the version in force, and the journal's note of the last whole build. None without a catalog. #}
{% macro _built_state(relations, boundaries, journal) -%}
  {%- set text = quartiles._dialect().text -%}
  {%- set conditions = [] -%}
  {%- for relation in relations -%}
    {%- do conditions.append('(' ~ quartiles._is_named(relation) ~ ')') -%}
  {%- endfor -%}
  {%- if not quartiles._catalog(journal, 'views') -%}
    {{ return(none) }}
  {%- endif -%}
select cast(table_name as {{ text }}) as part, cast(view_definition as {{ text }}) as detail
from {{ quartiles._catalog(journal, 'views') }}
where {{ conditions | join('\n  or ') }}
union all
select cast(table_name as {{ text }}), cast(column_name as {{ text }})
from {{ quartiles._catalog(journal, 'columns') }}
where {{ conditions | join('\n  or ') }}
union all
select distinct 'version', cast(version as {{ text }}) || fingerprint
from {{ boundaries }}
where version = (select max(version) from {{ boundaries }})
union all
select 'built', note
from {{ journal }}
where entry = 'built' and recorded_at = (select max(recorded_at) from {{ journal }} where entry = 'built')
{%- endmacro %}

{# The definition with all that the warehouse says of the source, which decides the views' SQL. #}
{% macro _resolved(given) %}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set columns = definition.source_columns -%}
  {{ return(dict(definition, source_columns=zip(columns | map(attribute='name'), columns | map(attribute='data_type')) | list)) }}
{% endmacro %}
