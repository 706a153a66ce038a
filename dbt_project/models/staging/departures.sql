select
  make_date(year, month, day) as flight_date,
  carrier,
  flight,
  tailnum,
  origin,
  dest,
  sched_dep_time,
  dep_delay,
  arr_delay,
  air_time,
  distance,
  dep_time is null as is_cancelled
from {{ source('nycflights13', 'flights') }}
