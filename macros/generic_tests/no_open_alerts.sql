{# For the `alerts` view of `segmentation`. It fails with each open alert, and with one more row if the latest batches
   have no verdict: dbt counts batches but cannot judge them, so an empty view alone does not mean that all is well. #}
{% test no_open_alerts(
  model, segmentation, min_severity='warning', max_unjudged_batches=0, ignore_acknowledged=false, arguments=none) %}
  {%- if arguments -%}
    {#- dbt before 1.10.8 passes the YAML key `arguments` on as it is. -#}
    {{ return(quartiles.test_no_open_alerts(model, **arguments)) }}
  {%- endif -%}
  {%- set severities, text = ['info', 'warning', 'critical'], quartiles._dialect().text -%}
  {%- do quartiles._check_choice('min_severity', min_severity, severities) -%}
  {%- do quartiles._check_count('max_unjudged_batches', max_unjudged_batches, 0) -%}
  {%- do quartiles._check_switch('ignore_acknowledged', ignore_acknowledged) -%}
  {%- set journal, counts = ref(segmentation ~ '_journal'), ref(segmentation ~ '_counts') %}
with judged as (
  select max(batch) as last_batch, max(revision) as last_revision
  from {{ journal }}
  where entry = 'judged'
),

-- A batch with no rows has no summary, and shows only as a build that reached further.
judged_build as (
  select max(complete_until) as judged_until
  from {{ counts }}
  cross join judged
  where kind = 'build' and revision <= last_revision
),

unjudged as (
  select
    count(last_batch) > 0 as has_verdicts,
    greatest(
      count(distinct case when kind = 'batch' and batch > last_batch then batch end),
      count(distinct case when kind = 'build' and complete_until > judged_until then complete_until end)
    ) as batches
  from {{ counts }}
  cross join judged
  cross join judged_build
)

select alert_id, severity, label as failure
from {{ model }}
where status in ('opened', 'ongoing')
  and severity in ({{ quartiles._strings(severities[severities.index(min_severity):]) | join(', ') }})
  {{- '\n  and acknowledged_at is null' if ignore_acknowledged }}
  {%- if not flags.EMPTY %}
union all
select
  cast(null as {{ text }}) as alert_id,
  cast(null as {{ text }}) as severity,
  case when has_verdicts then 'Batches without a verdict: ' || cast(batches as {{ text }})
    else 'No batch has been judged yet' end || {{ quartiles._string('. Run quartiles run ' ~ segmentation) }} as failure
from unjudged
where not has_verdicts or batches > {{ max_unjudged_batches }}
  {%- endif %}
{% endtest %}
