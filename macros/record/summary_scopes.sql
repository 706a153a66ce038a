{# The steps from the cells to `<name>_figures`: the counts and moments of each scope, which is a batch, one of its
   groups or one of its slices. They are added up side by side, and then turned into rows. #}
{% macro _summary_scopes(definition, name) -%}
  {%- set figures = quartiles._summary_figures(definition) -%}
  {%- set limits, by_group = quartiles._summary_limits(), definition.monitor.get('by_group') -%}
  {%- set sql, prime = quartiles._dialect(), quartiles._checksum_modulus() -%}
  {%- set slices, listing = [], [] -%}
  {%- for column in definition.slice_columns -%}
    {%- do slices.append('slice_' ~ loop.index) -%}
  {%- endfor -%}
  {%- for figure in figures -%}
    {%- set numbers = figure.numbers + ['cast(null as ' ~ sql.integer ~ ')'] * 2 -%}
    {%- set most = {'moments': limits.measured_slices, 'less': 0}.get(figure.kind, limits.slices) -%}
    {%- do listing.append([loop.index, "'" ~ figure.kind ~ "'", numbers[0], numbers[1], most]) -%}
  {%- endfor -%}
{{ name }}_scopes as (
  select
    version, batch, {{ "coalesce(own_group, 'all')" if by_group else quartiles._all_groups() }} as group_key,
    {%- if slices %}
    case
      {%- for column in definition.slice_columns %}
      when grouping(slice_{{ loop.index }}) = 0 then {{ quartiles._string(column.name) }}
      {%- endfor %}
    end as slice_column,
    coalesce({{ slices | join(', ') }}, null) as slice_value
    {%- else %}
    {{ quartiles._string(none) }} as slice_column, {{ quartiles._string(none) }} as slice_value
    {%- endif %},
    mod(sum(checksum), {{ prime }}) as checksum
    {%- for figure in figures %},
      {%- if figure.test %}
    sum(case when {{ figure.test }} then row_count else 0 end) as rows_{{ loop.index }},
    sum(case when {{ figure.test }} then distinct_rows else 0 end) as distinct_{{ loop.index }}
      {%- else %}
    sum({{ figure.columns[0] }}) as rows_{{ loop.index }}, sum({{ figure.columns[1] }}) as distinct_{{ loop.index }}
      {%- endif %}
      {%- for moment in figure.get('moments', []) %},
        {%- set column = moment ~ '_' ~ figure.numbers | join('_') %}
    {{ moment | replace('squares', 'sum') }}({{ column }}) as {{ column }}
      {%- endfor %}
    {%- endfor %}
  from {{ name }}_cells
  group by grouping sets (
    (version, batch)
    {%- for key in slices + (['own_group'] if by_group else []) %},
    (version, batch, {{ key }})
    {%- endfor %}
  )
),

{{ name }}_ranked as (
  select
    *,
    -- The digits of its name's hash make each scope count differently.
    sum(mod(checksum * cast(translate(substr(
      {{ sql.md5.format(value="group_key || coalesce(slice_value, '')") }}, 1, 9
    ), 'abcdef', '123456') as {{ sql.bigint }}), {{ prime }})) over (partition by version, batch) as batch_checksum,
    case when slice_column is null then 0 else row_number() over (
      partition by version, batch, slice_column order by rows_1 desc, slice_value is null asc, slice_value asc
    ) end as size_rank
  from {{ name }}_scopes
),

{{ name }}_listing as (
  {{ quartiles._inline_rows(
    ['figure', 'kind', 'attribute_number', 'other_attribute_number', 'most_slices'], listing) | indent(2) }}
),

{{ name }}_figures as (
  select
    version, batch, group_key, slice_column, slice_value, kind, attribute_number, other_attribute_number,
    case when figure = 1 and slice_column is null and group_key = 'all' then batch_checksum end as checksum
    {%- for prefix, column in [('rows', 'row_count'), ('distinct', 'distinct_rows')] %},
    case figure
      {%- for figure in figures %}
      when {{ loop.index }} then {{ prefix }}_{{ loop.index }}
      {%- endfor %}
    end as {{ column }}
    {%- endfor %}
    {%- for moment in ['sum', 'squares', 'min', 'max'] %},
    case figure
      when 1 then cast(null as {{ sql.double }})
      {%- for figure in figures %}
        {%- if moment in figure.get('moments', []) %}
      when {{ loop.index }} then {{ moment }}_{{ figure.numbers | join('_') }}
        {%- endif %}
      {%- endfor %}
    end as score_{{ moment }}
    {%- endfor %}
  from {{ name }}_ranked
  cross join {{ name }}_listing
  where size_rank <= most_slices
)
{%- endmacro %}

{# What is counted in each scope: a `kind`, its attributes' `numbers`, and the `test` that a cell must pass, or
   the cells' `columns` that hold it. #}
{% macro _summary_figures(definition) %}
  {%- set figures = [
    {'kind': 'batch', 'numbers': [], 'columns': ['row_count', 'distinct_rows']},
    {'kind': 'repeated', 'numbers': [], 'columns': ['repeated_rows', 'repeated_distinct_rows']},
  ] -%}
  {%- for attribute in definition.attributes -%}
    {%- set tests = {
      'missing': 'band_{0} = 0', 'zero': 'sign_{0} = 0', 'negative': 'sign_{0} < 0',
      'low': 'band_{0} in (1, 2)', 'high': 'band_{0} > {1}', 'far_below': 'far_{0} < 0', 'far_above': 'far_{0} > 0',
    } -%}
    {%- for kind, test in tests.items() if attribute.bins or kind == 'missing' -%}
      {%- set test = test.format(attribute.number, attribute.bins + 2) -%}
      {%- do figures.append({'kind': kind, 'numbers': [attribute.number], 'test': test}) -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- for term in quartiles._summary_terms(definition) -%}
    {%- set sign = 'sign_' ~ term | join('_') -%}
    {%- set moments = ['sum', 'squares'] + ([] if term[1:] else ['min', 'max']) -%}
    {%- do figures.append({'kind': 'moments', 'numbers': term, 'test': sign ~ ' is not null', 'moments': moments}) -%}
    {%- if term[1:] -%}
      {%- do figures.append({'kind': 'less', 'numbers': term, 'test': sign ~ ' < 0'}) -%}
      {%- do figures.append({'kind': 'less', 'numbers': term[::-1], 'test': sign ~ ' > 0'}) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(figures) }}
{% endmacro %}
