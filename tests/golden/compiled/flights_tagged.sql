with

quantiles_for_4_bins as (
  select
    cast('1/4' as varchar) as cut,
    1 as numerator,
    4 as denominator
  union all select '1/2', 1, 2
  union all select '3/4', 3, 4
),

quantiles_for_2_bins as (
  select
    cast('1/2' as varchar) as cut,
    1 as numerator,
    2 as denominator
),

value_counts_1 as (
  select
    source."distance" as low,
    count(*) as row_count
  from (select * from "warehouse"."main"."departures") as source
  group by 1
),

ranks_1 as (
  select
    *,
    lead(low) over (order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over () as bigint) as value_rows,
    cast(sum(row_count) over () as bigint) as all_rows
  from value_counts_1
),

neighbours_1 as (
  select
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from ranks_1
  cross join quantiles_for_4_bins
  where
    -- Each quantile is a multiple of 1/64, which rules out most rows before the join.
    mod(rows_up_to * 64 - 1, greatest(value_rows - 1, 1)) < row_count * 64
    and (
      value_rows = 0
      or (
        low is not null
        and (value_rows - 1) * numerator >= (rows_up_to - row_count) * denominator
        and (value_rows - 1) * numerator < rows_up_to * denominator
      )
    )
),

group_value_counts_1 as (
  select
    cast(source."origin" as varchar) as group_1,
    source."distance" as low,
    count(*) as row_count
  from (select * from "warehouse"."main"."departures") as source
  group by 1, 2
),

group_ranks_1 as (
  select
    *,
    lead(low) over (partition by group_1 order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      partition by group_1 order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over (partition by group_1) as bigint) as value_rows,
    cast(sum(row_count) over (partition by group_1) as bigint) as all_rows
  from group_value_counts_1
),

group_neighbours_1 as (
  select
    group_1,
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from group_ranks_1
  cross join quantiles_for_4_bins
  where
    -- Each quantile is a multiple of 1/64, which rules out most rows before the join.
    mod(rows_up_to * 64 - 1, greatest(value_rows - 1, 1)) < row_count * 64
    and (
      value_rows = 0
      or (
        low is not null
        and (value_rows - 1) * numerator >= (rows_up_to - row_count) * denominator
        and (value_rows - 1) * numerator < rows_up_to * denominator
      )
    )
    and value_rows >= 20
),

value_counts_2 as (
  select
    source."air_time" as low,
    count(*) as row_count
  from (select * from "warehouse"."main"."departures") as source
  group by 1
),

ranks_2 as (
  select
    *,
    lead(low) over (order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over () as bigint) as value_rows,
    cast(sum(row_count) over () as bigint) as all_rows
  from value_counts_2
),

neighbours_2 as (
  select
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from ranks_2
  cross join quantiles_for_2_bins
  where
    -- Each quantile is a multiple of 1/64, which rules out most rows before the join.
    mod(rows_up_to * 64 - 1, greatest(value_rows - 1, 1)) < row_count * 64
    and (
      value_rows = 0
      or (
        low is not null
        and (value_rows - 1) * numerator >= (rows_up_to - row_count) * denominator
        and (value_rows - 1) * numerator < rows_up_to * denominator
      )
    )
),

group_value_counts_2 as (
  select
    cast(source."origin" as varchar) as group_1,
    source."air_time" as low,
    count(*) as row_count
  from (select * from "warehouse"."main"."departures") as source
  group by 1, 2
),

group_ranks_2 as (
  select
    *,
    lead(low) over (partition by group_1 order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      partition by group_1 order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over (partition by group_1) as bigint) as value_rows,
    cast(sum(row_count) over (partition by group_1) as bigint) as all_rows
  from group_value_counts_2
),

group_neighbours_2 as (
  select
    group_1,
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from group_ranks_2
  cross join quantiles_for_2_bins
  where
    -- Each quantile is a multiple of 1/64, which rules out most rows before the join.
    mod(rows_up_to * 64 - 1, greatest(value_rows - 1, 1)) < row_count * 64
    and (
      value_rows = 0
      or (
        low is not null
        and (value_rows - 1) * numerator >= (rows_up_to - row_count) * denominator
        and (value_rows - 1) * numerator < rows_up_to * denominator
      )
    )
    and value_rows >= 20
),

group_cuts_1 as (
  select
    group_1,
    max(case when cut = '1/4' then low end) as cut_1,
    max(case when cut = '1/2' then low end) as cut_2,
    max(case when cut = '3/4' then low end) as cut_3
  from group_neighbours_1
  group by group_1
),

cuts_1 as (
  select
    max(case when cut = '1/4' then low end) as cut_1,
    max(case when cut = '1/2' then low end) as cut_2,
    max(case when cut = '3/4' then low end) as cut_3
  from neighbours_1
),

group_cuts_2 as (
  select
    group_1,
    max(case when cut = '1/2' then low end) as cut_1
  from group_neighbours_2
  group by group_1
),

cuts_2 as (
  select
    max(case when cut = '1/2' then low end) as cut_1
  from neighbours_2
)

select
  source.*,
  concat(
    case
      when source."distance" <= coalesce(group_cuts_1.cut_1, cuts_1.cut_1) then 'Q1'
      when source."distance" <= coalesce(group_cuts_1.cut_2, cuts_1.cut_2) then 'Q2'
      when source."distance" <= coalesce(group_cuts_1.cut_3, cuts_1.cut_3) then 'Q3'
      when source."distance" is not null then 'Q4'
      else 'X'
    end,
    case
      when source."air_time" <= coalesce(group_cuts_2.cut_1, cuts_2.cut_1) then 'H1'
      when source."air_time" is not null then 'H2'
      else 'X'
    end
  ) as marker
from (select * from "warehouse"."main"."departures") as source
cross join cuts_1
left join group_cuts_1
  on group_cuts_1.group_1 is not distinct from cast(source."origin" as varchar)
cross join cuts_2
left join group_cuts_2
  on group_cuts_2.group_1 is not distinct from cast(source."origin" as varchar)
