{# The markers without `X` that rows could reach, and that none has. `expected_rows` is what independent attributes,
   at their shares of the fit, would have put there. #}
{% macro invalid_combinations(definition, boundaries, clusters, strong_only=false) -%}
  {%- set definition = quartiles._definition(definition) -%}
  {%- set double = quartiles._dialect().double -%}
  {%- set tokens, labels, shares = [], [], [] -%}
  {%- for attribute in definition.attributes -%}
    {%- do tokens.append('bin_' ~ loop.index ~ '.token') -%}
    {%- do labels.append('bin_' ~ loop.index ~ '.label') -%}
    {%- do shares.append('bin_' ~ loop.index ~ '.fit_share') -%}
  {%- endfor -%}
with
  {{- quartiles._version_bin_steps(definition, boundaries) }},

bin_shares as (
  select
    *,
    cast(fit_rows as {{ double }})
      / cast(sum(fit_rows) over (partition by attribute_number) as {{ double }}) as fit_share
  from version_bins
),

bins as (
  select * from bin_shares
  where is_reachable and token <> 'X'
),

cells as (
  select
    {{ quartiles._concat(tokens) }} as marker,
    {{ labels | join(" || '; ' || ") }} as label,
    {{ shares | join(' * ') }} * all_rows as expected_rows
  from (select cast(sum(row_count) as {{ double }}) as all_rows from {{ clusters }}) as total
  {%- for attribute in definition.attributes %}
  cross join (select * from bins where attribute_number = {{ loop.index }}) as bin_{{ loop.index }}
  {%- endfor %}
)

select cells.marker, cells.label, expected_rows, expected_rows >= 5 - 1e-9 as is_strong
from cells
left join (select marker from {{ clusters }} where row_count > 0) as populated on populated.marker = cells.marker
where populated.marker is null{{ ' and expected_rows >= 5 - 1e-9' if strong_only }}
{%- endmacro %}
