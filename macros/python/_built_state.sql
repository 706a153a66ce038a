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

{% macro _column_types(relation) %}
  {%- set columns = [] if relation is string else adapter.get_columns_in_relation(relation) -%}
  {{ return(zip(columns | map(attribute='name'), columns | map(attribute='data_type')) | list) }}
{% endmacro %}
