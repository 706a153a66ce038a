{# Binning, written once: SQL that gives `results[i]` for a value that is at most the i-th of `limits` (for a category,
   equal to it), the last result for any other value, and `missing` for none. #}
{% macro _place(attribute, limits, results, missing) -%}
  {%- set comparison = attribute.value ~ ' <= ' if attribute.bins else attribute.text ~ ' = ' -%}
    case
      {%- for limit in limits %}
      when {{ comparison }}{{ limit }} then {{ results[loop.index0] }}
      {%- endfor %}
      when {{ attribute.is_present }} then {{ results[-1] }}
      else {{ missing }}
    end
{%- endmacro %}

{# SQL for each attribute's token. #}
{% macro _tokens(definition, cuts) %}
  {%- set tokens = [] -%}
  {%- for attribute, own in zip(definition.attributes, cuts.attributes) -%}
    {%- do tokens.append(quartiles._token(attribute, own)) -%}
  {%- endfor -%}
  {{ return(tokens) }}
{% endmacro %}

{% macro _token(attribute, cuts) %}
  {%- set tokens = attribute.tokens if attribute.bins else attribute.tokens[1:] + ['C0'] -%}
  {%- set limits = cuts.boundaries if attribute.bins else cuts.levels -%}
  {{ return(quartiles._place(attribute, limits, quartiles._strings(tokens), "'X'")) }}
{% endmacro %}

{# The token of each band, from band 1. Each outer bin is split at its tails into three bands. Band 0 is `X`. #}
{% macro _band_tokens(attribute) %}
  {%- set tokens = attribute.tokens -%}
  {{ return(tokens[:1] * 2 + tokens + tokens[-1:] * 2 if attribute.bins else tokens) }}
{% endmacro %}

{% macro _band(attribute, cuts) %}
  {%- set bands = range(1, quartiles._band_tokens(attribute) | length + 1) | list -%}
  {%- if attribute.bins -%}
    {{ return(quartiles._place(attribute, cuts.edges, bands, 0)) }}
  {%- endif -%}
  {{ return(quartiles._place(attribute, cuts.levels, bands[1:] + bands[:1], 0)) }}
{% endmacro %}

{% macro _band_token(attribute, band) -%}
    case {{ band }}
      {%- for token in quartiles._band_tokens(attribute) %}
      when {{ loop.index }} then '{{ token }}'
      {%- endfor %}
      else 'X'
    end
{%- endmacro %}
