{# Fails if the share of rows that `pattern` holds is outside the limits. In a model with no rows the share is 0. #}
{% test pattern_share(model, pattern, min_share=0, max_share=1, column_name='marker', arguments=none) %}
  {%- if arguments -%}
    {#- dbt before 1.10.8 passes the YAML key `arguments` on as it is. -#}
    {{ return(quartiles.test_pattern_share(model, **dict({'column_name': column_name}, **arguments))) }}
  {%- endif -%}
  {%- if min_share is not number or max_share is not number or min_share < 0 or min_share > max_share
    or max_share > 1 or (min_share, max_share) == (0, 1) -%}
    {%- do quartiles._refuse(
      'pattern_share of ' ~ pattern ~ ' needs a min_share, a max_share or both, in order, between 0 and 1') -%}
  {%- endif %}
with {{ quartiles._pattern_rows(model, column_name, pattern) }},

measured as (
  select
    coalesce(
      cast(sum(case when is_held then row_count else 0 end) as {{ quartiles._dialect().double }}) / sum(row_count), 0
    ) as share_of_rows,
    count(case when not suits_pattern then 1 end) as markers_that_the_pattern_does_not_suit
  from judged
)

select * from measured
where markers_that_the_pattern_does_not_suit > 0
  or share_of_rows > {{ max_share }}
  or share_of_rows < {{ 0 if flags.EMPTY else min_share }}
{% endtest %}
