-- quartiles: replace batch = cast('2013-01-16 00:00:00' as timestamp) and version = 1

select * from (
with cells as (
  select
  version, batch, band_1, band_2, band_3, count(*) as row_count,
  sum(case when band_1 = 1 and cast(value_1 as double) < fence_low_1 then 1 else 0 end) as below_1,
  sum(case when band_1 = 8 and cast(value_1 as double) > fence_high_1 then 1 else 0 end) as above_1,
  sum(case when band_2 = 1 and cast(value_2 as double) < fence_low_2 then 1 else 0 end) as below_2,
  sum(case when band_2 = 8 and cast(value_2 as double) > fence_high_2 then 1 else 0 end) as above_2,
  sum(case when band_3 = 1 and cast(value_3 as double) < fence_low_3 then 1 else 0 end) as below_3,
  sum(case when band_3 = 8 and cast(value_3 as double) > fence_high_3 then 1 else 0 end) as above_3
from (
  select
    1 as version, cast('2013-01-16 00:00:00' as timestamp) as batch,
    case
      when source."recency" <= 1 then 1
      when source."recency" <= 1 then 2
      when source."recency" <= 1 then 3
      when source."recency" <= 4 then 4
      when source."recency" <= 7 then 5
      when source."recency" <= 12 then 6
      when source."recency" <= 14 then 7
      when source."recency" is not null then 8
      else 0
    end as band_1,
    source."recency" as value_1, cast('-25.0' as double) as fence_low_1, cast('40.0' as double) as fence_high_1,
    case
      when source."frequency" <= 1 then 1
      when source."frequency" <= 1 then 2
      when source."frequency" <= 2 then 3
      when source."frequency" <= 3 then 4
      when source."frequency" <= 6 then 5
      when source."frequency" <= 13 then 6
      when source."frequency" <= 17 then 7
      when source."frequency" is not null then 8
      else 0
    end as band_2,
    source."frequency" as value_2, cast('-31.0' as double) as fence_low_2, cast('49.0' as double) as fence_high_2,
    case
      when source."miles" <= 211 then 1
      when source."miles" <= 585 then 2
      when source."miles" <= 1416 then 3
      when source."miles" <= 2934 then 4
      when source."miles" <= 6031 then 5
      when source."miles" <= 13613 then 6
      when source."miles" <= 22852 then 7
      when source."miles" is not null then 8
      else 0
    end as band_3,
    source."miles" as value_3, cast('-45072.0' as double) as fence_low_3, cast('68136.125' as double) as fence_high_3
  from (select * from "warehouse"."main"."aircraft_activity") as source
  
) as banded
group by version, batch, band_1, band_2, band_3
),

tallies as (
  select
    version, batch, cast('all' as varchar) as group_key,
    marker,
    band_1, band_2, band_3, 
    sum(row_count) as row_count, sum(below_1) as below_1, sum(above_1) as above_1, sum(below_2) as below_2, sum(above_2) as above_2, sum(below_3) as below_3, sum(above_3) as above_3
  from (select *, concat(
      case band_1
        when 1 then 'Q1'
        when 2 then 'Q1'
        when 3 then 'Q1'
        when 4 then 'Q2'
        when 5 then 'Q3'
        when 6 then 'Q4'
        when 7 then 'Q4'
        when 8 then 'Q4'
        else 'X'
      end,
      case band_2
        when 1 then 'Q1'
        when 2 then 'Q1'
        when 3 then 'Q1'
        when 4 then 'Q2'
        when 5 then 'Q3'
        when 6 then 'Q4'
        when 7 then 'Q4'
        when 8 then 'Q4'
        else 'X'
      end,
      case band_3
        when 1 then 'Q1'
        when 2 then 'Q1'
        when 3 then 'Q1'
        when 4 then 'Q2'
        when 5 then 'Q3'
        when 6 then 'Q4'
        when 7 then 'Q4'
        when 8 then 'Q4'
        else 'X'
      end
    ) as marker from cells) as marked
  group by grouping sets (
    (version, batch),
    (version, batch, marker),
    (version, batch, band_1, band_2),
    (version, batch, band_1, band_3),
    (version, batch, band_2, band_3)
  )
),

pairs as (
  select
    version, batch, group_key, marker, row_count, below_1, above_1, below_2, above_2, below_3, above_3,
    case when band_1 is not null then 1 when band_2 is not null then 2 when band_3 is not null then 3 end as attribute_number,
    coalesce(band_1, band_2, band_3, null) as band,
    case when band_3 is not null then 3 when band_2 is not null then 2 when band_1 is not null then 1 end as other_attribute_number,
    coalesce(band_3, band_2, band_1, null) as other_band
  from tallies
),

packed as (
  select
    version, batch, group_key, marker, attribute_number, band, other_attribute_number, sum(row_count) as row_count,
    case when band is not null then concat(
    cast(sum(case when other_band = 0 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 1 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 2 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 3 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 4 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 5 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 6 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 7 then row_count else 0 end) as varchar),
    ' ',
    cast(sum(case when other_band = 8 then row_count else 0 end) as varchar)
  ) end as other_band_rows,
    case when band is null and marker is null then concat(
    cast(sum(below_1) as varchar),
    ' ',
    cast(sum(above_1) as varchar),
    ' ',
    cast(sum(below_2) as varchar),
    ' ',
    cast(sum(above_2) as varchar),
    ' ',
    cast(sum(below_3) as varchar),
    ' ',
    cast(sum(above_3) as varchar)
  ) end as fenced_rows,
    row_number() over (
      partition by version, batch, group_key, marker is null order by sum(row_count) desc, marker) as size_rank
  from pairs
  group by version, batch, group_key, marker, attribute_number, band, other_attribute_number
  -- A run that finds no rows is a batch too.
  union all
  select 1, cast('2013-01-16 00:00:00' as timestamp), 'all', null, null, null, null, 0, null, null, 1
  from (select count(*) as row_count from (select 1 as one from (select * from "warehouse"."main"."aircraft_activity") as source limit 1) as first_row) as found
  where row_count = 0
)

select
  cast(version as integer) as version, batch, cast(group_key as varchar) as group_key,
  cast(case when marker is not null then 'cluster' when band is not null then 'pair' else 'batch' end as varchar) as kind,
  cast(marker as varchar) as marker,
  cast(attribute_number as integer) as attribute_number, cast(band as integer) as band, cast(other_attribute_number as integer) as other_attribute_number, 
  cast(other_band_rows as varchar) as other_band_rows, cast(fenced_rows as varchar) as fenced_rows,
  cast(row_count as bigint) as row_count, cast(null as timestamp) as complete_until,
  cast('6b78de97' as varchar) as build_id
from packed
where marker is null or size_rank <= 1200
) as counted
