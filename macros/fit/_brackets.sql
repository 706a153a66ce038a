{# For each ordered attribute, SQL for the value counts that `_order_statistics` ranks.

   A large table is not sorted. Probes find a narrow range of values around each quantile, only the rows in those
   ranges are ranked, and each stretch between them enters as one row with its count. A sample suggests where to probe,
   but counts of all rows choose the ranges, so the result never depends on the sample. #}
{% macro _counts_to_rank(definition, attributes, since, until, may_probe, boundaries_only=false) %}
  {%- set source = quartiles._source(definition, since, until) -%}
  {%- set may_probe = may_probe and attributes and definition.source_columns and not definition.group_by -%}
  {%- set rows = run_query('select count(*) from ' ~ source)[0][0] | int if may_probe else 0 -%}
  {%- set searches = quartiles._searches(attributes, source, rows, boundaries_only) if rows > var('quartiles_rank_all_up_to', 100000) else [] -%}
  {%- set queries = {} -%}
  {%- for attribute in attributes -%}
    {%- set search = searches[loop.index0] if searches -%}
    {%- do queries.update({attribute.number: quartiles._bracketed_counts(search, source, rows) if search and search.candidates
      else quartiles._value_counts(definition, attribute, source)}) -%}
  {%- endfor -%}
  {{ return(queries) }}
{% endmacro %}

{# A search has the sample's `candidates` in order, and `below`: the rows under each probed one, by its first index.
   Index -1 and the index past the end stand for the open ends. #}
{% macro _searches(attributes, source, rows, boundaries_only) %}
  {%- set searches = [] -%}
  {%- for attribute, candidates in zip(attributes, quartiles._candidates(attributes, source, rows)) -%}
    {%- set quantiles = quartiles._quantiles(attribute, boundaries_only) -%}
    {%- set probes = [] -%}
    {%- for _, numerator, denominator in quantiles if candidates -%}
      {%- for offset in quartiles._dialect().first_probes -%}
        {%- do probes.append(([0, candidates | length * numerator // denominator + offset, candidates | length - 1] | sort)[1]) -%}
      {%- endfor -%}
    {%- endfor -%}
    {%- do searches.append({'attribute': attribute, 'candidates': candidates, 'quantiles': quantiles, 'below': {-1: 0}, 'probes': probes}) -%}
  {%- endfor -%}
  {%- for round in range(4) if searches | selectattr('probes') | list -%}
    {%- do quartiles._probe(searches | selectattr('probes') | list, source) -%}
    {%- for search in searches if search.probes -%}
      {%- do search.update({'probes': quartiles._next_probes(search)}) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ return(searches) }}
{% endmacro %}

{# For each attribute, about 2,000 evenly spaced values of a sample, as text and in order. #}
{% macro _candidates(attributes, source, rows) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set query -%}
with sampled as (
  select {% for attribute in attributes %}case when {{ attribute.is_present }} then {{ attribute.value }} end as value_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
  from {{ source }} {{ sql.sample.format(percent='{:.6f}'.format([100 * (rows * 1000) ** 0.5 / rows, 100] | min)) }}
)
    {%- for attribute in attributes %}
{{ 'union all ' if not loop.first }}select {{ loop.index }} as attribute_number,
  {{ sql.join_texts.format(value=quartiles._exact_text(attribute, 'sampled_value'), separator='|', order='place') }} as candidates
from (
  select value_{{ loop.index }} as sampled_value, row_number() over (order by value_{{ loop.index }}) as place, count(*) over () as places
  from sampled where value_{{ loop.index }} is not null
) as ordered
where mod(place * 2000, places) < 2000
    {%- endfor %}
order by 1
  {%- endset -%}
  {%- set lists = [] -%}
  {%- for _, text in run_query(query) -%}
    {#- The two zeros of a float are one value. -#}
    {%- do lists.append(modules.re.sub('(?<![^|])-(?=0([.]0)?(E0)?(?![^|]))', '', text).split('|') if text else []) -%}
  {%- endfor -%}
  {{ return(lists) }}
{% endmacro %}

{% macro _probe(searches, source) %}
  {%- set asked = [] -%}
  {%- for search in searches -%}
    {%- set indexes = [] -%}
    {%- for probe in search.probes -%}
      {%- do indexes.append(search.candidates.index(search.candidates[probe])) -%}
    {%- endfor -%}
    {%- set indexes = indexes | unique | sort -%}
    {%- do asked.append({'attribute': search.attribute, 'indexes': indexes, 'limits': quartiles._candidate_literals(search, indexes)}) -%}
  {%- endfor -%}
  {%- for search, ask, counts in zip(searches, asked, adapter.dispatch('_rows_below', 'quartiles')(asked, source)) -%}
    {%- do search.below.update(dict(zip(ask.indexes + [search.candidates | length], counts))) -%}
  {%- endfor -%}
{% endmacro %}

{# For each quantile: its rank, and the probed indexes on either side of it. #}
{% macro _brackets(search) %}
  {%- set probed = search.below | dictsort -%}
  {%- set brackets = [] -%}
  {%- for _, numerator, denominator in search.quantiles -%}
    {%- set rank = (probed[-1][1] - 1) * numerator // denominator -%}
    {%- do brackets.append((rank, (probed | selectattr(1, '<=', rank) | list | last)[0], (probed | selectattr(1, '>', rank) | first)[0])) -%}
  {%- endfor -%}
  {{ return(brackets) }}
{% endmacro %}

{# For each bracket that is still wide, the candidate just past its quantile, as seen from the nearer end. #}
{% macro _next_probes(search) %}
  {%- set candidates, below = search.candidates, search.below -%}
  {%- set step = below[candidates | length] / candidates | length -%}
  {%- set probes = [] -%}
  {%- for rank, low, high in quartiles._brackets(search) if below[high] - below[low] > 22 * step -%}
    {%- set after_ties = low + candidates.count(candidates[low]) if low >= 0 else 0 -%}
    {%- set guess = low + (rank - below[low]) / step + 2 if rank - below[low] < below[high] - rank else high - (below[high] - rank) / step - 1 -%}
    {%- do probes.append(([after_ties, guess | int, high - 1] | sort)[1]) if after_ties < high -%}
  {%- endfor -%}
  {{ return(probes) }}
{% endmacro %}

{# A stretch that is not ranked stands at its lowest value, which is the upper neighbour of the range before it.
   The first stretch needs a candidate below its end, and is ranked where there is none. #}
{% macro _bracketed_counts(search, source, rows) -%}
  {%- set attribute, below, end = search.attribute, search.below, search.candidates | length -%}
  {%- set edges = [] -%}
  {%- for _, low, high in quartiles._brackets(search) | sort if high not in edges -%}
    {%- do edges.pop() if low in edges else edges.append(low if low > 0 else -1) -%}
    {%- do edges.append(high) -%}
  {%- endfor -%}
  {%- set starts, ends = [-1] + edges[1::2], edges[::2] + [end] -%}
  {%- set limits = quartiles._candidate_literals(search, edges | reject('in', [-1, end]) | list) -%}
select 'all' as group_key, {{ attribute.value }} as low, count(*) as row_count
from {{ source }}
where {{ adapter.dispatch('_in_ranges', 'quartiles')(attribute, limits, edges[-1] == end) }}
group by 2
  {%- for start, stop in zip(starts, ends) if below[stop] > below[start] %}
union all select 'all', {{ quartiles._candidate_literals(search, [[start, 0] | max])[0] }}, {{ below[stop] - below[start] }}
  {%- endfor %}
union all select 'all', null, {{ rows - below[end] }}
{%- endmacro %}

{% macro _candidate_literals(search, indexes) %}
  {%- set literals = [] -%}
  {%- for index in indexes -%}
    {%- do literals.append("cast('" ~ search.candidates[index] ~ "' as " ~ search.attribute.type ~ ')') -%}
  {%- endfor -%}
  {{ return(literals) }}
{% endmacro %}
