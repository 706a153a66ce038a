{# The rows of the `boundaries` model for a new version, fitted on the source from `since` up to `until`. #}
{% macro _fit(definition, number, as_of, in_force_from, since, until, may_query) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set source = quartiles._source(definition, since, until) -%}
  {%- set ordered = definition.attributes | selectattr('bins') | list -%}
  {%- set selection = quartiles._selection(definition, since, until, may_query) -%}
  {%- set definition_text = quartiles._string(quartiles._definition_text(definition)) -%}
  {%- set by_type = {} -%}
  {%- set typed = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- do typed.append({'value_type': attribute.kind ~ ('(' ~ attribute.scale ~ ')' if attribute.kind == 'decimal' else '') if attribute.bins else 'category'}) -%}
    {%- do by_type.setdefault((attribute.kind, attribute.scale), []).append(attribute) if attribute.bins -%}
  {%- endfor -%}
with
{%- for attributes in by_type.values() %}

pairs_{{ loop.index }} as (
  {%- for attribute in attributes %}
  {{ 'union all\n  ' if not loop.first }}select
    group_key, {{ attribute.number }} as attribute_number, slot, denominator, excess, rows_up_to, value_rows, all_rows,
    {{ quartiles._exact_text(attribute, 'low') }} as low, {{ quartiles._exact_text(attribute, 'high') }} as high
  from (
{{ selection[attribute.number] }}
  ) as order_statistics
  {%- endfor %}
),
{%- endfor %}
{% if ordered %}
cuts as (
  {%- for attributes in by_type.values() %}
  {{ 'union all\n  ' if not loop.first }}{{ quartiles._interpolate(attributes[0], 'pairs_' ~ loop.index) | indent(2) }}
  {%- endfor %}
),
{% endif %}
bins as (
  {{ quartiles._ordered_bins(ordered) | indent(2) if ordered }}
  {%- for attribute in definition.attributes | rejectattr('bins') %}
  {{ 'union all' if ordered or not loop.first }}
{{ quartiles._category_bins(attribute, source) }}
  {%- endfor %}
),

-- The fingerprint adds up a hash of each bin, so that neither their order nor their number matters.
fingerprinted as (
  {%- set bin_text -%}
    group_key || '|' || cast(attribute_number as {{ sql.text }}) || token
    {%- for name in ['upper_value', 'boundary', 'outer_tail', 'inner_tail', 'category'] %} || '|' || coalesce({{ name }}, ''){% endfor %}
  {%- endset %}
  select *,
    sum(fit_rows) over (partition by group_key, attribute_number) as all_rows,
    sum(cast(substring(translate({{ sql.md5.format(value=bin_text) }}, 'abcdef', '012345'), 1, 24) as {{ sql.wide_integer }})) over () as hash_sum
  from bins
)

select
  cast({{ number }} as integer) as version,
  {{ sql.md5.format(value=definition_text ~ ' || cast(hash_sum as ' ~ sql.text ~ ')') }} as fingerprint,
  {{ quartiles._timestamp(as_of) }} as as_of,
  {{ quartiles._timestamp(in_force_from) }} as in_force_from,
  {{ quartiles._timestamp(since) }} as fit_from,
  {{ quartiles._timestamp(until) }} as fit_until,
  cast(group_key as {{ sql.text }}) as group_key,
  cast(attribute_number as integer) as attribute_number,
  cast({{ quartiles._by_attribute(definition, 'name') }} as {{ sql.text }}) as attribute,
  cast({{ quartiles._by_attribute(definition, 'grain') }} as {{ sql.text }}) as grain,
  cast({{ quartiles._by_attribute({'attributes': typed}, 'value_type') }} as {{ sql.text }}) as value_type,
  cast(token as {{ sql.text }}) as token,
  cast(bin as integer) as bin,
  {% for name in ['lower_value', 'upper_value', 'boundary', 'category'] %}cast({{ name }} as {{ sql.text }}) as {{ name }}, {% endfor %}
  cast(fit_rows as {{ sql.bigint }}) as fit_rows,
  cast(fit_rows as {{ sql.double }}) / cast(all_rows as {{ sql.double }}) as fit_share,
  is_reachable,
  cast({{ quartiles._bin_label(definition, 'group_key, attribute_number',
    "' (' || coalesce('above ' || lower_shown || ', up to ' || upper_shown, 'above ' || lower_shown, 'up to ' || upper_shown, 'any value') || ')'") }} as {{ sql.text }}) as label,
  cast(outer_tail as {{ sql.text }}) as outer_tail, cast(inner_tail as {{ sql.text }}) as inner_tail,
  cast(outer_tail_rows as {{ sql.bigint }}) as outer_tail_rows,
  cast(inner_tail_rows as {{ sql.bigint }}) as inner_tail_rows,
  {{ quartiles._box_columns() | join(', ') }},
  cast({{ definition_text }} as {{ sql.text }}) as definition
from fingerprinted
where all_rows > 0
{%- endmacro %}

{% macro _check_groups(definition, since, until) %}
  {%- set groups = run_query('select count(distinct ' ~ definition.group_key ~ ') from ' ~ quartiles._source(definition, since, until))[0][0] -%}
  {%- if groups > 100000 -%}
    {%- do quartiles._refuse(
      "'group_by' (" ~ definition.group_by | join(', ') ~ ') makes ' ~ groups ~ ' groups, over the limit of 100,000. Group by something coarser') -%}
  {%- endif -%}
{% endmacro %}
