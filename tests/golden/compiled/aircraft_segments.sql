select
  source.*,
  concat(
    case
      when source."recency" <= 1 then 'Q1'
      when source."recency" <= 4 then 'Q2'
      when source."recency" <= 7 then 'Q3'
      when source."recency" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."frequency" <= 2 then 'Q1'
      when source."frequency" <= 3 then 'Q2'
      when source."frequency" <= 6 then 'Q3'
      when source."frequency" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."miles" <= 1416 then 'Q1'
      when source."miles" <= 2934 then 'Q2'
      when source."miles" <= 6031 then 'Q3'
      when source."miles" is not null then 'Q4'
      else 'X'
    end
  ) as marker,
  1 as version
from (select * from "warehouse"."main"."aircraft_activity") as source
