select batch, version, cause, from_marker, marker, count(*) as row_count, from_segment, segment
from "warehouse"."main"."aircraft_moves"
where entity_key is not null and (cause <> 'redefined' or from_segment <> segment)
group by batch, version, cause, from_marker, marker, from_segment, segment
