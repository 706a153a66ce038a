with last_run as (
  select
    coalesce(max(version), 0) as last_version,
    coalesce(max(batch), cast('2013-01-16 00:00:00' as timestamp)) as last_batch
  from "warehouse"."main"."aircraft_moves"
),

-- An earlier as-of, or a run that another has overtaken, has nothing to record.
this_run as (
  select greatest(last_batch, cast('2013-01-16 00:00:00' as timestamp)) as batch, last_version < 1 as is_new_version
  from last_run
  where last_version < 1 or (last_version = 1 and last_batch <= cast('2013-01-16 00:00:00' as timestamp))
),

tagged as (
  select
    cast(source."tailnum" as varchar) as entity_key,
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
    cast(null as varchar) as segment
  from (select * from "warehouse"."main"."aircraft_activity") as source
),

numbered as (
  select *, row_number() over (partition by entity_key order by move_number desc) as recency
  from "warehouse"."main"."aircraft_moves"
  where entity_key is not null
),

known as (
  select entity_key, move_number, marker, segment from numbered
  where recency = 1
),

compared as (
  select
    coalesce(tagged.entity_key, known.entity_key) as entity_key,
    coalesce(known.move_number, 0) as moves_before,
    batch,
    is_new_version,
    known.marker as from_marker,
    tagged.marker,
    known.segment as from_segment,
    tagged.segment
  from tagged
  full join known on tagged.entity_key = known.entity_key
  cross join this_run
),

steps as (
  select
    entity_key, moves_before, batch, is_new_version, 1 as version,
    from_marker, marker, from_segment, segment
  from compared
),

new_moves as (
  select
    entity_key,
    moves_before + row_number() over (partition by entity_key order by version) as move_number,
    batch,
    version,
    case
      when from_marker is null then 'arrived'
      when marker is null then 'left'
      when marker = from_marker then 'redefined'
      when is_new_version then 'redefined'
      else 'data'
    end as cause,
    from_marker, marker, from_segment, segment
  from steps
  where coalesce(from_marker, '') <> coalesce(marker, '') or coalesce(from_segment, '') <> coalesce(segment, '')
)

select * from new_moves
union all
select null, 0, batch, 1, 'version', null, null, null, null
from this_run
where is_new_version
