{# The two scans of a bracketed fit. #}

{# For each of `asked`: the rows under each of its ascending `limits`, and last all its rows that have a value. #}
{% macro default___rows_below(asked, source) %}
  {%- set count_if = quartiles._dialect().count_if -%}
  {%- set columns = [] -%}
  {%- for ask in asked -%}
    {%- for limit in ask.limits + [none] -%}
      {%- set condition = ask.attribute.value ~ ' < ' ~ limit if limit else ask.attribute.is_present -%}
      {%- do columns.append('coalesce(' ~ count_if.format(condition=condition) ~ ', 0) as count_' ~ columns | length) -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- set counts = run_query('select ' ~ columns | join(',\n  ') ~ '\nfrom ' ~ source)[0] | map('int') | list -%}
  {%- set answers = [] -%}
  {%- for ask in asked -%}
    {%- set start = answers | map('length') | sum -%}
    {%- do answers.append(counts[start:start + ask.limits | length + 1]) -%}
  {%- endfor -%}
  {{ return(answers) }}
{% endmacro %}

{# Postgres interprets each comparison, so one binary search is far quicker. #}
{% macro postgres___rows_below(asked, source) %}
  {%- set answers = [] -%}
  {%- for ask in asked -%}
    {%- set buckets = run_query(
      'select width_bucket(' ~ ask.attribute.value ~ ', array[' ~ ask.limits | join(', ') ~ ']), count(*) from ' ~ source
      ~ ' where ' ~ ask.attribute.is_present ~ ' group by 1') -%}
    {%- set counts = dict(zip(buckets.columns[0] | map('int'), buckets.columns[1] | map('int'))) -%}
    {%- do answers.append([]) -%}
    {%- for bucket in range(ask.limits | length + 1) -%}
      {%- do answers[-1].append(counts.get(bucket, 0) + (answers[-1][-1] if bucket else 0)) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ return(answers) }}
{% endmacro %}

{# A condition that holds in every other range between ascending `limits`, and in the last one if `to_the_top`.
   Counting the limits above a value takes no branch, so it is quicker than a chain of `or`. #}
{% macro default___in_ranges(attribute, limits, to_the_top) -%}
  {%- set conditions = [] -%}
  {%- for limit in limits -%}
    {%- do conditions.append(attribute.value ~ ' < ' ~ limit) -%}
  {%- endfor -%}
  {%- set conditions = conditions + [attribute.is_present] * to_the_top -%}
  {{ '(' * (conditions | length - 1) }}({{ conditions[0] }}){% for condition in conditions[1:] %}
  <> ({{ condition }})){% endfor %}
{%- endmacro %}

{% macro postgres___in_ranges(attribute, limits, to_the_top) -%}
  {%- if limits -%}
    mod(width_bucket({{ attribute.value }}, array[{{ limits | join(', ') }}]), 2) = {{ (limits | length + 1 + to_the_top) % 2 }} and
  {% endif -%}
  {{ attribute.is_present }}
{%- endmacro %}

{# Redshift descends from the Postgres adapter, but has no width_bucket over an array. #}
{% macro redshift___rows_below(asked, source) %}
  {{ return(quartiles.default___rows_below(asked, source)) }}
{% endmacro %}

{% macro redshift___in_ranges(attribute, limits, to_the_top) %}
  {{ return(quartiles.default___in_ranges(attribute, limits, to_the_top)) }}
{% endmacro %}
