{# From `all_cuts` to `ordered_bins`: a row for each bin of each ordered attribute, and one with no bin for `X`. #}
{% macro _ordered_bin_steps(attributes) %}
  {%- set rows = [] -%}
  {%- for attribute in attributes -%}
    {%- set edges = ['null'] + quartiles._strings(quartiles._bin_cuts(attribute.bins)) + ['null'] -%}
    {%- set tails = {1: ["'1/64'", "'1/16'"], attribute.bins: ["'63/64'", "'15/16'"]} -%}
    {%- for token in attribute.tokens -%}
      {%- do rows.append([attribute.number, "'" ~ token ~ "'", loop.index] + edges[loop.index0:loop.index + 1]
        + tails.get(loop.index, ['null', 'null'])) -%}
    {%- endfor -%}
    {%- do rows.append([attribute.number, "'X'"] + ['null'] * 5) -%}
  {%- endfor -%}
  {#- Postgres types a union from its first two rows. -#}
  {%- do rows.insert(0, rows[0][:3] + [quartiles._string(none)] + rows.pop(0)[4:]) %}

bin_cuts as (
  {{ quartiles._inline_rows(
    ['attribute_number', 'token', 'bin', 'lower_cut', 'upper_cut', 'outer_cut', 'inner_cut'], rows) | indent(2) }}
),

bin_edges as (
  select
    group_key, all_cuts.attribute_number, token, bin, upper_cut, value_rows, all_rows
    {%- for name, cut, value in [
      ('lower_value', 'lower_cut', 'upper_value'),
      ('lower_shown', 'lower_cut', 'shown'),
      ('rows_to_lower', 'lower_cut', 'rows_up_to'),
      ('upper_value', 'upper_cut', 'upper_value'),
      ('upper_shown', 'upper_cut', 'shown'),
      ('rows_to_upper', 'upper_cut', 'rows_up_to'),
      ('boundary', 'upper_cut', 'boundary'),
      ('outer_tail', 'outer_cut', 'upper_value'),
      ('rows_to_outer', 'outer_cut', 'rows_up_to'),
      ('inner_tail', 'inner_cut', 'upper_value'),
      ('rows_to_inner', 'inner_cut', 'rows_up_to'),
      ('outer_low', "'1/64'", 'magnitude'),
      ('inner_low', "'1/16'", 'magnitude'),
      ('box_low', "'1/4'", 'magnitude'),
      ('median', "'1/2'", 'magnitude'),
      ('box_high', "'3/4'", 'magnitude'),
      ('inner_high', "'15/16'", 'magnitude'),
      ('outer_high', "'63/64'", 'magnitude')] %},
    max(case when cut = {{ cut }} then all_cuts.{{ value }} end) as {{ name }}
    {%- endfor %}
  from all_cuts
  inner join bin_cuts on all_cuts.attribute_number = bin_cuts.attribute_number
  group by 1, 2, 3, 4, 5, 6, 7
),

ordered_bins as (
  select
    group_key, attribute_number, token, bin,
    {{ quartiles._string(none) }} as category,
    case
      when token = 'X' then all_rows - value_rows
      else coalesce(rows_to_upper, value_rows) - coalesce(rows_to_lower, 0)
    end as fit_rows,
    all_rows, value_rows,
    coalesce(rows_to_upper, value_rows) as rows_up_to,
    case
      when token = 'X' then true
      when value_rows = 0 then upper_cut is null
      when lower_value = upper_value or lower(lower_value) like 'inf%' then false
      else true
    end as is_reachable,
    lower_value, upper_value, boundary, lower_shown, upper_shown, outer_tail, inner_tail,
    {%- for tail in ['outer', 'inner'] %}
    case when bin = 1 then rows_to_{{ tail }} else value_rows - rows_to_{{ tail }} end as {{ tail }}_tail_rows,
    {%- endfor %}
    box_low, median, box_high,
    -- Ties can close the box. A wider one then measures how far out a value lies.
    coalesce(
      nullif(box_high - box_low, 0), nullif(inner_high - inner_low, 0), nullif(outer_high - outer_low, 0), 1
    ) as spread,
    outer_low - 2 * (outer_high - outer_low) as fence_low,
    outer_high + 2 * (outer_high - outer_low) as fence_high
  from bin_edges
),
{%- endmacro %}

{# The doubles that describe an attribute's scale. They decide no bin. #}
{% macro _box_columns() %}
  {{ return(['box_low', 'median', 'box_high', 'spread', 'fence_low', 'fence_high']) }}
{% endmacro %}
