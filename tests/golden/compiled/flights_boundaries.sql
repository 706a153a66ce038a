with

quantiles_for_4_bins as (
  select
    cast('1/64' as varchar) as cut,
    1 as numerator,
    64 as denominator
  union all select '1/16', 1, 16
  union all select '1/4', 1, 4
  union all select '1/2', 1, 2
  union all select '3/4', 3, 4
  union all select '15/16', 15, 16
  union all select '63/64', 63, 64
),

value_counts_1 as (
  select
    source."dep_delay" as low,
    count(*) as row_count
  from (
    select * from "warehouse"."main"."departures"
    where "flight_date" >= date '2012-10-17' and "flight_date" < date '2013-01-15'
  ) as source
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

value_counts_2 as (
  select
    source."arr_delay" as low,
    count(*) as row_count
  from (
    select * from "warehouse"."main"."departures"
    where "flight_date" >= date '2012-10-17' and "flight_date" < date '2013-01-15'
  ) as source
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

value_counts_3 as (
  select
    source."air_time" as low,
    count(*) as row_count
  from (
    select * from "warehouse"."main"."departures"
    where "flight_date" >= date '2012-10-17' and "flight_date" < date '2013-01-15'
  ) as source
  group by 1
),

ranks_3 as (
  select
    *,
    lead(low) over (order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over () as bigint) as value_rows,
    cast(sum(row_count) over () as bigint) as all_rows
  from value_counts_3
),

neighbours_3 as (
  select
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from ranks_3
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

value_counts_4 as (
  select
    source."distance" as low,
    count(*) as row_count
  from (
    select * from "warehouse"."main"."departures"
    where "flight_date" >= date '2012-10-17' and "flight_date" < date '2013-01-15'
  ) as source
  group by 1
),

ranks_4 as (
  select
    *,
    lead(low) over (order by low asc nulls last) as high,
    cast(sum(case when low is null then 0 else row_count end) over (
      order by low asc nulls last rows unbounded preceding
    ) as bigint) as rows_up_to,
    cast(sum(case when low is null then 0 else row_count end) over () as bigint) as value_rows,
    cast(sum(row_count) over () as bigint) as all_rows
  from value_counts_4
),

neighbours_4 as (
  select
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  from ranks_4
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

integer_pairs as (
  select
    cast('all' as varchar) as group_key,
    1 as attribute_number,
    cut, rows_up_to, value_rows, all_rows,
    cast(excess as hugeint) as excess,
    cast(denominator as hugeint) as denominator,
    cast(low as varchar) as low,
    cast(coalesce(high, low) as varchar) as high
  from neighbours_1
  union all
  select
    cast('all' as varchar) as group_key,
    2 as attribute_number,
    cut, rows_up_to, value_rows, all_rows,
    cast(excess as hugeint) as excess,
    cast(denominator as hugeint) as denominator,
    cast(low as varchar) as low,
    cast(coalesce(high, low) as varchar) as high
  from neighbours_2
  union all
  select
    cast('all' as varchar) as group_key,
    3 as attribute_number,
    cut, rows_up_to, value_rows, all_rows,
    cast(excess as hugeint) as excess,
    cast(denominator as hugeint) as denominator,
    cast(low as varchar) as low,
    cast(coalesce(high, low) as varchar) as high
  from neighbours_3
  union all
  select
    cast('all' as varchar) as group_key,
    4 as attribute_number,
    cut, rows_up_to, value_rows, all_rows,
    cast(excess as hugeint) as excess,
    cast(denominator as hugeint) as denominator,
    cast(low as varchar) as low,
    cast(coalesce(high, low) as varchar) as high
  from neighbours_4
),

integer_units as (
  select
    *,
    cast(low as hugeint) as low_units,
    cast(high as hugeint) as high_units
  from integer_pairs
),

-- The cut lies excess / denominator of the way up. The span is divided first, so that no product overflows.
integer_between as (
  select
    *,
    low_units
    + cast((high_units - low_units) // denominator as hugeint) * excess
    + cast((mod(high_units - low_units, denominator) * excess) // denominator as hugeint) as cut_units,
    mod(mod(high_units - low_units, denominator) * excess, denominator) as left_over
  from integer_units
),

-- Digits are written without their sign. Below zero, the boundary's are those of the unit above it.
integer_parts as (
  select
    *,
    case when cut_units < 0 then '-' else '' end as sign_text,
    abs(cut_units) as value_units,
    case when cut_units < 0 and left_over > 0 then -cut_units - 1 else abs(cut_units) end as boundary_units,
    case
      when cut_units < 0 and left_over > 0 then 1000000 - cast((left_over * 1000000) // denominator as hugeint)
      else cast((left_over * 1000000) // denominator as hugeint)
    end as millionths
  from integer_between
),

integer_texts as (
  select
    *,
    sign_text || cast(value_units as varchar) || '.' as value_text,
    sign_text || cast(boundary_units as varchar) || '.'
    || lpad(cast(millionths as varchar), 6, '0') as boundary_text
  from integer_parts
),

integer_cuts as (
  select
    *,
    coalesce(regexp_replace(value_text, '[.]0*$|0+$', ''), low) as upper_value,
    coalesce(regexp_replace(boundary_text, '[.]0*$|0+$', ''), low) as boundary,
    coalesce(regexp_replace(value_text, '[.]0*$|0+$', ''), low) as shown,
    cast(regexp_replace(boundary_text, '[.]0*$|0+$', '') as double) as cut_size
  from integer_texts
),

all_cuts as (
  select
    group_key, attribute_number, cut, rows_up_to, value_rows, all_rows, upper_value, boundary, shown,
    case when abs(cut_size) < 1e150 then cut_size end as magnitude
  from integer_cuts
),

bin_cuts as (
  select
    1 as attribute_number,
    'Q1' as token,
    1 as bin,
    cast(null as varchar) as lower_cut,
    '1/4' as upper_cut,
    '1/64' as outer_cut,
    '1/16' as inner_cut
  union all select 1, 'Q2', 2, '1/4', '1/2', null, null
  union all select 1, 'Q3', 3, '1/2', '3/4', null, null
  union all select 1, 'Q4', 4, '3/4', null, '63/64', '15/16'
  union all select 1, 'X', null, null, null, null, null
  union all select 2, 'Q1', 1, null, '1/4', '1/64', '1/16'
  union all select 2, 'Q2', 2, '1/4', '1/2', null, null
  union all select 2, 'Q3', 3, '1/2', '3/4', null, null
  union all select 2, 'Q4', 4, '3/4', null, '63/64', '15/16'
  union all select 2, 'X', null, null, null, null, null
  union all select 3, 'Q1', 1, null, '1/4', '1/64', '1/16'
  union all select 3, 'Q2', 2, '1/4', '1/2', null, null
  union all select 3, 'Q3', 3, '1/2', '3/4', null, null
  union all select 3, 'Q4', 4, '3/4', null, '63/64', '15/16'
  union all select 3, 'X', null, null, null, null, null
  union all select 4, 'Q1', 1, null, '1/4', '1/64', '1/16'
  union all select 4, 'Q2', 2, '1/4', '1/2', null, null
  union all select 4, 'Q3', 3, '1/2', '3/4', null, null
  union all select 4, 'Q4', 4, '3/4', null, '63/64', '15/16'
  union all select 4, 'X', null, null, null, null, null
),

bin_edges as (
  select
    group_key, all_cuts.attribute_number, token, bin, upper_cut, value_rows, all_rows,
    max(case when cut = lower_cut then all_cuts.upper_value end) as lower_value,
    max(case when cut = lower_cut then all_cuts.shown end) as lower_shown,
    max(case when cut = lower_cut then all_cuts.rows_up_to end) as rows_to_lower,
    max(case when cut = upper_cut then all_cuts.upper_value end) as upper_value,
    max(case when cut = upper_cut then all_cuts.shown end) as upper_shown,
    max(case when cut = upper_cut then all_cuts.rows_up_to end) as rows_to_upper,
    max(case when cut = upper_cut then all_cuts.boundary end) as boundary,
    max(case when cut = outer_cut then all_cuts.upper_value end) as outer_tail,
    max(case when cut = outer_cut then all_cuts.rows_up_to end) as rows_to_outer,
    max(case when cut = inner_cut then all_cuts.upper_value end) as inner_tail,
    max(case when cut = inner_cut then all_cuts.rows_up_to end) as rows_to_inner,
    max(case when cut = '1/64' then all_cuts.magnitude end) as outer_low,
    max(case when cut = '1/16' then all_cuts.magnitude end) as inner_low,
    max(case when cut = '1/4' then all_cuts.magnitude end) as box_low,
    max(case when cut = '1/2' then all_cuts.magnitude end) as median,
    max(case when cut = '3/4' then all_cuts.magnitude end) as box_high,
    max(case when cut = '15/16' then all_cuts.magnitude end) as inner_high,
    max(case when cut = '63/64' then all_cuts.magnitude end) as outer_high
  from all_cuts
  inner join bin_cuts on all_cuts.attribute_number = bin_cuts.attribute_number
  group by 1, 2, 3, 4, 5, 6, 7
),

ordered_bins as (
  select
    group_key, attribute_number, token, bin,
    cast(null as varchar) as category,
    case
      when token = 'X' then all_rows - value_rows
      else coalesce(rows_to_upper, value_rows) - coalesce(rows_to_lower, 0)
    end as fit_rows,
    all_rows, value_rows,
    coalesce(rows_to_upper, value_rows) as rows_up_to,
    case
      when token = 'X' then true
      when value_rows = 0 then upper_cut is null
      when lower_value = upper_value or lower(lower_value) like 'inf%' then false
      else true
    end as is_reachable,
    lower_value, upper_value, boundary, lower_shown, upper_shown, outer_tail, inner_tail,
    case when bin = 1 then rows_to_outer else value_rows - rows_to_outer end as outer_tail_rows,
    case when bin = 1 then rows_to_inner else value_rows - rows_to_inner end as inner_tail_rows,
    box_low, median, box_high,
    -- Ties can close the box. A wider one then measures how far out a value lies.
    coalesce(
      nullif(box_high - box_low, 0), nullif(inner_high - inner_low, 0), nullif(outer_high - outer_low, 0), 1
    ) as spread,
    outer_low - 2 * (outer_high - outer_low) as fence_low,
    outer_high + 2 * (outer_high - outer_low) as fence_high
  from bin_edges
),

all_bins as (
  select * from ordered_bins
),

measured_bins as (
  select
    *,
    cast(floor(cast(fit_rows as double) * 100 / nullif(value_rows, 0) + 0.5) as bigint) as size_percent,
    cast(floor(cast(rows_up_to - fit_rows as double) * 100 / nullif(value_rows, 0) + 0.5) as bigint) as start_percent,
    cast(floor(cast(rows_up_to as double) * 100 / nullif(value_rows, 0) + 0.5) as bigint) as end_percent
  from all_bins
),

worded_bins as (
  select
    *,
    case
      when rows_up_to = fit_rows then 'bottom'
      when rows_up_to = value_rows then 'top'
    end as side_word,
    case
      when abs(fit_rows * 2 - value_rows) * 100 <= 8 * value_rows then 'half'
      when abs(fit_rows * 3 - value_rows) * 100 <= 8 * value_rows then 'third'
      when abs(fit_rows * 4 - value_rows) * 100 <= 8 * value_rows then 'quarter'
      when abs(fit_rows * 5 - value_rows) * 100 <= 8 * value_rows then 'fifth'
      when abs(fit_rows * 10 - value_rows) * 100 <= 8 * value_rows then 'tenth'
      else cast(least(greatest(size_percent, 1), 99) as varchar) || '%'
    end as size_word,
    ' (' || coalesce(
      'above ' || lower_shown || ', up to ' || upper_shown,
      'above ' || lower_shown,
      'up to ' || upper_shown,
      'any value'
    ) || ')' as range_words
  from measured_bins
),

labelled_bins as (
  select
    *,
    case attribute_number
      when 1 then 'dep_delay'
      when 2 then 'arr_delay'
      when 3 then 'air_time'
      when 4 then 'distance'
    end
    || case
      when token = 'X' then ' missing'
      when token like 'C%' then ' is ' || coalesce(category, 'another value')
      when fit_rows = 0 then ' where the fit had no rows' || range_words
      when fit_rows = value_rows then ' where the fit had all its rows' || range_words
      when side_word is not null then ' in the ' || side_word || ' ' || size_word || range_words
      else
        ' in percentiles ' || cast(start_percent as varchar)
        || ' to ' || cast(end_percent as varchar) || range_words
    end as label
  from worded_bins
),

spelled_bins as (
  select
    *,
    group_key || '|' || cast(attribute_number as varchar) || token
    || '|' || coalesce(upper_value, '')
    || '|' || coalesce(boundary, '')
    || '|' || coalesce(outer_tail, '')
    || '|' || coalesce(inner_tail, '')
    || '|' || coalesce(category, '') as bin_text
  from labelled_bins
),

-- The fingerprint adds up a hash of each bin, so that neither their order nor their number matters.
hashed_bins as (
  select
    *,
    sum(cast(
      substring(translate(md5(bin_text), 'abcdef', '012345'), 1, 24) as hugeint
    )) over () as hash_sum
  from spelled_bins
),

what_is_cut as (
  select
    cast(
      '{"attributes": [{"column": "dep_delay", "grain": "quartile", "max_levels": null, "low_is_good": false}, '
      || '{"column": "arr_delay", "grain": "quartile", "max_levels": null, "low_is_good": false}, '
      || '{"column": "air_time", "grain": "quartile", "max_levels": null, "low_is_good": false}, '
      || '{"column": "distance", "grain": "quartile", "max_levels": null, "low_is_good": false}], '
      || '"group_by": [], '
      || '"min_group_rows": null}' as varchar
    ) as definition
),

fitted as (
  select
    1 as version,
    md5(definition || cast(hash_sum as varchar)) as fingerprint,
    cast('2013-01-15 00:00:00' as timestamp) as as_of,
    cast('2013-01-15 00:00:00' as timestamp) as in_force_from,
    cast('2012-10-17 00:00:00' as timestamp) as fit_from,
    cast('2013-01-15 00:00:00' as timestamp) as fit_until,
    group_key,
    attribute_number,
    case attribute_number
      when 1 then 'dep_delay'
      when 2 then 'arr_delay'
      when 3 then 'air_time'
      when 4 then 'distance'
    end as attribute,
    case attribute_number
      when 1 then 'quartile'
      when 2 then 'quartile'
      when 3 then 'quartile'
      when 4 then 'quartile'
    end as grain,
    case attribute_number
      when 1 then 'integer'
      when 2 then 'integer'
      when 3 then 'integer'
      when 4 then 'integer'
    end as value_type,
    token, bin, lower_value, upper_value, boundary, category, fit_rows,
    cast(fit_rows as double) / cast(all_rows as double) as fit_share,
    is_reachable, label, outer_tail, inner_tail, outer_tail_rows, inner_tail_rows,
    box_low, median, box_high, spread, fence_low, fence_high,
    definition
  from hashed_bins
  cross join what_is_cut
  where all_rows > 0
)

select
  *,
  sum(case when group_key = 'all' and attribute_number = 1 then fit_rows else 0 end) over ()
    < 30 as is_provisional
from fitted
