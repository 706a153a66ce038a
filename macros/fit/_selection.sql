{# The steps that find the values around the quantiles of each ordered attribute N: `neighbours_N` for all rows
   together and, with groups, `group_neighbours_N`. `cuts_of` is the macro that lists the cuts for a number of bins.

   Every way to rank gives the same result. A table whose `size` is small or unknown is ranked the plain way.
   A large one is sampled, and then ranked in brackets, or in buckets for its groups and where a bracket missed.

   A search is one attribute in one set of `groups`, with its `source`, its `sample`, the `rows` of an average
   group, and the `name` of its steps. #}
{% macro _selection_steps(definition, source, size, cuts_of) %}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes if attribute.bins -%}
    {%- do attributes.append(dict(attribute, cuts=cuts_of(attribute.bins))) -%}
  {%- endfor -%}
  {%- set groups, most_rows = quartiles._groups(definition), var('quartiles_rank_all_up_to', 100000) -%}
  {%- set is_large = attributes and size and size.rows > most_rows -%}
  {#- The buckets of small groups are too wide to serve all rows together as well. -#}
  {%- set shares_scans = is_large and groups and size.rows / size.groups > most_rows / 5 -%}
  {%- set samples = quartiles._samples(attributes, source, size.rows, for_brackets=not shares_scans)
    if is_large else {} -%}
  {%- set in_lists = samples and groups and quartiles._dialect().collects_lists
    and quartiles._has_room_for_lists(size.rows * attributes | length) -%}

  {%- set searches = [] -%}
  {%- for attribute in attributes -%}
    {%- do searches.append({'attribute': attribute, 'source': source, 'sample': samples.get(attribute.number),
      'groups': [], 'name': '{}_' ~ attribute.number, 'in_lists': in_lists, 'rows': size and size.rows}) -%}
  {%- endfor -%}
  {%- set found = quartiles._found_steps(searches | selectattr('sample') | list)
    if samples and not shares_scans else {} -%}

  {{- quartiles._quantile_steps(attributes) }}
  {%- for search in searches %}
    {%- set in_groups = dict(search, name='group_' ~ search.name, groups=groups,
      min_group_rows=definition.min_group_rows, rows=is_large and size.rows / size.groups) %}
    {%- if shares_scans and quartiles._has_buckets(search) %}
      {{- quartiles._shared_bucket_steps(in_groups, search) }}
    {%- else %}
      {{- found.get(search.attribute.number) or quartiles._ranking_steps(search) }}
      {{- quartiles._ranking_steps(in_groups) if groups }}
    {%- endif %}
  {%- endfor %}
{%- endmacro %}

{% macro _ranking_steps(search) %}
  {{- quartiles._bucket_steps(search) if quartiles._has_buckets(search) else quartiles._plain_steps(search) }}
{%- endmacro %}

{% macro _has_buckets(search) %}
  {{ return(search.sample and search.sample.scale and not search.sample.is_coarse) }}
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
