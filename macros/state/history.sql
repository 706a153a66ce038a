{# Adds the model's rows to a table that is never rebuilt, whatever the flags, the config or the SQL's text say. #}
{% materialization quartiles_history, default %}
  {%- set table = config.get('meta').quartiles_table -%}
  {%- set relation = this.incorporate(type='table') -%}
  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}

  {%- do quartiles._take_over_clone(relation) -%}
  {%- set columns = quartiles._table(table).stored if quartiles._is_unchanged()
    else quartiles._column_names(relation) -%}
  {%- if columns -%}
    {%- do quartiles._bring_up_to_date(relation, table, columns) -%}
  {%- else -%}
    {%- do quartiles._refuse_if_moved(relation) -%}
    {% call statement('create') %}{{ get_create_table_as_sql(false, relation, quartiles._no_rows(table)) }}{% endcall %}
    {%- do create_indexes(relation) -%}
  {%- endif -%}

  {%- if quartiles._is_building() -%}
    {% call statement('main') -%}
      {{ config.get('sql_header') or '' }}
{{ quartiles._insert(relation, table, sql) }}
    {%- endcall %}
    {%- for statement_sql in quartiles._undo_late_writes(relation, table) -%}
      {%- do run_query(statement_sql) -%}
    {%- endfor -%}
  {%- else -%}
    {% call statement('main') %}select 'A build that does not see every row adds nothing.' as note{% endcall %}
  {%- endif -%}
  {{ return(quartiles._finish(relation)) }}
{% endmaterialization %}

{# The steps with which each of the package's materializations ends. #}
{% macro _finish(relation) %}
  {%- do apply_grants(relation, config.get('grants'), should_revoke=true) -%}
  {%- do persist_docs(relation, model) -%}
  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {%- do adapter.commit() -%}
  {{ run_hooks(post_hooks, inside_transaction=false) }}
  {{ return({'relations': [relation]}) }}
{% endmacro %}

{# `dbt clone` can leave a view of another target's table. Writing to it would change that table, so it is copied. #}
{% macro _take_over_clone(relation) %}
  {%- set found = load_relation(relation) -%}
  {%- if found and found.is_view -%}
    {%- set staged = quartiles._staged(relation, 'table') -%}
    {% call statement('copy') %}{{ get_create_table_as_sql(false, staged, 'select * from ' ~ found) }}{% endcall %}
    {%- do quartiles._swap(found, staged) -%}
  {%- endif -%}
{% endmacro %}

{# History that this same target wrote in another schema means that the model was moved without it. #}
{% macro _refuse_if_moved(relation) %}
  {%- for schema in ([] if var('quartiles_new_history', false) else quartiles._schemas_with(relation)) -%}
    {%- set other = relation.incorporate(path={'schema': schema}) -%}
    {%- set writer = 'written_by' if 'written_by' in quartiles._column_names(other) else 'null' -%}
    {%- set order = ' order by written_at desc nulls last' if writer != 'null' -%}
    {%- for row in run_query('select ' ~ writer ~ ' as writer from ' ~ other ~ order ~ ' limit 1')
      if row[0] == quartiles._writer() or (row[0] is none and (schema | lower).startswith(target.schema | lower)) -%}
      {%- do quartiles._refuse('the history of ' ~ relation.identifier ~ ' is in the schema ' ~ schema
        ~ ', and the model now builds in ' ~ relation.schema ~ '. Bring each history table along, as with '
        ~ '`create table ' ~ relation ~ ' as select * from ' ~ other ~ '`, and the snapshot too if that has moved. '
        ~ 'To start a new history, set the variable quartiles_new_history to true') -%}
    {%- endfor -%}
  {%- endfor -%}
{% endmacro %}
