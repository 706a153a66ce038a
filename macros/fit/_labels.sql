{# SQL for a bin in words, from a row with `attribute_number`, `token`, `bin`, `category` and `fit_rows` among those
   of its `partition`. A bin is called a quarter only where it held about a quarter. `place` is SQL for its range. #}
{% macro _bin_label(definition, partition, place) -%}
  {%- set sql = quartiles._dialect() -%}
  {%- set counted = 'sum(case when bin is null then 0 else fit_rows end) over (partition by ' ~ partition -%}
  {%- set all = counted ~ ')' -%}
  {%- set up_to = counted ~ ' order by bin rows unbounded preceding)' -%}
  {%- set low_is_good = 'attribute_number in (' ~ (definition.attributes | selectattr('low_is_good') | map(attribute='number') | join(', ') or 0) ~ ')' -%}
  {%- set percent = 'cast(cast(floor(cast({} as ' ~ sql.double ~ ') * 100 / ' ~ all ~ ' + 0.5) as ' ~ sql.bigint ~ ') as ' ~ sql.text ~ ')' -%}
{{ quartiles._by_attribute(definition, 'name') }} || case
    when token = 'X' then ' missing'
    when token like 'C%' then ' is ' || coalesce(category, 'another value')
    else case
      when fit_rows = 0 then ' where the fit had no rows'
      when fit_rows = {{ all }} then ' where the fit had all its rows'
      when {{ up_to }} > fit_rows and {{ up_to }} < {{ all }}
        then ' in percentiles ' || {{ percent.format(up_to ~ ' - fit_rows') }} || ' to ' || {{ percent.format(up_to) }}
      else ' in the ' || case
        when {{ up_to }} = fit_rows then case when {{ low_is_good }} then 'best ' else 'bottom ' end
        else case when {{ low_is_good }} then 'worst ' else 'top ' end
      end || case
        {%- for parts, word in [(2, 'half'), (3, 'third'), (4, 'quarter'), (5, 'fifth'), (10, 'tenth')] %}
        when abs(fit_rows * {{ parts }} - {{ all }}) * 100 <= 8 * {{ all }} then '{{ word }}'
        {%- endfor %}
        when fit_rows * 100 < {{ all }} then '1%'
        when fit_rows * 100 > 99 * {{ all }} then '99%'
        else {{ percent.format('fit_rows') }} || '%'
      end
    end || {{ place }}
  end
{%- endmacro %}

{# SQL for a property of the attribute that a row's `attribute_number` names. #}
{% macro _by_attribute(definition, property) -%}
  case attribute_number
  {%- for text in quartiles._strings(definition.attributes | map(attribute=property) | list) %} when {{ loop.index }} then {{ text }}{% endfor %} end
{%- endmacro %}

{# The bins of the latest version, a row a token. With groups, their rows at the fit are added up. #}
{% macro _version_bins(definition, boundaries) -%}
  {%- set latest = '(select * from ' ~ boundaries ~ ' where version = (select max(version) from ' ~ boundaries ~ ')) as latest' -%}
  {%- if definition.group_by -%}
select *, {{ quartiles._bin_label(definition, 'attribute_number', quartiles._string(' for its ' ~ definition.group_by | join(', '))) }} as label
from (
  select
    attribute_number, token, bin, category,
    coalesce(sum(case when group_key <> 'all' then fit_rows end), sum(fit_rows)) as fit_rows,
    max(case when is_reachable then 1 else 0 end) = 1 as is_reachable
  from {{ latest }}
  group by 1, 2, 3, 4
) as added_up
  {%- else -%}
select attribute_number, token, fit_rows, is_reachable, label from {{ latest }}
  {%- endif -%}
{%- endmacro %}
