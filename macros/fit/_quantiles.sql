{# The quantiles that a fit finds. Each is named by its fraction, such as '3/4', in the column `cut`. #}

{% macro _fraction(numerator, denominator) %}
  {%- for divisor in range(numerator, 0, -1) if numerator % divisor == 0 and denominator % divisor == 0 -%}
    {{ return(numerator // divisor ~ '/' ~ denominator // divisor) }}
  {%- endfor -%}
{% endmacro %}

{# The cuts between an attribute's bins. #}
{% macro _bin_cuts(bins) %}
  {%- set cuts = [] -%}
  {%- for bin in range(1, bins) -%}
    {%- do cuts.append(quartiles._fraction(bin, bins)) -%}
  {%- endfor -%}
  {{ return(cuts) }}
{% endmacro %}

{# A stored version also has the cuts of the tails and of the box, whatever the grain. #}
{% macro _version_cuts(bins) %}
  {%- set cuts = ['1/64', '1/16'] + quartiles._bin_cuts(bins) + ['1/4', '1/2', '3/4', '15/16', '63/64'] -%}
  {{ return(cuts | unique | list) }}
{% endmacro %}

{# A step for each number of bins among `attributes`, with a row for each of their `cuts`. #}
{% macro _quantile_steps(attributes) %}
  {%- for attribute in attributes | unique(attribute='bins') %}
    {%- set rows = [] -%}
    {%- for cut in attribute.cuts -%}
      {%- do rows.append([quartiles._typed_text(cut) if loop.first else "'" ~ cut ~ "'"] + cut.split('/')) -%}
    {%- endfor %}

quantiles_for_{{ attribute.bins }}_bins as (
  {{ quartiles._inline_rows(['cut', 'numerator', 'denominator'], rows) | indent(2) }}
),
  {%- endfor %}
{%- endmacro %}

{# The `from` and `where` that pair each quantile with the row of `ranks` that holds it. Counted from 0, a quantile's
   rank is (value_rows - 1) * numerator / denominator. That is never divided out, so nothing is rounded. #}
{% macro _at_quantiles(ranks, attribute) -%}
  {%- set parts = range(64, 641, 64) | select('divisibleby', attribute.bins) | first -%}
  from {{ ranks }}
  cross join quantiles_for_{{ attribute.bins }}_bins
  where
    -- Each quantile is a multiple of 1/{{ parts }}, which rules out most rows before the join.
    mod(rows_up_to * {{ parts }} - 1, greatest(value_rows - 1, 1)) < row_count * {{ parts }}
    and (
      value_rows = 0
      or (
        low is not null
        and (value_rows - 1) * numerator >= (rows_up_to - row_count) * denominator
        and (value_rows - 1) * numerator < rows_up_to * denominator
      )
    )
{%- endmacro %}

{# The last step of every way to rank: for each quantile, the two values that it lies between, and how far it lies
   from `low` towards `high`, as `excess` over `denominator`. `rows` is a `from` and `where` in place of `ranks`. #}
{% macro _neighbours_step(search, rows=none) %}

{{ search.name.format('neighbours') }} as (
  select
    {%- for group in search.groups %}
    {{ group.alias }},
    {%- endfor %}
    cut,
    low,
    high,
    greatest((value_rows - 1) * numerator - (rows_up_to - 1) * denominator, 0) as excess,
    denominator,
    rows_up_to,
    value_rows,
    all_rows
  {{ rows or quartiles._at_quantiles(search.name.format('ranks'), search.attribute) }}
    {%- if search.groups %}
    and value_rows >= {{ search.min_group_rows }}
    {%- endif %}
),
{%- endmacro %}
