{{ config(materialized='table') }}

-- The data ends with 2013, so time stops there.
with clock as (
  select least(cast('{{ var("quartiles_as_of", "2014-01-01") }}' as timestamp)::date, date '2014-01-01') as today
),

flown as (
  select tailnum, distance, today - flight_date as days_ago
  from {{ ref('departures') }}
  cross join clock
  where flight_date < today and not is_cancelled
)

select
  tailnum,
  min(days_ago) as recency,
  count(*) filter (where days_ago <= 28) as frequency,
  cast(coalesce(sum(distance) filter (where days_ago <= 28), 0) as bigint) as miles
from flown
group by tailnum
