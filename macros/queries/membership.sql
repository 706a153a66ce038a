{# Which cluster each entity was in at the time `at`: an ISO date (its start) or time, in UTC. #}
{% macro membership(moves, at) -%}
  {%- set time = quartiles._timestamp(modules.datetime.datetime.fromisoformat(at | string)) -%}
select entity_key, marker, version_in_force as version, batch as since
from (
  select *,
    row_number() over (partition by entity_key order by move_number desc) as recency,
    max(version) over () as version_in_force
  from {{ moves }}
  where batch <= {{ time }}
) as moves_so_far
where recency = 1 and marker is not null
{%- endmacro %}
