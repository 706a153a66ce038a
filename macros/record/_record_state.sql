{# From one query: the `builds` of the last write, by version; the last batch that was `judged`; the `open` alerts
   that rest on the record; and how many `restated` alerts have been `accepted`. An open alert has a batch `since`
   which a mend or a late load must be looked for, if it is a restatement or the whole feed fell short. #}
{% macro _record_state(journal) %}
  {%- set state = {'builds': [], 'judged': none, 'open': [], 'accepted': 0} -%}
  {#- Format 1 has no revisions. The journal is built, and so migrated, before the record. -#}
  {%- set has_record = quartiles._is_readable(this)
    and (quartiles._is_unchanged() or 'revision' in quartiles._column_names(this)) -%}
  {%- set has_journal = quartiles._is_readable(journal)
    and (has_record or 'revision' in quartiles._column_names(journal)) -%}
  {%- set queries = ([quartiles._alerts_and_last_verdict(journal)] if has_journal else [])
    + ([quartiles._last_builds(this)] if has_record else []) -%}
  {%- set rows = run_query(queries | join('\nunion all\n')) if queries else [] -%}
  {%- for part, name, version, revision, size, since, until in rows -%}
    {%- set since, until = quartiles._parse_time(since), quartiles._parse_time(until) -%}
    {%- if part == 'build' -%}
      {%- do state.builds.append({
        'build_id': name, 'version': version | int, 'revision': revision | int, 'size': (size or 0) | int,
        'counted_from': since, 'complete_until': until}) -%}
    {%- elif part == 'open' -%}
      {%- do state.open.append({'kind': name, 'version': version | int, 'revision': revision | int, 'since': since}) -%}
    {%- elif part == 'judged' -%}
      {%- do state.update({'judged': until}) -%}
    {%- elif part == 'accepted' and name == 'restated' -%}
      {%- do state.update({'accepted': state.accepted + 1}) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(dict(state, builds=state.builds | sort(attribute='version'))) }}
{% endmacro %}

{% macro _alerts_and_last_verdict(journal) -%}
  {%- set awaits_rows = "kind = 'restated' or (kind = 'volume' and slice_column is null and observed < expected)" -%}
  {%- set sql = quartiles._dialect() -%}
select
  cast(case
    when count(case when status = 'accepted' then 1 end) > 0 then 'accepted'
    when count(case when status = 'resolved' then 1 end) > 0 then 'resolved'
    else 'open'
  end as {{ sql.text }}) as part,
  kind as name, max(version) as version, coalesce(min(revision), 0) as revision, 0 as source_rows,
  {{ sql.timestamp_text.format(value='min(case when ' ~ awaits_rows ~ ' then coalesce(since, opened) end)') }}
    as since_text,
  {{ quartiles._string(none) }} as until_text
from {{ journal }}
where entry = 'alert' and severity <> 'info' and kind <> 'watched'
group by alert_id, kind
union all
select 'judged', null, null, null, null, null, {{ sql.timestamp_text.format(value='max(batch)') }}
from {{ journal }}
where entry = 'judged'
{%- endmacro %}

{% macro _last_builds(record) -%}
  {%- set sql = quartiles._dialect() -%}
select
  'build' as part, build_id, version, revision, row_count,
  {{ sql.timestamp_text.format(value='counted_from') }} as since_text,
  {{ sql.timestamp_text.format(value='complete_until') }} as until_text
from (
  select *, rank() over (order by revision desc, complete_until desc) as recency
  from {{ record }}
  where batch is null and kind = 'build' and revision is not null
) as builds
where recency = 1
{%- endmacro %}
