{# Postgres binds a view to the relations that it reads, and dbt's own view and table end in `drop ... cascade`. These
   two materializations do what dbt's do, but they keep the views that were built on the model. #}

{% materialization quartiles_view, default %}
  {{ return(quartiles._replace('view', get_create_view_as_sql)) }}
{% endmaterialization %}

{% materialization quartiles_table, default %}
  {{ return(quartiles._replace('table', quartiles._create_table)) }}
{% endmaterialization %}

{% macro _create_table(relation, query) %}
  {{ return(get_create_table_as_sql(false, relation, query)) }}
{% endmacro %}

{% macro _replace(type, create) %}
  {%- set relation = this.incorporate(type=type) -%}
  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}
  {%- do drop_relation_if_exists(load_relation(make_backup_relation(relation, 'table'))) -%}
  {%- set staged = quartiles._staged(relation, type) -%}
  {% call statement('main') %}{{ quartiles._lock(relation) }}{{ create(staged, sql) }}{% endcall %}
  {%- do quartiles._swap(relation, staged) -%}
  {%- do create_indexes(relation) if type == 'table' -%}
  {{ return(quartiles._finish(relation)) }}
{% endmacro %}

{# A view with the same columns is replaced in place. Otherwise the old relation steps aside, each view on it is
   defined again on the new one, and the old one is dropped without `cascade`. All of it is one transaction. #}
{% macro postgres___swap(old, staged) %}
  {%- set aside = make_backup_relation(old, 'table') -%}
  {%- set query = quartiles._dependent_views(old, staged) -%}
  {#- With its schema as the search path, Postgres writes the relation's bare name into each view's definition. -#}
  {%- set found = run_query('set local search_path = ' ~ old.include(database=false, identifier=false)
    ~ ';' ~ query) -%}
  {%- set is_in_place = found and found[0].old_type == 'view' == staged.type and not found[0].changed_columns -%}

  {% call statement('swap') %}
    {%- if is_in_place %}
    create or replace view {{ old }} as {{ found[0].new_definition }}
    drop view {{ staged }};
    {%- else %}
    alter table if exists {{ old }} rename to {{ adapter.quote(aside.identifier) }};
    alter table {{ staged }} rename to {{ adapter.quote(old.identifier) }};
      {%- for view in found if view.dependent_name %}
    create or replace view {{ view.dependent_name }} {{ view.options }} as {{ quartiles._redefined(view, old) }};
      {%- endfor %}
    {{ 'drop ' ~ found[0].old_type ~ ' ' ~ aside ~ ';' if found }}
    {%- endif %}
    set local search_path to default
  {% endcall %}

  {#- dbt's cache has no way to change a relation's type, and dropping it there would forget its dependents too. -#}
  {%- if found and found[0].old_type != staged.type -%}
    {%- do adapter.cache_renamed(old, old.incorporate(path={'identifier': local_md5(invocation_id ~ old)})) -%}
    {%- do adapter.cache_added(old.incorporate(type=staged.type)) -%}
  {%- endif -%}
{% endmacro %}

{# A dependent view's query on the new relation. One that reads a column which is gone cannot be kept as it is. #}
{% macro _redefined(view, relation) %}
  {%- if not view.lost_columns -%}
    {{ return(view.definition) }}
  {%- elif quartiles._are_retired(view.lost_columns.split(', ')) -%}
    {{ return('with ' ~ adapter.quote(relation.identifier) ~ ' as (select *, ' ~ view.lost_as_nulls
      ~ ' from ' ~ relation
      ~ ') select * from (' ~ view.definition ~ ') as kept') }}
  {%- endif -%}
  {#- A model that this command builds later needs only to hold its place until then. -#}
  {%- for id in selected_resources if id in graph.nodes
    and graph.nodes[id].schema ~ '.' ~ graph.nodes[id].alias == view.plain_name -%}
    {{ return('select ' ~ view.all_as_nulls ~ ' where false') }}
  {%- endfor -%}
  {%- do quartiles._refuse('the view ' ~ view.plain_name ~ ' reads ' ~ view.lost_columns ~ ', which '
    ~ relation.identifier
    ~ ' would lose or give another type. Change or drop that view, or build it in the same command') -%}
{% endmacro %}

{# What `old` is, whether `staged` has the same columns, and a row for each view that reads `old`. #}
{% macro _dependent_views(old, staged) -%}
  {%- set name, new = quartiles._string(old | string), quartiles._string(staged | string) -%}
with new_columns as (
  select attname, attnum, atttypid, atttypmod, attcollation from pg_attribute
  where attrelid = to_regclass({{ new }}) and attnum > 0
),
changed_columns as (
  select old.attname, old.attnum, old.atttypid, old.atttypmod, new_columns.attnum as new_attnum
  from pg_attribute as old
  left join new_columns using (attname, atttypid, atttypmod, attcollation)
  where old.attrelid = to_regclass({{ name }}) and old.attnum > 0 and new_columns.attnum is distinct from old.attnum
)
select
  case old.relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as old_type,
  (select count(*) from changed_columns) as changed_columns,
  pg_get_viewdef(to_regclass({{ new }})) as new_definition,
  dependent.*
from pg_class as old
left join lateral (
  select
    format('%I.%I', nspname, relname) as dependent_name,
    format('%s.%s', nspname, relname) as plain_name,
    coalesce('with (' || array_to_string(reloptions, ', ') || ')', '') as options,
    rtrim(pg_get_viewdef(dependent.oid), ';') as definition,
    string_agg(changed_columns.attname, ', ') as lost_columns,
    string_agg(format('cast(null as %s) as %I', format_type(atttypid, atttypmod), attname), ', ')
      filter (where attname is not null) as lost_as_nulls,
    (
      select string_agg(format('cast(null as %s) as %I', format_type(atttypid, atttypmod), attname), ', '
        order by attnum)
      from pg_attribute where attrelid = dependent.oid and attnum > 0
    ) as all_as_nulls
  from pg_depend
  join pg_rewrite on pg_rewrite.oid = objid and classid = 'pg_rewrite'::regclass
  join pg_class as dependent on dependent.oid = ev_class and dependent.relkind = 'v' and dependent.oid <> old.oid
  join pg_namespace on pg_namespace.oid = dependent.relnamespace
  left join changed_columns on changed_columns.attnum = refobjsubid and new_attnum is null
  where refobjid = old.oid
  group by dependent.oid, nspname, relname, reloptions
) as dependent on true
where old.oid = to_regclass({{ name }})
{%- endmacro %}
