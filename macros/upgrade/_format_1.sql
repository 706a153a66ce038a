{# What release 0.1.0 stored, and what its faults may have left there. #}

{% macro _upgrade_format_1(relation, table) %}
  {%- if not quartiles._dialect().can_delete -%}
    {%- do quartiles._change(quartiles._copy_counts_of_format_1(relation)) if table == 'counts' -%}
    {{ return(none) }}
  {%- endif -%}
  {%- if table == 'boundaries' -%}
    {%- do quartiles._drop_repeats(
      relation, 'version', ['group_key', 'attribute_number', 'token'], 'as_of, fingerprint') -%}
    {%- do quartiles._bring_back_to_now(relation, ['as_of', 'in_force_from']) -%}
    {%- do quartiles._change('update ' ~ relation ~ ' set is_provisional = version in (select version from ' ~ relation
      ~ " where group_key = 'all' and attribute_number = 1 group by version having sum(fit_rows) < "
        ~ quartiles._enough_rows()
      ~ ') where is_provisional is null') -%}
  {%- elif table == 'moves' -%}
    {%- do quartiles._drop_repeats(relation, 'batch', ['entity_key', 'move_number', 'version'], 'cause') -%}
    {%- do quartiles._bring_back_to_now(relation, ['batch']) -%}
  {%- elif table == 'counts' -%}
    {%- do quartiles._change('delete from ' ~ relation ~ ' where batch > ' ~ quartiles._timestamp(quartiles._now())) -%}
    {%- do quartiles._change(quartiles._copy_counts_of_format_1(relation)) -%}
  {%- elif table == 'journal' -%}
    {%- do quartiles._drop_early_verdicts(relation) -%}
    {%- do quartiles._drop_repeats(relation, 'batch', ['entry', 'alert_id'], 'status') -%}
  {%- endif -%}
{% endmacro %}

{# Runs that overlapped stored a thing twice. Within each value of `unit`, one row stays for each value of `key`.
   The rows that stay are set aside first, and a migration that finds them there carries on from that point. #}
{% macro _drop_repeats(relation, unit, key, order) %}
  {%- set aside = relation.incorporate(path={'identifier': relation.identifier ~ '__repair'}, type='table') -%}
  {%- set columns, whole_key = quartiles._column_names(relation) | join(', '), ([unit] + key) | join(', ') -%}
  {%- set repeated = 'select ' ~ unit ~ ' from ' ~ relation ~ ' where ' ~ unit
    ~ ' is not null group by ' ~ whole_key ~ ' having count(*) > 1' -%}
  {%- if not quartiles._column_names(aside) -%}
    {%- if not run_query(repeated ~ ' limit 1') -%}
      {{ return(none) }}
    {%- endif -%}
    {%- set copy -%}
      create table {{ aside }} as
      select {{ columns }}
      from (
        select *, row_number() over (partition by {{ whole_key }} order by {{ order }}) as copy_number
        from {{ relation }}
        where {{ unit }} in ({{ repeated }})
      ) as copies
      where copy_number = 1
    {%- endset -%}
    {%- do quartiles._change(copy) -%}
  {%- endif -%}
  {%- do quartiles._change('delete from ' ~ relation ~ ' where ' ~ unit ~ ' in (select ' ~ unit
    ~ ' from ' ~ aside ~ ')') -%}
  {%- do quartiles._change('insert into ' ~ relation ~ ' (' ~ columns ~ ') select ' ~ columns ~ ' from ' ~ aside) -%}
  {%- do quartiles._change('drop table ' ~ aside) -%}
{% endmacro %}

{# A mistyped as-of dated things in the future, after which no run counted as later. #}
{% macro _bring_back_to_now(relation, columns) %}
  {%- set now = quartiles._timestamp(quartiles._now().replace(microsecond=0)) -%}
  {%- for name in columns -%}
    {%- do quartiles._change('update ' ~ relation ~ ' set ' ~ name ~ ' = ' ~ now ~ ' where ' ~ name ~ ' > ' ~ now) -%}
  {%- endfor -%}
{% endmacro %}

{# Such a run also judged every batch up to that date as empty. Some have passed since, so every verdict goes that
   follows the last past batch with rows. #}
{% macro _drop_early_verdicts(journal) %}
  {%- set sql, now = quartiles._dialect(), quartiles._timestamp(quartiles._now()) -%}
  {%- set query -%}
    select
      count(case when batch > {{ now }} then 1 end) as early_verdicts,
      {{ sql.timestamp_text.format(value='max(case when batch <= ' ~ now
        ~ ' and row_count > 0 then batch end)') }} as last_sound
    from {{ journal }}
    where entry = 'judged'
  {%- endset -%}
  {%- for early_verdicts, last_sound in run_query(query) if early_verdicts -%}
    {%- do quartiles._change('delete from ' ~ journal ~ " where entry in ('judged', 'alert', 'recluster') and batch > "
      ~ quartiles._timestamp(quartiles._parse_time(last_sound) or modules.datetime.datetime.min)) -%}
    {%- do quartiles._say(journal.identifier ~ ' held verdicts on batches in the future. They are removed, '
      ~ 'and those batches will be judged when they are due') -%}
  {%- endfor -%}
{% endmacro %}

{# The snapshot took both faults over from `boundaries`. It has no format of its own, so this is asked of its rows. #}
{% macro _repair_snapshot(snapshot) %}
  {%- set soon = quartiles._timestamp(quartiles._now() + modules.datetime.timedelta(hours=1)) -%}
  {%- set query -%}
    select count(*) - count(distinct dbt_scd_id) + count(case when in_force_from > {{ soon }} then 1 end)
    from {{ snapshot }}
  {%- endset -%}
  {%- set aside = load_relation(snapshot.incorporate(path={'identifier': snapshot.identifier ~ '__repair'})) -%}
  {%- if 'dbt_scd_id' in quartiles._column_names(snapshot) and (aside or run_query(query)[0][0]) -%}
    {%- do quartiles._drop_repeats(snapshot, 'dbt_scd_id', [], 'dbt_valid_to') -%}
    {%- do quartiles._bring_back_to_now(
      snapshot, ['dbt_valid_from', 'dbt_valid_to', 'dbt_updated_at', 'in_force_from']) -%}
  {%- endif -%}
{% endmacro %}
