-- quartiles: replace batch >= cast('2013-01-07 00:00:00' as timestamp) or batch is null
with cells as (
  select
  version, batch, band_1, band_2, band_3, band_4, count(*) as row_count,
  sum(case when band_1 = 1 and cast(value_1 as double) < fence_low_1 then 1 else 0 end) as below_1,
  sum(case when band_1 = 8 and cast(value_1 as double) > fence_high_1 then 1 else 0 end) as above_1,
  sum(case when band_2 = 1 and cast(value_2 as double) < fence_low_2 then 1 else 0 end) as below_2,
  sum(case when band_2 = 8 and cast(value_2 as double) > fence_high_2 then 1 else 0 end) as above_2,
  sum(case when band_3 = 1 and cast(value_3 as double) < fence_low_3 then 1 else 0 end) as below_3,
  sum(case when band_3 = 8 and cast(value_3 as double) > fence_high_3 then 1 else 0 end) as above_3,
  sum(case when band_4 = 1 and cast(value_4 as double) < fence_low_4 then 1 else 0 end) as below_4,
  sum(case when band_4 = 8 and cast(value_4 as double) > fence_high_4 then 1 else 0 end) as above_4
from (
  select
    1 as version, cast(date_trunc('day', cast(source."flight_date" as timestamp)) as timestamp) as batch,
    case
      when source."dep_delay" <= -11 then 1
      when source."dep_delay" <= -8 then 2
      when source."dep_delay" <= -5 then 3
      when source."dep_delay" <= -2 then 4
      when source."dep_delay" <= 5 then 5
      when source."dep_delay" <= 45 then 6
      when source."dep_delay" <= 109 then 7
      when source."dep_delay" is not null then 8
      else 0
    end as band_1,
    source."dep_delay" as value_1, cast('-251.0' as double) as fence_low_1, cast('349.0' as double) as fence_high_1,
    case
      when source."arr_delay" <= -41 then 1
      when source."arr_delay" <= -30 then 2
      when source."arr_delay" <= -16 then 3
      when source."arr_delay" <= -5 then 4
      when source."arr_delay" <= 9 then 5
      when source."arr_delay" <= 47 then 6
      when source."arr_delay" <= 113 then 7
      when source."arr_delay" is not null then 8
      else 0
    end as band_2,
    source."arr_delay" as value_2, cast('-349.0' as double) as fence_low_2, cast('421.0' as double) as fence_high_2,
    case
      when source."air_time" <= 34 then 1
      when source."air_time" <= 41 then 2
      when source."air_time" <= 85 then 3
      when source."air_time" <= 137 then 4
      when source."air_time" <= 194 then 5
      when source."air_time" <= 341 then 6
      when source."air_time" <= 361 then 7
      when source."air_time" is not null then 8
      else 0
    end as band_3,
    source."air_time" as value_3, cast('-620.0' as double) as fence_low_3, cast('1015.0' as double) as fence_high_3,
    case
      when source."distance" <= 169 then 1
      when source."distance" <= 200 then 2
      when source."distance" <= 488 then 3
      when source."distance" <= 888 then 4
      when source."distance" <= 1389 then 5
      when source."distance" <= 2475 then 6
      when source."distance" <= 2586 then 7
      when source."distance" is not null then 8
      else 0
    end as band_4,
    source."distance" as value_4, cast('-4665.0' as double) as fence_low_4, cast('7420.0' as double) as fence_high_4
  from (
    select * from "warehouse"."main"."departures"
    where "flight_date" >= date '2013-01-07' and "flight_date" < date '2013-01-16'
  ) as source
  
) as banded
group by version, batch, band_1, band_2, band_3, band_4
),

tallies as (
  select
    version, batch, cast('all' as varchar) as group_key,
    marker,
    band_1, band_2, band_3, band_4, 
    sum(row_count) as row_count, sum(below_1) as below_1, sum(above_1) as above_1, sum(below_2) as below_2, sum(above_2) as above_2, sum(below_3) as below_3, sum(above_3) as above_3, sum(below_4) as below_4, sum(above_4) as above_4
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
      end,
      case band_4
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
    (version, batch, band_1, band_4),
    (version, batch, band_2, band_3),
    (version, batch, band_2, band_4),
    (version, batch, band_3, band_4)
  )
),

pairs as (
  select
    version, batch, group_key, marker, row_count, below_1, above_1, below_2, above_2, below_3, above_3, below_4, above_4,
    case when band_1 is not null then 1 when band_2 is not null then 2 when band_3 is not null then 3 when band_4 is not null then 4 end as attribute_number,
    coalesce(band_1, band_2, band_3, band_4, null) as band,
    case when band_4 is not null then 4 when band_3 is not null then 3 when band_2 is not null then 2 when band_1 is not null then 1 end as other_attribute_number,
    coalesce(band_4, band_3, band_2, band_1, null) as other_band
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
    cast(sum(above_3) as varchar),
    ' ',
    cast(sum(below_4) as varchar),
    ' ',
    cast(sum(above_4) as varchar)
  ) end as fenced_rows,
    row_number() over (
      partition by version, batch, group_key, marker is null order by sum(row_count) desc, marker) as size_rank
  from pairs
  group by version, batch, group_key, marker, attribute_number, band, other_attribute_number
)

select
  cast(version as integer) as version, batch, cast(group_key as varchar) as group_key,
  cast(case when marker is not null then 'cluster' when band is not null then 'pair' else 'batch' end as varchar) as kind,
  cast(marker as varchar) as marker,
  cast(attribute_number as integer) as attribute_number, cast(band as integer) as band, cast(other_attribute_number as integer) as other_attribute_number, 
  cast(other_band_rows as varchar) as other_band_rows, cast(fenced_rows as varchar) as fenced_rows,
  cast(row_count as bigint) as row_count, cast(null as timestamp) as complete_until,
  cast('2bb3b65f' as varchar) as build_id
from packed
where marker is null or size_rank <= 1200
-- How far this build looked: a later batch with no rows has not been counted, and is not known to be empty.
union all
select 1, null, 'all', 'build', null, null, null, null, null, null, null,
  cast('2013-01-16 00:00:00' as timestamp), '2bb3b65f'
