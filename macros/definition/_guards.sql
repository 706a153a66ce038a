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
      name ~ ' is ' ~ value ~ '. Give a whole number from ' ~ least ~ (' to ' ~ most if most else ' up')) -%}
  {%- endif -%}
{% endmacro %}

{% macro _check_share(name, value) %}
  {%- if value is not number or not 0 < value < 1 -%}
    {%- do quartiles._refuse(name ~ ' is ' ~ value ~ '. Give a share between 0 and 1, such as 0.01') -%}
  {%- endif -%}
{% endmacro %}
