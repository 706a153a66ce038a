with
v1_measured as (
  select
    1 as version,
    source."tailnum" as occasion,
    case when source."recency" is not null then cast(source."recency" as double) end as value_1,
    case when source."frequency" is not null then cast(source."frequency" as double) end as value_2,
    case when source."miles" is not null then cast(source."miles" as double) end as value_3,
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
    case
      when source."recency" is not null and cast(source."recency" as double) < cast('-25.0' as double) then -1
      when source."recency" is not null and cast(source."recency" as double) > cast('40.0' as double) then 1
      else 0
    end as far_1,
    coalesce(cast('4.0' as double), 0) as median_1,
    coalesce(cast('6.0' as double), 1) as spread_1,
    case
      when 3 * cast('-25.0' as double)
        + 2 * cast('40.0' as double)
        < -coalesce(cast('6.0' as double), 1) / 10 then 4
      else 0.125
    end * (
      abs(coalesce(cast('4.0' as double), 0))
      + coalesce(cast('6.0' as double), 1)
    ) as knee_1,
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
    case
      when source."frequency" is not null and cast(source."frequency" as double) < cast('-31.0' as double) then -1
      when source."frequency" is not null and cast(source."frequency" as double) > cast('49.0' as double) then 1
      else 0
    end as far_2,
    coalesce(cast('3.0' as double), 0) as median_2,
    coalesce(cast('4.0' as double), 1) as spread_2,
    case
      when 3 * cast('-31.0' as double)
        + 2 * cast('49.0' as double)
        < -coalesce(cast('4.0' as double), 1) / 10 then 4
      else 0.125
    end * (
      abs(coalesce(cast('3.0' as double), 0))
      + coalesce(cast('4.0' as double), 1)
    ) as knee_2,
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
    case
      when source."miles" is not null and cast(source."miles" as double) < cast('-45072.0' as double) then -1
      when source."miles" is not null and cast(source."miles" as double) > cast('68136.125' as double) then 1
      else 0
    end as far_3,
    coalesce(cast('2934.0' as double), 0) as median_3,
    coalesce(cast('4615.0' as double), 1) as spread_3,
    case
      when 3 * cast('-45072.0' as double)
        + 2 * cast('68136.125' as double)
        < -coalesce(cast('4615.0' as double), 1) / 10 then 4
      else 0.125
    end * (
      abs(coalesce(cast('2934.0' as double), 0))
      + coalesce(cast('4615.0' as double), 1)
    ) as knee_3,
    cast('2013-01-16 00:00:00' as timestamp) as batch
  from (select * from "warehouse"."main"."aircraft_activity") as source
),

v1_scored as (
  select
    *,
    case when value_1 is not null then least(greatest((
      sign(value_1) * (ln(least(abs(value_1), 1e150) + knee_1) - ln(knee_1))
      - sign(median_1) * ln(1 + abs(median_1) / knee_1)
    ) / ln(1 + 1e-12 + spread_1 / (abs(median_1) + knee_1)), -1e6), 1e6) end as score_1,
    case when value_2 is not null then least(greatest((
      sign(value_2) * (ln(least(abs(value_2), 1e150) + knee_2) - ln(knee_2))
      - sign(median_2) * ln(1 + abs(median_2) / knee_2)
    ) / ln(1 + 1e-12 + spread_2 / (abs(median_2) + knee_2)), -1e6), 1e6) end as score_2,
    case when value_3 is not null then least(greatest((
      sign(value_3) * (ln(least(abs(value_3), 1e150) + knee_3) - ln(knee_3))
      - sign(median_3) * ln(1 + abs(median_3) / knee_3)
    ) / ln(1 + 1e-12 + spread_3 / (abs(median_3) + knee_3)), -1e6), 1e6) end as score_3
  from v1_measured
),

-- Identical rows are one piece of evidence.
v1_distinct as (
  select
    version, batch, band_1, band_2, band_3,
    min(far_1) as far_1,
    min(score_1) as score_1,
    min(far_2) as far_2,
    min(score_2) as score_2,
    min(far_3) as far_3,
    min(score_3) as score_3,
    case when value_1 < 0 then -1 when value_1 > 0 then 1 when value_1 = 0 then 0 end as sign_1,
    case when value_2 < 0 then -1 when value_2 > 0 then 1 when value_2 = 0 then 0 end as sign_2,
    case when value_3 < 0 then -1 when value_3 > 0 then 1 when value_3 = 0 then 0 end as sign_3,
    case when value_1 < value_2 then -1 when value_1 > value_2 then 1 when value_1 = value_2 then 0 end as sign_1_2,
    case when value_1 < value_3 then -1 when value_1 > value_3 then 1 when value_1 = value_3 then 0 end as sign_1_3,
    case when value_2 < value_3 then -1 when value_2 > value_3 then 1 when value_2 = value_3 then 0 end as sign_2_3,
    mod(
      cast(band_1 as bigint) * 104730
      + coalesce(mod(cast(floor(min(score_1) * 1e9) as bigint), 2147483647), 0) * 7921
      + cast(band_2 as bigint) * 418917
      + coalesce(mod(cast(floor(min(score_2) * 1e9) as bigint), 2147483647), 0) * 31678
      + cast(band_3 as bigint) * 942562
      + coalesce(mod(cast(floor(min(score_3) * 1e9) as bigint), 2147483647), 0) * 71273,
      2147483647
    ) as code,
    count(*) as copies
  from v1_scored
  group by
    version, batch, band_1, band_2, band_3, occasion, value_1, value_2, value_3
),

v1_cells as (
  select
    version, batch, band_1, band_2, band_3, far_1, far_2, far_3, sign_1, sign_2, sign_3, sign_1_2, sign_1_3,
    sign_2_3,
    sum(score_1) as sum_1, sum((score_1) * (score_1)) as squares_1,
    min(score_1) as min_1, max(score_1) as max_1,
    sum(score_2) as sum_2, sum((score_2) * (score_2)) as squares_2,
    min(score_2) as min_2, max(score_2) as max_2,
    sum(score_3) as sum_3, sum((score_3) * (score_3)) as squares_3,
    min(score_3) as min_3, max(score_3) as max_3,
    sum(score_1 - score_2) as sum_1_2, sum((score_1 - score_2) * (score_1 - score_2)) as squares_1_2,
    sum(score_1 - score_3) as sum_1_3, sum((score_1 - score_3) * (score_1 - score_3)) as squares_1_3,
    sum(score_2 - score_3) as sum_2_3, sum((score_2 - score_3) * (score_2 - score_3)) as squares_2_3,
    mod(sum(mod(code * code, 2147483647) * copies), 2147483647) as checksum,
    sum(case when copies > 1 then copies else 0 end) as repeated_rows,
    sum(case when copies > 1 then 1 else 0 end) as repeated_distinct_rows,
    sum(copies) as row_count, count(*) as distinct_rows
  from v1_distinct
  group by
    version, batch, band_1, band_2, band_3, far_1, far_2, far_3, sign_1, sign_2, sign_3, sign_1_2, sign_1_3,
    sign_2_3
),

v1_marked as (
  select
    version, batch, band_1, band_2, band_3, row_count, distinct_rows,
    concat(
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
  ) as marker
  from v1_cells
),

v1_tallies as (
  select
    version, batch,
    cast('all' as varchar) as group_key,
    marker,
    band_1,
    band_2,
    band_3,
    sum(row_count) as row_count, sum(distinct_rows) as distinct_rows
  from v1_marked
  group by grouping sets (
    (version, batch, marker),
    (version, batch, band_1, band_2),
    (version, batch, band_1, band_3),
    (version, batch, band_2, band_3)
  )
),

v1_regions as (
  select
    version, batch, group_key, marker, row_count, distinct_rows,
    case when marker is null then 'pair' else 'cluster' end as kind,
    case
      when band_1 is not null then 1
      when band_2 is not null then 2
      when band_3 is not null then 3
    end as attribute_number,
    coalesce(band_1, band_2, band_3, null) as band,
    case
      when band_3 is not null then 3
      when band_2 is not null then 2
      when band_1 is not null then 1
    end as other_attribute_number,
    coalesce(band_3, band_2, band_1, null) as other_band,
    row_number() over (
      partition by version, batch, group_key, marker is null order by row_count desc, marker asc
    ) as size_rank
  from v1_tallies
),

v1_scopes as (
  select
    version, batch, cast('all' as varchar) as group_key,
    cast(null as varchar) as slice_column, cast(null as varchar) as slice_value,
    mod(sum(checksum), 2147483647) as checksum,
    sum(row_count) as rows_1, sum(distinct_rows) as distinct_1,
    sum(repeated_rows) as rows_2, sum(repeated_distinct_rows) as distinct_2,
    sum(case when band_1 = 0 then row_count else 0 end) as rows_3,
    sum(case when band_1 = 0 then distinct_rows else 0 end) as distinct_3,
    sum(case when sign_1 = 0 then row_count else 0 end) as rows_4,
    sum(case when sign_1 = 0 then distinct_rows else 0 end) as distinct_4,
    sum(case when sign_1 < 0 then row_count else 0 end) as rows_5,
    sum(case when sign_1 < 0 then distinct_rows else 0 end) as distinct_5,
    sum(case when band_1 in (1, 2) then row_count else 0 end) as rows_6,
    sum(case when band_1 in (1, 2) then distinct_rows else 0 end) as distinct_6,
    sum(case when band_1 > 6 then row_count else 0 end) as rows_7,
    sum(case when band_1 > 6 then distinct_rows else 0 end) as distinct_7,
    sum(case when far_1 < 0 then row_count else 0 end) as rows_8,
    sum(case when far_1 < 0 then distinct_rows else 0 end) as distinct_8,
    sum(case when far_1 > 0 then row_count else 0 end) as rows_9,
    sum(case when far_1 > 0 then distinct_rows else 0 end) as distinct_9,
    sum(case when band_2 = 0 then row_count else 0 end) as rows_10,
    sum(case when band_2 = 0 then distinct_rows else 0 end) as distinct_10,
    sum(case when sign_2 = 0 then row_count else 0 end) as rows_11,
    sum(case when sign_2 = 0 then distinct_rows else 0 end) as distinct_11,
    sum(case when sign_2 < 0 then row_count else 0 end) as rows_12,
    sum(case when sign_2 < 0 then distinct_rows else 0 end) as distinct_12,
    sum(case when band_2 in (1, 2) then row_count else 0 end) as rows_13,
    sum(case when band_2 in (1, 2) then distinct_rows else 0 end) as distinct_13,
    sum(case when band_2 > 6 then row_count else 0 end) as rows_14,
    sum(case when band_2 > 6 then distinct_rows else 0 end) as distinct_14,
    sum(case when far_2 < 0 then row_count else 0 end) as rows_15,
    sum(case when far_2 < 0 then distinct_rows else 0 end) as distinct_15,
    sum(case when far_2 > 0 then row_count else 0 end) as rows_16,
    sum(case when far_2 > 0 then distinct_rows else 0 end) as distinct_16,
    sum(case when band_3 = 0 then row_count else 0 end) as rows_17,
    sum(case when band_3 = 0 then distinct_rows else 0 end) as distinct_17,
    sum(case when sign_3 = 0 then row_count else 0 end) as rows_18,
    sum(case when sign_3 = 0 then distinct_rows else 0 end) as distinct_18,
    sum(case when sign_3 < 0 then row_count else 0 end) as rows_19,
    sum(case when sign_3 < 0 then distinct_rows else 0 end) as distinct_19,
    sum(case when band_3 in (1, 2) then row_count else 0 end) as rows_20,
    sum(case when band_3 in (1, 2) then distinct_rows else 0 end) as distinct_20,
    sum(case when band_3 > 6 then row_count else 0 end) as rows_21,
    sum(case when band_3 > 6 then distinct_rows else 0 end) as distinct_21,
    sum(case when far_3 < 0 then row_count else 0 end) as rows_22,
    sum(case when far_3 < 0 then distinct_rows else 0 end) as distinct_22,
    sum(case when far_3 > 0 then row_count else 0 end) as rows_23,
    sum(case when far_3 > 0 then distinct_rows else 0 end) as distinct_23,
    sum(case when sign_1 is not null then row_count else 0 end) as rows_24,
    sum(case when sign_1 is not null then distinct_rows else 0 end) as distinct_24,
    sum(sum_1) as sum_1,
    sum(squares_1) as squares_1,
    min(min_1) as min_1,
    max(max_1) as max_1,
    sum(case when sign_2 is not null then row_count else 0 end) as rows_25,
    sum(case when sign_2 is not null then distinct_rows else 0 end) as distinct_25,
    sum(sum_2) as sum_2,
    sum(squares_2) as squares_2,
    min(min_2) as min_2,
    max(max_2) as max_2,
    sum(case when sign_3 is not null then row_count else 0 end) as rows_26,
    sum(case when sign_3 is not null then distinct_rows else 0 end) as distinct_26,
    sum(sum_3) as sum_3,
    sum(squares_3) as squares_3,
    min(min_3) as min_3,
    max(max_3) as max_3,
    sum(case when sign_1_2 is not null then row_count else 0 end) as rows_27,
    sum(case when sign_1_2 is not null then distinct_rows else 0 end) as distinct_27,
    sum(sum_1_2) as sum_1_2,
    sum(squares_1_2) as squares_1_2,
    sum(case when sign_1_2 < 0 then row_count else 0 end) as rows_28,
    sum(case when sign_1_2 < 0 then distinct_rows else 0 end) as distinct_28,
    sum(case when sign_1_2 > 0 then row_count else 0 end) as rows_29,
    sum(case when sign_1_2 > 0 then distinct_rows else 0 end) as distinct_29,
    sum(case when sign_1_3 is not null then row_count else 0 end) as rows_30,
    sum(case when sign_1_3 is not null then distinct_rows else 0 end) as distinct_30,
    sum(sum_1_3) as sum_1_3,
    sum(squares_1_3) as squares_1_3,
    sum(case when sign_1_3 < 0 then row_count else 0 end) as rows_31,
    sum(case when sign_1_3 < 0 then distinct_rows else 0 end) as distinct_31,
    sum(case when sign_1_3 > 0 then row_count else 0 end) as rows_32,
    sum(case when sign_1_3 > 0 then distinct_rows else 0 end) as distinct_32,
    sum(case when sign_2_3 is not null then row_count else 0 end) as rows_33,
    sum(case when sign_2_3 is not null then distinct_rows else 0 end) as distinct_33,
    sum(sum_2_3) as sum_2_3,
    sum(squares_2_3) as squares_2_3,
    sum(case when sign_2_3 < 0 then row_count else 0 end) as rows_34,
    sum(case when sign_2_3 < 0 then distinct_rows else 0 end) as distinct_34,
    sum(case when sign_2_3 > 0 then row_count else 0 end) as rows_35,
    sum(case when sign_2_3 > 0 then distinct_rows else 0 end) as distinct_35
  from v1_cells
  group by grouping sets (
    (version, batch)
  )
),

v1_ranked as (
  select
    *,
    -- The digits of its name's hash make each scope count differently.
    sum(mod(checksum * cast(translate(substr(
      md5(group_key || coalesce(slice_value, '')), 1, 9
    ), 'abcdef', '123456') as bigint), 2147483647)) over (partition by version, batch) as batch_checksum,
    case when slice_column is null then 0 else row_number() over (
      partition by version, batch, slice_column order by rows_1 desc, slice_value is null asc, slice_value asc
    ) end as size_rank
  from v1_scopes
),

v1_listing as (
  select
    1 as figure,
    'batch' as kind,
    cast(null as integer) as attribute_number,
    cast(null as integer) as other_attribute_number,
    100 as most_slices
  union all select 2, 'repeated', cast(null as integer), cast(null as integer), 100
  union all select 3, 'missing', 1, cast(null as integer), 100
  union all select 4, 'zero', 1, cast(null as integer), 100
  union all select 5, 'negative', 1, cast(null as integer), 100
  union all select 6, 'low', 1, cast(null as integer), 100
  union all select 7, 'high', 1, cast(null as integer), 100
  union all select 8, 'far_below', 1, cast(null as integer), 100
  union all select 9, 'far_above', 1, cast(null as integer), 100
  union all select 10, 'missing', 2, cast(null as integer), 100
  union all select 11, 'zero', 2, cast(null as integer), 100
  union all select 12, 'negative', 2, cast(null as integer), 100
  union all select 13, 'low', 2, cast(null as integer), 100
  union all select 14, 'high', 2, cast(null as integer), 100
  union all select 15, 'far_below', 2, cast(null as integer), 100
  union all select 16, 'far_above', 2, cast(null as integer), 100
  union all select 17, 'missing', 3, cast(null as integer), 100
  union all select 18, 'zero', 3, cast(null as integer), 100
  union all select 19, 'negative', 3, cast(null as integer), 100
  union all select 20, 'low', 3, cast(null as integer), 100
  union all select 21, 'high', 3, cast(null as integer), 100
  union all select 22, 'far_below', 3, cast(null as integer), 100
  union all select 23, 'far_above', 3, cast(null as integer), 100
  union all select 24, 'moments', 1, cast(null as integer), 30
  union all select 25, 'moments', 2, cast(null as integer), 30
  union all select 26, 'moments', 3, cast(null as integer), 30
  union all select 27, 'moments', 1, 2, 30
  union all select 28, 'less', 1, 2, 0
  union all select 29, 'less', 2, 1, 0
  union all select 30, 'moments', 1, 3, 30
  union all select 31, 'less', 1, 3, 0
  union all select 32, 'less', 3, 1, 0
  union all select 33, 'moments', 2, 3, 30
  union all select 34, 'less', 2, 3, 0
  union all select 35, 'less', 3, 2, 0
),

v1_figures as (
  select
    version, batch, group_key, slice_column, slice_value, kind, attribute_number, other_attribute_number,
    case when figure = 1 and slice_column is null and group_key = 'all' then batch_checksum end as checksum,
    case figure
      when 1 then rows_1
      when 2 then rows_2
      when 3 then rows_3
      when 4 then rows_4
      when 5 then rows_5
      when 6 then rows_6
      when 7 then rows_7
      when 8 then rows_8
      when 9 then rows_9
      when 10 then rows_10
      when 11 then rows_11
      when 12 then rows_12
      when 13 then rows_13
      when 14 then rows_14
      when 15 then rows_15
      when 16 then rows_16
      when 17 then rows_17
      when 18 then rows_18
      when 19 then rows_19
      when 20 then rows_20
      when 21 then rows_21
      when 22 then rows_22
      when 23 then rows_23
      when 24 then rows_24
      when 25 then rows_25
      when 26 then rows_26
      when 27 then rows_27
      when 28 then rows_28
      when 29 then rows_29
      when 30 then rows_30
      when 31 then rows_31
      when 32 then rows_32
      when 33 then rows_33
      when 34 then rows_34
      when 35 then rows_35
    end as row_count,
    case figure
      when 1 then distinct_1
      when 2 then distinct_2
      when 3 then distinct_3
      when 4 then distinct_4
      when 5 then distinct_5
      when 6 then distinct_6
      when 7 then distinct_7
      when 8 then distinct_8
      when 9 then distinct_9
      when 10 then distinct_10
      when 11 then distinct_11
      when 12 then distinct_12
      when 13 then distinct_13
      when 14 then distinct_14
      when 15 then distinct_15
      when 16 then distinct_16
      when 17 then distinct_17
      when 18 then distinct_18
      when 19 then distinct_19
      when 20 then distinct_20
      when 21 then distinct_21
      when 22 then distinct_22
      when 23 then distinct_23
      when 24 then distinct_24
      when 25 then distinct_25
      when 26 then distinct_26
      when 27 then distinct_27
      when 28 then distinct_28
      when 29 then distinct_29
      when 30 then distinct_30
      when 31 then distinct_31
      when 32 then distinct_32
      when 33 then distinct_33
      when 34 then distinct_34
      when 35 then distinct_35
    end as distinct_rows,
    case figure
      when 1 then cast(null as double)
      when 24 then sum_1
      when 25 then sum_2
      when 26 then sum_3
      when 27 then sum_1_2
      when 30 then sum_1_3
      when 33 then sum_2_3
    end as score_sum,
    case figure
      when 1 then cast(null as double)
      when 24 then squares_1
      when 25 then squares_2
      when 26 then squares_3
      when 27 then squares_1_2
      when 30 then squares_1_3
      when 33 then squares_2_3
    end as score_squares,
    case figure
      when 1 then cast(null as double)
      when 24 then min_1
      when 25 then min_2
      when 26 then min_3
    end as score_min,
    case figure
      when 1 then cast(null as double)
      when 24 then max_1
      when 25 then max_2
      when 26 then max_3
    end as score_max
  from v1_ranked
  cross join v1_listing
  where size_rank <= most_slices
),

v1 as (
  select
    cast(version as integer) as version,
    cast(batch as timestamp) as batch,
    cast(group_key as varchar) as group_key,
    cast(kind as varchar) as kind,
    cast(null as varchar) as slice_column,
    cast(null as varchar) as slice_value,
    cast(marker as varchar) as marker,
    cast(attribute_number as integer) as attribute_number,
    cast(band as integer) as band,
    cast(other_attribute_number as integer) as other_attribute_number,
    cast(other_band as integer) as other_band,
    cast(row_count as bigint) as row_count,
    cast(distinct_rows as bigint) as distinct_rows,
    cast(null as bigint) as checksum,
    cast(null as double) as score_sum,
    cast(null as double) as score_squares,
    cast(null as double) as score_min,
    cast(null as double) as score_max
  from v1_regions
  where marker is null or size_rank <= 1200
  union all
  select
    cast(version as integer) as version,
    cast(batch as timestamp) as batch,
    cast(group_key as varchar) as group_key,
    cast(kind as varchar) as kind,
    cast(slice_column as varchar) as slice_column,
    cast(slice_value as varchar) as slice_value,
    cast(null as varchar) as marker,
    cast(attribute_number as integer) as attribute_number,
    cast(null as integer) as band,
    cast(other_attribute_number as integer) as other_attribute_number,
    cast(null as integer) as other_band,
    cast(row_count as bigint) as row_count,
    cast(distinct_rows as bigint) as distinct_rows,
    cast(checksum as bigint) as checksum,
    cast(score_sum as double) as score_sum,
    cast(score_squares as double) as score_squares,
    cast(score_min as double) as score_min,
    cast(score_max as double) as score_max
  from v1_figures
  where row_count > 0
),

v1_recorded as (
  select batch, row_count, checksum, row_number() over (partition by batch order by revision desc) as recency
  from "warehouse"."main"."aircraft_counts"
  where build_id = '4423d079-1-1'
    and kind = 'batch' and group_key = 'all' and slice_column is null
    and batch >= cast('2013-01-15 00:00:00' as timestamp)
),

v1_both as (
  select *, 1 as is_fresh, checksum as fresh_checksum, cast(null as bigint) as old_checksum
  from v1
  union all
  select
    cast(1 as integer) as version,
    cast(cast('2013-01-16 00:00:00' as timestamp) as timestamp) as batch,
    cast('all' as varchar) as group_key,
    cast('batch' as varchar) as kind,
    cast(null as varchar) as slice_column,
    cast(null as varchar) as slice_value,
    cast(null as varchar) as marker,
    cast(null as integer) as attribute_number,
    cast(null as integer) as band,
    cast(null as integer) as other_attribute_number,
    cast(null as integer) as other_band,
    cast(0 as bigint) as row_count,
    cast(0 as bigint) as distinct_rows,
    cast(null as bigint) as checksum,
    cast(null as double) as score_sum,
    cast(null as double) as score_squares,
    cast(null as double) as score_min,
    cast(null as double) as score_max,
    0 as is_fresh,
    null as fresh_checksum,
    checksum as old_checksum
  from v1_recorded
  where recency = 1 and row_count > 0
),

v1_matched as (
  select
    *,
    max(is_fresh) over (partition by batch) as has_rows,
    case
      when max(fresh_checksum) over (partition by batch) = max(old_checksum) over (partition by batch) then 0
      else 1
    end as is_changed
  from v1_both
),

v1_compared as (
  select *
  from v1_matched
  where is_fresh = has_rows
),

source_size as (
  select 0 as row_count
),

candidates as (
  select
    version, batch, group_key, kind, slice_column, slice_value, marker, attribute_number, band,
    other_attribute_number, other_band, row_count, distinct_rows, checksum, score_sum, score_squares, score_min,
    score_max,
    '4423d079-1-1' as build_id,
    cast(null as timestamp) as counted_from,
    cast(null as timestamp) as complete_until,
    is_changed
  from v1_compared
  union all
  select
    cast(1 as integer) as version,
    cast(null as timestamp) as batch,
    cast('all' as varchar) as group_key,
    cast('build' as varchar) as kind,
    cast(null as varchar) as slice_column,
    cast(null as varchar) as slice_value,
    cast(null as varchar) as marker,
    cast(null as integer) as attribute_number,
    cast(null as integer) as band,
    cast(null as integer) as other_attribute_number,
    cast(null as integer) as other_band,
    cast(row_count as bigint) as row_count,
    cast(null as bigint) as distinct_rows,
    cast(null as bigint) as checksum,
    cast(null as double) as score_sum,
    cast(null as double) as score_squares,
    cast(null as double) as score_min,
    cast(null as double) as score_max,
    '4423d079-1-1' as build_id,
    cast(null as timestamp) as counted_from,
    cast('2013-01-16 00:00:00' as timestamp) as complete_until,
    1 as is_changed
  from source_size
),

-- A run that finds nothing new adds nothing.
flagged as (
  select *, 1 as has_news
  from candidates
)

select *, 2 as revision
from flagged
where has_news = 1
