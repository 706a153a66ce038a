{# Ranking all the rows of a large table: only those in the sample's brackets are sorted, and the others are counted.
   One statement does both, so rows that change meanwhile cannot give a wrong rank. It runs before the model, because
   a bracket can miss its quantile. What it finds enters the model as literals. #}

{# The step `neighbours`, by attribute number, for each of `searches` whose brackets held all of its quantiles. #}
{% macro _found_steps(searches) %}
  {%- set found = run_query(quartiles._search_query(searches)) -%}
  {%- set steps = {} -%}
  {%- for search in searches -%}
    {%- set rows = found | selectattr(0, '==', search.attribute.number) | list -%}
    {%- if rows | length == search.attribute.cuts | length -%}
      {%- do steps.update({search.attribute.number: quartiles._literal_neighbours(search, rows)}) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(steps) }}
{% endmacro %}

{% macro _literal_neighbours(search, found) %}
  {%- set sql = quartiles._dialect() -%}
  {%- set counts = ['excess', 'denominator', 'rows_up_to', 'value_rows', 'all_rows'] -%}
  {%- set rows = [] -%}
  {%- for row in found -%}
    {%- set high = "'" ~ row[3] ~ "'" if row[3] else 'cast(null as ' ~ sql.text ~ ')' -%}
    {%- do rows.append(["'" ~ row[1] ~ "'", "'" ~ row[2] ~ "'", high] + row[4:] | map('int') | list) -%}
  {%- endfor %}

-- An earlier statement found the values around each quantile of attribute {{ search.attribute.number }}.
{{ search.name.format('found') }} as (
  {{ quartiles._inline_rows(['cut', 'low', 'high'] + counts, rows) | indent(2) }}
),

{{ search.name.format('neighbours') }} as (
  select
    cast(cut as {{ sql.text }}) as cut,
    cast(low as {{ search.attribute.type }}) as low,
    cast(high as {{ search.attribute.type }}) as high
    {%- for name in counts %},
    cast({{ name }} as {{ sql.bigint }}) as {{ name }}
    {%- endfor %}
  from {{ search.name.format('found') }}
),
{%- endmacro %}

{# A quantile that its bracket missed gets no row. A coarse attribute needs no brackets. #}
{% macro _search_query(searches) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set bracketed = searches | rejectattr('sample.is_coarse') | list -%}
  {%- set collected = bracketed | rejectattr('sample.is_tied') | list if sql.collects_lists else [] -%}
with
  {{- quartiles._quantile_steps(searches | map(attribute='attribute') | list) }}

row_counts as (
  select
    count(*) as all_rows
    {%- for search in bracketed if search not in collected %}
      {%- set attribute = search.attribute %},
    {{ sql.count_if.format(condition=attribute.is_present) }} as value_rows_{{ attribute.number }}
      {%- for bracket in search.sample.brackets %},
    {{ sql.count_if.format(condition=attribute.value ~ ' < ' ~ bracket.low) }}
      as rows_below_{{ attribute.number }}_{{ loop.index }}
      {%- endfor %}
    {%- endfor %}
  from {{ searches[0].source }}
),
  {%- for search in searches %}
    {%- if search in bracketed %}
      {{- quartiles._collected_step(search) if search in collected else quartiles._bracketed_steps(search) }}
      {{- quartiles._near_brackets_step(search) }}
      {{- quartiles._sorted_list_steps(search) if search in collected else quartiles._near_ranks_steps(search) }}
    {%- else %}
      {{- quartiles._plain_steps(search) }}
    {%- endif %}
  {%- endfor %}

all_neighbours as (
  {%- for search in searches %}
  {{ 'union all\n  ' if not loop.first }}select
    {{ search.attribute.number }} as attribute_number,
    cut,
    {{ quartiles._exact_text(search.attribute, 'low') }} as low_text,
    {{ quartiles._exact_text(search.attribute, 'high') }} as high_text,
    excess, denominator, rows_up_to, value_rows, all_rows
  from {{ search.name.format('neighbours') }}
  -- The last value in a bracket does not know the next one.
  where low is not null and (high is not null or rows_up_to = value_rows)
  {%- endfor %}
)

select * from all_neighbours
order by attribute_number asc, rows_up_to asc, cut asc
{%- endmacro %}
