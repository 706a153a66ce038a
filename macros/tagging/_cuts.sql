{# What tagging compares a row with, all as SQL: the `version`, the `joins` that the source needs, and `attributes`.
   An ordered attribute has the `boundaries` between its bins, the `edges` between its bands, and its `box`.
   A category has its `levels`. A known version without groups needs no join: it is literals. #}
{% macro _cuts(definition, boundaries, version, alias='cuts') %}
  {%- if version and not definition.group_by -%}
    {{ return(quartiles._literal_cuts(definition, version.number, version.bins)) }}
  {%- endif -%}
  {{ return(quartiles._joined_cuts(definition, boundaries, version, alias)) }}
{% endmacro %}

{# Where each of an attribute's cuts is stored: its `name`, the `part` of the cuts that it belongs to, its `bin` and
   its `column`. `reading` is from `_reading`. #}
{% macro _stored_cuts(attribute, reading) %}
  {%- set places = [] -%}
  {%- if attribute.bins -%}
    {%- do places.extend([('outer_low', 'edges', 1, 'outer_tail'), ('inner_low', 'edges', 1, 'inner_tail')]) -%}
    {%- for bin in range(1, attribute.bins) -%}
      {%- do places.append(('boundary_' ~ bin, 'edges', bin, reading.column)) -%}
    {%- endfor -%}
    {%- do places.append(('inner_high', 'edges', attribute.bins, 'inner_tail')) -%}
    {%- do places.append(('outer_high', 'edges', attribute.bins, 'outer_tail')) -%}
    {%- for name in quartiles._box_columns() -%}
      {%- do places.append((name, 'box', 1, name)) -%}
    {%- endfor -%}
  {%- else -%}
    {%- for bin in range(1, attribute.max_levels + 1) -%}
      {%- do places.append(('level_' ~ bin, 'levels', bin, 'category')) -%}
    {%- endfor -%}
  {%- endif -%}
  {{ return(places) }}
{% endmacro %}

{# One attribute's cuts, from the (name, part, SQL) of each. #}
{% macro _attribute_cuts(found) %}
  {%- set cuts = {'edges': [], 'levels': [], 'box': {}} -%}
  {%- for name, part, value in found -%}
    {%- do cuts.box.update({name: value}) if part == 'box' else cuts[part].append(value) -%}
  {%- endfor -%}
  {{ return(dict(cuts, boundaries=cuts.edges[2:-2])) }}
{% endmacro %}

{% macro _literal_cuts(definition, number, bins) %}
  {%- set double = quartiles._dialect().double -%}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set own = bins | selectattr('attribute_number', '==', attribute.number) | list -%}
    {%- set reading = quartiles._reading(attribute, own[0].value_type) -%}
    {%- set found = [] -%}
    {%- for name, part, bin, column in quartiles._stored_cuts(attribute, reading) -%}
      {%- for text in (own | selectattr('bin', '==', bin) | map(attribute=column) | list)[:1] -%}
        {%- do found.append((name, part, quartiles._string(text) if part == 'levels'
          else quartiles._cut_literal(text, reading if part == 'edges' else {'type': double}))) -%}
      {%- endfor -%}
    {%- endfor -%}
    {%- do attributes.append(quartiles._attribute_cuts(found)) -%}
  {%- endfor -%}
  {{ return({'version': number, 'joins': '', 'attributes': attributes}) }}
{% endmacro %}

{% macro _cut_literal(text, reading) %}
  {%- if reading.is_exact and modules.re.fullmatch('-?[0-9.]{1,18}', text or '') -%}
    {{ return(text) }}
  {%- endif -%}
  {{ return('cast(' ~ ("'" ~ text ~ "'" if text else 'null') ~ ' as ' ~ reading.type ~ ')') }}
{% endmacro %}

{# A group with no cuts of its own for an attribute takes those of all rows together. #}
{% macro _joined_cuts(definition, boundaries, version, alias) %}
  {%- set columns, attributes = [], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set stored = version.bins | selectattr('attribute_number', '==', attribute.number) | first
      if version else {} -%}
    {%- set reading = quartiles._reading(attribute, stored.get('value_type')) -%}
    {%- set found = [] -%}
    {%- for name, part, bin, column in quartiles._stored_cuts(attribute, reading) -%}
      {%- set label = name ~ '_of_' ~ attribute.number -%}
      {%- set picked = 'max(case when attribute_number = ' ~ attribute.number ~ ' and bin = ' ~ bin
        ~ ' then ' ~ column ~ ' end)' -%}
      {%- set typed = 'cast(' ~ picked ~ ' as ' ~ reading.type ~ ')' if part == 'edges' else picked -%}
      {%- do columns.append(typed ~ ' as ' ~ label) -%}
      {%- set pooled = alias ~ '.' ~ label -%}
      {%- do found.append((name, part,
        'coalesce(group_' ~ pooled ~ ', ' ~ pooled ~ ')' if definition.group_by and attribute.bins else pooled)) -%}
    {%- endfor -%}
    {%- do attributes.append(quartiles._attribute_cuts(found)) -%}
  {%- endfor -%}

  {%- set number = version.number if version else '(select max(version) from ' ~ boundaries ~ ')' -%}
  {%- set joins -%}
cross join {{ quartiles._cuts_by_group(boundaries, number, "group_key = 'all'", columns) }} as {{ alias }}
    {%- if definition.group_by %}
left join {{ quartiles._cuts_by_group(boundaries, number, "group_key <> 'all'", columns) }} as group_{{ alias }}
  on group_{{ alias }}.cuts_group = {{ definition.group_key }}
    {%- endif -%}
  {%- endset -%}
  {{ return({'version': alias ~ '.cuts_version', 'joins': joins, 'attributes': attributes}) }}
{% endmacro %}

{# The columns' names are unlikely in a source, so that those in a user's expression stay unambiguous. #}
{% macro _cuts_by_group(boundaries, number, condition, columns) -%}
(
  select
    version as cuts_version,
    group_key as cuts_group,
    {{ columns | join(',\n    ') }}
  from {{ boundaries }}
  where version = {{ number }} and {{ condition }}
  group by 1, 2
)
{%- endmacro %}
