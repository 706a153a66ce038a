{# From the step `bins` to `labelled_bins`, which adds each bin's `label`. A bin is called a quarter only where its
   `fit_rows` are about a quarter of the `value_rows`. `range_words` is SQL for the end of an ordered bin's label. #}
{% macro _label_steps(definition, bins, range_words) %}
  {%- set sql, low_is_good = quartiles._dialect(), quartiles._is_low_good(definition) %}

measured_bins as (
  select
    *
    {%- for name, rows in {'size': 'fit_rows', 'start': 'rows_up_to - fit_rows', 'end': 'rows_up_to'}.items() %},
    cast(floor(cast({{ rows }} as {{ sql.double }}) * 100 / nullif(value_rows, 0) + 0.5) as {{ sql.bigint }})
      {{- ' as ' ~ name }}_percent
    {%- endfor %}
  from {{ bins }}
),

worded_bins as (
  select
    *,
    case
      {%- if low_is_good %}
      when {{ low_is_good }} and rows_up_to = fit_rows then 'best'
      when {{ low_is_good }} and rows_up_to = value_rows then 'worst'
      {%- endif %}
      when rows_up_to = fit_rows then 'bottom'
      when rows_up_to = value_rows then 'top'
    end as side_word,
    case
      {%- for parts, word in {2: 'half', 3: 'third', 4: 'quarter', 5: 'fifth', 10: 'tenth'}.items() %}
      when abs(fit_rows * {{ parts }} - value_rows) * 100 <= 8 * value_rows then '{{ word }}'
      {%- endfor %}
      else cast(least(greatest(size_percent, 1), 99) as {{ sql.text }}) || '%'
    end as size_word,
    {{ range_words }} as range_words
  from measured_bins
),

labelled_bins as (
  select
    *,
    {{ quartiles._by_attribute(definition.attributes | map(attribute='name') | list) }}
    || case
      when token = 'X' then ' missing'
      when token like 'C%' then ' is ' || coalesce(category, 'another value')
      when fit_rows = 0 then ' where the fit had no rows' || range_words
      when fit_rows = value_rows then ' where the fit had all its rows' || range_words
      when side_word is not null then ' in the ' || side_word || ' ' || size_word || range_words
      else
        ' in percentiles ' || cast(start_percent as {{ sql.text }})
        || ' to ' || cast(end_percent as {{ sql.text }}) || range_words
    end as label
  from worded_bins
),
{%- endmacro %}

{# A condition on `attribute_number`, or nothing if no attribute is better when it is low. #}
{% macro _is_low_good(definition) %}
  {%- set numbers = definition.attributes | selectattr('bins') | selectattr('low_is_good') | map(attribute='number') -%}
  {%- set listed = numbers | join(', ') -%}
  {{ return('attribute_number in (' ~ listed ~ ')' if listed else '') }}
{% endmacro %}

{# SQL that picks one of `texts` by a row's `attribute_number`. #}
{% macro _by_attribute(texts) -%}
    case attribute_number
      {%- for text in quartiles._strings(texts) %}
      when {{ loop.index }} then {{ text }}
      {%- endfor %}
    end
{%- endmacro %}

{# Steps that end in `version_bins`, with no comma after it: a row for each token of the latest version, labelled in
   the definition's present words. With groups, their rows at the fit are added up. #}
{% macro _version_bin_steps(definition, boundaries) %}
  {%- set low_is_good = quartiles._is_low_good(definition) %}

latest_bins as (
  select * from {{ boundaries }}
  where version = (select max(version) from {{ boundaries }})
),
  {%- if definition.group_by %}

pooled_bins as (
  select
    attribute_number, token, bin, category,
    coalesce(sum(case when group_key <> 'all' then fit_rows end), sum(fit_rows)) as fit_rows,
    max(case when is_reachable then 1 else 0 end) = 1 as is_reachable
  from latest_bins
  group by attribute_number, token, bin, category
),

placed_bins as (
  select
    *,
    sum(case when token = 'X' then 0 else fit_rows end) over (partition by attribute_number) as value_rows,
    sum(case when token = 'X' then 0 else fit_rows end) over (
      partition by attribute_number order by bin asc rows unbounded preceding
    ) as rows_up_to
  from pooled_bins
),
    {%- set range_words = quartiles._typed_text(' for its ' ~ definition.group_by | join(', ')) %}
    {{- quartiles._label_steps(definition, 'placed_bins', range_words) }}

version_bins as (
  select attribute_number, token, fit_rows, is_reachable, label from labelled_bins
)
  {%- else %}

-- Which end is the good one can change without a new version.
version_bins as (
  select
    attribute_number, token, fit_rows, is_reachable,
    case
      when token like 'C%' then label
      {%- if low_is_good %}
      when {{ low_is_good }}
        then replace(replace(label, ' in the bottom ', ' in the best '), ' in the top ', ' in the worst ')
      {%- endif %}
      else replace(replace(label, ' in the best ', ' in the bottom '), ' in the worst ', ' in the top ')
    end as label
  from latest_bins
)
  {%- endif %}
{%- endmacro %}
