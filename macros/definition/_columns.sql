{# Add to a checked definition what the warehouse knows of its columns: for each, SQL for its value and its kind.
   Where dbt cannot look (while parsing, for a CTE, before the source is built) the kind is 'unknown'. #}
{% macro _with_columns(definition) %}
  {%- set found = quartiles._source_columns(definition.relation) -%}
  {%- set types = quartiles._expression_types(definition) if found else {} -%}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set column = quartiles._column(definition, found, attribute.name, 'attribute', attribute.sql, types) -%}
    {%- do quartiles._check_name_length(attribute) if found and (definition.bins or attribute.sql) -%}
    {%- do attributes.append(dict(attribute, **(quartiles._ordered(column) if attribute.bins else column))) -%}
  {%- endfor -%}

  {%- set slices = [] -%}
  {%- for name, sql in definition.slice_sql.items() -%}
    {%- do slices.append(quartiles._column(definition, found, name, 'slice', sql, types)) -%}
  {%- endfor -%}

  {%- set groups = [] -%}
  {%- for name in definition.group_by -%}
    {%- do groups.append(quartiles._column(definition, found, name, 'group column')) -%}
  {%- endfor -%}

  {%- set time = quartiles._column(definition, found, definition.time, 'time column', definition.time_sql, types)
    if definition.time else none -%}
  {{ return(dict(definition,
    attributes=attributes,
    slice_columns=slices,
    source_columns=found,
    time_column=quartiles._time_column(definition, time) if time else none,
    key_column=quartiles._key_column(definition, found) if definition.key else none,
    group_columns=groups,
    group_key=quartiles._group_key(groups))) }}
{% endmacro %}

{# A column of the source, or an `expression` over its columns, whose type is in `types`. #}
{% macro _column(definition, found, name, role, expression=none, types={}) %}
  {%- if expression -%}
    {{ return(quartiles._typed(name, '(' ~ expression ~ ')', '(' ~ expression ~ ')', types.get(expression))) }}
  {%- endif -%}
  {%- set matches = [] -%}
  {%- for column in found if column.name | lower == name | lower -%}
    {%- do matches.insert(0 if column.name == name else matches | length, column) -%}
  {%- endfor -%}
  {%- if found and not matches -%}
    {%- do quartiles._refuse(
      'the ' ~ role ~ " '" ~ name ~ "' is not a column of " ~ definition.relation.identifier ~ '. Use one of: '
      ~ found | map(attribute='name') | join(', ')) -%}
  {%- endif -%}

  {%- set is_folded = not matches and quartiles._dialect().names_in_upper_case
    and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*', name) -%}
  {%- set quoted = quartiles._quote(matches[0].name if matches else name | upper if is_folded else name) -%}
  {%- set column = quartiles._typed(name, quoted, 'source.' ~ quoted, matches[0].data_type if matches else none) -%}
  {{ return(dict(column, quoted=quoted)) }}
{% endmacro %}

{# The ways to read a column. `raw` is its SQL under the alias `source`, and `bare` is the same without the alias. #}
{% macro _typed(name, bare, raw, data_type) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set source_type = data_type | lower if data_type else none -%}
  {%- set column = quartiles._kind(source_type) -%}
  {%- set value = sql.in_utc.format(value=raw) if column.zoned
    else 'cast(' ~ raw ~ ' as ' ~ sql.double ~ ')' if column.narrow
    else raw -%}
  {#- NaN is not at most infinity, whether an engine ranks it above all numbers or compares it as IEEE 754 does. -#}
  {%- set is_present = {
    'float': sql.float_is_present.format(value=value, double=sql.double),
    'decimal': sql.decimal_is_present.format(value=raw),
    'unknown': 'lower(cast(' ~ raw ~ ' as ' ~ sql.text ~ ")) <> 'nan'",
  }.get(column.kind, raw ~ ' is not null') -%}
  {%- set text = quartiles._as_name(value, 'boolean' if source_type in ['boolean', 'bool'] else column.kind) -%}
  {{ return(dict(column,
    name=name, source_type=source_type, unit=none, bare=bare, raw=raw, value=value, is_present=is_present,
    text=text)) }}
{% endmacro %}

{# A column as the fit can cut it. #}
{% macro _ordered(column) %}
  {%- set ordered = quartiles._as_number(column) if column.kind == 'other' else column -%}
  {%- if not ordered -%}
    {%- do quartiles._refuse(
      "the attribute '" ~ column.name ~ "' has the type " ~ column.source_type ~ ', which has no quartiles. Mark it '
      ~ "as a category ('" ~ column.name ~ ":category'), or give the 'sql' that makes it a number or a time") -%}
  {%- endif -%}
  {{ return(ordered) }}
{% endmacro %}

{# A duration or a time of day in seconds, or money as a decimal. None for a column of any other type. #}
{% macro _as_number(column) %}
  {%- for number in quartiles._conversions().numbers if modules.re.fullmatch(number.types, column.source_type) -%}
    {%- set bare, raw = number.sql.format(value=column.bare), number.sql.format(value=column.raw) -%}
    {%- set converted = quartiles._typed(column.name, bare, raw, number.get('type', 'double')) -%}
    {{ return(dict(converted, source_type=column.source_type, unit=number.get('unit'))) }}
  {%- endfor -%}
  {{ return(none) }}
{% endmacro %}

{# Postgres cuts a long name short without an error, so that two columns can end up with the same one. #}
{% macro _check_name_length(attribute) %}
  {%- set name, limit = attribute.name ~ '_bin', quartiles._conversions().longest_name -%}
  {%- if name.encode() | length > limit -%}
    {%- do quartiles._refuse(
      "the column '" ~ name ~ "' would be over the limit of " ~ limit ~ ' bytes for a name on ' ~ adapter.type()
      ~ ". Give the attribute a shorter 'name', with its column as the 'sql'") -%}
  {%- endif -%}
{% endmacro %}

{# The key as `text`. Several columns are joined by `|`, which is escaped inside them as in a URL. #}
{% macro _key_column(definition, found) %}
  {%- set parts = [] -%}
  {%- for name in quartiles._as_list(definition.key) -%}
    {%- set column = quartiles._column(definition, found, name, 'key') -%}
    {%- if loop.length == 1 -%}
      {{ return(column) }}
    {%- endif -%}
    {%- do parts.append('replace(replace(' ~ column.text ~ ", '%', '%25'), '|', '%7C')") -%}
  {%- endfor -%}
  {%- set text = '(' ~ parts | join(" || '|' || ") ~ ')' -%}
  {{ return({'value': text, 'text': text, 'is_present': text ~ ' is not null'}) }}
{% endmacro %}

{# SQL for a row's group as text: `country=DE`, `country is null`, `country=DE, plan=pro`. 'all' names all rows. #}
{% macro _group_key(columns) %}
  {%- set parts = [] -%}
  {%- for column in columns -%}
    {%- set text = 'replace(' ~ column.text ~ ", ',', ',,')" if loop.length > 1 else column.text -%}
    {%- set prefix, if_null = quartiles._strings([column.name ~ '=', column.name ~ ' is null']) -%}
    {%- do parts.append('coalesce(' ~ prefix ~ ' || ' ~ text ~ ', ' ~ if_null ~ ')') -%}
  {%- endfor -%}
  {{ return(parts | join(" || ', ' || ") or "'all'") }}
{% endmacro %}
