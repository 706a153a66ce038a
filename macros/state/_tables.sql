{# Each history table is declared once, beside its model: its `format`, its `columns` with their types, and its `key`,
   which names what is stored once. `key_rows` can say among which rows every key is found, so that the search for one
   reads no others. Every table also records each write, and has an empty column that names its format. #}
{% macro _table(table) %}
  {%- set declared = quartiles['_' ~ table ~ '_table']() -%}
  {%- set shared = {'written_at': 'timestamp', 'written_by': 'text', 'format_' ~ declared.format: 'integer'} -%}
  {{ return(dict(declared, stored=dict(declared.columns, **shared))) }}
{% endmacro %}

{% macro _writer() %}
  {{ return(target.name ~ ' in ' ~ target.schema) }}
{% endmacro %}

{% macro _column_names(relation) %}
  {{ return(adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list) }}
{% endmacro %}

{# Whether the command has just found this model, its table and the version as the last whole build left them.
   That spares the statements that would find it out again. #}
{% macro _is_unchanged() %}
  {{ return(model.name in var('quartiles_unchanged', [])) }}
{% endmacro %}

{# A query with the table's columns and no rows. It is also what a model selects when it has nothing to add. #}
{% macro _no_rows(table) -%}
  {%- set sql = quartiles._dialect() -%}
select
  {%- for name, type in quartiles._table(table).stored.items() %}
  cast(null as {{ sql[type] }}) as {{ name }}{{ ',' if not loop.last }}
  {%- endfor %}
from (select 1 as one) as nothing_new
where 1 = 0
{%- endmacro %}

{# A statement that adds the rows of `query` by name, but for those whose key is stored already. #}
{% macro _insert(relation, table, query) -%}
  {%- set sql, declared = quartiles._dialect(), quartiles._table(table) -%}
{{ quartiles._lock(relation) }}
insert into {{ relation }} ({{ declared.columns | join(', ') }}, written_at, written_by)
select
  {%- for name, type in declared.columns.items() %}
  cast(new_rows.{{ name }} as {{ sql[type] }}),
  {%- endfor %}
  {{ quartiles._timestamp(quartiles._now()) }},
  {{ quartiles._string(quartiles._writer()) }}
from (
{{ query }}
) as new_rows
  {%- if declared.key %}
where not exists (
  select 1 from {{ relation }} as stored
  where {% for name in declared.key %}{{ ' and ' if not loop.first }}stored.{{ name }} = new_rows.{{ name }}{% endfor %}
  {{- ' and ' ~ declared.key_rows if declared.key_rows }}
)
  {%- endif %}
{%- endmacro %}

{# Where a statement can wait for another run's, this makes it do so until that run commits. #}
{% macro _lock(relation) %}
  {%- set lock = quartiles._dialect().lock -%}
  {{ return(lock.format(relation=relation, name=quartiles._string(relation | string)) ~ ';' if lock else '') }}
{% endmacro %}

{# Where none can, two runs may store one key at once. Each looks for that afterwards, and the earlier write stays.
   This returns the statements that undo the later ones, for the caller to run and commit. #}
{% macro _undo_late_writes(relation, table) %}
  {%- set sql, declared = quartiles._dialect(), quartiles._table(table) -%}
  {%- set key, deletes = declared.key, [] -%}
  {%- if key and sql.writes_can_overlap -%}
    {%- set query -%}
      select distinct {{ sql.timestamp_text.format(value='written_at') }}
      from (
        select written_at, min(written_at) over (partition by {{ key | join(', ') }}) as first_written_at
        from {{ relation }}
        where {{ key | join(' is not null and ') }} is not null{{ ' and ' ~ declared.key_rows if declared.key_rows }}
      ) as writes
      where written_at > first_written_at
    {%- endset -%}
    {%- for row in run_query(query) -%}
      {%- do deletes.append('delete from ' ~ relation ~ " where written_at = cast('"
        ~ row[0] ~ "' as " ~ sql.timestamp ~ ')') -%}
    {%- endfor -%}
  {%- endif -%}
  {{ return(deletes) }}
{% endmacro %}
