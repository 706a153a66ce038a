select
  source.*,
  concat(
    case
      when source."dep_delay" <= -5 then 'Q1'
      when source."dep_delay" <= -2 then 'Q2'
      when source."dep_delay" <= 5 then 'Q3'
      when source."dep_delay" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."arr_delay" <= -16 then 'Q1'
      when source."arr_delay" <= -5 then 'Q2'
      when source."arr_delay" <= 9 then 'Q3'
      when source."arr_delay" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."air_time" <= 85 then 'Q1'
      when source."air_time" <= 137 then 'Q2'
      when source."air_time" <= 194 then 'Q3'
      when source."air_time" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."distance" <= 488 then 'Q1'
      when source."distance" <= 888 then 'Q2'
      when source."distance" <= 1389 then 'Q3'
      when source."distance" is not null then 'Q4'
      else 'X'
    end
  ) as marker,
  1 as version,
  cast(date_trunc('day', cast(source."flight_date" as timestamp)) as timestamp) as batch
from (select * from "warehouse"."main"."departures") as source
