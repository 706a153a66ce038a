{% macro postgres___dialect() %}
  {#- A numeric can be NaN, and need not state its scale. Text sorts by the locale. Only an index prunes by time.
      Compiling the many expressions of a fit or a summary takes seconds, which it does not win back. The planner
      cannot know how few buckets hold a quantile, and would sort the whole source to merge it with them.
      The plain text of a time follows `DateStyle`, and its JSON does not. That of a float follows
      `extra_float_digits`, so where it has lost digits they are written out. -#}
  {%- set planner = "set_config('jit', 'off', true), set_config('enable_mergejoin', 'off', true)" -%}
  {%- set iso_text = "translate(cast(to_json({value}) as varchar), 'T\"', ' ')" -%}
  {%- set double_text -%}
    case
      when abs({value}) > 1e308 and abs({value}) < 'Infinity' then ltrim(to_char({value}, '9.9999999999999999EEEE'))
      when cast(cast({value} as varchar) as double precision) = {value} then cast({value} as varchar)
      when cast(to_char({value}, '9.999999999999999EEEE') as double precision) = {value}
        then cast(cast(to_char({value}, '9.999999999999999EEEE') as numeric) as varchar)
      else cast(cast(to_char({value}, '9.9999999999999999EEEE') as numeric) as varchar)
    end
  {%- endset -%}
  {{ return(quartiles._dialect_with({
    'wide_integer': 'numeric',
    'divide': 'div({dividend}, {divisor})',
    'decimal_is_present': "{value} < 'NaN'",
    'double_text': double_text,
    'double_name': double_text,
    'date_text': iso_text,
    'timestamp_text': iso_text,
    'unstated_scale': 40,
    'by_code_point': '{value} collate "C"',
    'count_if': 'count(*) filter (where {condition})',
    'decimal': 'numeric',
    'session': 'select ' ~ planner,
    'by_batch_config': {'indexes': [{'columns': ['batch']}]},
    'lock': "select " ~ planner ~ ", pg_advisory_xact_lock(hashtext({name}))",
    'writes_can_overlap': false,
    'binds_views': true,
  })) }}
{% endmacro %}
