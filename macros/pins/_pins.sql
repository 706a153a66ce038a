{# Boundaries that are part of the project. `quartiles pin` writes them into the macro `<name>_pinned`: under `shared`
   the columns that all bins have in common, and under `columns` and `rows` the others. #}

{% macro _pinned(definition) %}
  {%- set pinned = quartiles._optional_macro(definition.name ~ '_pinned') if execute else none -%}
  {%- if pinned and not quartiles._is_cut_alike(definition, pinned.shared) -%}
    {%- do quartiles._refuse(
      'the pinned boundaries of ' ~ definition.name ~ ' were fitted to other attributes, grains or groups than its '
      ~ 'definition has. Fit new ones with `quartiles pin ' ~ definition.name ~ ' --recluster`') -%}
  {%- endif -%}
  {{ return(pinned) }}
{% endmacro %}

{# The rows that `boundaries` adds so that the pinned version is in force. A pinned segmentation is never fitted. #}
{% macro _pinned_rows(definition, pinned, current, as_of) -%}
  {%- do quartiles._say('the boundaries of ' ~ definition.name ~ ' are pinned, so a recluster stores nothing. '
    ~ '`quartiles pin ' ~ definition.name ~ ' --recluster` writes new ones for review')
    if quartiles._is_recluster_asked(definition) -%}
  {%- if current and current.fingerprint == pinned.shared.fingerprint -%}
    {{ return(quartiles._no_rows('boundaries')) }}
  {%- endif -%}
  {%- set as_of = [as_of, current.as_of] | max if current else as_of -%}
select
  {{ current.number + 1 if current else 1 }} as version,
  {{ quartiles._timestamp(as_of) }} as as_of,
  {{ quartiles._timestamp(quartiles._in_force_from(current, as_of)) }} as in_force_from,
  false as is_provisional,
  {%- for name in quartiles._boundaries_table().columns
    if name not in ['version', 'as_of', 'in_force_from', 'is_provisional'] %}
    {%- if name in pinned.columns %}
  {{ name ~ " = 'true' as " ~ name if name == 'is_reachable' else name }}
    {%- else %}
  {{ quartiles._string(pinned.shared.get(name)) }} as {{ name }}
    {%- endif %}{{ ',' if not loop.last }}
  {%- endfor %}
from (
  {#- Engines limit the length of a chain of unions, so the rows come in parts. #}
  {%- for part in pinned.rows | batch(100) %}
    {%- set texts = quartiles._strings(part | sum(start=[])) | batch(pinned.columns | length) | list %}
  {{ 'union all ' if not loop.first }}select * from (
{{ quartiles._inline_rows(pinned.columns, texts) }}
  ) as part_{{ loop.index }}
  {%- endfor %}
) as pinned
{%- endmacro %}

{# The rows of a fit at `as_of`, for a file. Nothing is stored. #}
{% macro _proposed_rows(given, as_of, number) -%}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- if not definition.source_columns -%}
    {%- do quartiles._refuse(definition.relation.identifier ~ ' has not been built. Build it, then pin') -%}
  {%- endif -%}
  {%- set period = quartiles._fit_period(definition, as_of) -%}
{{ quartiles._fit(definition, number, as_of, as_of, period.since, period.until, true) }}
{%- endmacro %}
