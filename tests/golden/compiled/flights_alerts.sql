select
  alert_id, kind, severity, status, opened, batch, version, group_key, region, pattern, label, observed, expected, rows_sql,
  acknowledged_at
from (
  select *, row_number() over (partition by alert_id order by batch desc) as recency
  from "warehouse"."main"."flights_journal"
  where entry = 'alert'
) as alerts
left join (
  select alert_id as acknowledged_id, min(recorded_at) as acknowledged_at
  from "warehouse"."main"."flights_journal"
  where entry = 'acknowledged'
  group by 1
) as acknowledgements on acknowledged_id = alert_id
where recency = 1
