{# SQL, by alias, for all that makes two rows of a batch identical. An event's key is left out, since a second load
   may give it a new one. #}
{% macro _row_identity(definition) %}
  {%- set instant = definition.time_column or definition.key_column -%}
  {%- set identity = {'occasion': instant.value} if instant else {} -%}
  {%- do identity.update({'own_group': definition.group_key}) if definition.group_by -%}
  {%- for column in definition.slice_columns -%}
    {%- do identity.update({'slice_' ~ loop.index: column.text}) -%}
  {%- endfor -%}
  {%- for attribute in definition.attributes -%}
    {%- set value = quartiles._magnitude(attribute, attribute.value) if attribute.bins else attribute.text -%}
    {%- do identity.update({
      'value_' ~ attribute.number: 'case when ' ~ attribute.is_present ~ ' then ' ~ value ~ ' end'}) -%}
  {%- endfor -%}
  {{ return(identity) }}
{% endmacro %}

{# A value's distance from the fit's median, in interquartile ranges, on a scale that is logarithmic beyond `knee`.
   So a product of attributes is a sum of scores, and one huge value does not decide a mean. #}
{% macro _score(number) -%}
  {%- set value, median, knee = 'value_' ~ number, 'median_' ~ number, 'knee_' ~ number -%}
    case when {{ value }} is not null then least(greatest((
      sign({{ value }}) * (ln(least(abs({{ value }}), 1e150) + {{ knee }}) - ln({{ knee }}))
      - sign({{ median }}) * ln(1 + abs({{ median }}) / {{ knee }})
    ) / ln(1 + 1e-12 + spread_{{ number }} / (abs({{ median }}) + {{ knee }})), -1e6), 1e6) end
{%- endmacro %}

{# The columns that `_score` reads besides the value. Where negative values were common at the fit, the knee lies far
   out, so that nothing special happens at 0. The fences, which lie evenly about the outer tail cuts, tell. #}
{% macro _score_scale(number, box) -%}
  {%- set median, spread = 'coalesce(' ~ box.median ~ ', 0)', 'coalesce(' ~ box.spread ~ ', 1)' -%}
    {{ median }} as median_{{ number }},
    {{ spread }} as spread_{{ number }},
    case
      when 3 * {{ box.fence_low }}
        + 2 * {{ box.fence_high }}
        < -{{ spread }} / 10 then 4
      else 0.125
    end * (
      abs({{ median }})
      + {{ spread }}
    ) as knee_{{ number }}
{%- endmacro %}

{# SQL that holds for the source rows that the summary counts under `condition`. `attributes` are one, or two for
   `less`, and `cuts` are the first one's. #}
{% macro _meets(condition, attributes, cuts) %}
  {%- set attribute, other = attributes[0], attributes[-1] -%}
  {%- if condition == 'missing' -%}
    {{ return('not coalesce(' ~ attribute.is_present ~ ', false)') }}
  {%- endif -%}
  {%- set value = quartiles._magnitude(attribute, attribute.value) -%}
  {{ return(attribute.is_present ~ ' and ' ~ {
    'zero': value ~ ' = 0',
    'negative': value ~ ' < 0',
    'low': attribute.value ~ ' <= ' ~ cuts.edges[1],
    'high': 'coalesce(' ~ attribute.value ~ ' > ' ~ cuts.edges[-2] ~ ', true)',
    'far_below': value ~ ' < ' ~ cuts.box.fence_low,
    'far_above': value ~ ' > ' ~ cuts.box.fence_high,
    'less': other.is_present ~ ' and ' ~ value ~ ' < ' ~ quartiles._magnitude(other, other.value),
  }[condition]) }}
{% endmacro %}
