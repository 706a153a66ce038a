{# The steps from the source to `<name>_cells`: rows that no count tells apart, added up. #}
{% macro _summary_cells(definition, cuts, batch, source, name) -%}
  {%- set ordered = definition.attributes | selectattr('bins') | list -%}
  {%- set identity = quartiles._row_identity(definition) -%}
  {%- set keys = ['version', 'batch'] + (['own_group'] if definition.monitor.get('by_group') else []) -%}
  {%- for column in definition.slice_columns -%}
    {%- do keys.append('slice_' ~ loop.index) -%}
  {%- endfor -%}
  {%- for attribute in definition.attributes -%}
    {%- do keys.append('band_' ~ attribute.number) -%}
  {%- endfor -%}
  {%- set signs, prime = {}, quartiles._checksum_modulus() -%}
  {%- for term in quartiles._summary_terms(definition) -%}
    {%- set value, other = 'value_' ~ term[0], 'value_' ~ term[1] if term[1:] else '0' -%}
    {%- do signs.update({'sign_' ~ term | join('_'):
      'case when {0} < {1} then -1 when {0} > {1} then 1 when {0} = {1} then 0 end'.format(value, other)}) -%}
  {%- endfor -%}
{{ name }}_measured as (
  select
    {{ cuts.version }} as version,
    {%- for alias, value in identity.items() %}
    {{ value }} as {{ alias }},
    {%- endfor %}
    {%- for attribute in definition.attributes %}
      {%- set own = cuts.attributes[loop.index0] %}
    {{ quartiles._band(attribute, own) }} as band_{{ attribute.number }},
      {%- if attribute.bins %}
    case
      when {{ quartiles._meets('far_below', [attribute], own) }} then -1
      when {{ quartiles._meets('far_above', [attribute], own) }} then 1
      else 0
    end as far_{{ attribute.number }},
    {{ quartiles._score_scale(attribute.number, own.box) }},
      {%- endif %}
    {%- endfor %}
    {{ batch }} as batch
  from {{ source }}
  {{- '\n  ' ~ cuts.joins if cuts.joins }}
),

{{ name }}_scored as (
  select
    *
    {%- for attribute in ordered %},
    {{ quartiles._score(attribute.number) }} as score_{{ attribute.number }}
    {%- endfor %}
  from {{ name }}_measured
),

-- Identical rows are one piece of evidence.
{{ name }}_distinct as (
  select
    {{ keys | join(', ') }},
    {%- for attribute in ordered %}
    min(far_{{ attribute.number }}) as far_{{ attribute.number }},
    min(score_{{ attribute.number }}) as score_{{ attribute.number }},
    {%- endfor %}
    {%- for alias, sign in signs.items() %}
    {{ sign }} as {{ alias }},
    {%- endfor %}
    mod(
      {%- for attribute in definition.attributes %}
        {%- set n, bigint = attribute.number, quartiles._dialect().bigint %}
      {{ '+ ' if not loop.first }}cast(band_{{ n }} as {{ bigint }}) * {{ 104729 * n * n + 1 }}
        {%- if attribute.bins %}
      + coalesce(mod(cast(floor(min(score_{{ n }}) * 1e9) as {{ bigint }}), {{ prime }}), 0) * {{ 7919 * n * n + 2 }}
        {%- endif %}
      {%- endfor %},
      {{ prime }}
    ) as code,
    count(*) as copies
  from {{ name }}_scored
  group by
    {{ (keys + identity | list) | unique | join(', ') | wordwrap(110) | indent(4) }}
),

  {%- for attribute in ordered -%}
    {%- do keys.append('far_' ~ attribute.number) -%}
  {%- endfor %}

{{ name }}_cells as (
  select
    {{ (keys + signs | list) | join(', ') | wordwrap(110) | indent(4) }},
    {%- for term in quartiles._summary_terms(definition) %}
      {%- set score, suffix = '(score_' ~ term | join(' - score_') ~ ')', term | join('_') %}
    sum{{ score }} as sum_{{ suffix }}, sum({{ score }} * {{ score }}) as squares_{{ suffix }},
      {%- if not term[1:] %}
    min{{ score }} as min_{{ suffix }}, max{{ score }} as max_{{ suffix }},
      {%- endif %}
    {%- endfor %}
    mod(sum(mod(code * code, {{ prime }}) * copies), {{ prime }}) as checksum,
    sum(case when copies > 1 then copies else 0 end) as repeated_rows,
    sum(case when copies > 1 then 1 else 0 end) as repeated_distinct_rows,
    sum(copies) as row_count, count(*) as distinct_rows
  from {{ name }}_distinct
  group by
    {{ (keys + signs | list) | join(', ') | wordwrap(110) | indent(4) }}
)
{%- endmacro %}

{# A prime whose square fits in a bigint. #}
{% macro _checksum_modulus() %}
  {{ return(2147483647) }}
{% endmacro %}

{# What has moments, by attribute numbers: each ordered attribute, and the pairs of them. #}
{% macro _summary_terms(definition) %}
  {%- set numbers = definition.attributes | selectattr('bins') | map(attribute='number') | list -%}
  {%- set paired = numbers[:quartiles._summary_limits().paired_attributes] -%}
  {%- set terms = numbers | batch(1) | list -%}
  {%- for number in paired -%}
    {%- for other in paired[loop.index:] -%}
      {%- do terms.append([number, other]) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ return(terms) }}
{% endmacro %}
