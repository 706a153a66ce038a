{# The definition's `segments`, each name with its pattern as checked text. #}
{% macro _named_segments(definition) %}
  {%- if definition.segments is not mapping -%}
    {%- do quartiles._refuse("'segments' must map names to patterns, as in {'big spenders': {'spend': 'Q4'}}") -%}
  {%- endif -%}
  {%- set patterns = {} -%}
  {%- for name, pattern in definition.segments.items() -%}
    {%- do patterns.update({name | string: quartiles._pattern(definition, pattern)}) -%}
  {%- endfor -%}
  {{ return(patterns) }}
{% endmacro %}

{# The name of the first pattern that holds a row. Where none does: 'incomplete' if it has a missing value. #}
{% macro _segment(definition, tokens) -%}
  case
  {%- for name, pattern in definition.segments.items() %}
    {%- set conditions = [] -%}
    {%- for allowed in quartiles._allowed_tokens(definition, pattern) -%}
      {%- if allowed | length <= definition.attributes[loop.index0].tokens | length -%}
        {%- do conditions.append(tokens[loop.index0] ~ ' in (' ~ quartiles._strings(allowed) | join(', ') ~ ')') -%}
      {%- endif -%}
    {%- endfor %}
    when {{ conditions | join('\n      and ') or 'true' }} then {{ quartiles._string(name) }}
  {%- endfor %}
    when {{ definition.attributes | map(attribute='is_present') | join(' and ') }} then 'other'
    else 'incomplete'
  end
{%- endmacro %}

{# The same name, from SQL for a whole marker. Null where there is no marker, or no segment has a name. #}
{% macro _segment_of_marker(definition, marker) -%}
  {%- if not definition.segments -%}
    {{ return(quartiles._string(none)) }}
  {%- endif -%}
  case
    when {{ marker }} is null then null
  {%- for name, pattern in definition.segments.items() %}
    when {{ quartiles._marker_matches(marker, quartiles._allowed_tokens(definition, pattern)) }}
      then {{ quartiles._string(name) }}
  {%- endfor %}
    when {{ marker }} like '%X%' then 'incomplete'
    else 'other'
  end
{%- endmacro %}
