{# The rows of `relation`, plus `marker`. It keeps nothing: the boundaries are those of the rows themselves. #}
{% macro tag(relation, attributes, group_by=[], min_group_rows=20, bins=false, segments={}, columns=none) -%}
  {%- set definition = quartiles._with_columns(quartiles._definition({
    'relation': relation, 'attributes': attributes, 'group_by': group_by, 'min_group_rows': min_group_rows,
    'bins': bins, 'segments': segments, 'columns': columns}, stateless=true)) -%}
  {%- set source, groups = quartiles._source(definition), quartiles._groups(definition) -%}
  {#- What a query finds now is true of today's rows alone, so a view must not hold it. -#}
  {%- set may_query = quartiles._is_building() and config.get('materialized') in ['table', 'incremental'] -%}
  {%- set size = quartiles._start_fit(definition, source, may_query) -%}
  {%- set cuts = [] -%}
  {%- set steps %}
  {{- quartiles._selection_steps(definition, source, size, quartiles._bin_cuts) }}
  {%- for attribute in definition.attributes %}
    {%- set limits = [] %}
    {%- for bin in range(1, attribute.bins or attribute.max_levels + 1) %}
      {%- set pooled = 'cuts_' ~ attribute.number ~ '.cut_' ~ bin %}
      {%- do limits.append('coalesce(group_' ~ pooled ~ ', ' ~ pooled ~ ')' if groups and attribute.bins else pooled) %}
    {%- endfor %}
    {%- do cuts.append({'boundaries': limits, 'levels': limits}) %}
    {%- if attribute.bins %}
      {{- quartiles._own_cuts_step('group_', attribute, groups) if groups }}
      {{- quartiles._own_cuts_step('', attribute, []) }}
    {%- else %}
      {{- quartiles._level_steps(attribute, source) }}
      {{- quartiles._own_levels_step(attribute) }}
    {%- endif %}
  {%- endfor %}
  {%- endset -%}
with{{ steps.rstrip(',') }}

select
  {{ quartiles._tagged_columns(definition, {'attributes': cuts}, {}) }}
from {{ source }}
  {%- for attribute in definition.attributes %}
cross join cuts_{{ attribute.number }}
    {%- if groups and attribute.bins %}
left join group_cuts_{{ attribute.number }}
  on {{ quartiles._in_group(groups, 'group_cuts_' ~ attribute.number) | join('\n  and ') }}
    {%- endif %}
  {%- endfor %}
{%- endmacro %}

{# No row lies between a quantile and the value below it, so that value cuts the same rows alike. #}
{% macro _own_cuts_step(prefix, attribute, groups) %}
  {%- set aliases = groups | map(attribute='alias') | join(', ') %}

{{ prefix }}cuts_{{ attribute.number }} as (
  select
    {{- '\n    ' ~ aliases ~ ',' if groups }}
    {%- for cut in quartiles._bin_cuts(attribute.bins) %}
    max(case when cut = '{{ cut }}' then low end) as cut_{{ loop.index }}{{ ',' if not loop.last }}
    {%- endfor %}
  from {{ prefix }}neighbours_{{ attribute.number }}
  {{- '\n  group by ' ~ aliases if groups }}
),
{%- endmacro %}

{% macro _own_levels_step(attribute) %}

cuts_{{ attribute.number }} as (
  select
    {%- for level in range(1, attribute.max_levels + 1) %}
    max(case when level_rank = {{ level }} then category end) as cut_{{ level }}{{ ',' if not loop.last }}
    {%- endfor %}
  from level_ranks_{{ attribute.number }}
),
{%- endmacro %}
