{# One stored version (the latest, unless `number` is given), or none. Its `bins` are those of all rows together,
   or with `all_groups` those of every group. #}
{% macro _stored_version(boundaries, number=none, all_groups=false) %}
  {%- if not quartiles._is_readable(boundaries) -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set plain = [
    'version', 'fingerprint', 'definition', 'group_key', 'attribute_number', 'value_type', 'token', 'bin',
    'upper_value', 'boundary', 'outer_tail', 'inner_tail', 'category', 'fit_rows'] -%}
  {%- set doubles = quartiles._box_columns() -%}
  {%- set times = ['as_of', 'in_force_from', 'fit_from', 'fit_until'] -%}
  {%- set query -%}
    select {{ plain | join(', ') }}
      {%- for name in doubles %}, {{ sql.double_text.format(value=name) }} as {{ name }}{% endfor %}
      {%- for name in times %}, {{ sql.timestamp_text.format(value=name) }} as {{ name }}{% endfor %}
    from {{ quartiles._whole(boundaries) }}
    where version = {{ number or '(select max(version) from ' ~ quartiles._whole(boundaries) ~ ')' }}
      {{ "and group_key = 'all'" if not all_groups }}
    order by attribute_number, bin
  {%- endset -%}
  {%- set bins = [] -%}
  {%- for row in run_query(query) -%}
    {%- do bins.append(dict(zip(plain + doubles + times, row))) -%}
  {%- endfor -%}
  {%- if not bins -%}
    {{ return(none) }}
  {%- endif -%}
  {{ return({
    'number': bins[0].version | int,
    'fingerprint': bins[0].fingerprint,
    'definition': bins[0].definition,
    'as_of': quartiles._parse_time(bins[0].as_of),
    'in_force_from': quartiles._parse_time(bins[0].in_force_from),
    'fit_from': quartiles._parse_time(bins[0].fit_from),
    'fit_until': quartiles._parse_time(bins[0].fit_until),
    'rows': bins | selectattr('group_key', '==', 'all') | selectattr('attribute_number', '==', 1)
      | sum(attribute='fit_rows'),
    'bins': bins | rejectattr('token', '==', 'X') | list}) }}
{% endmacro %}

{# The version that a model must tag with. Boundaries of another definition would give wrong markers. #}
{% macro _current_version(definition, boundaries) %}
  {%- set version = quartiles._stored_version(boundaries) -%}
  {%- if version and not quartiles._is_cut_alike(definition, version) -%}
    {%- if quartiles._is_building() -%}
      {%- do quartiles._refuse('the definition of ' ~ definition.name ~ ' has changed since version ' ~ version.number
        ~ ', and no version fits it yet. Build ' ~ boundaries.identifier
        ~ ' first, with rows in the source and an as-of no earlier than ' ~ version.as_of) -%}
    {%- endif -%}
    {{ return(none) }}
  {%- endif -%}
  {{ return(version) }}
{% endmacro %}

{# The version `number`, if it is not the current one and the source can still be tagged with it. #}
{% macro _previous_version(boundaries, current, number) %}
  {%- if not current or not number or number == current.number -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set previous = quartiles._stored_version(boundaries, number | int) -%}
  {%- set is_alike = previous
    and quartiles._what_is_cut(previous.definition) == quartiles._what_is_cut(current.definition)
    and quartiles._time_attributes(previous) == quartiles._time_attributes(current) -%}
  {{ return(previous if is_alike else none) }}
{% endmacro %}

{% macro _time_attributes(version) %}
  {{ return(version.bins | selectattr('value_type', 'in', ['date', 'timestamp'])
    | map(attribute='attribute_number') | unique | list) }}
{% endmacro %}
