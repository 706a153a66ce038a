{# The steps that find the values around the quantiles of each ordered attribute N: `neighbours_N` for all rows
   together and, with groups, `group_neighbours_N`. `cuts_of` is the macro that lists the cuts for a number of bins.

   Every way to rank gives the same result. A table whose `size` is small or unknown is ranked the plain way.
   A large one is sampled, and then ranked in brackets, or in buckets for its groups and where a bracket missed.

   A search is one attribute in one set of `groups`, with its `source`, its `sample`, and the `name` of its steps. #}
{% macro _selection_steps(definition, source, size, cuts_of) %}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes if attribute.bins -%}
    {%- do attributes.append(dict(attribute, cuts=cuts_of(attribute.bins))) -%}
  {%- endfor -%}
  {%- set is_large = attributes and size and size.rows > var('quartiles_rank_all_up_to', 100000) -%}
  {%- set samples = quartiles._samples(attributes, source, size.rows) if is_large else {} -%}

  {%- set searches = [] -%}
  {%- for attribute in attributes -%}
    {%- do searches.append({'attribute': attribute, 'source': source, 'sample': samples.get(attribute.number),
      'groups': [], 'name': '{}_' ~ attribute.number}) -%}
  {%- endfor -%}
  {%- set found = quartiles._found_steps(searches | selectattr('sample') | list) if samples else {} -%}
  {%- set groups = quartiles._groups(definition) -%}
  {%- set in_lists = samples and groups and quartiles._dialect().collects_lists
    and quartiles._has_room_for_lists(size.rows * attributes | length) -%}
  {%- set in_groups = {'groups': groups, 'min_group_rows': definition.min_group_rows, 'in_lists': in_lists} -%}

  {{- quartiles._quantile_steps(attributes) }}
  {%- for search in searches %}
    {{- found.get(search.attribute.number) or quartiles._ranking_steps(search, size) }}
    {{- quartiles._ranking_steps(dict(search, name='group_' ~ search.name, **in_groups), size) if groups }}
  {%- endfor %}
{%- endmacro %}

{# More buckets leave fewer rows to sort. The two costs balance when they grow as the square root of a group's rows. #}
{% macro _ranking_steps(search, size) %}
  {%- if not search.sample or search.sample.is_coarse or not search.sample.scale -%}
    {{ return(quartiles._plain_steps(search)) }}
  {%- endif -%}
  {%- set group_rows = size.rows / (size.groups if search.groups else 1) -%}
  {{ return(quartiles._bucket_steps(dict(search, buckets=2 * group_rows ** 0.5))) }}
{% endmacro %}

{# Prepares the session for a fit, and returns the source's size. It returns none where no query may be sent. #}
{% macro _start_fit(definition, source, may_query) %}
  {%- if not may_query or not definition.source_columns -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set setting = quartiles._dialect().session -%}
  {%- do run_query(setting) if setting -%}
  {{ return(quartiles._table_size(definition, source)) }}
{% endmacro %}
