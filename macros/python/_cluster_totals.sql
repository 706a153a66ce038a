{# For each marker and attribute: how many values are finite, and their sum and sum of squares. Merging needs them.
   Each value is taken less the fit's median, since raw squares would cancel or overflow. #}
{% macro _cluster_totals(given, boundaries) -%}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- set cuts = quartiles._cuts(definition, boundaries, quartiles._current_version(definition, boundaries)) -%}
with tagged as (
  select
    {{ quartiles._concat(quartiles._tokens(definition, cuts)) }} as marker
    {%- for attribute in definition.attributes %},
    {{ quartiles._deviation(attribute, cuts.attributes[loop.index0].box) }} as deviation_{{ loop.index }}
    {%- endfor %}
  from {{ quartiles._source(definition) }}
  {{ cuts.joins }}
)

select
  marker
  {%- for n in range(1, definition.attributes | length + 1) %},
  count(deviation_{{ n }}) as finite_{{ n }},
  coalesce(sum(deviation_{{ n }}), 0) as sum_{{ n }},
  coalesce(sum(
    case when abs(deviation_{{ n }}) > 1e-150 then deviation_{{ n }} * deviation_{{ n }} end
  ), 0) as squares_{{ n }}
  {%- endfor %}
from tagged
group by marker
{%- endmacro %}

{% macro _deviation(attribute, box) -%}
  {%- set value = quartiles._magnitude(attribute, attribute.value) -%}
  {%- if not attribute.bins -%}
    cast(null as {{ quartiles._dialect().double }})
  {%- elif attribute.kind == 'integer' -%}
    {{ value }} - {{ box.median }}
  {%- else -%}
    case when abs({{ value }}) < 1e140 then {{ value }} - coalesce({{ box.median }}, 0) end
  {%- endif -%}
{%- endmacro %}
