{# The rows of the `boundaries` model for a new version, fitted on the source from `since` up to `until`. #}
{% macro _fit(definition, number, as_of, in_force_from, since, until, may_query) -%}
with
  {{- quartiles._fit_steps(definition, number, as_of, in_force_from, since, until, may_query) }}

select * from fitted
{%- endmacro %}

{# The same as steps to follow a `with`. The last is `fitted`, and has no comma after it. #}
{% macro _fit_steps(definition, number, as_of, in_force_from, since, until, may_query) %}
  {%- set source = quartiles._source(definition, since, until) -%}
  {%- set size = quartiles._start_fit(definition, source, may_query) -%}
  {%- do quartiles._limit_groups(definition, size) -%}
  {%- set ordered = definition.attributes | selectattr('bins') | list -%}
  {%- set categories = definition.attributes | rejectattr('bins') | list -%}
  {%- set range_words -%}
    ' (' || coalesce(
      'above ' || lower_shown || ', up to ' || upper_shown,
      'above ' || lower_shown,
      'up to ' || upper_shown,
      'any value'
    ) || ')'
  {%- endset %}
  {%- if ordered %}
    {{- quartiles._selection_steps(definition, source, size, quartiles._version_cuts) }}
    {{- quartiles._interpolation_steps(definition) }}
    {{- quartiles._ordered_bin_steps(ordered) }}
  {%- endif %}
  {{- quartiles._category_bin_steps(categories, source) if categories }}

all_bins as (
  {{- '\n  select * from ordered_bins' if ordered }}
  {{- '\n  union all' if ordered and categories }}
  {{- '\n  select * from category_bins' if categories }}
),
  {{- quartiles._label_steps(definition, 'all_bins', range_words) }}
  {{- quartiles._fingerprint_steps() }}
  {{- quartiles._fitted_step(definition, number,
    {'as_of': as_of, 'in_force_from': in_force_from, 'fit_from': since, 'fit_until': until}) }}
{%- endmacro %}

{# Stored fingerprints are compared with new ones, so what is hashed here must never change. #}
{% macro _fingerprint_steps() %}
  {%- set sql = quartiles._dialect() %}

spelled_bins as (
  select
    *,
    group_key || '|' || cast(attribute_number as {{ sql.text }}) || token
    {%- for name in ['upper_value', 'boundary', 'outer_tail', 'inner_tail', 'category'] %}
    || '|' || coalesce({{ name }}, '')
    {%- endfor %} as bin_text
  from labelled_bins
),

-- The fingerprint adds up a hash of each bin, so that neither their order nor their number matters.
hashed_bins as (
  select
    *,
    sum(cast(
      substring(translate({{ sql.md5.format(value='bin_text') }}, 'abcdef', '012345'), 1, 24) as {{ sql.wide_integer }}
    )) over () as hash_sum
  from spelled_bins
),
{%- endmacro %}

{% macro _fitted_step(definition, number, times) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set value_types = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- set scale = '(' ~ attribute.scale ~ ')' if attribute.kind == 'decimal' else '' -%}
    {%- do value_types.append(attribute.kind ~ scale if attribute.bins else 'category') -%}
  {%- endfor -%}
  {%- set lines = modules.re.findall('(?s).*?[]}], |.+', quartiles._definition_text(definition)) %}

what_is_cut as (
  select
    cast(
      {{ quartiles._strings(lines) | join('\n      || ') }} as {{ sql.text }}
    ) as definition
),

fitted as (
  select
    {{ number }} as version,
    {{ sql.md5.format(value='definition || cast(hash_sum as ' ~ sql.text ~ ')') }} as fingerprint,
    {%- for name, time in times.items() %}
    {{ quartiles._timestamp(time) }} as {{ name }},
    {%- endfor %}
    group_key,
    attribute_number,
    {{ quartiles._by_attribute(definition.attributes | map(attribute='name') | list) }} as attribute,
    {{ quartiles._by_attribute(definition.attributes | map(attribute='grain') | list) }} as grain,
    {{ quartiles._by_attribute(value_types) }} as value_type,
    token, bin, lower_value, upper_value, boundary, category, fit_rows,
    cast(fit_rows as {{ sql.double }}) / cast(all_rows as {{ sql.double }}) as fit_share,
    is_reachable, label, outer_tail, inner_tail, outer_tail_rows, inner_tail_rows,
    {{ quartiles._box_columns() | join(', ') }},
    definition
  from hashed_bins
  cross join what_is_cut
  where all_rows > 0
)
{%- endmacro %}
