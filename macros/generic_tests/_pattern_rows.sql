{# The steps that end in `judged`: each marker of `model` with its rows, whether `pattern` holds it, and whether the
   pattern could hold a marker of its shape at all. The tests fail on a pattern of the wrong length or grain, which
   would otherwise pass for ever. #}
{% macro _pattern_rows(model, column_name, pattern) -%}
  {%- set grains = [] -%}
  {%- set category = {'column': 'a', 'grain': 'category', 'max_levels': 50} -%}
  {%- for entry in ['a:half', 'a:quartile', 'a:decile', 'a:9', category] -%}
    {%- do grains.append(quartiles._attribute(entry, 1)) -%}
  {%- endfor -%}
  {%- set held, shape = [], [] -%}
  {%- for token in quartiles._split_pattern(pattern) -%}
    {%- do held.append([]) or shape.append(['X']) -%}
    {%- for grain in grains -%}
      {%- set covered = quartiles._covered_tokens(grain, token) -%}
      {%- do held[-1].extend(covered) or shape[-1].append(grain.tokens[0][0] ~ '[0-9]+') if covered -%}
    {%- endfor -%}
    {%- if not held[-1] -%}
      {%- do quartiles._refuse("in the pattern '" ~ pattern ~ "', no grain has the token " ~ token) -%}
    {%- endif -%}
  {%- endfor -%}
markers as (
  select {{ column_name }} as marker, count(*) as row_count from {{ model }} group by 1
),

judged as (
  select
    marker,
    row_count,
    {{ quartiles._marker_matches('marker', held) }} as is_held,
    {{ quartiles._marker_matches('marker', shape) }} as suits_pattern
  from markers
)
{%- endmacro %}
