{# What tagging compares a row with, all as SQL: `version`, the `joins` that the source needs, and for each attribute
   its band `edges` or its `levels`, and its `box`. A known version without groups needs no join: it is literals. #}
{% macro _cuts(definition, boundaries, version, alias='cuts') %}
  {%- if version and not definition.group_by -%}
    {{ return(quartiles._literal_cuts(definition, version.number, version.bins)) }}
  {%- endif -%}
  {{ return(quartiles._joined_cuts(definition, boundaries, version, alias)) }}
{% endmacro %}

{% macro _literal_cuts(definition, number, bins) %}
  {%- set double = quartiles._dialect().double -%}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set own = bins | selectattr('attribute_number', '==', attribute.number) | list -%}
    {%- set cuts = {'edges': [], 'box': {}, 'levels': quartiles._strings(own[1:] | map(attribute='category') | list)} -%}
    {%- if attribute.bins -%}
      {%- set reading = quartiles._reading(attribute, own[0].value_type) -%}
      {%- for text in [own[0].outer_tail, own[0].inner_tail] + own[:-1] | map(attribute=reading.column) | list + [own[-1].inner_tail, own[-1].outer_tail] -%}
        {%- set is_plain = reading.is_exact and modules.re.fullmatch('-?[0-9.]{1,18}', text or '') -%}
        {%- do cuts.edges.append('null' if text is none else text if is_plain else "cast('" ~ text ~ "' as " ~ reading.type ~ ')') -%}
      {%- endfor -%}
      {%- for name in quartiles._box_columns() -%}
        {%- do cuts.box.update({name: 'cast(' ~ ("'" ~ own[0][name] ~ "'" if own[0][name] else 'null') ~ ' as ' ~ double ~ ')'}) -%}
      {%- endfor -%}
    {%- endif -%}
    {%- do attributes.append(cuts) -%}
  {%- endfor -%}
  {{ return({'version': number, 'joins': '', 'attributes': attributes}) }}
{% endmacro %}

{% macro _joined_cuts(definition, boundaries, version, alias) %}
  {%- set columns = [] -%}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set stored = version.bins | selectattr('attribute_number', '==', attribute.number) | first if version else {} -%}
    {%- set reading = quartiles._reading(attribute, stored.get('value_type')) if attribute.bins else {} -%}
    {%- set wanted = [] -%}
    {%- for bin in range(1, attribute.bins or attribute.max_levels + 1) -%}
      {%- do wanted.append(('edges', reading.column, bin) if attribute.bins else ('levels', 'category', bin)) -%}
    {%- endfor -%}
    {%- if attribute.bins -%}
      {%- set wanted = [('edges', 'outer_tail', 1), ('edges', 'inner_tail', 1)] + wanted
        + [('edges', 'inner_tail', attribute.bins), ('edges', 'outer_tail', attribute.bins)] -%}
      {%- for name in quartiles._box_columns() -%}
        {%- do wanted.append(('box', name, 1)) -%}
      {%- endfor -%}
    {%- endif -%}
    {%- set cuts = {'edges': [], 'levels': [], 'box': {}} -%}
    {%- for part, column, bin in wanted -%}
      {%- set name = column ~ '_' ~ attribute.number ~ '_' ~ bin -%}
      {%- set picked = 'max(case when attribute_number = ' ~ attribute.number ~ ' and bin = ' ~ bin ~ ' then ' ~ column ~ ' end)' -%}
      {%- do columns.append(('cast(' ~ picked ~ ' as ' ~ reading.type ~ ')' if part == 'edges' else picked) ~ ' as ' ~ name) -%}
      {%- set value = 'coalesce(group_' ~ alias ~ '.' ~ name ~ ', ' ~ alias ~ '.' ~ name ~ ')' if definition.group_by else alias ~ '.' ~ name -%}
      {%- do cuts.box.update({column: value}) if part == 'box' else cuts[part].append(value) -%}
    {%- endfor -%}
    {%- do attributes.append(cuts) -%}
  {%- endfor -%}

  {%- set pivot -%}
(
  select version, group_key,
    {{ columns | join(',\n    ') }}
  from {{ boundaries }}
  where version = {{ version.number if version else '(select max(version) from ' ~ boundaries ~ ')' }} and group_key {} 'all'
  group by 1, 2
)
  {%- endset -%}
  {%- set before, _, after = pivot.rpartition('{}') -%}
  {%- set joins -%}
cross join {{ before }}={{ after }} as {{ alias }}
    {%- if definition.group_by %}
left join {{ before }}<>{{ after }} as group_{{ alias }} on group_{{ alias }}.group_key = {{ definition.group_key }}
    {%- endif -%}
  {%- endset -%}
  {{ return({'version': alias ~ '.version', 'joins': joins, 'attributes': attributes}) }}
{% endmacro %}

{# Which stored text to compare a column with, and as which type. A column whose type has changed since the fit
   keeps its boundaries: it is compared with the quantile itself, in a type that holds both. #}
{% macro _reading(attribute, value_type) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set kind, _, scale = (value_type or attribute.kind).rstrip(')').partition('(') -%}
  {%- set kinds = [kind, attribute.kind] -%}
  {%- if attribute.kind == 'unknown' or not value_type or (kind, scale | int) == (attribute.kind, attribute.scale if scale else 0) -%}
    {{ return({'column': 'upper_value', 'type': attribute.type, 'is_exact': attribute.kind in ['integer', 'decimal']}) }}
  {%- elif kinds | select('in', ['date', 'timestamp']) | list | length == 1 -%}
    {%- do quartiles._refuse(
      "the attribute '" ~ attribute.name ~ "' was fitted as " ~ kind ~ ' and is now ' ~ attribute.source_type ~ '. Cast it back, or recluster') -%}
  {%- endif -%}
  {{ return({'column': 'boundary', 'type':
    sql.timestamp if 'date' in kinds else sql.double if 'float' in kinds else sql.decimal.format(scale=[scale | int + 6, attribute.scale] | max)}) }}
{% endmacro %}
