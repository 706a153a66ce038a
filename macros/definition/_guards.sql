{% macro _refuse(reason) %}
  {%- do exceptions.raise_compiler_error('quartiles: ' ~ reason ~ '.') -%}
{% endmacro %}

{% macro _check_keys(given, known, what) %}
  {%- if given is not mapping -%}
    {%- do quartiles._refuse(what ~ ' must be a dictionary with keys from: ' ~ known | join(', ')) -%}
  {%- endif -%}
  {%- for key in given if key not in known -%}
    {%- do quartiles._refuse(what ~ " has the unknown key '" ~ key ~ "'. Use one of: " ~ known | join(', ')) -%}
  {%- endfor -%}
{% endmacro %}

{% macro _check_count(name, value, least, most=none) %}
  {%- if value is not integer or value < least or (most is not none and value > most) -%}
    {%- do quartiles._refuse(
      name ~ ' is ' ~ value ~ '. Give a whole number from ' ~ least
      ~ (' to {:,}'.format(most) if most else ' up')) -%}
  {%- endif -%}
{% endmacro %}

{% macro _check_share(name, value) %}
  {%- if value is not number or value <= 0 or value >= 1 -%}
    {%- do quartiles._refuse(name ~ ' is ' ~ value ~ '. Give a share between 0 and 1, such as 0.01') -%}
  {%- endif -%}
{% endmacro %}

{% macro _check_choice(name, value, choices) %}
  {%- if value not in choices -%}
    {%- do quartiles._refuse(
      "'" ~ name ~ "' is " ~ value ~ '. Use ' ~ choices[:-1] | join(', ') ~ ' or ' ~ choices[-1]) -%}
  {%- endif -%}
{% endmacro %}

{# Jinja would take the text 'false' as true. #}
{% macro _check_switch(name, value) %}
  {%- if value not in [true, false, none] -%}
    {%- do quartiles._refuse("'" ~ name ~ "' is '" ~ value ~ "'. Give true or false, without quotes") -%}
  {%- endif -%}
{% endmacro %}

{# Where a setting takes a list, one entry may stand alone. #}
{% macro _as_list(given) %}
  {%- set is_list = given is iterable and given is not string and given is not mapping -%}
  {{ return([] if not given else given | list if is_list else [given]) }}
{% endmacro %}

{% macro _name_list(setting, given) %}
  {%- set names = quartiles._as_list(given) -%}
  {%- for name in names -%}
    {%- if name is not string or not name -%}
      {%- do quartiles._refuse("'" ~ setting ~ "' holds " ~ name ~ ". Give a column's name, or a list of them") -%}
    {%- elif name in names[:loop.index0] -%}
      {%- do quartiles._refuse("'" ~ setting ~ "' has the column '" ~ name ~ "' twice. List it once") -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(names) }}
{% endmacro %}

{# The `name` and `sql` of 'column', {'column': ...} or {'name': ..., 'sql': ...}. A column's `sql` is none. #}
{% macro _column_or_expression(entry, what, other_keys=[]) %}
  {%- set entry = {'column': entry} if entry is string else entry -%}
  {%- do quartiles._check_keys(entry, ['column', 'name', 'sql'] + other_keys, what) -%}
  {%- set given = entry | reject('in', other_keys) | sort -%}
  {%- set name, sql = entry.get('column') or entry.get('name'), entry.get('sql') -%}
  {%- if given not in [['column'], ['name', 'sql']] or name is not string or not name
    or ('sql' in entry and (sql is not string or not sql.strip())) -%}
    {%- do quartiles._refuse(what ~ " needs either a 'column', or a 'name' with the 'sql' of an expression") -%}
  {%- endif -%}
  {{ return({'name': name, 'sql': sql.strip() if sql else none}) }}
{% endmacro %}
