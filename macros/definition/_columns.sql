{# Add to a checked definition what the warehouse knows of its columns: for each, SQL for its value and its kind.
   Where dbt cannot look (while parsing, for a CTE, before the source is built) the kind is 'unknown'. #}
{% macro _with_columns(definition) %}
  {%- set found = quartiles._source_columns(definition.relation) -%}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set column = quartiles._column(definition, found, attribute.name, 'attribute') -%}
    {%- if attribute.bins and column.kind == 'other' -%}
      {%- do quartiles._refuse(
        "the attribute '" ~ attribute.name ~ "' has the type " ~ column.source_type ~ ", which has no quartiles. Mark it as a category ('"
        ~ attribute.name ~ ":category'), or cast it to a number, date or timestamp") -%}
    {%- endif -%}
    {%- do attributes.append(dict(attribute, **column)) -%}
  {%- endfor -%}

  {%- set clock = quartiles._column(definition, found, definition.time, 'time column') if definition.time else none -%}
  {%- if clock and clock.kind not in ['date', 'timestamp', 'unknown'] -%}
    {%- do quartiles._refuse(
      "the time column '" ~ definition.time ~ "' has the type " ~ clock.source_type ~ '. Cast it to a date or timestamp') -%}
  {%- endif -%}

  {%- set slices = [] -%}
  {%- for name in definition.slices -%}
    {%- do slices.append(dict(quartiles._column(definition, found, name, 'slice'), name=name)) -%}
  {%- endfor -%}

  {{ return(dict(definition,
    attributes=attributes,
    slice_columns=slices,
    source_columns=found,
    time_column=clock,
    key_column=quartiles._column(definition, found, definition.key, 'key') if definition.key else none,
    group_key=quartiles._group_key(definition, found))) }}
{% endmacro %}

{% macro _source_columns(relation) %}
  {%- if not execute or relation is string or relation.is_cte or quartiles._in_unit_test() -%}
    {{ return([]) }}
  {%- elif not quartiles._is_building() and not relation.external and not load_relation(relation) -%}
    {{ return([]) }}
  {%- endif -%}
  {#- Under `--empty` and `--sample` a ref is a subquery, which some adapters cannot describe. -#}
  {{ return(adapter.get_columns_in_relation(relation.replace(limit=none, event_time_filter=none))) }}
{% endmacro %}

{% macro _column(definition, found, name, role) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set matches = [] -%}
  {%- for column in found if column.name | lower == name | lower -%}
    {%- do matches.insert(0 if column.name == name else matches | length, column) -%}
  {%- endfor -%}
  {%- if found and not matches -%}
    {%- do quartiles._refuse(
      'the ' ~ role ~ " '" ~ name ~ "' is not a column of " ~ definition.relation.identifier ~ '. Use one of: '
      ~ found | map(attribute='name') | join(', ')) -%}
  {%- endif -%}

  {%- set is_folded = sql.names_in_upper_case and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*', name) -%}
  {%- set quoted = quartiles._quote(matches[0].name if matches else name | upper if is_folded else name) -%}
  {%- set source_type = matches[0].data_type | lower if matches else none -%}
  {%- set column = quartiles._kind(source_type) -%}
  {%- set raw = 'source.' ~ quoted -%}
  {%- set value = sql.in_utc.format(value=raw) if column.zoned else 'cast(' ~ raw ~ ' as ' ~ sql.double ~ ')' if column.narrow else raw -%}
  {#- NaN is not at most infinity, whether an engine ranks it above all numbers or compares it as IEEE 754 does. -#}
  {%- set is_present = {
    'float': sql.float_is_present.format(value=value, double=sql.double),
    'decimal': sql.decimal_is_present.format(value=raw),
    'unknown': 'lower(cast(' ~ raw ~ ' as ' ~ sql.text ~ ")) <> 'nan'",
  }.get(column.kind, raw ~ ' is not null') -%}
  {%- set text = quartiles._as_name(value, 'boolean' if source_type in ['boolean', 'bool'] else column.kind) -%}
  {{ return(dict(column, quoted=quoted, source_type=source_type, value=value, is_present=is_present, text=text)) }}
{% endmacro %}

{# `scale` counts the decimals that a value can have, and `type` is what its stored text is cast to. #}
{% macro _kind(source_type) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set re = modules.re -%}
  {%- if source_type is none -%}
    {{ return({'kind': 'unknown', 'scale': 0, 'type': sql.double}) }}
  {%- elif re.fullmatch('u?(tiny|small|big|huge)?int(eger|[0-9]+)?|long|short|byte', source_type) -%}
    {{ return({'kind': 'integer', 'scale': 0, 'type': source_type}) }}
  {%- elif re.fullmatch('(decimal|numeric|number)([(].*[)])?', source_type) -%}
    {%- set stated = re.search('[(][0-9]+(?:, ?([0-9]+))?[)]', source_type) -%}
    {{ return({'kind': 'decimal', 'scale': (stated.group(1) or 0) | int if stated else sql.unstated_scale,
      'type': sql.same_decimal.format(type=source_type)}) }}
  {%- elif re.fullmatch('real|float[0-9]*|double( precision)?', source_type) -%}
    {{ return({'kind': 'float', 'scale': 0, 'type': sql.double, 'narrow': source_type in ['real', 'float', 'float4']}) }}
  {%- elif source_type == 'date' -%}
    {{ return({'kind': 'date', 'scale': 0, 'type': 'date'}) }}
  {%- elif re.fullmatch('(timestamp|datetime)[a-z_ 0-9()]*', source_type) -%}
    {%- set zoned = re.search(sql.zoned_types, source_type) is not none -%}
    {%- set is_fine = not zoned and re.search('_ns|[(][789][)]', source_type) -%}
    {{ return({'kind': 'timestamp', 'scale': 9 if is_fine else sql.timestamp_scale, 'type': source_type if is_fine else sql.timestamp, 'zoned': zoned}) }}
  {%- endif -%}
  {{ return({'kind': 'other', 'scale': 0, 'type': sql.text}) }}
{% endmacro %}

{# SQL for a row's group as text: `country=DE`, `country is null`, `country=DE, plan=pro`. 'all' names all rows. #}
{% macro _group_key(definition, found) %}
  {%- set parts = [] -%}
  {%- for name in definition.group_by -%}
    {%- set text = quartiles._column(definition, found, name, 'group column').text -%}
    {%- if loop.length > 1 -%}
      {%- set text = 'replace(' ~ text ~ ", ',', ',,')" -%}
    {%- endif -%}
    {%- do parts.append('coalesce(' ~ quartiles._string(name ~ '=') ~ ' || ' ~ text ~ ', ' ~ quartiles._string(name ~ ' is null') ~ ')') -%}
  {%- endfor -%}
  {{ return(parts | join(" || ', ' || ") or "'all'") }}
{% endmacro %}

{# The source under the alias `source`. An event table is read from `since` up to `until`, both optional. #}
{% macro _source(definition, since=none, until=none, undated=false) -%}
  {%- set period = quartiles._in_period(definition, since, until) -%}
  (select * from {{ definition.relation }}
  {%- if period %} where {{ period }}{{ ' or ' ~ definition.time_column.quoted ~ ' is null' if undated }}{% endif %}) as source
{%- endmacro %}
