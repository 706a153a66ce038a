-- quartiles: keep
select
  cast(null as varchar) as entry,
  cast(null as timestamp) as batch,
  cast(null as bigint) as version,
  cast(null as bigint) as row_count,
  cast(null as varchar) as note,
  cast(null as varchar) as alert_id,
  cast(null as varchar) as kind,
  cast(null as varchar) as severity,
  cast(null as varchar) as status,
  cast(null as timestamp) as opened,
  cast(null as varchar) as group_key,
  cast(null as varchar) as region,
  cast(null as varchar) as pattern,
  cast(null as varchar) as label,
  cast(null as bigint) as observed,
  cast(null as double) as expected,
  cast(null as varchar) as rows_sql,
  cast(null as varchar) as memory,
  cast(null as varchar) as channel,
  cast(null as timestamp) as recorded_at,
  cast(null as timestamp) as muted_until,
  cast(null as timestamp) as muted_from,
  cast(null as varchar) as slice,
  cast(null as varchar) as recorded_by
from "warehouse"."main"."aircraft_boundaries"
where 1 = 0
