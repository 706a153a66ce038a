with sightings as (
  select
    marker,
    version,
    batch,
    count(*) as batch_rows,
    count(*) as row_count
  from "warehouse"."main"."flights_segments"
  group by marker, version, batch
),

dated_sightings as (
  select *, min(batch) over (partition by marker, version) as first_batch
  from sightings
),

totals as (
  select
    marker,
    version,
    replace(replace(marker, 'Q', '.Q'), 'X', '.X') as dotted_marker,
    cast(sum(row_count) as bigint) as row_count,
    cast(sum(row_count) as double) / nullif(sum(sum(row_count)) over (), 0) as share_of_rows,
    min(batch) as first_batch,
    max(batch) as last_batch,
    max(case when batch = first_batch then batch_rows end) as first_rows
  from dated_sightings
  group by marker, version
),

latest_bins as (
  select * from "warehouse"."main"."flights_boundaries"
  where version = (select max(version) from "warehouse"."main"."flights_boundaries")
),

-- Which end is the good one can change without a new version.
version_bins as (
  select
    attribute_number, token, fit_rows, is_reachable,
    case
      when token like 'C%' then label
      else replace(replace(label, ' in the best ', ' in the bottom '), ' in the worst ', ' in the top ')
    end as label
  from latest_bins
)

select
  marker,
  version,
  concat(
    bin_1.label,
    '; ',
    bin_2.label,
    '; ',
    bin_3.label,
    '; ',
    bin_4.label
  ) as label,
  row_count,
  share_of_rows,
  row_count > 0 and share_of_rows < 0.001 as is_rare,
  first_batch,
  last_batch,
  first_rows,
  split_part(dotted_marker, '.', 2) as dep_delay_bin,
  split_part(dotted_marker, '.', 3) as arr_delay_bin,
  split_part(dotted_marker, '.', 4) as air_time_bin,
  split_part(dotted_marker, '.', 5) as distance_bin
from totals
left join version_bins as bin_1
  on bin_1.attribute_number = 1 and bin_1.token = split_part(dotted_marker, '.', 2)
left join version_bins as bin_2
  on bin_2.attribute_number = 2 and bin_2.token = split_part(dotted_marker, '.', 3)
left join version_bins as bin_3
  on bin_3.attribute_number = 3 and bin_3.token = split_part(dotted_marker, '.', 4)
left join version_bins as bin_4
  on bin_4.attribute_number = 4 and bin_4.token = split_part(dotted_marker, '.', 5)
