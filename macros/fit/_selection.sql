{# For each ordered attribute, by its number, SQL for the values around its quantiles (see `_around_quantiles`).

   A large table is not sorted: only the rows in brackets are ranked, and the others are counted. That is done here and
   now, because a bracket that missed its quantile needs another try, and what it found enters the model as literals.
   One statement does both the counting and the ranking, so rows that change meanwhile cannot give a wrong rank.
   Brackets serve all rows together. Groups are ranked in the model. #}
{% macro _selection(definition, since, until, may_query, boundaries_only=false) %}
  {%- set source = quartiles._source(definition, since, until) -%}
  {%- set attributes = definition.attributes | selectattr('bins') | list -%}
  {%- set may_query = may_query and attributes and definition.source_columns -%}
  {%- do run_query(quartiles._dialect().session) if may_query and quartiles._dialect().session -%}
  {%- set rows = run_query('select count(*) from ' ~ source)[0][0] | int if may_query else 0 -%}
  {%- set samples = quartiles._samples(attributes, source, rows) if rows > var('quartiles_rank_all_up_to', 100000) else {} -%}

  {%- set queries = {} -%}
  {%- for errors in [3, 8] -%}
    {%- set searches = [] -%}
    {%- for attribute in attributes if attribute.number in samples and attribute.number not in queries -%}
      {%- set sample, quantiles = samples[attribute.number], quartiles._quantiles(attribute, boundaries_only) -%}
      {%- set distinct_share = dict.fromkeys(sample['values']) | length / sample['values'] | length -%}
      {#- Where nearly all rows share a few values, counting each value is quicker. -#}
      {%- if distinct_share > 0.05 -%}
        {%- do searches.append({'attribute': attribute, 'quantiles': quantiles, 'is_tied': distinct_share < 0.9,
          'brackets': quartiles._brackets(attribute, sample, quantiles, errors)}) -%}
      {%- endif -%}
    {%- endfor -%}
    {%- do queries.update(quartiles._found_in_brackets(searches, source) if searches else {}) -%}
  {%- endfor -%}

  {%- for attribute in attributes -%}
    {%- set arguments = [definition, attribute, source, quartiles._quantiles(attribute, boundaries_only)] -%}
    {%- if attribute.number not in queries -%}
      {%- do queries.update({attribute.number: quartiles._order_statistics(*arguments)}) -%}
    {%- elif definition.group_by -%}
      {%- set of_groups = adapter.dispatch('_group_statistics', 'quartiles')(*arguments, rows=rows) -%}
      {%- do queries.update({attribute.number: queries[attribute.number] ~ '\nunion all\n' ~ of_groups}) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(queries) }}
{% endmacro %}

{# The result as literal rows, for each search whose brackets held all of its quantiles. #}
{% macro _found_in_brackets(searches, source) %}
  {%- set found = run_query(quartiles._search_query(searches, source)) -%}
  {%- set bigint = quartiles._dialect().bigint -%}
  {%- set queries = {} -%}
  {%- for search in searches -%}
    {%- set attribute, rows = search.attribute, [] -%}
    {%- for row in found if row[0] == attribute.number -%}
      {%- do rows.append(["'" ~ row[1] ~ "'", "'" ~ row[2] ~ "'" if row[2] else 'null'] + row[3:] | map('int') | list) -%}
    {%- endfor -%}
    {%- set query -%}
-- Found by ranking the rows near each quantile of attribute {{ attribute.number }}, and counting the others.
select
  {{ quartiles._all_groups() }} as group_key, slot, denominator, cast(low as {{ attribute.type }}) as low, cast(high as {{ attribute.type }}) as high,
  {% for name in ['excess', 'rows_up_to', 'value_rows', 'all_rows'] %}cast({{ name }} as {{ bigint }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
from (
  {{ quartiles._inline_rows(['low', 'high', 'slot', 'denominator', 'excess', 'rows_up_to', 'value_rows', 'all_rows'], rows | sort(attribute='2')) | indent(2) }}
) as found
    {%- endset -%}
    {%- do queries.update({attribute.number: query}) if rows | length == search.quantiles | length -%}
  {%- endfor -%}
  {{ return(queries) }}
{% endmacro %}
