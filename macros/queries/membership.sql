{# Which cluster and segment each entity was in at the time `at`: an ISO date (its start) or time, in UTC. #}
{% macro membership(moves, at) -%}
  {%- if not quartiles._is_iso_date((at | string)[:10]) -%}
    {%- do quartiles._refuse("membership's 'at' is " ~ at ~ '. Give an ISO date or time, such as 2013-02-08') -%}
  {%- endif -%}
  {%- set time = modules.datetime.datetime.fromisoformat(at | string) -%}
  {%- set time = time.astimezone(modules.pytz.utc).replace(tzinfo=none) if time.tzinfo else time -%}
select entity_key, marker, version_in_force as version, batch as since, segment
from (
  select *,
    row_number() over (partition by entity_key order by move_number desc) as recency,
    first_value(version) over (order by batch desc, version desc rows unbounded preceding) as version_in_force
  from {{ moves }}
  where batch <= {{ quartiles._timestamp(time) }}
) as moves_so_far
where recency = 1 and marker is not null
{%- endmacro %}
