{# Give names to the moves that were stored before the segments had any. A name follows from the marker, so this is
   done only for markers of the present attributes. No stored name is ever changed. #}
{% macro _name_earlier_moves(definition, boundaries) %}
  {%- if not definition.segments or not quartiles._dialect().can_delete or load_relation(this).is_view -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set columns = quartiles._column_names(this) -%}
  {%- do quartiles._bring_up_to_date(this, 'moves', columns) if 'segment' not in columns -%}
  {%- set query -%}
    select count(*)
    from {{ this }}
    where marker is not null and segment is null
      and batch >= (select max(batch) from {{ this }} where marker is not null)
  {%- endset -%}
  {%- set first = quartiles._first_alike_build(definition, boundaries, this) if run_query(query)[0][0] else none -%}
  {%- if not first -%}
    {{ return(none) }}
  {%- endif -%}

  {#- In that first build, an entity came from a marker of other attributes. -#}
  {%- set update -%}
    {{ quartiles._lock(this) }}
    update {{ this }}
    set
      segment = {{ quartiles._segment_of_marker(definition, 'marker') }},
      from_segment = case
        when from_segment is not null then from_segment
        when batch > {{ quartiles._timestamp(first.batch) }} or version > {{ first.version }} or cause = 'data'
          then {{ quartiles._segment_of_marker(definition, 'from_marker') }}
      end
    where segment is null and entity_key is not null and version >= {{ first.version }}
  {%- endset -%}
  {%- do run_query(update) -%}
{% endmacro %}

{# The `version` and `batch` from which `moves` has cut what the definition does, without a break. Or none. #}
{% macro _first_alike_build(definition, boundaries, moves) %}
  {%- set query -%}
    select
      marks.version, definition,
      {{ quartiles._dialect().timestamp_text.format(value='max(batch)') }} as batch_text
    from {{ moves }} as marks
    join {{ boundaries }} as bins on bins.version = marks.version and group_key = 'all'
    where entity_key is null
    group by marks.version, definition
    order by marks.version
  {%- endset -%}
  {%- set alike = [] -%}
  {%- for version, text, batch in run_query(query) -%}
    {%- if quartiles._is_cut_alike(definition, {'definition': text}) -%}
      {%- do alike.append({'version': version | int, 'batch': quartiles._parse_time(batch)}) -%}
    {%- else -%}
      {%- do alike.clear() -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(alike[0] if alike else none) }}
{% endmacro %}
