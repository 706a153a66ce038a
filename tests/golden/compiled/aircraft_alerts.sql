with events as (
  select *, row_number() over (partition by alert_id order by coalesce(step, 0) desc, batch desc) as recency
  from "warehouse"."main"."aircraft_journal"
  where entry = 'alert'
),

acknowledgements as (
  select alert_id as acknowledged_id, min(recorded_at) as acknowledged_at
  from "warehouse"."main"."aircraft_journal"
  where entry = 'acknowledged'
  group by alert_id
)

select
  alert_id, kind, severity, status, opened, batch, version, group_key, region, pattern, label, observed, expected,
  rows_sql, acknowledged_at, slice_column, slice_value, note, recorded_by as accepted_by
from events
left join acknowledgements on acknowledged_id = alert_id
where recency = 1
